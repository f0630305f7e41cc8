#pragma once

#include "svm/MachineFit.h"

namespace HepMargin::Svm {

/// Which events are held out for calibration.
///
/// With the hinge loss, fold f holds the task's events whose rank is f modulo a stride, and equal events count as one.
/// With the logistic loss each of the equal events gets a fold at random, or no fit would know a point's purity.
class CalibrationFolds {
public:
   CalibrationFolds(const MachineTask &task, std::uint64_t seed);

   /// There are none if the task has no ranks, or a class has fewer than two events.
   std::size_t Count() const { return fHeldOut.size(); }

   /// How many equal events the task's event i stands for, and how many of them a fold holds out.
   int Size(std::size_t i) const { return fTask.IsLogistic() ? fTask.sizes[i] : 1; }
   int HeldOut(std::size_t fold, std::size_t i) const { return fHeldOut[fold][i]; }
   double KeptShare(std::size_t fold, std::size_t i) const;

private:
   std::size_t SmallerClass() const;
   void AssignByRank(std::size_t smallerClass);
   void AssignAtRandom(std::uint64_t seed);

   const MachineTask &fTask;
   std::vector<std::vector<int>> fHeldOut;
};

} // namespace HepMargin::Svm
