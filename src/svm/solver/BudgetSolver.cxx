#include "svm/solver/BudgetSolver.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Sorting.h"
#include "svm/solver/Landmarks.h"

#include <cmath>

namespace HepMargin::Svm {

namespace {

constexpr int kMaxIterations = 100;

/// A fit is mostly done after this many Newton steps.
constexpr double kTypicalSteps = 8;

/// The hinge is rounded over half the margin, which moves the decision function far less than the budget does.
constexpr double kHingeCorner = 0.5;

double Logistic(double x)
{
   return 1 / (1 + std::exp(-x));
}

/// Copies a square block of the Gram matrix.
Table GramBlock(GramMatrix<double> &gram, std::span<const int> events)
{
   AlignedVector<double> padded;
   const std::size_t stride = gram.FillMatrix(events, events, padded);
   Table block(events.size(), events.size());
   for (std::size_t a = 0; a < events.size(); ++a)
      std::copy_n(&padded[a * stride], events.size(), block[a].begin());
   return block;
}

/// Adds rows × rowsᵀ to the lower triangle of `sum`. `buffer` is working memory.
void AddOuterProduct(const Table &rows, Table &sum, AlignedVector<double> &buffer, Executor &executor)
{
   const Embedding dotProduct = Embedding::DotProduct(rows.Columns());
   const std::vector<int> all = AllIndices(rows.Rows());
   const std::size_t stride = GramMatrix<double>(dotProduct, rows, executor).FillMatrix(all, all, buffer);
   for (std::size_t a = 0; a < rows.Rows(); ++a)
      AddScaled(sum[a].first(a + 1), 1, {&buffer[a * stride], a + 1});
}

} // namespace

BudgetSolver::BudgetSolver(const Embedding &embedding, TableView features, DualProblem problem, std::size_t budget,
                           std::uint64_t seed, Executor &executor, std::span<const double> anchor)
   : fExecutor(executor), fProblem(std::move(problem)), fGram(embedding, features, executor),
     fAll(AllIndices(features.rows)), fRegression(fProblem.low[0] < 0 && fProblem.high[0] > 0), fBetas(fAll.size())
{
   std::vector<double> costs;
   for (const int i : fAll)
      costs.push_back(fProblem.Range(i));
   fLandmarks =
      ChooseLandmarks(embedding, fGram, features, costs, anchor, std::min(budget, kMaxLandmarks), seed, executor);
   const std::size_t size = fLandmarks.size();
   for (const int i : fLandmarks)
      fAnchor.push_back(anchor.empty() ? 0 : anchor[i]);
   fCoefficients.resize(size);
   fBetaSums.resize(size);
   fLandmarkGram = GramBlock(fGram, fLandmarks);

   // At the start the corners are so wide that the loss is nearly quadratic.
   fIntercept = fRegression ? Median(fProblem.target) : 0;
   fDecisions.assign(fAll.size(), fIntercept);
   for (const double target : fProblem.target)
      fCorner += 4 * std::abs(target - fIntercept) / fAll.size();
   if (!(fCorner > 0)) // a constant target
      fCorner = 1;
   fLeastCorner = fRegression ? std::max(fProblem.epsilon, 1e-4 * fCorner) : kHingeCorner;
}

void BudgetSolver::SetBounds(std::vector<double> low, std::vector<double> high)
{
   fProblem.low = std::move(low);
   fProblem.high = std::move(high);
}

/// −∂loss/∂f of an event. It runs between the event's bounds, in a ramp across each corner.
double BudgetSolver::Beta(int i, double decision) const
{
   if (fLogistic)
      return fProblem.high[i] * Logistic(-decision) + fProblem.low[i] * Logistic(decision);
   const auto ramp = [&](double residual) {
      return std::clamp((residual - fProblem.epsilon) / fCorner + 0.5, 0.0, 1.0);
   };
   const double residual = fProblem.target[i] - decision;
   return fProblem.high[i] * ramp(residual) + fProblem.low[i] * ramp(-residual);
}

/// ∂²loss/∂f² of an event, which is 0 outside the corners.
double BudgetSolver::Curvature(int i) const
{
   if (fLogistic)
      return fProblem.Range(i) * Logistic(fDecisions[i]) * Logistic(-fDecisions[i]);
   const auto isInCorner = [&](double residual) { return std::abs(residual - fProblem.epsilon) < fCorner / 2; };
   const double residual = fProblem.target[i] - fDecisions[i];
   const double upper = isInCorner(residual) ? fProblem.high[i] : 0;
   const double lower = isInCorner(-residual) ? fProblem.low[i] : 0;
   return (upper - lower) / fCorner;
}

/// Halves the corners' width, and returns false if they are narrow enough already. In regression they follow the
/// typical residual, so that they always hold a good part of the events.
bool BudgetSolver::NarrowCorners()
{
   if (fLogistic)
      return false;
   double wanted = fLeastCorner;
   if (fRegression) {
      constexpr std::size_t kResidualsForMedian = 1000;
      const std::size_t stride = fAll.size() / kResidualsForMedian + 1;
      std::vector<double> residuals;
      for (std::size_t i = 0; i < fAll.size(); i += stride)
         residuals.push_back(std::abs(fProblem.target[i] - fDecisions[i]));
      wanted = std::max(wanted, Median(residuals));
   }
   if (fCorner < 1.5 * wanted)
      return false;
   fCorner = std::max(wanted, fCorner / 2);
   return true;
}

/// Brings fBetas and fBetaSums up to date with the decisions. Only the events whose β has changed cost kernel values.
void BudgetSolver::UpdateBetas()
{
   constexpr std::size_t kBatch = 32768;
   std::vector<int> moved;
   std::vector<double> changes;
   for (const int i : fAll) {
      const double beta = Beta(i, fDecisions[i]);
      if (beta != fBetas[i]) {
         moved.push_back(i);
         changes.push_back(beta - fBetas[i]);
         fBetas[i] = beta;
      }
      if (moved.size() == kBatch || i == fAll.back()) {
         fGram.AddSums(moved, changes, fLandmarks, fBetaSums.data());
         moved.clear();
         changes.clear();
      }
   }
}

/// The lower triangle of K + Σ curvature k kᵀ, where k holds an event's kernel values at the landmarks, and a 1 for the
/// intercept. The sum runs over a sample of the events in the corners.
Table BudgetSolver::Hessian()
{
   constexpr std::size_t kBatch = 256, kSampledPerLandmark = 40, kFewestSampled = 10'000, kMostSampled = 20'000;
   const std::size_t size = fLandmarks.size();
   std::vector<double> curvatures;
   double totalCost = 0;
   for (const int i : fAll) {
      curvatures.push_back(Curvature(i));
      totalCost += fProblem.Range(i);
   }
   const WeightedSubset sample =
      SampleByWeight(curvatures, std::clamp(kSampledPerLandmark * size, kFewestSampled, kMostSampled));

   Table hessian(size + 1, size + 1);
   for (std::size_t a = 0; a < size; ++a)
      std::ranges::copy(fLandmarkGram[a], hessian[a].begin());
   hessian[size][size] = 1e-6 * totalCost / fCorner; // in case the corners are empty

   Table batch(size + 1, kBatch); // a column holds √curvature k of one event
   AlignedVector<double> buffer;
   for (std::size_t first = 0; first < sample.indices.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, sample.indices.size() - first);
      const std::size_t stride = fGram.FillMatrix(fLandmarks, std::span(sample.indices).subspan(first, count), buffer);
      if (count < kBatch)
         std::ranges::fill(batch.Values(), 0);
      const std::span<double> roots = batch[size];
      for (std::size_t n = 0; n < count; ++n)
         roots[n] = std::sqrt(sample.weights[first + n]);
      for (std::size_t a = 0; a < size; ++a)
         for (std::size_t n = 0; n < count; ++n)
            batch[a][n] = buffer[a * stride + n] * roots[n];
      AddOuterProduct(batch, hessian, buffer, fExecutor);
   }
   return hessian;
}

