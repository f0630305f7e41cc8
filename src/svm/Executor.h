#pragma once

#include "hepmargin/core/Threads.h"
#include "hepmargin/svm/Status.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace HepMargin::Svm {

/// Runs the loops of one long computation on a team of threads, and reports its progress.
class Executor {
public:
   explicit Executor(unsigned threads, ProgressCallback report = {}) : fTeam(threads), fReport(std::move(report)) {}

   Status status; ///< what the next report will say

   /// Begins one of several parts of the computation, which take about equally long.
   void BeginPart(std::size_t index, std::size_t parts)
   {
      fPart = index;
      fParts = parts;
      fWork = 0;
      ExpectWork(nullptr);
      SetDone(0);
   }

   /// Says what share of the current part is done.
   void SetDone(double share) { fDone = (fPart + share) / fParts; }

   /// Has the share that is done follow the work of the loops. `estimate` gives the part's whole work, and is called
   /// only once the computation has turned out to be long.
   void ExpectWork(std::function<double()> estimate)
   {
      fEstimateWork = std::move(estimate);
      fExpectedWork = 0;
   }

   /// The multiplications that the loops of the current part have cost.
   double Work() const { return fWork; }

   /// Reports, if it is time to.
   void Tick()
   {
      if (!fReport || Clock::now() < fNextReport)
         return;
      if (fEstimateWork && Clock::now() > fBegan + kLong)
         fExpectedWork = std::exchange(fEstimateWork, nullptr)();
      if (fExpectedWork > 0)
         SetDone(std::min(fWork / fExpectedWork, kNearlyDone));
      status.done = fDone;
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
         fWork += static_cast<double>(std::min(batch, count - start)) * cost;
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
   static constexpr std::chrono::seconds kLong{1};
   static constexpr double kNearlyDone = 0.9; ///< where the share stays if the work exceeds its estimate

   Team fTeam;
   ProgressCallback fReport;
   Clock::time_point fBegan = Clock::now();
   Clock::time_point fNextReport = fBegan + kInterval;
   std::size_t fPart = 0, fParts = 1;
   double fDone = 0;
   double fWork = 0, fExpectedWork = 0;
   std::function<double()> fEstimateWork;
};

} // namespace HepMargin::Svm
