#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace HepMargin {

/// The cores' worth of time that a container may use, from the folder of its control groups. Without a quota, any.
unsigned CoresOfQuota(const std::string &controlGroups);

/// The threads that this process may use: its CPU affinity, capped by its container's quota and by OMP_NUM_THREADS.
unsigned AllowedThreads();

/// Threads that share out the tasks of one job. They start on first need and end with the team, so that nothing
/// outlives a fit and a process may fork afterwards.
class Team {
public:
   /// `threads` counts the caller; 0 means AllowedThreads().
   explicit Team(unsigned threads = 0);
   ~Team();

   unsigned Size() const { return fSize; }

   /// Calls task(0) ... task(count - 1) in any order, and rethrows the first exception. Not re-entrant.
   void ForEach(std::size_t count, const std::function<void(std::size_t)> &task);

   /// Calls task(begin, end) on consecutive ranges of `grain` indices that cover [0, count).
   void ForRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)> &task);

private:
   struct Workers;
   unsigned fSize;
   std::unique_ptr<Workers> fWorkers;
};

} // namespace HepMargin
