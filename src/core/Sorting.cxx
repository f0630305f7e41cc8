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
   constexpr std::uint64_t kSignBit = 1ull << 63;
   const auto bits = std::bit_cast<std::uint64_t>(value + 0.0); // −0 becomes +0
   const bool negative = bits & kSignBit;
   return negative ? ~bits : bits | kSignBit;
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

double Median(std::vector<double> values)
{
   const auto middle = values.begin() + values.size() / 2;
   std::ranges::nth_element(values, middle);
   return *middle;
}

} // namespace HepMargin
