#include "hepmargin/stats/Sample.h"

#include "hepmargin/core/Error.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace HepMargin::Stats {

namespace {

/// Fourth powers of weights must neither overflow nor vanish.
constexpr double kLargestWeight = 1e60;

/// An integer that sorts as the number does.
std::uint64_t SortKey(double value)
{
   const auto bits = std::bit_cast<std::uint64_t>(value + 0.0); // −0 becomes +0
   return bits >> 63 ? ~bits : bits | 1ull << 63;
}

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
   if (const auto bad = std::ranges::find_if(values, [](double value) { return std::isnan(value); });
       bad != values.end())
      throw InputError("Entry ", bad - values.begin(), " of the ", what, " is NaN. Remove such events first.");
}

void CheckTotal(double total, const std::string &what)
{
   if (!(total > 1 / kLargestWeight))
      throw InputError("The weights of ", what, " sum to ", total, ". It needs events with a positive total weight.");
}

std::vector<double> Take(Values values, const Indices &indices)
{
   std::vector<double> taken(values.empty() ? 0 : indices.size());
   for (std::size_t i = 0; i < taken.size(); ++i)
      taken[i] = values[indices[i]];
   return taken;
}

Indices SortedOrder(Values values)
{
   std::vector<hwy::uint128_t> keyed(values.size());
   for (std::size_t i = 0; i < keyed.size(); ++i) {
      keyed[i].hi = SortKey(values[i]);
      keyed[i].lo = i;
   }
   hwy::VQSort(keyed.data(), keyed.size(), hwy::SortAscending());
   Indices order(keyed.size());
   std::ranges::transform(keyed, order.begin(), [](const hwy::uint128_t &entry) { return entry.lo; });
   return order;
}

} // namespace HepMargin::Stats
