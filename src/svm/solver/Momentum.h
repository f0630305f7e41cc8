#pragma once

#include "svm/solver/Dual.h"

#include <functional>

namespace HepMargin::Svm {

/// Speeds up sweeps over more free coefficients than one subproblem holds, which would zigzag.
///
/// After each sweep it goes on along the net change of the last two, as far as that pays: the method of parallel
/// tangents, which for steepest descent equals conjugate gradients. The gradient's change along that line is known, so
/// only coefficients that a bound holds back cost kernel values.
class Momentum {
public:
   /// Makes the gradients of the events true, given the coefficients that they now belong to.
   using Propagate = std::function<void(std::span<const double> assumed)>;

   explicit Momentum(Dual &dual) : fDual(dual) {}

   void EndSweep(const Propagate &propagate);

private:
   struct Snapshot {
      std::vector<double> beta, gradient;
   };

   Snapshot Take() const { return {fDual.Beta(), fDual.gradient}; }
   double Gain(const Snapshot &from, const Snapshot &to, double intercept) const;
   double BestLength(const Snapshot &here, double intercept) const;
   bool MoveAlong(const Snapshot &here, double length, const Propagate &propagate);
   void Restore(const Snapshot &snapshot);
   void Extrapolate(const Propagate &propagate);

   Dual &fDual;
   Snapshot fOlder, fOld; ///< after the last sweep but one, and after the last
};

} // namespace HepMargin::Svm
