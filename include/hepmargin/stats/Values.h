#pragma once

#include "hepmargin/core/Sorting.h"
#include "hepmargin/core/Table.h"

#include <cstddef>
#include <span>
#include <string>
#include <vector>

/// Weighted statistics. Throughout, a label above 0 means signal, a high score means signal, empty weights mean that
/// every event counts once, and weights may be negative as long as each total is positive.
namespace HepMargin::Stats {

using Values = std::span<const double>;
using Indices = std::vector<std::size_t>;

/// For each event, its label or target, a model's score, and its weight.
struct ScoredEvents {
   std::vector<double> truth, score, weight;
};

/// A figure with its standard error.
struct Estimate {
   double value = 0;
   double error = 0;
};

struct TestResult {
   double statistic = 0;
   double pValue = 1; ///< how often the statistic is this large when there is no difference
};

/// An event's weight, where empty weights mean 1 each.
inline double WeightAt(Values weights, std::size_t event)
{
   return weights.empty() ? 1 : weights[event];
}

/// Kish's effective sample size, (Σw)² / Σw²: what n becomes in a weighted test.
double EffectiveSize(Values weights);

/// The weights of `count` events, written out. Throws unless they are finite and one per event.
std::vector<double> CheckedWeights(Values weights, std::size_t count, const std::string &what = "weights");

/// Throws unless there are `count` values, at least one, and none is NaN.
void CheckValues(Values values, std::size_t count, const std::string &what);

/// Throws unless `total`, the sum of the weights of `what`, is positive.
void CheckTotal(double total, const std::string &what);

} // namespace HepMargin::Stats
