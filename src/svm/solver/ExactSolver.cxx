#include "svm/solver/ExactSolver.h"

#include "hepmargin/core/Error.h"
#include "svm/solver/Momentum.h"
#include "svm/solver/PositionsWhere.h"

#include <cmath>
#include <queue>
#include <utility>

namespace HepMargin::Svm {

namespace {

// All of these were set by timing the benchmark's tuning cases.

/// Each level takes this share of the events of the one above. A level with more than the second share gains nothing.
constexpr double kLevelShare = 0.5, kLargestLevelShare = 0.7;

/// A working set holds all the free coefficients if they fill less than this share of it.
constexpr double kLargestFreeShare = 0.8;

/// A working set is solved a little beyond the gap that is wanted in the end, to this share of it.
constexpr double kFinalGap = 0.8;

/// The level below returns, or SMO does, once it has cut the gap to this share.
constexpr double kLevelGap = 0.3, kSmoGap = 0.15;

/// A subproblem holds the free coefficients and some more, within these limits. Beyond the second its matrix leaves the
/// processor's cache, which pays only where SMO needs more than kHardSteps for each coefficient.
constexpr std::size_t kLeastSubproblem = 256, kCachedSubproblem = 2048;
constexpr std::int64_t kHardSteps = 15, kMostSteps = 400;

/// Gives the subproblem the coefficients of a working set, with their bounds and gradients.
///
/// |β| is smooth on either side of 0, so each coefficient keeps to one side for the moment: its own or, at 0, the one
/// that its gradient and its bounds point to. The side is an index, since a branch on it would often be mispredicted.
template <class T>
void FillSubproblem(const Dual &part, Subproblem<T> &subproblem)
{
   const DualProblem &problem = part.Problem();
   subproblem.beta = part.Beta();
   subproblem.low.resize(part.Size());
   subproblem.high.resize(part.Size());
   subproblem.gradient.resize(part.Size());
   const double middle = part.Scan().Middle();
   const double fromEpsilon[] = {-problem.epsilon, problem.epsilon};
   for (std::size_t n = 0; n < part.Size(); ++n) {
      const double beta = part.Beta()[n];
      const double gradient = part.gradient[n] - middle;
      const bool cannotBeNegative = problem.low[n] == 0;
      const bool canBePositive = problem.high[n] > 0;
      const bool leavesZeroUpwards = cannotBeNegative | (canBePositive & (gradient < 0));
      const int side = (beta > 0) | ((beta == 0) & leavesZeroUpwards); // 0 is negative, and 1 positive

      const double ends[] = {problem.low[n], 0, problem.high[n]};
      subproblem.low[n] = ends[side];
      subproblem.high[n] = ends[side + 1];
      subproblem.gradient[n] = gradient + fromEpsilon[side];
   }
}

} // namespace

ExactSolver::ExactSolver(const Embedding &embedding, TableView features, DualProblem problem, std::int64_t maxSteps,
                         Executor &executor)
   : fEmbedding(embedding), fFeatures(features), fExecutor(executor), fDual(std::move(problem)), fMaxSteps(maxSteps)
{
   for (const int i : fDual.Events())
      fNorms.push_back(embedding.Norm(features[i]));
   const double error = RoundingError();
   if (!(error < 1e100))
      throw InputError("The kernel's values times C overflow. Use Scale=True, a lower Order or a lower C.");
   // Single precision must resolve the margin, which is 1, and hold the square of a kernel value.
   fSingle = error < 0.3 && std::ranges::max(fNorms) < 1e8;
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
double ExactSolver::RoundingError() const
{
   double terms = 0, norms = 0;
   for (const int i : fDual.Events()) {
      const double term = std::max(fDual.Problem().high[i], -fDual.Problem().low[i]) * fNorms[i];
      terms += term * term;
      norms += fNorms[i];
   }
   constexpr double kRoundingOfFloat = 6e-8;
   return kRoundingOfFloat * std::sqrt(terms) * norms / fDual.Size();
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
   double excess = 0, absoluteSum = 0;
   for (const double beta : fDual.Beta()) {
      excess += beta;
      absoluteSum += std::abs(beta);
   }
   if (std::abs(excess) <= 1e-13 * absoluteSum) // only rounding
      return;

   using Candidate = std::pair<double, int>; // the objective's slope in the direction needed, and the event
   std::vector<Candidate> candidates;
   for (const int i : fDual.Events())
      candidates.emplace_back(excess > 0 ? -fDual.Fall(i) : fDual.Rise(i), i);
   std::priority_queue cheapestFirst(std::greater<Candidate>(), std::move(candidates));

   const std::vector<double> before = fDual.Beta();
   while (excess != 0 && !cheapestFirst.empty()) {
      excess = fDual.Lower(cheapestFirst.top().second, excess);
      cheapestFirst.pop();
   }
   Propagate(fDual, before);
}

/// Adds to `sums` what the gradients of `events` gain as the coefficients of `moved` go from `before` to `after`.
void ExactSolver::AddChanges(std::span<const int> moved, std::span<const double> before, std::span<const double> after,
                             std::span<const int> events, double *sums)
{
   const std::vector<int> changed = PositionsWhere(moved.size(), [&](std::size_t n) { return after[n] != before[n]; });
   const std::vector<int> sources = Select(moved, changed);
   std::vector<double> changes(changed.size());
   for (std::size_t n = 0; n < changed.size(); ++n)
      changes[n] = after[changed[n]] - before[changed[n]];
   if (fSingle)
      Space<float>().gram.AddSums(sources, changes, events, sums);
   else
      Space<double>().gram.AddSums(sources, changes, events, sums);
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
   auto &[gram, subproblem] = Space<T>();
   subproblem.stride = gram.FillMatrix(part.Events(), part.Events(), subproblem.matrix);
   FillSubproblem(part, subproblem);

   const std::int64_t size = part.Size();
   const std::int64_t steps = SolveSubproblem(subproblem, gap, std::min(kMostSteps * size, fMaxSteps - fSteps));
   // Filling the matrix counts too, so that the limit on steps bounds the time.
   fSteps += std::max(steps, size / 4 + 1);
   if (part.Size() >= kCachedSubproblem && steps > kHardSteps * size)
      fHard = true;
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

ExactSolver::WorkingSetPlan ExactSolver::Plan(const Dual &level, const Bracket &bracket) const
{
   const std::size_t freeAndSomeMore = RoundUp(bracket.free * 13 / 10, Panel<float>::kGroup);
   const std::size_t largestForSmo = fHard ? Subproblem<float>::kMaxSize : kCachedSubproblem;
   const std::size_t forSmo = std::clamp(freeAndSomeMore, kLeastSubproblem, largestForSmo);
   const std::size_t forLevel = std::max<std::size_t>(kLevelShare * level.Size(), 2 * bracket.free);

   // A level below pays only if its size lies well between that of SMO's subproblem and that of this level.
   const bool bySmo = forLevel < 2 * forSmo || forLevel > kLargestLevelShare * level.Size();
   const std::size_t size = bySmo ? forSmo : forLevel;
   return {size, bySmo, bracket.free < kLargestFreeShare * size};
}

/// Improves one working set of the level after another, until the level's gap is below `gap`.
void ExactSolver::Descend(Dual &level, double gap)
{
   Momentum momentum(level);
   Marks workingSet;
   std::size_t swept = 0; // coefficients that the current sweep over the free ones has visited
   while (!Exhausted()) {
      const Bracket bracket = level.Scan();
      if (!(bracket.Gap() >= gap))
         return;
      fExecutor.status = {false, bracket.Gap(), fSteps};
      fExecutor.Tick();

      const WorkingSetPlan plan = Plan(level, bracket);
      if (plan.size >= level.Size())
         workingSet.assign(level.Size(), true);
      else if (plan.holdsFree)
         workingSet = level.SelectWithFree(plan.size);
      else
         workingSet = level.SelectAfter(plan.size, workingSet);

      const double shareOfGap = plan.bySmo ? kSmoGap : kLevelGap;
      const double aim = std::max(kFinalGap * gap, shareOfGap * bracket.Gap());
      if (!plan.bySmo)
         ImproveBelow(level, workingSet, aim);
      else if (fSingle)
         ImproveBySmo<float>(level, workingSet, aim);
      else
         ImproveBySmo<double>(level, workingSet, aim);

      if (plan.holdsFree)
         continue;
      swept += plan.size;
      if (swept > bracket.free) {
         momentum.EndSweep([&](std::span<const double> assumed) { Propagate(level, assumed); });
         swept = 0;
      }
   }
}

void ExactSolver::Focus(const Marks &events, double gap)
{
   ImproveBelow(fDual, events, fSingle ? std::max(gap, RoundingError()) : gap);
}

void ExactSolver::Approach(double gap)
{
   Marks movable(fDual.Size());
   for (const int i : fDual.Events())
      movable[i] = fDual.Problem().Range(i) > 0;
   Focus(movable, gap);
}

/// The gradients of some events, computed from scratch in double precision.
std::vector<double> ExactSolver::ExactGradients(std::span<const int> events)
{
   const std::vector<double> &beta = fDual.Beta();
   const std::vector<int> support = PositionsWhere(beta.size(), [&](std::size_t i) { return beta[i] != 0; });
   std::vector<double> gradients;
   for (const int i : events)
      gradients.push_back(-fDual.Problem().target[i]);
   Space<double>().gram.AddSums(support, Select(beta, support), events, gradients.data());
   return gradients;
}

/// The gradients are running sums, and gather rounding errors. This measures the errors on a few events, and recomputes
/// each gradient in which an error of that size could hide or fake a violation.
void ExactSolver::CorrectDrift(double tolerance)
{
   constexpr std::size_t kProbes = 128;
   constexpr double kSafetyFactor = 5; // since the largest error of all exceeds that of the probes
   const std::vector<int> probes = AllIndices(std::min(fDual.Size(), kProbes));
   const std::vector<double> probed = ExactGradients(probes);
   for (const int i : probes)
      if (fNorms[i] > 0)
         fDrift = std::max(fDrift, std::abs(probed[i] - fDual.gradient[i]) / fNorms[i]);

   const Bracket bracket = fDual.Scan();
   std::vector<int> doubtful;
   for (const int i : fDual.Events()) {
      const double error = kSafetyFactor * fDrift * fNorms[i];
      if (error <= tolerance / 20)
         continue;
      if (fDual.Rise(i) - error < bracket.fall || fDual.Fall(i) + error > bracket.rise)
         doubtful.push_back(i);
   }
   const std::vector<double> exact = ExactGradients(doubtful);
   for (std::size_t n = 0; n < doubtful.size(); ++n)
      fDual.gradient[doubtful[n]] = exact[n];
}

Status ExactSolver::Solve(double tolerance)
{
   // What is left to move after a correction is small, and so are its rounding errors: single precision may try again.
   constexpr int kMostRetries = 8, kRetriesInSingle = 2;
   // The drift that CorrectDrift lets pass can widen the gap by a tenth of the tolerance.
   const double gap = 0.9 * tolerance;
   const double aim = 0.9 * gap;

   Approach(aim);
   for (int retries = 0;; ++retries) {
      CorrectDrift(tolerance);
      const double reached = std::max(fDual.Scan().Gap(), 0.0);
      if (reached < gap || Exhausted() || retries == kMostRetries)
         return {reached < gap, reached, fSteps};
      if (retries == kRetriesInSingle)
         fSingle = false;
      Descend(fDual, aim);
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
