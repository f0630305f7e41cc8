#include "hepmargin/svm/Training.h"

#include "hepmargin/core/Error.h"
#include "svm/MachineFit.h"
#include "svm/kernel/GramMatrix.h"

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

   void Separate(int negative, int positive)
   {
      std::vector<int> rows;
      MachineTask task{fEmbedding, {}, {}, {}, {}};
      for (const int row : AllIndices(fPrepared.labels.size())) {
         const int label = fPrepared.labels[row];
         if (label != negative && label != positive)
            continue;
         rows.push_back(row);
         task.problem.target.push_back(label == positive ? 1 : -1);
         task.problem.low.push_back(label == positive ? 0 : -Cost(row));
         task.problem.high.push_back(label == positive ? Cost(row) : 0);
         if (fControl.calibrate)
            task.ranks.push_back(fPrepared.ranks[row]);
      }
      Run(task, rows);
   }

   void Regress(std::size_t target)
   {
      const Scaling &scaling = fPrepared.targetScalings[target];
      const std::vector<int> rows = AllIndices(fPrepared.labels.size());
      MachineTask task{fEmbedding, {}, {}, {}, {}};
      task.problem.epsilon = fOptions.epsilon ? *fOptions.epsilon * scaling.factor : fOptions.scale ? 0.01 : 0.1;
      for (const int row : rows) {
         task.problem.target.push_back(fPrepared.targets[row][target]);
         task.problem.low.push_back(-Cost(row));
         task.problem.high.push_back(Cost(row));
      }
      Machine &machine = Run(task, rows);
      machine.intercept = machine.intercept / scaling.factor + scaling.centre;
      for (double &coefficient : machine.coefficients)
         coefficient /= scaling.factor;
   }

   Fit Finish()
   {
      const Sample &sample = fPrepared.sample;
      ModelData model{sample.variables,    sample.classes.size(), {}, fPrepared.preprocessing, fKernel, {}, {},
                      std::move(fMachines)};
      const std::vector<int> events = GatherSupport(model, sample.events, sample.labels);
      if (fControl.warmStart)
         *fControl.warmStart = std::move(fSolutions);
      return {Model(std::move(model)), events, fPrepared.notes};
   }

private:
   double Cost(int row) const { return fOptions.cost * fPrepared.costs[row]; }

   Machine &Run(MachineTask &task, const std::vector<int> &rows)
   {
      const bool all = rows.size() == fPrepared.features.Rows();
      const Table subset = all ? Table() : SelectRows(fPrepared.features, rows);
      task.features = all ? fPrepared.features : subset;
      const std::size_t classes = fPrepared.sample.classes.size();
      if (fOptions.maxSupportVectors)
         task.budget = BudgetPerMachine(*fOptions.maxSupportVectors,
                                        classes ? classes * (classes - 1) / 2 : fPrepared.targets.Columns());
      if (fControl.warmStart && !fControl.warmStart->empty())
         for (const int row : rows)
            task.start.push_back(fControl.warmStart->at(fMachines.size()).at(fPrepared.EventOf(row)) * Cost(row));

      const Machine fitted = FitMachine(task, fOptions, fExecutor);

      // Equal events were fitted as one. Each gets its share, and so stays within its own cost, unless
      // support vectors are scarce.
      Machine &machine = fMachines.emplace_back(Machine{{}, {}, fitted.intercept, fitted.sigmoid, fitted.status});
      std::vector<double> &solution = fSolutions.emplace_back(fControl.warmStart ? fPrepared.sample.events.rows : 0);
      for (std::size_t n = 0; n < fitted.support.size(); ++n) {
         const int row = rows[fitted.support[n]];
         const int first = fPrepared.firstMember[row];
         for (int member = first; member < (task.budget ? first + 1 : fPrepared.firstMember[row + 1]); ++member) {
            machine.support.push_back(fPrepared.members[member]);
            machine.coefficients.push_back(fitted.coefficients[n] * (task.budget ? 1 : fPrepared.shares[member]));
            if (fControl.warmStart)
               solution[fPrepared.members[member]] = fitted.coefficients[n] / Cost(row);
         }
      }
      return machine;
   }

   const PreparedSample &fPrepared;
   const Options &fOptions;
   const Control &fControl;
   Kernel fKernel;
   Embedding fEmbedding;
   Executor fExecutor;
   std::vector<Machine> fMachines; ///< until Finish, their `support` counts the sample's events
   WarmStart fSolutions;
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
