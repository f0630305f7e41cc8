#include "svm/MachineFit.h"

#include "hepmargin/core/Error.h"
#include "svm/Calibration.h"
#include "svm/solver/BudgetSolver.h"
#include "svm/solver/ExactSolver.h"
#include "svm/solver/Redaction.h"

#include <array>

namespace HepMargin::Svm {

namespace {

/// A fit that only serves to calibrate may stop at this gap, which is small beside the margin of 1.
constexpr double kRoughGap = 0.05;

/// Which events are held out for calibration: fold f holds those whose rank is f modulo `stride`.
struct Folds {
   std::size_t stride = 5;
   std::size_t count = 0;

   /// The sigmoid has two parameters, so some hundreds of events per class settle it, and more only cost time.
   explicit Folds(const MachineTask &task)
   {
      if (task.ranks.empty())
         return;
      const std::size_t positives = std::ranges::count(task.problem.target, 1.0);
      const std::size_t smaller = std::min(positives, task.ranks.size() - positives);
      if (smaller < 2)
         return;
      stride = std::max<std::size_t>(stride, smaller / 1500);
      count = std::min(stride, (300 * stride + smaller - 1) / smaller);
   }

   bool Holds(std::size_t fold, int rank) const { return rank % stride == fold; }
};

/// Fits without each fold in turn, on the way to the fit with all events, and returns the decisions of each.
template <class AnySolver>
std::vector<std::vector<double>> FitFolds(const MachineTask &task, const Folds &folds, AnySolver &solver)
{
   std::vector<std::vector<double>> decisions;
   for (std::size_t fold = 0; fold < folds.count; ++fold) {
      std::vector<double> low = task.problem.low, high = task.problem.high;
      for (std::size_t i = 0; i < low.size(); ++i)
         if (folds.Holds(fold, task.ranks[i]))
            low[i] = high[i] = 0;
      solver.SetBounds(std::move(low), std::move(high));
      solver.Approach(kRoughGap);
      decisions.push_back(solver.Decisions());
   }
   if (folds.count)
      solver.SetBounds(task.problem.low, task.problem.high);
   return decisions;
}

Sigmoid CalibrateOnFolds(const MachineTask &task, const Folds &folds, const std::vector<std::vector<double>> &decisions,
                         const std::vector<double> &final)
{
   const auto cost = [&](std::size_t i) { return task.problem.high[i] - task.problem.low[i]; };
   std::vector<HeldOutDecision> events;
   for (std::size_t fold = 0; fold < folds.count; ++fold) {
      // With few free support vectors the intercept can jump between fits, so each fold is lined up with the last.
      double shift = 0, total = 0;
      for (std::size_t i = 0; i < final.size(); ++i)
         if (!folds.Holds(fold, task.ranks[i])) {
            shift += cost(i) * (final[i] - decisions[fold][i]);
            total += cost(i);
         }
      for (std::size_t i = 0; i < final.size(); ++i)
         if (folds.Holds(fold, task.ranks[i]))
            events.push_back({decisions[fold][i] + shift / total, cost(i), task.problem.target[i] > 0});
   }
   // The held-out events stand for their whole class.
   std::array<double, 2> all{}, heldOut{};
   for (std::size_t i = 0; i < final.size(); ++i)
      all[task.problem.target[i] > 0] += cost(i);
   for (const HeldOutDecision &event : events)
      heldOut[event.positive] += event.weight;
   for (HeldOutDecision &event : events)
      event.weight = event.weight / heldOut[event.positive] * (all[event.positive] / (all[0] + all[1]));
   return Calibrate(events);
}

std::int64_t MaxSteps(const Options &options, std::int64_t events)
{
   return options.maxIterations ? *options.maxIterations * events : std::max<std::int64_t>(1000 * events, 30'000'000);
}

template <class AnySolver>
Machine Finish(const MachineTask &task, double tolerance, AnySolver &solver)
{
   const Folds folds(task);
   const auto decisions = FitFolds(task, folds, solver);
   Machine machine;
   machine.status = solver.Solve(tolerance);
   machine.intercept = solver.Intercept();
   SetSupport(machine, solver.Coefficients());
   if (folds.count)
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
   return Finish(task, options.tolerance, solver);
}

} // namespace

Machine FitMachine(const MachineTask &task, const Options &options, Executor &executor)
{
   // Up to some multiple of the budget, an exact fit costs less than a budgeted one, and may well be small enough.
   if (task.budget == 0 || task.features.rows <= 20 * task.budget)
      if (Machine exact = FitExactly(task, options, executor); task.budget == 0 || exact.support.size() <= task.budget)
         return exact;
   BudgetSolver solver(task.embedding, task.features, task.problem, task.budget, options.seed, executor);
   return Finish(task, options.tolerance, solver);
}

void SetSupport(Machine &machine, std::span<const double> coefficients)
{
   machine.support.clear();
   machine.coefficients.clear();
   for (std::size_t i = 0; i < coefficients.size(); ++i)
      if (coefficients[i] != 0) {
         machine.support.push_back(i);
         machine.coefficients.push_back(coefficients[i]);
      }
}

std::size_t BudgetPerMachine(std::size_t maxSupportVectors, std::size_t machines)
{
   if (maxSupportVectors < machines)
      throw InputError("MaxSupportVectors=", maxSupportVectors, " cannot be used. Give at least ", machines,
                       ": one for each pair of classes, or each target.");
   return maxSupportVectors / machines;
}

std::vector<int> GatherSupport(ModelData &model, TableView events, std::span<const int> labels)
{
   std::vector<int> place(events.rows, -1), used;
   for (const Machine &machine : model.machines)
      for (const int event : machine.support)
         place[event] = 0;
   const auto label = [&](int event) { return model.classes ? labels[event] : 0; };
   std::ranges::copy_if(AllIndices(events.rows), std::back_inserter(used),
                        [&](int event) { return place[event] == 0; });
   std::ranges::stable_sort(used, {}, label);
   model.supportVectors = SelectRows(events, used);
   model.supportClasses.clear();
   for (const int event : used) {
      place[event] = model.supportClasses.size();
      model.supportClasses.push_back(label(event));
   }
   for (Machine &machine : model.machines) {
      std::vector<double> byPlace(used.size());
      for (std::size_t n = 0; n < machine.support.size(); ++n)
         byPlace[place[machine.support[n]]] = machine.coefficients[n];
      SetSupport(machine, byPlace);
   }
   return used;
}

} // namespace HepMargin::Svm
