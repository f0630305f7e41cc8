#include "svm/solver/Subproblem.h"

#include "svm/solver/Cholesky.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace HepMargin::Svm {

namespace {

template <class T>
std::vector<int> FreeCoefficients(const Subproblem<T> &problem)
{
   std::vector<int> free(problem.beta.size());
   std::size_t count = 0;
   for (std::size_t t = 0; t < problem.beta.size(); ++t) {
      free[count] = t;
      count += int{problem.beta[t] > problem.low[t]} & (problem.beta[t] < problem.high[t]);
   }
   free.resize(count);
   return free;
}

/// Factors the matrix of the free coefficients, with a ridge above its rounding errors. Those that it still cannot take
/// are dropped from `free`.
template <class T>
Cholesky Factor(const Subproblem<T> &problem, std::vector<int> &free)
{
   const double ridge = 2 * std::sqrt(free.size()) * std::max<double>(std::numeric_limits<T>::epsilon(), 1e-13);
   Cholesky factor;
   std::vector<double> row;
   for (const int t : free) {
      free[factor.Size()] = t;
      row.resize(factor.Size() + 1);
      for (std::size_t n = 0; n < row.size(); ++n)
         row[n] = problem.matrix[t * problem.stride + free[n]];
      row.back() *= 1 + ridge;
      factor.Append(row, row.back() * ridge / 4);
   }
   free.resize(factor.Size());
   return factor;
}

/// Moves the free coefficients to their joint minimum. One that meets a bound on the way stays there, and the others
/// turn towards the minimum that is left.
template <class T>
void NewtonStep(Subproblem<T> &problem, std::vector<int> free)
{
   const Cholesky factor = Factor(problem, free);
   const std::size_t size = free.size();
   // With K = LLᵀ, the way to the minimum is L⁻ᵀ × `way`. Keeping a·β fixed means keeping `way` normal to L⁻¹a.
   std::vector<double> way(size), start(size), direction;
   std::vector<std::vector<double>> normals;
   const auto keepFixed = [&](std::vector<double> normal) {
      factor.SolveLower(normal);
      for (int pass = 0; pass < 2; ++pass)
         for (const std::vector<double> &other : normals)
            AddScaled(normal, -Dot(normal, other), other);
      const double length = std::sqrt(Dot(normal, normal));
      for (double &component : normal)
         component /= length;
      AddScaled(way, -Dot(way, normal), normal);
      normals.push_back(std::move(normal));
   };
   for (std::size_t n = 0; n < size; ++n) {
      start[n] = problem.beta[free[n]];
      way[n] = -problem.gradient[free[n]];
   }
   factor.SolveLower(way);
   keepFixed(std::vector<double>(size, 1));

   std::vector<double> beta = start;
   std::vector<char> stopped(size);
   while (normals.size() < size) {
      factor.SolveUpper(direction = way);
      const auto bound = [&](std::size_t n) { return direction[n] > 0 ? problem.high[free[n]] : problem.low[free[n]]; };
      double length = 1;
      std::size_t first = size;
      for (std::size_t n = 0; n < size; ++n)
         if (stopped[n])
            direction[n] = 0;
         else if (const double room = bound(n) - beta[n]; std::abs(room) < length * std::abs(direction[n])) {
            length = std::abs(room / direction[n]);
            first = n;
         }
      AddScaled(beta, length, direction);
      if (first == size)
         break;
      beta[first] = bound(first);
      stopped[first] = true;
      for (double &component : way)
         component *= 1 - length;
      std::vector<double> unit(size);
      unit[first] = 1;
      keepFixed(std::move(unit));
   }

   // Rounding leaves a trace in Σβ, which the coefficient with the most room takes.
   double excess = 0, mostRoom = 0;
   std::size_t roomiest = 0;
   for (std::size_t n = 0; n < size; ++n) {
      beta[n] = std::clamp(beta[n], problem.low[free[n]], problem.high[free[n]]);
      excess += beta[n] - start[n];
      if (const double room = std::min(problem.high[free[n]] - beta[n], beta[n] - problem.low[free[n]]);
          room > mostRoom)
         mostRoom = room, roomiest = n;
   }
   if (!(std::abs(excess) < mostRoom))
      return;
   beta[roomiest] -= excess;
   for (std::size_t n = 0; n < size; ++n) {
      const T *row = &problem.matrix[free[n] * problem.stride];
      const double change = beta[n] - start[n];
      for (std::size_t t = 0; t < problem.beta.size(); ++t)
         problem.gradient[t] += change * row[t];
      problem.beta[free[n]] = beta[n];
   }
}

} // namespace

template <class T>
std::int64_t SolveSubproblem(Subproblem<T> &problem, double gap, std::int64_t maxSteps)
{
   const std::int64_t size = problem.beta.size();
   const auto newtonCost = [&](std::int64_t free) { return size + free * free * free / (10 * size); };
   std::int64_t steps = 0;
   for (std::int64_t free = FreeCoefficients(problem).size(), since = 0; steps < maxSteps;) {
      const std::int64_t allowed = std::min(newtonCost(free) - since, maxSteps - steps);
      const std::int64_t taken = RunSmo(problem, gap, allowed);
      steps += taken;
      since += taken;
      if (taken < allowed)
         break;
      const std::vector<int> now = FreeCoefficients(problem);
      free = now.size();
      if (since >= newtonCost(free)) {
         if (free > 1)
            NewtonStep(problem, now);
         steps += newtonCost(free);
         since = 0;
      }
   }
   return steps;
}

template std::int64_t SolveSubproblem(Subproblem<float> &, double, std::int64_t);
template std::int64_t SolveSubproblem(Subproblem<double> &, double, std::int64_t);

} // namespace HepMargin::Svm
