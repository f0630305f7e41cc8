#include "hepmargin/core/Threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <limits>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include <hwy/cache_control.h>

#ifdef __linux__
#include <sched.h>
#endif

namespace HepMargin {

namespace {

/// Waits for a counter to satisfy `ready`. A solver hands out work every few hundred microseconds, and waking a
/// sleeping thread costs a good part of that, so this spins before it sleeps.
template <class Ready>
void Await(const std::atomic<int> &counter, Ready ready)
{
   constexpr std::chrono::milliseconds kSpinningTime{2};
   constexpr unsigned kSpinsPerYield = 64;
   const auto sleepAt = std::chrono::steady_clock::now() + kSpinningTime;
   for (unsigned spin = 1;; ++spin) {
      const int seen = counter.load();
      if (ready(seen))
         return;
      if (spin % kSpinsPerYield != 0)
         hwy::Pause();
      else if (std::chrono::steady_clock::now() < sleepAt)
         std::this_thread::yield();
      else
         counter.wait(seen);
   }
}

} // namespace

unsigned CoresOfQuota(const std::string &controlGroups)
{
   // Version 2 has "quota period" or "max period" in one file. Version 1 has two files, and −1 for no quota.
   double quota = 0, period = 0;
   std::ifstream version2(controlGroups + "/cpu.max");
   version2 >> quota >> period;
   if (version2.fail()) {
      std::ifstream(controlGroups + "/cpu/cpu.cfs_quota_us") >> quota;
      std::ifstream(controlGroups + "/cpu/cpu.cfs_period_us") >> period;
   }
   constexpr unsigned kAny = std::numeric_limits<unsigned>::max();
   if (quota <= 0 || period <= 0)
      return kAny;
   return std::min<double>(std::ceil(quota / period), kAny);
}

unsigned AllowedThreads()
{
   unsigned threads = std::thread::hardware_concurrency();
#ifdef __linux__
   cpu_set_t cores;
   if (sched_getaffinity(0, sizeof cores, &cores) == 0)
      threads = CPU_COUNT(&cores);
   static const unsigned quota = CoresOfQuota("/sys/fs/cgroup");
   threads = std::min(threads, quota);
#endif
   const char *cap = std::getenv("OMP_NUM_THREADS");
   if (cap && std::atoi(cap) > 0)
      threads = std::min<unsigned>(threads, std::atoi(cap));
   return std::max(threads, 1u);
}

struct Team::Workers {
   static constexpr int kStop = -1;

   std::atomic<int> unclaimed = 0; ///< tasks that no thread has taken yet, or kStop
   std::atomic<int> unfinished = 0;
   int count = 0;
   const std::function<void(std::size_t)> *task = nullptr;
   std::mutex failureLock;
   std::exception_ptr failure;
   std::vector<std::jthread> threads;

   explicit Workers(unsigned size)
   {
      threads.reserve(size);
      try {
         for (unsigned i = 0; i < size; ++i)
            threads.emplace_back([this] { Serve(); });
      } catch (const std::exception &) { // a batch system's limits allow no more; those that run do the work
      }
   }

   ~Workers()
   {
      unclaimed = kStop;
      unclaimed.notify_all();
   }

   /// The life of one thread.
   void Serve()
   {
      while (unclaimed != kStop) {
         Await(unclaimed, [](int left) { return left != 0; });
         Work();
      }
   }

   /// Claims tasks and runs them until none is left.
   void Work()
   {
      int left = unclaimed;
      while (left > 0) {
         const bool claimed = unclaimed.compare_exchange_weak(left, left - 1); // a failure refreshes `left`
         if (claimed) {
            Run(count - left);
            left = unclaimed;
         }
      }
   }

   void Run(int index)
   {
      try {
         (*task)(index);
      } catch (...) {
         const std::scoped_lock lock(failureLock);
         if (!failure)
            failure = std::current_exception();
      }
      const int remaining = --unfinished;
      if (remaining == 0)
         unfinished.notify_all();
   }
};

Team::Team(unsigned threads) : fSize(threads ? threads : AllowedThreads()) {}

Team::~Team() = default;

void Team::ForEach(std::size_t count, const std::function<void(std::size_t)> &task)
{
   if (fSize == 1 || count < 2) {
      for (std::size_t i = 0; i < count; ++i)
         task(i);
      return;
   }
   if (!fWorkers)
      fWorkers = std::make_unique<Workers>(fSize - 1);
   Workers &workers = *fWorkers;
   workers.task = &task;
   workers.count = static_cast<int>(count);
   workers.unfinished = workers.count;
   workers.unclaimed = workers.count;
   workers.unclaimed.notify_all();
   workers.Work();
   Await(workers.unfinished, [](int left) { return left == 0; });
   if (workers.failure)
      std::rethrow_exception(std::exchange(workers.failure, nullptr));
}

void Team::ForRanges(std::size_t count, std::size_t grain, const std::function<void(std::size_t, std::size_t)> &task)
{
   const std::size_t ranges = (count + grain - 1) / grain;
   ForEach(ranges, [&](std::size_t range) {
      const std::size_t begin = range * grain;
      task(begin, std::min(count, begin + grain));
   });
}

} // namespace HepMargin
