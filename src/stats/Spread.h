#pragma once

#include "hepmargin/stats/Values.h"

#include <cmath>

namespace HepMargin::Stats {

/// The mean of some values, and the sum of their squared deviations from it.
struct Spread {
   double mean = 0;
   double squares = 0;
};

inline Spread SpreadOf(Values values)
{
   Spread spread;
   for (const double value : values)
      spread.mean += value / values.size();
   for (const double value : values)
      spread.squares += std::pow(value - spread.mean, 2);
   return spread;
}

} // namespace HepMargin::Stats
