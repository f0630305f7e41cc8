#include "svm/solver/BudgetSolver.h"

#include "hepmargin/core/Error.h"
#include "svm/solver/Cholesky.h"
#include "svm/solver/Landmarks.h"

#include <cmath>

namespace HepMargin::Svm {

namespace {

constexpr int kMaxIterations = 100;

/// The hinge is rounded over half the margin, which moves the decision function far less than the budget does.
constexpr double kHingeCorner = 0.5;

double Median(std::vector<double> values)
{
   std::ranges::nth_element(values, values.begin() + values.size() / 2);
   return values[values.size() / 2];
}

} // namespace

BudgetSolver::BudgetSolver(const Embedding &embedding, TableView features, DualProblem problem, std::size_t budget,
                           std::uint64_t seed, Executor &executor, std::span<const double> anchor)
   : fExecutor(executor), fProblem(std::move(problem)), fGram(embedding, features, executor),
     fAll(AllIndices(features.rows)), fRegression(fProblem.low[0] < 0 && fProblem.high[0] > 0), fPulls(fAll.size())
{
   std::vector<double> costs;
   for (const int i : fAll)
      costs.push_back(fProblem.high[i] - fProblem.low[i]);
   fLandmarks =
      ChooseLandmarks(embedding, fGram, features, costs, anchor, std::min(budget, kMaxLandmarks), seed, executor);
   const std::size_t size = fLandmarks.size();
   for (const int i : fLandmarks)
      fAnchor.push_back(anchor.empty() ? 0 : anchor[i]);
   fCoefficients.resize(size);
   fForces.resize(size);
   AlignedVector<double> matrix;
   const std::size_t stride = fGram.FillMatrix(fLandmarks, fLandmarks, matrix);
   fMatrix = Table(size, size);
   for (std::size_t a = 0; a < size; ++a)
      std::copy_n(&matrix[a * stride], size, fMatrix[a].begin());

   // At the start the corners are so wide that the loss is nearly quadratic.
   fIntercept = fRegression ? Median(fProblem.target) : 0;
   fDecisions.assign(fAll.size(), fIntercept);
   for (const double target : fProblem.target)
      fCorner += 4 * std::abs(target - fIntercept) / fAll.size();
   fCorner = fCorner > 0 ? fCorner : 1;
   fLeastCorner = fRegression ? std::max(fProblem.epsilon, 1e-4 * fCorner) : kHingeCorner;
}

void BudgetSolver::SetBounds(std::vector<double> low, std::vector<double> high)
{
   fProblem.low = std::move(low);
   fProblem.high = std::move(high);
}

double BudgetSolver::Pull(int i, double decision) const
{
   const auto ramp = [&](double residual) {
      return std::clamp((residual - fProblem.epsilon) / fCorner + 0.5, 0.0, 1.0);
   };
   const double residual = fProblem.target[i] - decision;
   return fProblem.high[i] * ramp(residual) + fProblem.low[i] * ramp(-residual);
}

double BudgetSolver::Stiffness(int i) const
{
   const auto rounded = [&](double residual) { return std::abs(residual - fProblem.epsilon) < fCorner / 2; };
   const double residual = fProblem.target[i] - fDecisions[i];
   return (fProblem.high[i] * rounded(residual) - fProblem.low[i] * rounded(-residual)) / fCorner;
}

/// In regression the corners follow the typical residual, so that they always hold a good part of the events.
bool BudgetSolver::NarrowCorners()
{
   double wanted = fLeastCorner;
   if (fRegression) {
      std::vector<double> residuals;
      for (std::size_t i = 0; i < fAll.size(); i += fAll.size() / 1000 + 1)
         residuals.push_back(std::abs(fProblem.target[i] - fDecisions[i]));
      wanted = std::max(wanted, Median(residuals));
   }
   if (fCorner < 1.5 * wanted)
      return false;
   fCorner = std::max(wanted, fCorner / 2);
   return true;
}

void BudgetSolver::UpdatePulls()
{
   constexpr std::size_t kBatch = 32768;
   std::vector<int> moved;
   std::vector<double> changes;
   for (const int i : fAll) {
      if (const double pull = Pull(i, fDecisions[i]); pull != fPulls[i]) {
         moved.push_back(i);
         changes.push_back(pull - fPulls[i]);
         fPulls[i] = pull;
      }
      if (moved.size() == kBatch || i == fAll.back()) {
         fGram.AddSums(moved, changes, fLandmarks, fForces.data());
         moved.clear();
         changes.clear();
      }
   }
}

/// Solves (K + Σ stiffness k kᵀ) direction = descent, where k holds an event's kernel values at the landmarks, and a 1
/// for the intercept. The sum runs over a sample of the events in the corners.
std::vector<double> BudgetSolver::NewtonDirection(std::vector<double> descent)
{
   constexpr std::size_t kBatch = 256;
   const std::size_t size = fLandmarks.size();
   std::vector<double> stiffness;
   double wholeCost = 0;
   for (const int i : fAll) {
      stiffness.push_back(Stiffness(i));
      wholeCost += fProblem.high[i] - fProblem.low[i];
   }
   const auto [sample, weights] = SampleByWeight(stiffness, std::clamp<std::size_t>(40 * size, 10'000, 20'000));

   Table hessian(size + 1, size + 1), batch(size + 1, kBatch);
   for (std::size_t a = 0; a < size; ++a)
      std::ranges::copy(fMatrix[a], hessian[a].begin());
   hessian[size][size] = 1e-6 * wholeCost / fCorner; // in case the corners are empty
   const Embedding product = Embedding::DotProduct(kBatch);
   const std::vector<int> rows = AllIndices(size + 1);
   AlignedVector<double> matrix;
   for (std::size_t first = 0; first < sample.size(); first += kBatch) {
      const std::size_t count = std::min(kBatch, sample.size() - first);
      std::size_t stride = fGram.FillMatrix(fLandmarks, std::span(sample).subspan(first, count), matrix);
      for (std::size_t n = 0; n < kBatch; ++n)
         batch[size][n] = n < count ? std::sqrt(weights[first + n]) : 0;
      for (std::size_t a = 0; a < size; ++a)
         for (std::size_t n = 0; n < kBatch; ++n)
            batch[a][n] = n < count ? matrix[a * stride + n] * batch[size][n] : 0;
      stride = GramMatrix<double>(product, batch, fExecutor).FillMatrix(rows, rows, matrix);
      for (std::size_t a = 0; a <= size; ++a)
         AddScaled(hessian[a].first(a + 1), 1, {&matrix[a * stride], a + 1});
   }

   Cholesky factor;
   for (std::size_t a = 0; a <= size; ++a) {
      // A direction that rounding has swallowed is made stiffer, and so hardly moved along.
      const auto row = hessian[a].first(a + 1);
      double ridge = 1e-13 * row.back();
      for (row.back() += ridge; !factor.Append(row, ridge / 2); row.back() += ridge *= 100)
         if (!(ridge > 0 && std::isfinite(ridge)))
            throw InputError("The kernel's values times C overflow. Use Scale=True, a lower Order or a lower C.");
      fExecutor.Tick();
   }
   factor.Solve(descent);
   return descent;
}

/// Takes one Newton step, and returns how far the decisions moved.
double BudgetSolver::Step()
{
   UpdatePulls();
   const std::size_t size = fLandmarks.size();
   std::vector<double> restoring(size), descent(size + 1);
   for (std::size_t a = 0; a < size; ++a) {
      restoring[a] = Dot(fMatrix[a], fCoefficients) - fAnchor[a];
      descent[a] = fForces[a] - restoring[a];
   }
   descent[size] = std::accumulate(fPulls.begin(), fPulls.end(), 0.0);
   const std::vector<double> direction = NewtonDirection(descent);
   const auto towards = std::span(direction).first(size);
   std::vector<double> changes(fAll.size(), direction[size]);
   fGram.AddSums(fLandmarks, towards, fAll, changes.data());

   // Along the line the objective is convex, so its minimum is where the slope changes sign.
   double bend = 0;
   for (std::size_t a = 0; a < size; ++a)
      bend += towards[a] * Dot(fMatrix[a], towards);
   const auto slope = [&](double length) {
      double sum = Dot(towards, restoring) + length * bend;
      for (const int i : fAll)
         sum -= changes[i] * Pull(i, fDecisions[i] + length * changes[i]);
      return sum;
   };
   double length = 1;
   for (int halving = 0; halving < 50 && slope(length / 2) > 0; ++halving)
      length /= 2;
   if (const double near = slope(length / 2), far = slope(length); far > 0 && near <= 0)
      length *= (1 + near / (near - far)) / 2;

   AddScaled(fCoefficients, length, towards);
   fIntercept += length * direction[size];
   AddScaled(fDecisions, length, changes);
   double squares = 0, total = 0;
   for (const int i : fAll) {
      squares += (fProblem.high[i] - fProblem.low[i]) * changes[i] * changes[i];
      total += fProblem.high[i] - fProblem.low[i];
   }
   return length * std::sqrt(squares / total);
}

Status BudgetSolver::Solve(double tolerance)
{
   Status status{false, 0, 0};
   for (int iteration = 0; iteration < kMaxIterations && !status.converged; ++iteration) {
      const double moved = Step();
      fExecutor.status = status = {!NarrowCorners() && moved < tolerance, moved, ++fSteps};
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
