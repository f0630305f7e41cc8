#include "svm/MachineFit.h"

#include "hepmargin/core/Error.h"
#include "svm/Calibration.h"
#include "svm/CalibrationFolds.h"
#include "svm/SupportVectors.h"
#include "svm/solver/BudgetSolver.h"
#include "svm/solver/ExactSolver.h"
#include "svm/solver/Redaction.h"

#include <algorithm>
#include <cmath>

namespace HepMargin::Svm {

namespace {

/// A fit that only serves to calibrate may stop at this gap, which is small beside the margin of 1.
constexpr double kRoughGap = 0.05;

/// Fits without each fold in turn, on the way to the fit with all events, and returns the decisions of each.
template <class Solver>
std::vector<std::vector<double>> FitFolds(const MachineTask &task, const CalibrationFolds &folds, Solver &solver)
{
   std::vector<std::vector<double>> decisions;
   for (std::size_t fold = 0; fold < folds.Count(); ++fold) {
      std::vector<double> low = task.problem.low, high = task.problem.high;
      for (std::size_t i = 0; i < low.size(); ++i) {
         const double kept = folds.KeptShare(fold, i);
         low[i] *= kept;
         high[i] *= kept;
      }
      solver.SetBounds(std::move(low), std::move(high));
      solver.Approach(kRoughGap);
      decisions.push_back(solver.Decisions());
   }
   if (folds.Count() > 0)
      solver.SetBounds(task.problem.low, task.problem.high);
   return decisions;
}

/// With few free support vectors the intercept can jump between fits. This shift lines up a fold's decisions with the
/// final ones, on average over the events that both were fitted to.
double ShiftToFinal(const MachineTask &task, const CalibrationFolds &folds, std::size_t fold,
                    const std::vector<double> &ofFold, const std::vector<double> &final)
{
   double shift = 0, total = 0;
   for (std::size_t i = 0; i < final.size(); ++i) {
      const double cost = task.problem.Range(i) * folds.KeptShare(fold, i);
      shift += cost * (final[i] - ofFold[i]);
      total += cost;
   }
   return shift / total;
}

/// Reweights the held-out events of one class, so that they stand for that class's share of the whole problem.
void StandForClass(std::vector<HeldOutDecision> &events, bool positive, double share)
{
   double heldOut = 0;
   for (const HeldOutDecision &event : events)
      if (event.positive == positive)
         heldOut += event.weight;
   for (HeldOutDecision &event : events)
      if (event.positive == positive)
         event.weight = event.weight / heldOut * share;
}

Sigmoid CalibrateOnFolds(const MachineTask &task, const CalibrationFolds &folds,
                         const std::vector<std::vector<double>> &decisions, const std::vector<double> &final)
{
   const DualProblem &problem = task.problem;
   std::vector<HeldOutDecision> events;
   for (std::size_t fold = 0; fold < folds.Count(); ++fold) {
      const double shift = ShiftToFinal(task, folds, fold, decisions[fold], final);
      for (std::size_t i = 0; i < final.size(); ++i) {
         const double weight = problem.Range(i) / folds.Size(i);
         const HeldOutDecision event{decisions[fold][i] + shift, weight, problem.target[i] > 0};
         events.insert(events.end(), folds.HeldOut(fold, i), event);
      }
   }

   double positives = 0, negatives = 0;
   for (std::size_t i = 0; i < final.size(); ++i) {
      double &ofClass = problem.target[i] > 0 ? positives : negatives;
      ofClass += problem.Range(i);
   }
   StandForClass(events, true, positives / (negatives + positives));
   StandForClass(events, false, negatives / (negatives + positives));
   return Calibrate(events);
}

std::int64_t MaxSteps(const Options &options, std::int64_t events)
{
   constexpr std::int64_t kStepsPerEvent = 1000, kStepsOfSmallSample = 30'000'000;
   if (options.maxIterations)
      return *options.maxIterations * events;
   return std::max(kStepsPerEvent * events, kStepsOfSmallSample);
}

/// `Solver` is ExactSolver or BudgetSolver.
template <class Solver>
Machine SolveAndCalibrate(const MachineTask &task, const Options &options, Solver &solver)
{
   const CalibrationFolds folds(task, options.seed);
   const auto decisions = FitFolds(task, folds, solver);
   Machine machine;
   machine.status = solver.Solve(options.tolerance);
   machine.intercept = solver.Intercept();
   SetSupport(machine, solver.Coefficients());
   if (folds.Count() > 0)
      machine.sigmoid = CalibrateOnFolds(task, folds, decisions, solver.Decisions());
   if (options.scale) { // the boundary moves to where the probability is ½; without Scale it stays libsvm's
      machine.intercept += machine.sigmoid.offset / machine.sigmoid.slope;
      machine.sigmoid.offset = 0;
   }
   return machine;
}

Machine FitLogistic(const MachineTask &task, const Options &options, Executor &executor)
{
   constexpr std::size_t kLandmarks = 512; // they span nearly all functions of a few discrete variables
   const std::size_t budget = task.budget > 0 ? task.budget : kLandmarks;
   BudgetSolver solver(task.embedding, task.features, task.problem, budget, options.seed, executor);
   solver.UseLogisticLoss();
   return SolveAndCalibrate(task, options, solver);
}

/// The work of an exact fit, from a pilot fit to a few of the events. It grows as the square of their number.
double EstimateWork(const MachineTask &task, const Options &options, std::int64_t maxSteps)
{
   constexpr std::size_t kEventsPerPilotEvent = 8, kLargestPilot = 10'000;
   const std::size_t size = std::min(task.features.rows / kEventsPerPilotEvent + 1, kLargestPilot);
   const double scale = std::pow(static_cast<double>(task.features.rows) / size, 2);

   const TableView features{task.features[0].data(), size, task.features.columns};
   DualProblem problem;
   problem.epsilon = task.problem.epsilon;
   for (std::size_t i = 0; i < size; ++i)
      problem.AddEvent(task.problem.target[i], task.problem.low[i], task.problem.high[i]);
   Executor executor(1);
   ExactSolver(task.embedding, features, problem, maxSteps / scale, executor).Solve(options.tolerance);
   return executor.Work() * scale;
}

Machine FitExactly(const MachineTask &task, const Options &options, Executor &executor)
{
   const std::int64_t maxSteps = MaxSteps(options, task.features.rows);
   executor.ExpectWork([&task, &options, maxSteps] { return EstimateWork(task, options, maxSteps); });
   ExactSolver solver(task.embedding, task.features, task.problem, maxSteps, executor);
   if (!task.start.empty())
      solver.Start(task.start);
   else if (options.redact)
      StartByRedaction(task, maxSteps, executor, solver);
   return SolveAndCalibrate(task, options, solver);
}

} // namespace

Machine FitMachine(const MachineTask &task, const Options &options, Executor &executor)
{
   if (task.IsLogistic())
      return FitLogistic(task, options, executor);
   if (task.budget == 0)
      return FitExactly(task, options, executor);

   // Up to some multiple of the budget, an exact fit costs less than a budgeted one, and may well be small enough.
   constexpr std::size_t kBudgetsWorthAnExactFit = 20;
   if (task.features.rows <= kBudgetsWorthAnExactFit * task.budget) {
      Machine exact = FitExactly(task, options, executor);
      if (exact.support.size() <= task.budget)
         return exact;
      executor.ExpectWork(nullptr);
   }
   BudgetSolver solver(task.embedding, task.features, task.problem, task.budget, options.seed, executor);
   return SolveAndCalibrate(task, options, solver);
}

std::size_t BudgetPerMachine(std::size_t maxSupportVectors, std::size_t machines)
{
   if (maxSupportVectors < machines)
      throw InputError("MaxSupportVectors=", maxSupportVectors, " cannot be used. Give at least ", machines,
                       ": one for each pair of classes, or each target.");
   return maxSupportVectors / machines;
}

} // namespace HepMargin::Svm
