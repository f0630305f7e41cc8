#pragma once

#include "hepmargin/svm/Model.h"
#include "hepmargin/svm/Options.h"
#include "svm/Executor.h"
#include "svm/kernel/Embedding.h"
#include "svm/solver/Dual.h"

namespace HepMargin::Svm {

/// The task of one machine: a pair of classes, or one target. Its events are in random order.
struct MachineTask {
   const Embedding &embedding;
   TableView features;
   DualProblem problem;
   std::vector<int> ranks;    ///< for calibration, each event's place by class and value; none to go without
   std::vector<double> start; ///< coefficients to start from, if any
   std::size_t budget = 0;    ///< the most support vectors; 0 for no limit
   /// To fit with the logistic loss, how many equal events each of the task's stands for. None for the hinge loss.
   std::vector<int> sizes = {};

   bool IsLogistic() const { return !sizes.empty(); }
};

/// The machine's `support` counts the task's events.
Machine FitMachine(const MachineTask &task, const Options &options, Executor &executor);

/// Each machine's share of a model's budget.
std::size_t BudgetPerMachine(std::size_t maxSupportVectors, std::size_t machines);

} // namespace HepMargin::Svm
