#pragma once

#include "hepmargin/stats/Values.h"

namespace HepMargin::Stats {

/// The median significance of a binned likelihood-ratio fit to the score: √q, with q = 2 Σ ((s + b) ln(1 + s/b) − s).
/// Each bin holds an equal share of the signal, and is merged with the next until its background is well measured.
Estimate ExpectedSignificance(Values label, Values score, Values weight = {}, unsigned bins = 10);

struct Comparison {
   Estimate first, second; ///< the expected significances
   Estimate difference;    ///< first − second; its error allows for both being measured on the same events
   TestResult test;        ///< difference / error, and the two-sided p-value of "they are equally good"
};

/// Compares two classifiers on their expected significance. Neither may have been trained on these events.
Comparison CompareClassifiers(Values label, Values first, Values second, Values weight = {}, unsigned bins = 10);

} // namespace HepMargin::Stats
