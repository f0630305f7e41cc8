#include "svm/sample/RoundingNoise.h"

#include "hepmargin/core/Sorting.h"

#include <cmath>
#include <limits>

namespace HepMargin::Svm {

namespace {

/// Relative to the value: the typical error of a few operations in single precision, and the worst of a cancellation.
constexpr double kTypicalError = 4 * std::numeric_limits<float>::epsilon();
constexpr double kLargestError = 0.01;

/// A correlation counts from this many standard deviations.
constexpr double kSignificant = 5;

bool IsWithinRounding(const PreparedSample &prepared, std::size_t variable)
{
   const Scaling &scaling = prepared.preprocessing.Scalings()[variable];
   if (scaling.factor == 0 || scaling.highest - scaling.lowest > kLargestError * std::abs(scaling.lowest))
      return false;

   std::vector<double> values;
   for (const int event : prepared.members) {
      const double value = prepared.sample.events[event][variable];
      if (!prepared.preprocessing.IsMissing(variable, value))
         values.push_back(value);
   }
   const double median = Median(values);
   std::vector<double> errors;
   for (const double value : values)
      if (value != median)
         errors.push_back(std::abs(value - median));
   return errors.empty() || Median(errors) <= kTypicalError * std::abs(median);
}

/// The score test of a linear dependence of `truth` on a feature, whose mean is 0.
bool IsCorrelated(const PreparedSample &prepared, std::size_t feature, const std::vector<double> &truth)
{
   double total = 0, mean = 0;
   for (std::size_t row = 0; row < truth.size(); ++row) {
      total += prepared.costs[row];
      mean += prepared.costs[row] * truth[row];
   }
   mean /= total;

   double score = 0, variance = 0;
   for (std::size_t row = 0; row < truth.size(); ++row) {
      const double term = prepared.costs[row] / total * prepared.features[row][feature] * (truth[row] - mean);
      score += term;
      variance += term * term / prepared.SizeOf(row);
   }
   return std::abs(score) > kSignificant * std::sqrt(variance);
}

} // namespace

bool IsRoundingNoise(const PreparedSample &prepared, std::size_t variable)
{
   if (!IsWithinRounding(prepared, variable))
      return false;
   for (std::size_t target = 0; target < prepared.targets.Columns(); ++target)
      if (IsCorrelated(prepared, variable, SelectColumn(prepared.targets, target)))
         return false;
   for (const int label : AllIndices(prepared.sample.classes.size())) {
      std::vector<double> isOfClass;
      for (const int own : prepared.labels)
         isOfClass.push_back(own == label ? 1 : 0);
      if (IsCorrelated(prepared, variable, isOfClass))
         return false;
   }
   return true;
}

} // namespace HepMargin::Svm
