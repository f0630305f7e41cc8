#include "svm/solver/ExactSolver.h"

#include "hepmargin/core/Error.h"
#include "svm/solver/Momentum.h"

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

ExactSolver::ExactSolver(const Embedding &embedding, TableView features, DualProblem problem, std::int64_t maxSteps,
                         Executor &executor)
   : fEmbedding(embedding), fFeatures(features), fExecutor(executor), fDual(std::move(problem)), fMaxSteps(maxSteps)
{
   for (const int i : fDual.Events())
      fNorms.push_back(embedding.Norm(features[i]));
   const double noise = Noise();
   if (!(noise < 1e100))
      throw InputError("The kernel's values times C overflow. Use Scale=True, a lower Order or a lower C.");
   fSingle = noise < 0.3 && std::ranges::max(fNorms) < 1e8;
}

template <class T>
ExactSolver::Workspace<T> &ExactSolver::Space()
{
   auto &space = std::get<std::optional<Workspace<T>>>(fSpaces);
   if (!space)
      space.emplace(Workspace<T>{{fEmbedding, fFeatures, fExecutor}});
   return *space;
}

/// The typical error of a gradient summed in single precision, were all coefficients at their bounds.
double ExactSolver::Noise() const
{
   double terms = 0, norms = 0;
   for (const int i : fDual.Events()) {
      const double term = std::max(fDual.Problem().high[i], -fDual.Problem().low[i]) * fNorms[i];
      terms += term * term;
      norms += fNorms[i];
   }
   return 6e-8 * std::sqrt(terms) * norms / fDual.Size();
}

void ExactSolver::Start(std::span<const double> beta)
{
   const std::vector<double> before = fDual.Beta();
   for (const int i : fDual.Events())
      fDual.Move(i, beta[i]);
   Propagate(fDual, before);
   Rebalance();
}

void ExactSolver::SetBounds(std::vector<double> low, std::vector<double> high)
{
   fDual.SetBounds(std::move(low), std::move(high));
   Start(fDual.Beta());
}

/// Restores Σβ = 0 with the coefficients that are cheapest to move.
void ExactSolver::Rebalance()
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
   for (const int i : fDual.Events())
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
   Propagate(fDual, before);
}

/// Adds to `sums` what the gradients of `events` gain as the coefficients of `moved` go from `before` to `after`.
void ExactSolver::AddChanges(std::span<const int> moved, std::span<const double> before, std::span<const double> after,
                             std::span<const int> events, double *sums)
{
   // The loops over events here and below avoid branches, which would go either way at random.
   std::vector<int> sources(moved.size());
   std::vector<double> changes(moved.size());
   std::size_t count = 0;
   for (std::size_t n = 0; n < moved.size(); ++n) {
      const double change = after[n] - before[n];
      sources[count] = moved[n];
      changes[count] = change;
      count += change != 0;
   }
   sources.resize(count);
   changes.resize(count);
   if (fSingle)
      Space<float>().points.AddSums(sources, changes, events, sums);
   else
      Space<double>().points.AddSums(sources, changes, events, sums);
}

/// Brings a level's gradients up to date with its coefficients, which were `before`.
void ExactSolver::Propagate(Dual &level, std::span<const double> before)
{
   AddChanges(level.Events(), before, level.Beta(), level.Events(), level.gradient.data());
}

/// Improves the marked positions up to `gap`, and keeps the level's gradients true.
template <class T>
void ExactSolver::ImproveBySmo(Dual &level, const Marks &marks, double gap)
{
   const std::vector<int> chosen = Marked(marks);
   const Dual part = level.Part(chosen);
   const DualProblem &goal = part.Problem();
   auto &[points, subproblem] = Space<T>();
   subproblem.stride = points.FillMatrix(part.Events(), part.Events(), subproblem.matrix);
   subproblem.beta = part.Beta();
   for (auto *column : {&subproblem.low, &subproblem.high, &subproblem.gradient})
      column->resize(part.Size());
   const double middle = part.Scan().Middle();
   for (std::size_t n = 0; n < part.Size(); ++n) {
      // |β| is smooth on either side of 0, so each coefficient keeps to one side for the moment.
      const double beta = part.Beta()[n], gradient = part.gradient[n] - middle;
      const int upwards = (goal.low[n] == 0) | (int{goal.high[n] > 0} & (gradient < 0));
      const int above = (beta > 0) | ((beta == 0) & upwards);
      const double ends[] = {goal.low[n], 0, goal.high[n]};
      subproblem.low[n] = ends[above];
      subproblem.high[n] = ends[above + 1];
      subproblem.gradient[n] = gradient + (2 * above - 1) * goal.epsilon;
   }
   const std::int64_t size = part.Size();
   const std::int64_t steps = SolveSubproblem(subproblem, gap, std::min(kMostSteps * size, fMaxSteps - fSteps));
   // Filling the matrix counts too, so that the limit on steps bounds the time.
   fSteps += std::max(steps, size / 4 + 1);
   fHard = fHard || (part.Size() >= kCachedSubproblem && steps > kHardSteps * size);
   for (std::size_t n = 0; n < part.Size(); ++n) {
      level.Move(chosen[n], subproblem.beta[n]);
      subproblem.beta[n] = level.Beta()[chosen[n]];
   }
   AddChanges(part.Events(), part.Beta(), subproblem.beta, level.Events(), level.gradient.data());
}

