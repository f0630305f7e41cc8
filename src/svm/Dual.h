#pragma once

#include <limits>
#include <span>
#include <vector>

namespace HepMargin::Svm {

/// The dual problem of classification and of regression, with one coefficient β per event:
///
///    minimise  ½ βᵀKβ − targetᵀβ + epsilon Σ|β|,   with Σβ = 0 and low ≤ β ≤ high.
///
/// In classification the target is ±1, epsilon is 0, and β lies between 0 and ± the event's cost. In regression β lies
/// within ± the cost. The decision function is Σ β K + intercept.
struct Problem {
   std::vector<double> target, low, high;
   double epsilon = 0;
};

/// The extreme slopes in a set of events. The set is optimal when no slope to rise lies below a slope to fall.
struct Bracket {
   double rise = std::numeric_limits<double>::infinity();
   double fall = -std::numeric_limits<double>::infinity();
   std::size_t free = 0; ///< how many coefficients are neither 0 nor at a bound

   double Gap() const { return fall - rise; }
   double Middle() const { return (fall + rise) / 2; }
};

/// A point of the dual problem.
struct Dual : Problem {
   static constexpr double kInfinity = std::numeric_limits<double>::infinity();

   std::vector<double> beta;
   std::vector<double> gradient; ///< Kβ − target

   /// The objective's slope just above β; +∞ where β cannot rise.
   double Rise(int i) const { return beta[i] < high[i] ? gradient[i] + (beta[i] < 0 ? -epsilon : epsilon) : kInfinity; }
   /// The objective's slope just below β; −∞ where β cannot fall.
   double Fall(int i) const { return beta[i] > low[i] ? gradient[i] + (beta[i] > 0 ? epsilon : -epsilon) : -kInfinity; }
   bool IsFree(int i) const { return (beta[i] != 0) & (beta[i] > low[i]) & (beta[i] < high[i]); }

   Bracket Scan(std::span<const int> events) const;

   /// About `size` of the events, in their order: those that violate optimality most on either side, with the free
   /// ones among `keep`.
   std::vector<int> Select(std::span<const int> events, std::size_t size, std::span<const int> keep) const;

   /// As in libsvm: from the mean slope of the free events or, without any, from the middle of the bracket.
   double Intercept(std::span<const int> events) const;
};

} // namespace HepMargin::Svm
