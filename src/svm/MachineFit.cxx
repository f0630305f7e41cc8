#include "svm/MachineFit.h"

#include "hepmargin/core/Error.h"
#include "svm/Calibration.h"
#include "svm/SupportVectors.h"
#include "svm/solver/BudgetSolver.h"
#include "svm/solver/ExactSolver.h"
#include "svm/solver/Redaction.h"

#include <algorithm>

namespace HepMargin::Svm {

namespace {

/// A fit that only serves to calibrate may stop at this gap, which is small beside the margin of 1.
constexpr double kRoughGap = 0.05;

/// Which events are held out for calibration: fold f holds those whose rank is f modulo `stride`.
struct CalibrationFolds {
   // The sigmoid has two parameters, so some hundreds of events per class settle it, and more only cost time. These are
   // numbers of events of the smaller class.
   static constexpr std::size_t kWantedInAll = 300, kWantedPerFoldAtMost = 1500;

   std::size_t stride = 5;
   std::size_t count = 0; ///< of the folds that are used

   explicit CalibrationFolds(const MachineTask &task)
   {
      if (task.ranks.empty())
         return;
      const std::size_t positives = std::ranges::count(task.problem.target, 1.0);
      const std::size_t smallerClass = std::min(positives, task.ranks.size() - positives);
      if (smallerClass < 2)
         return;
      stride = std::max(stride, smallerClass / kWantedPerFoldAtMost);
      const std::size_t foldsNeeded = (kWantedInAll * stride + smallerClass - 1) / smallerClass;
      count = std::min(stride, foldsNeeded);
   }

   bool Holds(std::size_t fold, int rank) const { return rank % stride == fold; }
};

/// Fits without each fold in turn, on the way to the fit with all events, and returns the decisions of each.
template <class Solver>
std::vector<std::vector<double>> FitFolds(const MachineTask &task, const CalibrationFolds &folds, Solver &solver)
{
   std::vector<std::vector<double>> decisions;
   for (std::size_t fold = 0; fold < folds.count; ++fold) {
      std::vector<double> low = task.problem.low, high = task.problem.high;
      for (std::size_t i = 0; i < low.size(); ++i)
         if (folds.Holds(fold, task.ranks[i])) {
            low[i] = 0;
            high[i] = 0;
         }
      solver.SetBounds(std::move(low), std::move(high));
      solver.Approach(kRoughGap);
      decisions.push_back(solver.Decisions());
   }
   if (folds.count > 0)
      solver.SetBounds(task.problem.low, task.problem.high);
   return decisions;
}

/// With few free support vectors the intercept can jump between fits. This shift lines up a fold's decisions with the
/// final ones, on average over the events that both were fitted to.
double ShiftToFinal(const MachineTask &task, const CalibrationFolds &folds, std::size_t fold,
                    const std::vector<double> &ofFold, const std::vector<double> &final)
{
   double shift = 0, total = 0;
   for (std::size_t i = 0; i < final.size(); ++i)
      if (!folds.Holds(fold, task.ranks[i])) {
         shift += task.problem.Range(i) * (final[i] - ofFold[i]);
         total += task.problem.Range(i);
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
   for (std::size_t fold = 0; fold < folds.count; ++fold) {
      const double shift = ShiftToFinal(task, folds, fold, decisions[fold], final);
      for (std::size_t i = 0; i < final.size(); ++i)
         if (folds.Holds(fold, task.ranks[i]))
            events.push_back({decisions[fold][i] + shift, problem.Range(i), problem.target[i] > 0});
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
Machine SolveAndCalibrate(const MachineTask &task, double tolerance, Solver &solver)
{
   const CalibrationFolds folds(task);
   const auto decisions = FitFolds(task, folds, solver);
   Machine machine;
   machine.status = solver.Solve(tolerance);
   machine.intercept = solver.Intercept();
   SetSupport(machine, solver.Coefficients());
   if (folds.count > 0)
      machine.sigmoid = CalibrateOnFolds(task, folds, decisions, solver.Decisions());
   return machine;
}

Machine FitExactly(const MachineTask &task, const Options &options, Executor &executor)
{
   const std::int64_t maxSteps = MaxSteps(options, task.features.rows);
   ExactSolver solver(task.embedding, task.features, task.problem, maxSteps, executor);
   if (!task.start.empty())
      solver.Start(task.start);
   else if (options.redact)
      StartByRedaction(task, maxSteps, executor, solver);
   return SolveAndCalibrate(task, options.tolerance, solver);
}

} // namespace

Machine FitMachine(const MachineTask &task, const Options &options, Executor &executor)
{
   if (task.budget == 0)
      return FitExactly(task, options, executor);

   // Up to some multiple of the budget, an exact fit costs less than a budgeted one, and may well be small enough.
   constexpr std::size_t kBudgetsWorthAnExactFit = 20;
   if (task.features.rows <= kBudgetsWorthAnExactFit * task.budget) {
      Machine exact = FitExactly(task, options, executor);
      if (exact.support.size() <= task.budget)
         return exact;
   }
   BudgetSolver solver(task.embedding, task.features, task.problem, task.budget, options.seed, executor);
   return SolveAndCalibrate(task, options.tolerance, solver);
}

std::size_t BudgetPerMachine(std::size_t maxSupportVectors, std::size_t machines)
{
   if (maxSupportVectors < machines)
      throw InputError("MaxSupportVectors=", maxSupportVectors, " cannot be used. Give at least ", machines,
                       ": one for each pair of classes, or each target.");
   return maxSupportVectors / machines;
}

} // namespace HepMargin::Svm
