#include "hepmargin/svm/Training.h"

#include "hepmargin/core/Error.h"
#include "svm/MachineFit.h"
#include "svm/SupportVectors.h"
#include "svm/sample/MixedRows.h"

#include <algorithm>

namespace HepMargin::Svm {

namespace {

/// Trains the machines of one model, and gathers their support vectors.
class Trainer {
public:
   Trainer(const PreparedSample &prepared, const Options &options, const Control &control)
      : fPrepared(prepared), fOptions(options), fControl(control),
        fKernel(options.MakeKernel(prepared.sample.variables)),
        fEmbedding(fKernel, prepared.preprocessing.Sources(), prepared.features),
        fExecutor(options.threads, control.progress)
   {
   }

   /// Adds the machine for a pair of classes.
   void Separate(int negative, int positive)
   {
      std::vector<int> rows;
      MachineTask task{fEmbedding, {}, {}, {}, {}};
      for (const int row : AllIndices(fPrepared.labels.size())) {
         const int label = fPrepared.labels[row];
         if (label != negative && label != positive)
            continue;
         rows.push_back(row);
         if (label == positive)
            task.problem.AddEvent(1, 0, Cost(row));
         else
            task.problem.AddEvent(-1, -Cost(row), 0);
         if (fControl.calibrate)
            task.ranks.push_back(fPrepared.ranks[row]);
      }
      Run(task, rows);
   }

   /// Adds the machine for a target. It is fitted to the standardised target, and then scaled back.
   void Regress(std::size_t target)
   {
      const Scaling &scaling = fPrepared.targetScalings[target];
      const std::vector<int> rows = AllIndices(fPrepared.labels.size());
      MachineTask task{fEmbedding, {}, {}, {}, {}};
      task.problem.epsilon = Epsilon(scaling);
      for (const int row : rows)
         task.problem.AddEvent(fPrepared.targets[row][target], -Cost(row), Cost(row));
      Machine &machine = Run(task, rows);
      machine.intercept = machine.intercept / scaling.factor + scaling.centre;
      for (double &coefficient : machine.coefficients)
         coefficient /= scaling.factor;
   }

   Fit Finish()
   {
      const Sample &sample = fPrepared.sample;
      ModelData model;
      model.variables = sample.variables;
      model.classes = sample.classes.size();
      model.preprocessing = fPrepared.preprocessing;
      model.kernel = fKernel;
      model.machines = std::move(fMachines);
      const std::vector<int> events = GatherSupport(model, sample.events, sample.labels);
      if (fControl.warmStart)
         *fControl.warmStart = std::move(fSolutions);
      std::vector<std::string> notes = fPrepared.notes;
      if (fUsedLogistic)
         notes.push_back(
            "Many events equal one of another class, so the loss is the logistic one: the hinge loss would "
            "give all such points the same score, whatever their purity.");
      return {Model(std::move(model)), events, notes};
   }

private:
   double Cost(int row) const { return fOptions.cost * fPrepared.costs[row]; }

   /// The option Epsilon, in the units of the standardised target.
   double Epsilon(const Scaling &scaling) const
   {
      if (fOptions.epsilon)
         return *fOptions.epsilon * scaling.factor;
      return fOptions.scale ? 0.01 : 0.1;
   }

   std::size_t MachineCount() const
   {
      const std::size_t classes = fPrepared.sample.classes.size();
      return fPrepared.sample.IsRegression() ? fPrepared.targets.Columns() : PairsOf(classes);
   }

   /// The next machine's coefficients in the warm start, if there is one.
   std::vector<double> StartFor(const std::vector<int> &rows) const
   {
      if (!fControl.warmStart || fControl.warmStart->empty())
         return {};
      const std::vector<double> &solution = fControl.warmStart->at(fMachines.size());
      std::vector<double> start;
      for (const int row : rows)
         start.push_back(solution.at(fPrepared.EventOf(row)) * Cost(row));
      return start;
   }

   /// Fits the next machine to these rows of the prepared sample.
   Machine &Run(MachineTask &task, const std::vector<int> &rows)
   {
      Table subset;
      task.features = fPrepared.features;
      if (rows.size() < fPrepared.features.Rows()) {
         subset = SelectRows(fPrepared.features, rows);
         task.features = subset;
      }
      if (fOptions.maxSupportVectors)
         task.budget = BudgetPerMachine(*fOptions.maxSupportVectors, MachineCount());
      task.start = StartFor(rows);
      if (fOptions.scale && !fPrepared.sample.IsRegression())
         ChooseLoss(task, rows);

      fExecutor.BeginPart(fMachines.size(), MachineCount());
      const bool onBudget = task.budget > 0 || task.IsLogistic();
      return AddMachine(FitMachine(task, fOptions, fExecutor), rows, onBudget);
   }

   void ChooseLoss(MachineTask &task, const std::vector<int> &rows)
   {
      std::vector<int> sizes;
      for (const int row : rows)
         sizes.push_back(fPrepared.SizeOf(row));
      if (!HasManyMixedRows(task.features, sizes))
         return;
      task.sizes = std::move(sizes);
      fUsedLogistic = true;
   }

   /// Turns a machine's support from rows into the sample's events. Equal events were fitted as one row. Each gets its
   /// share, and so stays within its own cost. On a budget, where support vectors are scarce, the first gets it all.
   Machine &AddMachine(const Machine &fitted, const std::vector<int> &rows, bool onBudget)
   {
      Machine machine{{}, {}, fitted.intercept, fitted.sigmoid, fitted.status};
      std::vector<double> solution(fControl.warmStart ? fPrepared.sample.events.rows : 0);
      for (std::size_t n = 0; n < fitted.support.size(); ++n) {
         const int row = rows[fitted.support[n]];
         const int begin = fPrepared.firstMember[row];
         const int end = onBudget ? begin + 1 : fPrepared.firstMember[row + 1];
         for (int member = begin; member < end; ++member) {
            const int event = fPrepared.members[member];
            const double share = onBudget ? 1 : fPrepared.shares[member];
            machine.support.push_back(event);
            machine.coefficients.push_back(fitted.coefficients[n] * share);
            if (fControl.warmStart)
               solution[event] = fitted.coefficients[n] / Cost(row);
         }
      }
      fSolutions.push_back(std::move(solution));
      return fMachines.emplace_back(std::move(machine));
   }

   const PreparedSample &fPrepared;
   const Options &fOptions;
   const Control &fControl;
   Kernel fKernel;
   Embedding fEmbedding;
   Executor fExecutor;
   std::vector<Machine> fMachines; ///< until Finish, their `support` counts the sample's events
   WarmStart fSolutions;
   bool fUsedLogistic = false;
};

} // namespace

Fit Train(const PreparedSample &prepared, const Options &options, const Control &control)
{
   Trainer trainer(prepared, options, control);
   const int classes = prepared.sample.classes.size();
   for (int negative = 0; negative < classes; ++negative)
      for (int positive = negative + 1; positive < classes; ++positive)
         trainer.Separate(negative, positive);
   for (std::size_t target = 0; target < prepared.targets.Columns(); ++target)
      trainer.Regress(target);
   return trainer.Finish();
}

Fit Train(const Sample &sample, const Options &options, const Control &control)
{
   return Train(Prepare(sample, options), options, control);
}

std::string DescribeUnconverged(const Status &status)
{
   return Text("The fit has not converged: after ", status.steps, " steps, optimality is still violated by ",
               status.gap, ". Lower C or Order, use Scale=True, or raise MaxIter.");
}

} // namespace HepMargin::Svm
