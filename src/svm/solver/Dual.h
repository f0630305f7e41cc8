#pragma once

#include <algorithm>
#include <cstdint>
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
struct DualProblem {
   std::vector<double> target, low, high;
   double epsilon = 0;

   void AddEvent(double itsTarget, double itsLow, double itsHigh)
   {
      target.push_back(itsTarget);
      low.push_back(itsLow);
      high.push_back(itsHigh);
   }

   /// The room between an event's bounds. In classification that is its cost.
   double Range(std::size_t i) const { return high[i] - low[i]; }
};

/// The extreme slopes in a set of events. The set is optimal when no slope to rise lies below a slope to fall.
struct Bracket {
   double rise = std::numeric_limits<double>::infinity();
   double fall = -std::numeric_limits<double>::infinity();
   std::size_t free = 0; ///< how many coefficients lie at neither a bound nor a kink

   double Gap() const { return fall - rise; }
   double Middle() const { return (fall + rise) / 2; }
};

/// 1 for each position that is chosen, and 0 for the others.
using Marks = std::vector<std::uint8_t>;

/// The positions with this mark, in ascending order.
std::vector<int> Marked(const Marks &marks, bool value = true);

/// A point of the dual problem, or of a part of it with all other coefficients held fixed.
class Dual {
public:
   static constexpr double kInfinity = std::numeric_limits<double>::infinity();

   /// Starts at β = 0.
   explicit Dual(DualProblem problem);

   /// The part with these positions. It has its own copy of them, so that its loops read memory in order, and no
   /// targets.
   Dual Part(std::span<const int> positions) const;
   /// Takes back the coefficients and gradients of that part.
   void Absorb(std::span<const int> positions, const Dual &part);

   std::size_t Size() const { return fBeta.size(); }
   /// Which event of the whole problem stands at each position.
   const std::vector<int> &Events() const { return fEvents; }
   const DualProblem &Problem() const { return fProblem; }
   const std::vector<double> &Beta() const { return fBeta; }
   std::vector<double> gradient; ///< Kβ − target; whoever moves β keeps it true

   /// Sets a coefficient to the nearest value within its bounds.
   void Move(int i, double beta) { fBeta[i] = std::min(std::max(beta, fProblem.low[i]), fProblem.high[i]); }
   /// Subtracts as much of `excess` from a coefficient as its bounds allow, and returns the rest.
   double Lower(int i, double excess)
   {
      const double wanted = fBeta[i] - excess;
      Move(i, wanted);
      return fBeta[i] - wanted;
   }

   /// Leaves the coefficients as they are: Move each afterwards.
   void SetBounds(std::vector<double> low, std::vector<double> high);

   /// The objective's slope just above β; +∞ where β cannot rise.
   double Rise(int i) const
   {
      const double fromEpsilon = fBeta[i] < 0 ? -fProblem.epsilon : fProblem.epsilon;
      return fBeta[i] < fProblem.high[i] ? gradient[i] + fromEpsilon : kInfinity;
   }
   /// The objective's slope just below β; −∞ where β cannot fall.
   double Fall(int i) const
   {
      const double fromEpsilon = fBeta[i] > 0 ? fProblem.epsilon : -fProblem.epsilon;
      return fBeta[i] > fProblem.low[i] ? gradient[i] + fromEpsilon : -kInfinity;
   }
   bool IsFree(int i) const { return Rise(i) == Fall(i); }

   Bracket Scan() const;

   /// A working set of about `size` positions: the free ones, which must be fewer, and then those that violate
   /// optimality most on either side.
   Marks SelectWithFree(std::size_t size) const;

   /// The same where the free ones are too many. Up to half are free ones of the `last` working set, against zigzags.
   Marks SelectAfter(std::size_t size, const Marks &last) const;

   /// As in libsvm: from the mean slope of the free events or, without any, from the middle of the bracket.
   double Intercept() const;

private:
   Dual() = default;

   std::vector<int> fEvents;
   DualProblem fProblem;
   std::vector<double> fBeta;
};

} // namespace HepMargin::Svm