/// Where rounding has made the matrix singular, its diagonal is raised until it is not. The step then hardly moves in
/// that direction.
Cholesky BudgetSolver::FactorWithRidge(Table hessian)
{
   Cholesky factor;
   for (std::size_t a = 0; a < hessian.Rows(); ++a) {
      const std::span<double> row = hessian[a].first(a + 1);
      double ridge = 1e-13 * row.back();
      row.back() += ridge;
      while (!factor.Append(row, ridge / 2)) {
         if (!(ridge > 0 && std::isfinite(ridge)))
            throw InputError("The kernel's values times C overflow. Use Scale=True, a lower Order or a lower C.");
         ridge *= 100;
         row.back() += ridge;
      }
      fExecutor.Tick();
   }
   return factor;
}

/// The share of a step to take. `direction` is the step of the coefficients, and `changes` that of the decisions.
double BudgetSolver::LineSearch(std::span<const double> direction, std::span<const double> normGradient,
                                const std::vector<double> &changes) const
{
   double normCurvature = 0;
   for (std::size_t a = 0; a < direction.size(); ++a)
      normCurvature += direction[a] * Dot(fLandmarkGram[a], direction);
   const auto slopeAt = [&](double length) {
      double slope = Dot(direction, normGradient) + length * normCurvature;
      for (const int i : fAll)
         slope -= changes[i] * Beta(i, fDecisions[i] + length * changes[i]);
      return slope;
   };

   // Along the line the objective is convex, so its minimum is where the slope changes sign.
   constexpr int kMostHalvings = 50;
   double length = 1;
   for (int halving = 0; halving < kMostHalvings && slopeAt(length / 2) > 0; ++halving)
      length /= 2;
   const double near = slopeAt(length / 2), far = slopeAt(length);
   if (near <= 0 && far > 0)
      length *= (1 + near / (near - far)) / 2; // linear interpolation
   return length;
}

