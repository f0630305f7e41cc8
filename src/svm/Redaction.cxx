#include "svm/Redaction.h"

#include <cmath>

namespace HepMargin::Svm {

namespace {

/// One event in kThinning predicts, and one in kKept is not set aside.
constexpr std::size_t kThinning = 10, kKept = 4;

/// The decisions at all events of a rough fit to a part of them.
std::vector<double> Predict(const MachineTask &task, std::int64_t maxSteps, Job &job)
{
   Problem thinned = task.problem;
   for (std::size_t i = 0; i < task.features.rows; ++i)
      if (i % kThinning != 0)
         thinned.low[i] = thinned.high[i] = 0;
   Solver coarse(task.embedding, task.features, std::move(thinned), maxSteps / kThinning, job);
   coarse.Approach(0.1);
   return coarse.Decisions();
}

} // namespace

void StartByRedaction(const MachineTask &task, std::int64_t maxSteps, Job &job, Solver &solver)
{
   const Problem &problem = task.problem;
   const std::vector<double> decisions = Predict(task, maxSteps, job);
   if (!std::isfinite(decisions[0])) // the part had only one class
      return;
   std::vector<double> start, distances;
   for (std::size_t i = 0; i < decisions.size(); ++i) {
      const double residual = problem.target[i] - decisions[i], beyond = std::abs(residual) - problem.epsilon;
      start.push_back(beyond <= 0 ? 0 : residual > 0 ? problem.high[i] : problem.low[i]);
      distances.push_back(std::abs(beyond));
   }
   std::vector<int> near = Indices(decisions.size());
   std::ranges::nth_element(near, near.begin() + near.size() / kKept, {}, [&](int i) { return distances[i]; });
   Marks kept(near.size());
   for (const int i : std::span(near).first(near.size() / kKept))
      kept[i] = true;
   solver.Start(start);
   solver.Focus(kept, 0.1);
}

} // namespace HepMargin::Svm
