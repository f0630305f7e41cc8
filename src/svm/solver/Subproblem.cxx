#include "svm/solver/Subproblem.h"

#include "hepmargin/core/Table.h"
#include "svm/solver/Cholesky.h"
#include "svm/solver/PositionsWhere.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace HepMargin::Svm {

namespace {

template <class T>
std::vector<int> FreeCoefficients(const Subproblem<T> &problem)
{
   return PositionsWhere(problem.beta.size(), [&](std::size_t t) {
      const bool canFall = problem.beta[t] > problem.low[t];
      const bool canRise = problem.beta[t] < problem.high[t];
      return canFall & canRise; // with no branch
   });
}

/// Factors the Gram matrix of the free coefficients, with a ridge above its rounding errors. Those that it still cannot
/// take are dropped from `free`.
template <class T>
Cholesky Factor(const Subproblem<T> &problem, std::vector<int> &free)
{
   const double ridge = 2 * std::sqrt(free.size()) * std::max<double>(std::numeric_limits<T>::epsilon(), 1e-13);
   Cholesky factor;
   std::vector<int> kept;
   std::vector<double> row;
   for (const int t : free) {
      kept.push_back(t);
      row.resize(kept.size());
      for (std::size_t n = 0; n < kept.size(); ++n)
         row[n] = problem.matrix[t * problem.stride + kept[n]];
      row.back() *= 1 + ridge;
      if (!factor.Append(row, row.back() * ridge / 4))
         kept.pop_back();
   }
   free = std::move(kept);
   return factor;
}

/// The Newton step of a quadratic, under a growing number of constraints that each keep some a·β fixed.
///
/// With the Hessian LLᵀ, the step is L⁻ᵀu, where u starts as −L⁻¹ gradient. A constraint keeps u normal to L⁻¹a.
class ConstrainedStep {
public:
   ConstrainedStep(const Cholesky &hessian, std::vector<double> gradient) : fHessian(hessian), fU(std::move(gradient))
   {
      for (double &component : fU)
         component = -component;
      fHessian.SolveLower(fU);
   }

   bool HasFreedom() const { return fNormals.size() < fU.size(); }

   std::vector<double> Direction() const
   {
      std::vector<double> direction = fU;
      fHessian.SolveUpper(direction);
      return direction;
   }

   /// Leaves what remains of the step, once this share of it has been taken.
   void Advance(double share)
   {
      for (double &component : fU)
         component *= 1 - share;
   }

   void KeepFixed(std::vector<double> a)
   {
      std::vector<double> normal = std::move(a);
      fHessian.SolveLower(normal);
      for (int pass = 0; pass < 2; ++pass) // Gram–Schmidt, twice against rounding
         for (const std::vector<double> &other : fNormals)
            AddScaled(normal, -Dot(normal, other), other);
      const double length = std::sqrt(Dot(normal, normal));
      for (double &component : normal)
         component /= length;
      AddScaled(fU, -Dot(fU, normal), normal);
      fNormals.push_back(std::move(normal));
   }

private:
   const Cholesky &fHessian;
   std::vector<double> fU;
   std::vector<std::vector<double>> fNormals; ///< orthonormal
};

/// Coefficients with their bounds.
struct Box {
   std::vector<double> beta, low, high;

   double BoundAhead(std::size_t n, double direction) const { return direction > 0 ? high[n] : low[n]; }
};

/// Moves the coefficients to their joint minimum, with their sum fixed. One that meets a bound on the way stays there,
/// and the others turn towards the minimum that is left.
void MoveToMinimum(ConstrainedStep step, Box &box)
{
   const std::size_t size = box.beta.size();
   step.KeepFixed(std::vector<double>(size, 1));
   std::vector<std::size_t> stopped;
   while (step.HasFreedom()) {
      std::vector<double> direction = step.Direction();
      for (const std::size_t n : stopped)
         direction[n] = 0; // where rounding has left a trace

      double length = 1;
      std::optional<std::size_t> blocking;
      for (std::size_t n = 0; n < size; ++n) {
         const double room = box.BoundAhead(n, direction[n]) - box.beta[n];
         if (std::abs(room) < length * std::abs(direction[n])) {
            length = std::abs(room / direction[n]);
            blocking = n;
         }
      }
      AddScaled(box.beta, length, direction);
      if (!blocking)
         return;

      box.beta[*blocking] = box.BoundAhead(*blocking, direction[*blocking]);
      stopped.push_back(*blocking);
      step.Advance(length);
      std::vector<double> unit(size);
      unit[*blocking] = 1;
      step.KeepFixed(std::move(unit));
   }
}

/// Rounding leaves the coefficients a trace off their bounds and off their sum at the start. The one with the most room
/// takes up the difference. Returns false if it cannot.
bool RestoreConstraints(const std::vector<double> &start, Box &box)
{
   double excess = 0, mostRoom = 0;
   std::size_t roomiest = 0;
   for (std::size_t n = 0; n < start.size(); ++n) {
      box.beta[n] = std::clamp(box.beta[n], box.low[n], box.high[n]);
      excess += box.beta[n] - start[n];
      const double room = std::min(box.high[n] - box.beta[n], box.beta[n] - box.low[n]);
      if (room > mostRoom) {
         mostRoom = room;
         roomiest = n;
      }
   }
   if (!(std::abs(excess) < mostRoom))
      return false;
   box.beta[roomiest] -= excess;
   return true;
}

template <class T>
void NewtonStep(Subproblem<T> &problem, std::vector<int> free)
{
   const Cholesky hessian = Factor(problem, free);
   const std::vector<double> start = Select(problem.beta, free);
   Box box{start, Select(problem.low, free), Select(problem.high, free)};
   MoveToMinimum(ConstrainedStep(hessian, Select(problem.gradient, free)), box);
   if (!RestoreConstraints(start, box))
      return;
   for (std::size_t n = 0; n < free.size(); ++n) {
      const T *row = &problem.matrix[free[n] * problem.stride];
      const double change = box.beta[n] - start[n];
      for (std::size_t t = 0; t < problem.beta.size(); ++t)
         problem.gradient[t] += change * row[t];
      problem.beta[free[n]] = box.beta[n];
   }
}

/// The time of a Newton step on `free` of `size` coefficients, in steps of SMO.
std::int64_t NewtonCost(std::int64_t free, std::int64_t size)
{
   return size + free * free * free / (10 * size);
}

} // namespace

template <class T>
std::int64_t SolveSubproblem(Subproblem<T> &problem, double gap, std::int64_t maxSteps)
{
   const std::int64_t size = problem.beta.size();
   std::int64_t newtonCost = NewtonCost(FreeCoefficients(problem).size(), size);
   std::int64_t steps = 0, sinceNewton = 0;
   while (steps < maxSteps) {
      const std::int64_t allowed = std::min(newtonCost - sinceNewton, maxSteps - steps);
      const std::int64_t taken = RunSmo(problem, gap, allowed);
      steps += taken;
      sinceNewton += taken;
      if (taken < allowed) // it has converged
         break;

      const std::vector<int> free = FreeCoefficients(problem);
      newtonCost = NewtonCost(free.size(), size);
      if (sinceNewton >= newtonCost) {
         if (free.size() > 1)
            NewtonStep(problem, free);
         steps += newtonCost;
         sinceNewton = 0;
      }
   }
   return steps;
}

template std::int64_t SolveSubproblem(Subproblem<float> &, double, std::int64_t);
template std::int64_t SolveSubproblem(Subproblem<double> &, double, std::int64_t);

} // namespace HepMargin::Svm
