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

double ColumnMap::Share(double x) const
{
   const double position = (x - low) / (high - low) * cumulative.size() - 0.5;
   const auto bin = static_cast<std::size_t>(std::min(std::max(0.0, position), cumulative.size() - 2.0)); // NaN: 0
   return cumulative[bin] + (position - bin) * (cumulative[bin + 1] - cumulative[bin]);
}

double ColumnMap::Apply(std::span<const double> columns) const
{
   double x = constant;
   for (std::size_t n = 0; n < inputs.size(); ++n)
      x += normalises ? static_cast<float>(factors[n] * static_cast<float>(columns[inputs[n]] - origin))
                      : factors[n] * columns[inputs[n]];
   // The limits are those of TMVA's VariableGaussTransform.
   if (!cumulative.empty())
      x = gaussian ? std::numbers::sqrt2 * InverseErf(std::clamp(2 * Share(x) - 1, -0.99999999, 0.99999999))
                   : std::clamp(Share(x), 1e-9, 1 - 1e-9);
   return static_cast<float>(x); // as a TMVA::Event holds it
}

double ColumnMap::Invert(double value) const
{
   if (!cumulative.empty()) {
      const double share = gaussian ? std::erfc(-value / std::numbers::sqrt2) / 2 : value;
      double below = low, above = high;
      for (int halving = 0; halving < 40; ++halving)
         (Share((below + above) / 2) < share ? below : above) = (below + above) / 2;
      value = below;
   }
   return origin + (factors[0] != 0 ? (value - constant) / factors[0] : 0);
}

} // namespace HepMargin::Svm
