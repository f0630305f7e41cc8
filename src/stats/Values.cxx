#include "hepmargin/stats/Values.h"

#include "hepmargin/core/Error.h"

#include <cmath>

namespace HepMargin::Stats {

namespace {

/// Fourth powers of weights must neither overflow nor vanish.
constexpr double kLargestWeight = 1e60;

} // namespace

double EffectiveSize(Values weights)
{
   double sum = 0, squares = 0;
   for (const double weight : CheckedWeights(weights, weights.size())) {
      sum += weight;
      squares += weight * weight;
   }
   return squares > 0 ? sum * sum / squares : 0;
}

std::vector<double> CheckedWeights(Values weights, std::size_t count, const std::string &what)
{
   if (weights.empty())
      return std::vector<double>(count, 1);
   if (weights.size() != count)
      throw InputError("There are ", weights.size(), " ", what, " for ", count, " events. Give one per event.");
   for (std::size_t i = 0; i < count; ++i)
      if (!(std::abs(weights[i]) < kLargestWeight))
         throw InputError("Entry ", i, " of the ", what, " is ", weights[i], ". Weights must be finite and below ",
                          kLargestWeight, " in size.");
   return {weights.begin(), weights.end()};
}

void CheckValues(Values values, std::size_t count, const std::string &what)
{
   if (values.size() != count)
      throw InputError("There are ", values.size(), " ", what, " for ", count, " events. Give one per event.");
   if (count == 0)
      throw InputError("The sample is empty: there are no ", what, ".");
   for (std::size_t i = 0; i < count; ++i)
      if (std::isnan(values[i]))
         throw InputError("Entry ", i, " of the ", what, " is NaN. Remove such events first.");
}

void CheckTotal(double total, const std::string &what)
{
   if (!(total > 1 / kLargestWeight))
      throw InputError("The weights of ", what, " sum to ", total, ". It needs events with a positive total weight.");
}

} // namespace HepMargin::Stats
