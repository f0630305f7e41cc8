#include "hepmargin/core/Random.h"
#include "hepmargin/svm/Training.h"
#include "svm/MachineFit.h"
#include "svm/solver/BudgetSolver.h"

#include <cmath>

namespace HepMargin::Svm {

namespace {

/// Adds blends of random pairs of support vectors to them. Support vectors alone mark the boundary and the tails, and
/// would leave the bulk between them unwatched.
void AddBlends(ModelData &model)
{
   constexpr std::size_t kBlends = 2000;
   const std::size_t count = model.supportVectors.Rows();
   Table events(count + kBlends, model.supportVectors.Columns());
   std::ranges::copy(model.supportVectors.Values(), events.Values().begin());
   Random random(0);
   for (std::size_t n = count; n < events.Rows(); ++n) {
      const std::size_t near = random.Below(count), far = random.Below(count);
      const double share = random.Uniform() / 2;
      for (std::size_t k = 0; k < events.Columns(); ++k) {
         const double a = events[near][k], b = events[far][k];
         events[n][k] =
            model.preprocessing.IsMissing(a) || model.preprocessing.IsMissing(b) ? a : std::lerp(a, b, share);
      }
      model.supportClasses.push_back(model.supportClasses[near]);
   }
   model.supportVectors = std::move(events);
}

/// Fits a smaller machine to the decisions of a larger one at the given points. Away from those, where that says
/// nothing, the larger one is the anchor.
void Shrink(Machine &machine, const Embedding &embedding, const Table &features, std::size_t budget, Executor &executor)
{
   const std::vector<int> all = AllIndices(features.Rows());
   DualProblem problem;
   problem.target.resize(all.size());
   GramMatrix<double>(embedding, features, executor)
      .AddSums(machine.support, machine.coefficients, all, problem.target.data());
   double cost = 0;
   for (const double coefficient : machine.coefficients)
      cost += 10 * std::abs(coefficient) / all.size();
   problem.low.assign(all.size(), -cost);
   problem.high.assign(all.size(), cost);
   const auto [lowest, highest] = std::ranges::minmax(problem.target);

   BudgetSolver solver(embedding, features, problem, budget, 0, executor, problem.target);
   solver.Solve(1e-4 * (highest - lowest));
   machine.intercept += solver.Intercept();
   SetSupport(machine, solver.Coefficients());
}

} // namespace

Model Compress(const Model &model, std::size_t maxSupportVectors, unsigned threads, const ProgressCallback &progress)
{
   ModelData data = model.Data();
   const std::size_t budget = BudgetPerMachine(maxSupportVectors, data.machines.size());
   if (data.supportVectors.Rows() <= maxSupportVectors)
      return model;
   AddBlends(data);
   const Table features = data.preprocessing.Apply(data.supportVectors);
   const Embedding embedding(data.kernel, data.preprocessing.Sources(), features);
   Executor executor(threads, progress);
   for (Machine &machine : data.machines)
      if (machine.support.size() > budget)
         Shrink(machine, embedding, features, budget, executor);
   GatherSupport(data, Table(data.supportVectors), std::vector(data.supportClasses));
   return Model(std::move(data));
}

} // namespace HepMargin::Svm
