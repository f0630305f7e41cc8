#include "svm/solver/Redaction.h"

#include <cmath>

namespace HepMargin::Svm {

namespace {

/// One event in kThinning predicts, and one in kKept is not set aside.
constexpr std::size_t kThinning = 10, kKept = 4;

/// Both fits only give a start, and stop at this gap.
constexpr double kRoughGap = 0.1;

/// The decisions at all events of a rough fit to a part of them.
std::vector<double> Predict(const MachineTask &task, std::int64_t maxSteps, Executor &executor)
{
   DualProblem thinned = task.problem;
   for (std::size_t i = 0; i < task.features.rows; ++i)
      if (i % kThinning != 0) {
         thinned.low[i] = 0;
         thinned.high[i] = 0;
      }
   ExactSolver coarse(task.embedding, task.features, std::move(thinned), maxSteps / kThinning, executor);
   coarse.Approach(kRoughGap);
   return coarse.Decisions();
}

/// The positions of the `count` smallest distances.
Marks MarkNearest(const std::vector<double> &distances, std::size_t count)
{
   std::vector<int> order = AllIndices(distances.size());
   std::ranges::nth_element(order, order.begin() + count, {}, [&](int i) { return distances[i]; });
   Marks nearest(distances.size());
   for (const int i : std::span(order).first(count))
      nearest[i] = true;
   return nearest;
}

} // namespace

void StartByRedaction(const MachineTask &task, std::int64_t maxSteps, Executor &executor, ExactSolver &solver)
{
   const DualProblem &problem = task.problem;
   const std::vector<double> decisions = Predict(task, maxSteps, executor);
   if (!std::isfinite(decisions[0])) // the part had only one class
      return;
   std::vector<double> start(decisions.size()), distances(decisions.size());
   for (std::size_t i = 0; i < decisions.size(); ++i) {
      const double residual = problem.target[i] - decisions[i];
      const double beyondEdge = std::abs(residual) - problem.epsilon;
      if (beyondEdge > 0)
         start[i] = residual > 0 ? problem.high[i] : problem.low[i];
      distances[i] = std::abs(beyondEdge);
   }
   solver.Start(start);
   solver.Focus(MarkNearest(distances, distances.size() / kKept), kRoughGap);
}

} // namespace HepMargin::Svm
