#pragma once

#include "hepmargin/core/Threads.h"
#include "hepmargin/svm/Status.h"

#include <algorithm>
#include <chrono>

namespace HepMargin::Svm {

/// The threads and the progress reports of one long piece of work.
class Executor {
public:
   explicit Executor(unsigned threads, ProgressCallback report = {}) : fTeam(threads), fReport(std::move(report)) {}

   Status status; ///< what the next report will say

   void Tick()
   {
      if (!fReport || Clock::now() < fNextReport)
         return;
      fReport(status);
      fNextReport = Clock::now() + kInterval;
   }

   /// Calls task(begin, end) over [0, count), in parallel where that pays. An index costs about `cost` multiplications.
   /// The ranges depend on nothing else, so neither does the result.
   template <class Task>
   void ForRanges(std::size_t count, std::size_t cost, Task task)
   {
      constexpr std::size_t kCostOfTask = 150'000, kCostBetweenTicks = 4'000'000'000;
      const std::size_t grain = (kCostOfTask / std::max<std::size_t>(cost, 1) / 32 + 1) * 32;
      const std::size_t slab =
         grain * std::max<std::size_t>(kCostBetweenTicks / (grain * (cost + 1)), 4 * fTeam.Size());
      for (std::size_t start = 0; start < count; start += slab) {
         fTeam.ForRanges(std::min(slab, count - start), grain,
                         [&](std::size_t begin, std::size_t end) { task(start + begin, start + end); });
         Tick();
      }
   }

private:
   using Clock = std::chrono::steady_clock;
   static constexpr std::chrono::milliseconds kInterval{100};

   Team fTeam;
   ProgressCallback fReport;
   Clock::time_point fNextReport = Clock::now() + kInterval;
};

} // namespace HepMargin::Svm
