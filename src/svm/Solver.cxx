#include "svm/Solver.h"

#include "hepmargin/core/Error.h"
#include "svm/Momentum.h"

#include <cmath>
#include <utility>

namespace HepMargin::Svm {

namespace {

// All of these were set by timing the benchmark's tuning cases.

/// Each level takes this share of the events of the one above.
constexpr double kLevelShare = 0.5;

/// The level below returns, or SMO does, once it has cut the gap to this share.
constexpr double kLevelGap = 0.3, kSmoGap = 0.15;

/// A subproblem holds the free coefficients and some more, within these limits. Beyond the second its matrix leaves the
/// processor's cache, which pays only where SMO needs more than kHardSteps for each coefficient.
constexpr std::size_t kLeastSubproblem = 256, kCachedSubproblem = 2048;
constexpr std::int64_t kHardSteps = 15, kMostSteps = 400;

} // namespace

Solver::Solver(const Embedding &embedding, TableView features, Problem problem, std::int64_t maxSteps, Job &job)
   : fEmbedding(embedding), fFeatures(features), fJob(job), fDual(std::move(problem)), fAll(Indices(features.rows)),
     fIsChosen(fAll.size()), fMaxSteps(maxSteps)
{
   for (const int i : fAll)
      fNorms.push_back(embedding.Norm(features[i]));
   const double noise = Noise();
   if (!(noise < 1e100))
      throw InputError("The kernel's values times C overflow. Use Scale=True, a lower Order or a lower C.");
   fSingle = noise < 0.3 && std::ranges::max(fNorms) < 1e8;
}

template <class T>
Solver::Workspace<T> &Solver::Space()
{
   auto &space = std::get<std::optional<Workspace<T>>>(fSpaces);
   if (!space)
      space.emplace(Workspace<T>{{fEmbedding, fFeatures, fJob}});
   return *space;
}

/// The typical error of a gradient summed in single precision, were all coefficients at their bounds.
double Solver::Noise() const
{
   double terms = 0, norms = 0;
   for (const int i : fAll) {
      const double term = std::max(fDual.Goal().high[i], -fDual.Goal().low[i]) * fNorms[i];
      terms += term * term;
      norms += fNorms[i];
   }
   return 6e-8 * std::sqrt(terms) * norms / fAll.size();
}

void Solver::Start(std::span<const double> beta)
{
   const std::vector<double> before = fDual.Beta();
   for (const int i : fAll)
      fDual.Move(i, beta[i]);
   Propagate(fAll, before, fAll);
   Rebalance();
}

void Solver::SetBounds(std::vector<double> low, std::vector<double> high)
{
   fDual.SetBounds(std::move(low), std::move(high));
   Start(fDual.Beta());
}

/// Restores Σβ = 0 with the coefficients that are cheapest to move.
void Solver::Rebalance()
{
   double excess = 0, size = 0;
   for (const double beta : fDual.Beta()) {
      excess += beta;
      size += std::abs(beta);
   }
   if (std::abs(excess) <= 1e-13 * size)
      return;
   const bool lower = excess > 0;
   std::vector<std::pair<double, int>> order;
   for (const int i : fAll)
      order.emplace_back(lower ? -fDual.Fall(i) : fDual.Rise(i), i);
   std::ranges::make_heap(order, std::greater());
   const std::vector<double> before = fDual.Beta();
   for (auto end = order.end(); excess != 0 && end != order.begin(); --end) {
      std::pop_heap(order.begin(), end, std::greater());
      const int i = end[-1].second;
      const double wanted = before[i] - excess;
      fDual.Move(i, wanted);
      excess = fDual.Beta()[i] - wanted;
   }
   Propagate(fAll, before, fAll);
}

/// Brings the gradients of `events` up to date with the coefficients of `moved`, which were `before`.
void Solver::Propagate(std::span<const int> moved, std::span<const double> before, std::span<const int> events)
{
   // The loops over events here and below avoid branches, which would go either way at random.
   std::vector<int> sources(moved.size());
   std::vector<double> changes(moved.size());
   std::size_t count = 0;
   for (std::size_t n = 0; n < moved.size(); ++n) {
      sources[count] = moved[n];
      changes[count] = fDual.Beta()[moved[n]] - before[n];
      count += changes[count] != 0;
   }
   sources.resize(count);
   changes.resize(count);
   if (fSingle)
      Space<float>().points.AddSums(sources, changes, events, fDual.gradient.data());
   else
      Space<double>().points.AddSums(sources, changes, events, fDual.gradient.data());
}

template <class T>
void Solver::RunSubproblem(std::span<const int> events, double gap)
{
   auto &[points, subproblem] = Space<T>();
   subproblem.stride = points.FillMatrix(events, events, subproblem.matrix);
   for (auto *column : {&subproblem.beta, &subproblem.low, &subproblem.high, &subproblem.gradient})
      column->resize(events.size());
   const double middle = fDual.Scan(events).Middle();
   for (std::size_t n = 0; n < events.size(); ++n) {
      // |β| is smooth on either side of 0, so each coefficient keeps to one side for the moment.
      const int i = events[n];
      const double beta = fDual.Beta()[i];
      const bool above =
         beta != 0 ? beta > 0 : fDual.Goal().low[i] == 0 || (fDual.Goal().high[i] > 0 && fDual.gradient[i] < middle);
      subproblem.beta[n] = beta;
      subproblem.low[n] = above ? 0 : fDual.Goal().low[i];
      subproblem.high[n] = above ? fDual.Goal().high[i] : 0;
      subproblem.gradient[n] = fDual.gradient[i] - middle + (above ? fDual.Goal().epsilon : -fDual.Goal().epsilon);
   }
   const std::int64_t size = events.size();
   const std::int64_t steps = SolveSubproblem(subproblem, gap, std::min(kMostSteps * size, fMaxSteps - fSteps));
   // Filling the matrix counts too, so that the limit on steps bounds the time.
   fSteps += std::max(steps, size / 4 + 1);
   fHard = fHard || (events.size() >= kCachedSubproblem && steps > kHardSteps * size);
   for (std::size_t n = 0; n < events.size(); ++n)
      if (subproblem.beta[n] != fDual.Beta()[events[n]])
         fDual.Move(events[n], subproblem.beta[n]);
}

/// Improves `chosen` up to `gap`, by SMO or by a level below, and keeps the gradients of `events` true.
void Solver::Improve(std::span<const int> events, std::span<const int> chosen, double gap, bool directly)
{
   std::vector<double> before;
   before.reserve(chosen.size());
   for (const int i : chosen)
      before.push_back(fDual.Beta()[i]);
   if (directly) {
      fSingle ? RunSubproblem<float>(chosen, gap) : RunSubproblem<double>(chosen, gap);
      return Propagate(chosen, before, events);
   }
   Descend(chosen, gap);
   for (const int i : chosen)
      fIsChosen[i] = true;
   std::vector<int> others(events.size() - chosen.size() + 1);
   std::size_t count = 0;
   for (const int i : events) {
      others[count] = i;
      count += !std::exchange(fIsChosen[i], false);
   }
   others.pop_back();
   Propagate(chosen, before, others);
}

void Solver::Descend(std::span<const int> events, double gap)
{
   Momentum momentum(fDual, events);
   std::vector<int> chosen;
   for (std::size_t swept = 0; !Exhausted();) {
      const Bracket bracket = fDual.Scan(events);
      if (!(bracket.Gap() >= gap))
         return;
      fJob.status = {false, bracket.Gap(), fSteps};
      fJob.Tick();

      const std::size_t smallest = std::clamp(RoundUp(bracket.free * 13 / 10, Panel<float>::kGroup), kLeastSubproblem,
                                              fHard ? Subproblem<float>::kMaxSize : kCachedSubproblem);
      const std::size_t level = std::max<std::size_t>(kLevelShare * events.size(), 2 * bracket.free);
      const bool directly = level < 2 * smallest || level > 0.7 * events.size();
      const std::size_t size = directly ? smallest : level;
      const bool holdsFree = bracket.free < 0.8 * size;
      if (size >= events.size())
         chosen.assign(events.begin(), events.end());
      else
         chosen = holdsFree ? fDual.SelectWithFree(events, size) : fDual.SelectAfter(events, size, chosen);
      Improve(events, chosen, std::max(0.8 * gap, (directly ? kSmoGap : kLevelGap) * bracket.Gap()), directly);

      if (!holdsFree && (swept += size) > bracket.free) {
         momentum.EndSweep([&](std::span<const double> assumed) { Propagate(events, assumed, events); });
         swept = 0;
      }
   }
}

void Solver::Focus(std::span<const int> events, double gap)
{
   Improve(fAll, events, fSingle ? std::max(gap, Noise()) : gap, false);
}

void Solver::Approach(double gap)
{
   std::vector<int> movable;
   std::ranges::copy_if(fAll, std::back_inserter(movable),
                        [&](int i) { return fDual.Goal().low[i] < fDual.Goal().high[i]; });
   Focus(movable, gap);
}

/// Measures the error of the gradients on a few events. Where an error of that size could hide or fake a violation,
/// recomputes the gradient from scratch in double precision. Returns whether any was recomputed.
bool Solver::CorrectDrift(double tolerance)
{
   std::vector<int> support;
   std::vector<double> coefficients, exact(fAll.size());
   for (const int i : fAll)
      if (fDual.Beta()[i] != 0) {
         support.push_back(i);
         coefficients.push_back(fDual.Beta()[i]);
      }
   const auto compute = [&](std::span<const int> events) {
      for (const int i : events)
         exact[i] = -fDual.Goal().target[i];
      Space<double>().points.AddSums(support, coefficients, events, exact.data());
   };

   const auto probes = std::span(fAll).first(std::min<std::size_t>(fAll.size(), 128));
   compute(probes);
   for (const int i : probes)
      if (fNorms[i] > 0)
         fDrift = std::max(fDrift, std::abs(exact[i] - fDual.gradient[i]) / fNorms[i]);

   const Bracket bracket = fDual.Scan(fAll);
   std::vector<int> doubtful;
   for (const int i : fAll)
      if (const double doubt = 5 * fDrift * fNorms[i];
          doubt > tolerance / 20 && (fDual.Rise(i) - doubt < bracket.fall || fDual.Fall(i) + doubt > bracket.rise))
         doubtful.push_back(i);
   compute(doubtful);
   for (const int i : doubtful)
      fDual.gradient[i] = exact[i];
   return !doubtful.empty();
}

Status Solver::Solve(double tolerance)
{
   // The drift that CorrectDrift lets pass can widen the gap by a tenth of the tolerance.
   const double gap = 0.9 * tolerance;
   Approach(0.9 * gap);
   for (int attempt = 0;; ++attempt) {
      CorrectDrift(tolerance);
      const double reached = std::max(fDual.Scan(fAll).Gap(), 0.0);
      if (reached < gap || Exhausted() || attempt == 8)
         return {reached < gap, reached, fSteps};
      // What is left to move is small, and so are its rounding errors: single precision gets two more tries.
      fSingle = fSingle && attempt < 2;
      Descend(fAll, 0.9 * gap);
   }
}

std::vector<double> Solver::Decisions() const
{
   const double intercept = Intercept();
   std::vector<double> decisions;
   for (const int i : fAll)
      decisions.push_back(fDual.gradient[i] + fDual.Goal().target[i] + intercept);
   return decisions;
}

} // namespace HepMargin::Svm
