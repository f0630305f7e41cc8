#pragma once

#include "hepmargin/stats/Merit.h"
#include "hepmargin/stats/Splits.h"

namespace HepMargin::Stats {

/// The outcome of cross-validation. There is no best fold: picking one is picking a fluctuation.
struct OutOfFold {
   std::vector<double> score;       ///< from the models that did not see the event; NaN if it was never held out
   std::vector<int> fold;           ///< the first split that held the event out, or -1
   std::vector<Estimate> foldMerit; ///< NaN for a fold that lacks a class
   Estimate merit;                  ///< the mean over folds
   double spread = 0;               ///< the standard deviation over folds
   Estimate pooled;                 ///< of all scores together, as if they came from one model
};

/// `testScores[i]` holds the scores of `splits.At(i).test`, from a model trained on `splits.At(i).train`.
///
/// Each event tests one model and trains the others, so the folds are correlated. That doubles the variance of their
/// mean when the model fits only noise, and adds less the steadier it is. The errors assume the doubling.
OutOfFold Summarise(Values truth, Values weight, const Splits &splits,
                    const std::vector<std::vector<double>> &testScores, const Merit &merit);

/// The same scores as one number for a search to raise or lower, smooth in the model's parameters.
Estimate SmoothMerit(Values truth, Values weight, const Splits &splits,
                     const std::vector<std::vector<double>> &testScores, const Merit &merit);

} // namespace HepMargin::Stats
