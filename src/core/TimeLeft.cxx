#include "hepmargin/core/TimeLeft.h"

#include "hepmargin/core/Error.h"

#include <cmath>

namespace HepMargin {

std::optional<std::string> TimeLeft::Line(double done)
{
   const Clock::time_point now = Clock::now();
   if (now < fNextLine)
      return std::nullopt;
   fNextLine = now + kInterval;
   const double seconds = std::chrono::duration<double>(now - fBegan).count();
   if (!(done > 0))
      return Text(std::lround(seconds), " s so far");
   return Text(std::lround(seconds), " s so far, about ", std::lround(seconds * (1 - done) / done), " s left");
}

} // namespace HepMargin