/// The same by a level below.
void ExactSolver::ImproveBelow(Dual &level, const Marks &marks, double gap)
{
   const std::vector<int> chosen = Marked(marks);
   Dual part = level.Part(chosen);
   const std::vector<double> before = part.Beta();
   Descend(part, gap);
   level.Absorb(chosen, part);

   const std::vector<int> others = Marked(marks, false);
   std::vector<double> gradients = Select(level.gradient, others);
   AddChanges(part.Events(), before, part.Beta(), Select(level.Events(), others), gradients.data());
   for (std::size_t n = 0; n < others.size(); ++n)
      level.gradient[others[n]] = gradients[n];
}

void ExactSolver::Descend(Dual &level, double gap)
{
   Momentum momentum(level);
   Marks chosen;
   for (std::size_t swept = 0; !Exhausted();) {
      const Bracket bracket = level.Scan();
      if (!(bracket.Gap() >= gap))
         return;
      fExecutor.status = {false, bracket.Gap(), fSteps};
      fExecutor.Tick();

      const std::size_t smallest = std::clamp(RoundUp(bracket.free * 13 / 10, Panel<float>::kGroup), kLeastSubproblem,
                                              fHard ? Subproblem<float>::kMaxSize : kCachedSubproblem);
      const std::size_t below = std::max<std::size_t>(kLevelShare * level.Size(), 2 * bracket.free);
      const bool directly = below < 2 * smallest || below > 0.7 * level.Size();
      const std::size_t size = directly ? smallest : below;
      const bool holdsFree = bracket.free < 0.8 * size;
      if (size >= level.Size())
         chosen.assign(level.Size(), true);
      else
         chosen = holdsFree ? level.SelectWithFree(size) : level.SelectAfter(size, chosen);
      const double aim = std::max(0.8 * gap, (directly ? kSmoGap : kLevelGap) * bracket.Gap());
      if (directly)
         fSingle ? ImproveBySmo<float>(level, chosen, aim) : ImproveBySmo<double>(level, chosen, aim);
      else
         ImproveBelow(level, chosen, aim);

      if (!holdsFree && (swept += size) > bracket.free) {
         momentum.EndSweep([&](std::span<const double> assumed) { Propagate(level, assumed); });
         swept = 0;
      }
   }
}

void ExactSolver::Focus(const Marks &events, double gap)
{
   ImproveBelow(fDual, events, fSingle ? std::max(gap, Noise()) : gap);
}

void ExactSolver::Approach(double gap)
{
   Marks movable(fDual.Size());
   std::ranges::transform(fDual.Problem().low, fDual.Problem().high, movable.begin(), std::less());
   Focus(movable, gap);
}

/// Measures the error of the gradients on a few events. Where an error of that size could hide or fake a violation,
/// recomputes the gradient from scratch in double precision. Returns whether any was recomputed.
bool ExactSolver::CorrectDrift(double tolerance)
{
   std::vector<int> support;
   std::vector<double> coefficients;
   for (const int i : fDual.Events())
      if (fDual.Beta()[i] != 0) {
         support.push_back(i);
         coefficients.push_back(fDual.Beta()[i]);
      }
   const auto compute = [&](std::span<const int> events) {
      std::vector<double> exact;
      for (const int i : events)
         exact.push_back(-fDual.Problem().target[i]);
      Space<double>().points.AddSums(support, coefficients, events, exact.data());
      return exact;
   };

   const auto probes = std::span(fDual.Events()).first(std::min<std::size_t>(fDual.Size(), 128));
   const std::vector<double> probed = compute(probes);
   for (const int i : probes)
      if (fNorms[i] > 0)
         fDrift = std::max(fDrift, std::abs(probed[i] - fDual.gradient[i]) / fNorms[i]);

   const Bracket bracket = fDual.Scan();
   std::vector<int> doubtful;
   for (const int i : fDual.Events())
      if (const double doubt = 5 * fDrift * fNorms[i];
          doubt > tolerance / 20 && (fDual.Rise(i) - doubt < bracket.fall || fDual.Fall(i) + doubt > bracket.rise))
         doubtful.push_back(i);
   const std::vector<double> exact = compute(doubtful);
   for (std::size_t n = 0; n < doubtful.size(); ++n)
      fDual.gradient[doubtful[n]] = exact[n];
   return !doubtful.empty();
}

Status ExactSolver::Solve(double tolerance)
{
   // The drift that CorrectDrift lets pass can widen the gap by a tenth of the tolerance.
   const double gap = 0.9 * tolerance;
   Approach(0.9 * gap);
   for (int attempt = 0;; ++attempt) {
      CorrectDrift(tolerance);
      const double reached = std::max(fDual.Scan().Gap(), 0.0);
      if (reached < gap || Exhausted() || attempt == 8)
         return {reached < gap, reached, fSteps};
      // What is left to move is small, and so are its rounding errors: single precision gets two more tries.
      fSingle = fSingle && attempt < 2;
      Descend(fDual, 0.9 * gap);
   }
}

std::vector<double> ExactSolver::Decisions() const
{
   const double intercept = Intercept();
   std::vector<double> decisions;
   for (const int i : fDual.Events())
      decisions.push_back(fDual.gradient[i] + fDual.Problem().target[i] + intercept);
   return decisions;
}

} // namespace HepMargin::Svm
