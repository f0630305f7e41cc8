#pragma once

#include "hepmargin/stats/Merit.h"
#include "hepmargin/stats/Splits.h"

namespace HepMargin::Stats {

/// One model's scores of the training and of the test events of a split.
struct SplitScores {
   std::vector<double> train, test;
};

/// The means over the replicates. Errors are the jackknife's: √(strata − 1) times their spread.
struct JackknifePoint {
   Estimate train, validation, gap;
};

/// Training against validation for one model complexity, from the scores of each of `Splits::Jackknife`. A
/// significance is taken at the full sample's yields, and at the cut that is best on the training events.
JackknifePoint Jackknife(Values truth, Values weight, const Splits &splits, const std::vector<SplitScores> &scores,
                         const Merit &merit);

} // namespace HepMargin::Stats
