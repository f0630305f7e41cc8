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
};

/// The machine's `support` counts the task's events.
Machine FitMachine(const MachineTask &task, const Options &options, Executor &executor);

/// Gives a machine the coefficients that are not 0, with their positions as its support.
void SetSupport(Machine &machine, std::span<const double> coefficients);

/// Each machine's share of a model's budget.
std::size_t BudgetPerMachine(std::size_t maxSupportVectors, std::size_t machines);

/// Takes the events that the model's machines use as its support vectors, by class and then by event, as libsvm lists
/// them. The machines' `support` turns from events into those rows. Returns the events.
std::vector<int> GatherSupport(ModelData &model, TableView events, std::span<const int> labels);

} // namespace HepMargin::Svm
