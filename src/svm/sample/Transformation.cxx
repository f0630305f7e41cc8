#include "hepmargin/svm/sample/Transformation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace HepMargin::Svm {

namespace {

/// Newton's method on log erfc, which is concave, so that the steps close in from one side.
double InverseErf(double y)
{
   const double goal = std::log1p(-std::abs(y));
   double x = std::sqrt(-goal);
   for (int iteration = 0; iteration < 6; ++iteration) {
      const double tail = std::erfc(x);
      x += (std::log(tail) - goal) * tail * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
   }
   return std::copysign(x, y);
}

} // namespace

double ColumnMap::LinearForm(std::span<const double> columns) const
{
   double sum = constant;
   for (std::size_t n = 0; n < inputs.size(); ++n) {
      const double input = columns[inputs[n]];
      if (normalises)
         sum += static_cast<float>(factors[n] * static_cast<float>(input - origin));
      else
         sum += factors[n] * input;
   }
   return sum;
}

/// Interpolates between the bins' centres, and extrapolates beyond them.
double ColumnMap::Cumulative(double x) const
{
   const double position = (x - low) / (high - low) * cumulative.size() - 0.5;
   const double inRange = std::min(std::max(0.0, position), cumulative.size() - 2.0); // unlike std::clamp, 0 for NaN
   const auto bin = static_cast<std::size_t>(inRange);
   return cumulative[bin] + (position - bin) * (cumulative[bin + 1] - cumulative[bin]);
}

/// The inverse of Cumulative, by bisection.
double ColumnMap::Quantile(double share) const
{
   double below = low, above = high;
   for (int halving = 0; halving < 40; ++halving) {
      const double middle = (below + above) / 2;
      if (Cumulative(middle) < share)
         below = middle;
      else
         above = middle;
   }
   return below;
}

double ColumnMap::Apply(std::span<const double> columns) const
{
   // The limits are those of TMVA's VariableGaussTransform.
   constexpr double kLargestErf = 0.99999999, kSmallestShare = 1e-9;
   double x = LinearForm(columns);
   if (!cumulative.empty()) {
      const double share = Cumulative(x);
      if (gaussian)
         x = std::numbers::sqrt2 * InverseErf(std::clamp(2 * share - 1, -kLargestErf, kLargestErf));
      else
         x = std::clamp(share, kSmallestShare, 1 - kSmallestShare);
   }
   return static_cast<float>(x); // as a TMVA::Event holds it
}

double ColumnMap::Invert(double value) const
{
   if (!cumulative.empty()) {
      const double share = gaussian ? std::erfc(-value / std::numbers::sqrt2) / 2 : value;
      value = Quantile(share);
   }
   if (factors[0] == 0) // the input was constant
      return origin;
   return origin + (value - constant) / factors[0];
}

} // namespace HepMargin::Svm
