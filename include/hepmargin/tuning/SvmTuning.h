#pragma once

#include "hepmargin/stats/Splits.h"
#include "hepmargin/svm/Training.h"
#include "hepmargin/tuning/Search.h"

namespace HepMargin::Tuning {

struct SvmControl {
   Minimiser minimiser;
   const Stats::Splits *splits = nullptr; ///< none means TuneFolds stratified folds from the Seed
   Stats::Values meritWeights = {};       ///< for the figure of merit, where they differ from the sample's
   Svm::ProgressCallback progress = {};
};

struct TunedSvm {
   Svm::Options options; ///< with the best values, and Tune switched off
   std::string merit;
   std::vector<std::string> names; ///< of the values in each trial
   std::vector<Trial> history;
   std::size_t best = 0;
};

/// Searches the parameters that `options.tune` names, by cross-validation within the sample.
///
/// MultiGauss is tuned in stages. The first keeps its widths equal, which is RBF. Each later one makes them follow how
/// much the best models so far depend on each variable, raised to a power, the Contrast, that is searched with the
/// other parameters. Each fold learns its widths from its own training events, so that many widths cannot fit the
/// held-out ones. A stage is kept only if it does better.
TunedSvm TuneSvm(const Svm::Sample &sample, const Svm::Options &options, const SvmControl &control);

} // namespace HepMargin::Tuning
