#include "svm/sample/Placeholders.h"

#include <algorithm>
#include <optional>

namespace HepMargin::Svm {

namespace {

/// The gap to a placeholder is at least this many times the width that holds the central 90% of the other values.
constexpr double kIsolation = 5;

/// A value this far into the gap still counts as the placeholder, which VarTransform may have rounded.
constexpr double kShareOfGap = 0.01;

/// Reorders the values.
double CentralWidth(std::vector<double> &values)
{
   const auto low = values.begin() + values.size() / 20;
   const auto high = values.end() - 1 - values.size() / 20;
   std::nth_element(values.begin(), high, values.end());
   std::nth_element(values.begin(), low, high);
   if (*high > *low)
      return *high - *low;
   const auto [lowest, highest] = std::ranges::minmax(values); // as for a flag that is seldom set
   return highest - lowest;
}

/// If the lowest value is a placeholder, this removes it from the values, and returns the limit below which they are
/// missing.
std::optional<double> RemoveLowPlaceholder(std::vector<double> &values)
{
   const double lowest = std::ranges::min(values);
   if (std::ranges::count(values, lowest) < 2)
      return std::nullopt;
   std::vector<double> others = values;
   std::erase(others, lowest);
   if (others.empty())
      return std::nullopt;

   const double gap = std::ranges::min(others) - lowest;
   const double width = CentralWidth(others);
   if (width == 0 || !(gap > kIsolation * width)) // two values in all are two categories
      return std::nullopt;
   values = std::move(others);
   return lowest + kShareOfGap * gap;
}

void Negate(std::vector<double> &values)
{
   for (double &value : values)
      value = -value;
}

} // namespace

void FindPlaceholders(std::vector<double> values, Scaling &scaling)
{
   // One placeholder can hide another, on either side, so both sides are looked at until neither has one.
   bool found = !values.empty();
   while (found) {
      const std::optional<double> below = RemoveLowPlaceholder(values);
      Negate(values);
      const std::optional<double> above = RemoveLowPlaceholder(values);
      Negate(values);
      if (below)
         scaling.missingBelow = *below;
      if (above)
         scaling.missingAbove = -*above;
      found = below || above;
   }
}

} // namespace HepMargin::Svm