/// Over the events, weighted by their costs.
double BudgetSolver::RootMeanSquare(const std::vector<double> &changes) const
{
   double squares = 0, total = 0;
   for (const int i : fAll) {
      squares += fProblem.Range(i) * changes[i] * changes[i];
      total += fProblem.Range(i);
   }
   return std::sqrt(squares / total);
}

/// Takes one Newton step, and returns how far the decisions moved.
double BudgetSolver::Step()
{
   UpdateBetas();
   const std::size_t size = fLandmarks.size();

   // The step starts as the negative gradient, by the coefficients and then by the intercept.
   std::vector<double> normGradient(size); // of ½ |f − anchor|²
   std::vector<double> step(size + 1);
   for (std::size_t a = 0; a < size; ++a) {
      normGradient[a] = Dot(fLandmarkGram[a], fCoefficients) - fAnchor[a];
      step[a] = fBetaSums[a] - normGradient[a];
   }
   step[size] = std::accumulate(fBetas.begin(), fBetas.end(), 0.0);
   FactorWithRidge(Hessian()).Solve(step);

   const std::span<const double> ofCoefficients(step.data(), size);
   const double ofIntercept = step[size];
   std::vector<double> ofDecisions(fAll.size(), ofIntercept);
   fGram.AddSums(fLandmarks, ofCoefficients, fAll, ofDecisions.data());

   const double length = LineSearch(ofCoefficients, normGradient, ofDecisions);
   AddScaled(fCoefficients, length, ofCoefficients);
   fIntercept += length * ofIntercept;
   AddScaled(fDecisions, length, ofDecisions);
   return length * RootMeanSquare(ofDecisions);
}

Status BudgetSolver::Solve(double tolerance)
{
   Status status{false, 0, 0};
   for (int iteration = 0; iteration < kMaxIterations && !status.converged; ++iteration) {
      const double moved = Step();
      ++fSteps;
      const bool narrowed = NarrowCorners();
      status = {!narrowed && moved < tolerance, moved, fSteps};
      fExecutor.status = status;
      fExecutor.SetDone(1 - std::exp(-fSteps / kTypicalSteps));
   }
   return status;
}

std::vector<double> BudgetSolver::Coefficients() const
{
   std::vector<double> coefficients(fAll.size());
   for (std::size_t a = 0; a < fLandmarks.size(); ++a)
      coefficients[fLandmarks[a]] = fCoefficients[a];
   return coefficients;
}

} // namespace HepMargin::Svm
