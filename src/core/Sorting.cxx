#include "hepmargin/core/Sorting.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace HepMargin {

namespace {

/// An integer that sorts as the number does.
std::uint64_t SortKey(double value)
{
   const auto bits = std::bit_cast<std::uint64_t>(value + 0.0); // −0 becomes +0
   return bits >> 63 ? ~bits : bits | 1ull << 63;
}

} // namespace

std::vector<std::size_t> SortedOrder(std::span<const double> values)
{
   std::vector<hwy::uint128_t> keyed(values.size());
   for (std::size_t i = 0; i < keyed.size(); ++i) {
      keyed[i].hi = SortKey(values[i]);
      keyed[i].lo = i;
   }
   hwy::VQSort(keyed.data(), keyed.size(), hwy::SortAscending());
   std::vector<std::size_t> order(keyed.size());
   std::ranges::transform(keyed, order.begin(), [](const hwy::uint128_t &entry) { return entry.lo; });
   return order;
}

} // namespace HepMargin
