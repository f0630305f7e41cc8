#include "hepmargin/core/Random.h"
#include "hepmargin/svm/Training.h"
#include "svm/MachineFit.h"
#include "svm/SupportVectors.h"
#include "svm/solver/BudgetSolver.h"

#include <cmath>

namespace HepMargin::Svm {

namespace {

/// Adds points between random pairs of support vectors to them. Support vectors alone mark the boundary and the tails,
/// and would leave the fit free in the bulk between them.
void AddInterpolatedPoints(ModelData &model)
{
   constexpr std::size_t kAdded = 2000;
   const std::size_t count = model.supportVectors.Rows();
   Table events(count + kAdded, model.supportVectors.Columns());
   std::ranges::copy(model.supportVectors.Values(), events.Values().begin());
   Random random(0);
   for (std::size_t n = count; n < events.Rows(); ++n) {
      const std::size_t near = random.Below(count), far = random.Below(count);
      const double share = random.Uniform() / 2;
      for (std::size_t k = 0; k < events.Columns(); ++k) {
         const double a = events[near][k], b = events[far][k];
         const bool missing = model.preprocessing.IsMissing(k, a) || model.preprocessing.IsMissing(k, b);
         events[n][k] = missing ? a : std::lerp(a, b, share);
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
   GramMatrix<double> gram(embedding, features, executor);
   gram.AddSums(machine.support, machine.coefficients, all, problem.target.data());

   // The points together may pull ten times as hard as the larger machine's coefficients do.
   double cost = 0;
   for (const double coefficient : machine.coefficients)
      cost += 10 * std::abs(coefficient) / all.size();
   problem.low.assign(all.size(), -cost);
   problem.high.assign(all.size(), cost);

   const auto [lowest, highest] = std::ranges::minmax(problem.target);
   const double tolerance = 1e-4 * (highest - lowest);

   BudgetSolver solver(embedding, features, problem, budget, 0, executor, problem.target);
   solver.Solve(tolerance);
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
   AddInterpolatedPoints(data);
   const Table features = data.preprocessing.Apply(data.supportVectors);
   const Embedding embedding(data.kernel, data.preprocessing.Sources(), features);
   Executor executor(threads, progress);
   for (Machine &machine : data.machines)
      if (machine.support.size() > budget)
         Shrink(machine, embedding, features, budget, executor);
   const Table points = data.supportVectors;
   const std::vector<int> labels = data.supportClasses;
   GatherSupport(data, points, labels);
   return Model(std::move(data));
}

} // namespace HepMargin::Svm
