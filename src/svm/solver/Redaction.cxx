#include "svm/solver/Redaction.h"

#include <cmath>

namespace HepMargin::Svm {

namespace {

/// One event in kThinning predicts, and one in kKept is not set aside.
constexpr std::size_t kThinning = 10, kKept = 4;

/// The decisions at all events of a rough fit to a part of them.
std::vector<double> Predict(const MachineTask &task, std::int64_t maxSteps, Executor &executor)
{
   DualProblem thinned = task.problem;
   for (std::size_t i = 0; i < task.features.rows; ++i)
      if (i % kThinning != 0)
         thinned.low[i] = thinned.high[i] = 0;
   ExactSolver coarse(task.embedding, task.features, std::move(thinned), maxSteps / kThinning, executor);
   coarse.Approach(0.1);
   return coarse.Decisions();
}

} // namespace

void StartByRedaction(const MachineTask &task, std::int64_t maxSteps, Executor &executor, ExactSolver &solver)
{
   const DualProblem &problem = task.problem;
   const std::vector<double> decisions = Predict(task, maxSteps, executor);
   if (!std::isfinite(decisions[0])) // the part had only one class
      return;
   std::vector<double> start, distances;
   for (std::size_t i = 0; i < decisions.size(); ++i) {
      const double residual = problem.target[i] - decisions[i], beyond = std::abs(residual) - problem.epsilon;
      start.push_back(beyond <= 0 ? 0 : residual > 0 ? problem.high[i] : problem.low[i]);
      distances.push_back(std::abs(beyond));
   }
   std::vector<int> near = AllIndices(decisions.size());
   std::ranges::nth_element(near, near.begin() + near.size() / kKept, {}, [&](int i) { return distances[i]; });
   Marks kept(near.size());
   for (const int i : std::span(near).first(near.size() / kKept))
      kept[i] = true;
   solver.Start(start);
   solver.Focus(kept, 0.1);
}

} // namespace HepMargin::Svm
