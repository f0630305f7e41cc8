#pragma once

#include "hepmargin/core/Threads.h"
#include "hepmargin/svm/Status.h"

#include <algorithm>
#include <chrono>

namespace HepMargin::Svm {

/// Runs the loops of one long computation on a team of threads, and reports its progress.
class Executor {
public:
   explicit Executor(unsigned threads, ProgressCallback report = {}) : fTeam(threads), fReport(std::move(report)) {}

   Status status; ///< what the next report will say

   /// Reports, if it is time to.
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
      // A task gets `grain` indices, and a batch of tasks runs between two reports.
      const std::size_t grain = (kCostOfTask / std::max<std::size_t>(cost, 1) / kGrainMultiple + 1) * kGrainMultiple;
      const std::size_t tasksBetweenTicks = kCostBetweenTicks / (grain * (cost + 1));
      const std::size_t batch = grain * std::max(tasksBetweenTicks, kFewestTasksPerThread * fTeam.Size());
      for (std::size_t start = 0; start < count; start += batch) {
         fTeam.ForRanges(std::min(batch, count - start), grain,
                         [&](std::size_t begin, std::size_t end) { task(start + begin, start + end); });
         Tick();
      }
   }

private:
   using Clock = std::chrono::steady_clock;
   static constexpr std::chrono::milliseconds kInterval{100};
   static constexpr std::size_t kCostOfTask = 150'000;
   static constexpr std::size_t kCostBetweenTicks = 4'000'000'000;
   static constexpr std::size_t kGrainMultiple = 32;
   static constexpr std::size_t kFewestTasksPerThread = 4;

   Team fTeam;
   ProgressCallback fReport;
   Clock::time_point fNextReport = Clock::now() + kInterval;
};

} // namespace HepMargin::Svm
