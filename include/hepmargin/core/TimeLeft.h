#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace HepMargin {

/// Says now and then how long some work will still take. The work starts when this is made.
class TimeLeft {
public:
   /// A line for the log, such as "40 s so far, about 60 s left", or nothing if the last was under ten seconds ago.
   /// `done` is the share of the work that is done, and 0 if that is not known.
   std::optional<std::string> Line(double done);

private:
   using Clock = std::chrono::steady_clock;
   static constexpr std::chrono::seconds kInterval{10};

   Clock::time_point fBegan = Clock::now();
   Clock::time_point fNextLine = fBegan + kInterval;
};

} // namespace HepMargin
