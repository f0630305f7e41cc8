#include "svm/CalibrationFolds.h"

#include "hepmargin/core/Random.h"

#include <algorithm>

namespace HepMargin::Svm {

namespace {

constexpr std::size_t kFolds = 5;

/// The sigmoid has two parameters, so some hundreds of events per class settle it, and more only cost time. These are
/// numbers of events of the smaller class.
constexpr std::size_t kWantedInAll = 300, kWantedPerFoldAtMost = 1500;

} // namespace

CalibrationFolds::CalibrationFolds(const MachineTask &task, std::uint64_t seed) : fTask(task)
{
   const std::size_t smallerClass = SmallerClass();
   if (smallerClass < 2)
      return;
   if (task.IsLogistic())
      AssignAtRandom(seed);
   else
      AssignByRank(smallerClass);
}

double CalibrationFolds::KeptShare(std::size_t fold, std::size_t i) const
{
   return 1 - static_cast<double>(HeldOut(fold, i)) / Size(i);
}

std::size_t CalibrationFolds::SmallerClass() const
{
   std::size_t positives = 0, negatives = 0;
   for (std::size_t i = 0; i < fTask.ranks.size(); ++i) {
      std::size_t &ofClass = fTask.problem.target[i] > 0 ? positives : negatives;
      ofClass += Size(i);
   }
   return std::min(positives, negatives);
}

void CalibrationFolds::AssignByRank(std::size_t smallerClass)
{
   const std::size_t stride = std::max(kFolds, smallerClass / kWantedPerFoldAtMost);
   const std::size_t foldsNeeded = (kWantedInAll * stride + smallerClass - 1) / smallerClass;
   fHeldOut.assign(std::min(stride, foldsNeeded), std::vector<int>(fTask.ranks.size()));
   for (std::size_t i = 0; i < fTask.ranks.size(); ++i) {
      const std::size_t fold = fTask.ranks[i] % stride;
      if (fold < Count())
         fHeldOut[fold][i] = 1;
   }
}

void CalibrationFolds::AssignAtRandom(std::uint64_t seed)
{
   Random random(seed);
   fHeldOut.assign(kFolds, std::vector<int>(fTask.ranks.size()));
   for (std::size_t i = 0; i < fTask.ranks.size(); ++i)
      for (int event = 0; event < Size(i); ++event)
         ++fHeldOut[random.Below(kFolds)][i];
}

} // namespace HepMargin::Svm
