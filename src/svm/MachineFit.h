#pragma once

#include "hepmargin/svm/Model.h"
#include "hepmargin/svm/Options.h"
#include "svm/Dual.h"
#include "svm/Embedding.h"
#include "svm/Job.h"

namespace HepMargin::Svm {

/// The task of one machine: a pair of classes, or one target. Its events are in random order.
struct MachineTask {
   const Embedding &embedding;
   TableView features;
   Problem problem;
   std::vector<int> ranks;    ///< for calibration, each event's place by class and value; none to go without
   std::vector<double> start; ///< coefficients to start from, if any
   std::size_t budget = 0;    ///< the most support vectors; 0 for no limit
};

/// The machine's `support` counts the task's events.
Machine FitMachine(const MachineTask &task, const Options &options, Job &job);

} // namespace HepMargin::Svm
