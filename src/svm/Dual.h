#pragma once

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
struct Problem {
   std::vector<double> target, low, high;
   double epsilon = 0;
};

/// The extreme slopes in a set of events. The set is optimal when no slope to rise lies below a slope to fall.
struct Bracket {
   double rise = std::numeric_limits<double>::infinity();
   double fall = -std::numeric_limits<double>::infinity();
   std::size_t free = 0; ///< how many coefficients lie at neither a bound nor a kink

   double Gap() const { return fall - rise; }
   double Middle() const { return (fall + rise) / 2; }
};

/// A point of the dual problem.
class Dual {
public:
   static constexpr double kInfinity = std::numeric_limits<double>::infinity();

   /// Starts at β = 0.
   explicit Dual(Problem problem);

   const Problem &Goal() const { return fProblem; }
   const std::vector<double> &Beta() const { return fBeta; }
   std::vector<double> gradient; ///< Kβ − target; whoever moves β keeps it true

   /// Sets a coefficient to the nearest value within its bounds.
   void Move(int i, double beta);
   /// Leaves the coefficients as they are: Move each afterwards.
   void SetBounds(std::vector<double> low, std::vector<double> high);

   /// The objective's slope just above β; +∞ where β cannot rise.
   double Rise(int i) const { return gradient[i] + fKinks[i].above; }
   /// The objective's slope just below β; −∞ where β cannot fall.
   double Fall(int i) const { return gradient[i] + fKinks[i].below; }
   bool IsFree(int i) const { return fKinks[i].above == fKinks[i].below; }

   Bracket Scan(std::span<const int> events) const;

   /// About `size` of the events, which ascend as these do: the free ones, which must be fewer, and then those that
   /// violate optimality most on either side.
   std::vector<int> SelectWithFree(std::span<const int> events, std::size_t size) const;

   /// The same where the free events are too many. Up to half are free ones of the `last` selection, against zigzags.
   std::vector<int> SelectAfter(std::span<const int> events, std::size_t size, std::span<const int> last) const;

   /// As in libsvm: from the mean slope of the free events or, without any, from the middle of the bracket.
   double Intercept(std::span<const int> events) const;

private:
   /// What the bounds and epsilon add to the gradient on either side of β. Stored, so that scans need no branch.
   struct Kink {
      double above, below;
   };

   std::vector<int> FillUp(std::span<const int> events, std::size_t size, std::vector<std::uint8_t> taken) const;

   Problem fProblem;
   std::vector<double> fBeta;
   std::vector<Kink> fKinks;
};

} // namespace HepMargin::Svm
