#include "svm/solver/Momentum.h"

#include <cmath>

namespace HepMargin::Svm {

namespace {

/// An extrapolation is tried between these multiples of the last two sweeps' change.
constexpr double kShortest = 0.05, kLongest = 100;

/// The bounds may spoil an extrapolation, in ways that the next sweep soon mends. It stands unless it gives up this
/// share of what the last sweep gained, so the objective still falls from sweep to sweep.
constexpr double kLargestLoss = 0.9;

} // namespace

/// How much lower the objective is at `to`. Since Σβ is fixed, the intercept changes nothing but the rounding.
double Momentum::Gain(const Snapshot &from, const Snapshot &to, double intercept) const
{
   double gain = 0;
   for (std::size_t n = 0; n < fDual.Size(); ++n) {
      const double meanGradient = (to.gradient[n] + from.gradient[n]) / 2 + intercept;
      const double fromEpsilon = fDual.Problem().epsilon * (std::abs(to.beta[n]) - std::abs(from.beta[n]));
      gain -= (to.beta[n] - from.beta[n]) * meanGradient + fromEpsilon;
   }
   return gain;
}

/// Where the objective is lowest on the line from fOlder through `here`, in units of their distance beyond `here`.
double Momentum::BestLength(const Snapshot &here, double intercept) const
{
   double slope = 0, curvature = 0;
   for (std::size_t n = 0; n < fDual.Size(); ++n) {
      const double step = here.beta[n] - fOlder.beta[n];
      if (fDual.IsFree(n))
         slope += step * (fDual.Rise(n) + intercept);
      curvature += step * (here.gradient[n] - fOlder.gradient[n]);
   }
   return curvature > 0 ? -slope / curvature : 0;
}

/// Moves the free coefficients along that line, as far as their bounds and 0 allow. Returns whether Σβ could be kept.
bool Momentum::MoveAlong(const Snapshot &here, double length, const Propagate &propagate)
{
   std::vector<double> wanted(fDual.Size());
   double excess = 0;
   for (std::size_t n = 0; n < fDual.Size(); ++n) {
      wanted[n] = here.beta[n] + length * (here.beta[n] - fOlder.beta[n]);
      fDual.gradient[n] += length * (here.gradient[n] - fOlder.gradient[n]);
      const bool changesSign = wanted[n] * here.beta[n] < 0;
      if (fDual.IsFree(n))
         fDual.Move(n, changesSign ? 0 : wanted[n]);
      excess += fDual.Beta()[n] - here.beta[n];
   }
   for (std::size_t n = 0; n < fDual.Size() && excess != 0; ++n)
      if (fDual.IsFree(n))
         excess = fDual.Lower(n, excess);
   propagate(wanted);
   return excess == 0;
}

void Momentum::Restore(const Snapshot &snapshot)
{
   for (std::size_t n = 0; n < fDual.Size(); ++n)
      fDual.Move(n, snapshot.beta[n]);
   fDual.gradient = snapshot.gradient;
}

void Momentum::Extrapolate(const Propagate &propagate)
{
   const Snapshot here = Take();
   const double intercept = fDual.Intercept();
   const double length = BestLength(here, intercept);
   if (!(length > kShortest && length < kLongest))
      return;
   const bool feasible = MoveAlong(here, length, propagate);
   const bool stands = feasible && Gain(here, Take(), intercept) > -kLargestLoss * Gain(fOld, here, intercept);
   if (!stands)
      Restore(here);
}

void Momentum::EndSweep(const Propagate &propagate)
{
   if (!fOlder.beta.empty())
      Extrapolate(propagate);
   fOlder = std::move(fOld);
   fOld = Take();
}

} // namespace HepMargin::Svm
