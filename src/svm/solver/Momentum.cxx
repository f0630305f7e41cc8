#include "svm/solver/Momentum.h"

#include <cmath>

namespace HepMargin::Svm {

/// How much lower the objective is at `to`. Since Σβ is fixed, the intercept changes nothing but the rounding.
double Momentum::Gain(const Snapshot &from, const Snapshot &to, double intercept) const
{
   double gain = 0;
   for (std::size_t n = 0; n < fDual.Size(); ++n)
      gain -= (to.beta[n] - from.beta[n]) * ((to.gradient[n] + from.gradient[n]) / 2 + intercept) +
              fDual.Problem().epsilon * (std::abs(to.beta[n]) - std::abs(from.beta[n]));
   return gain;
}

void Momentum::Extrapolate(const Propagate &propagate)
{
   const Snapshot here = Take();
   const double intercept = fDual.Intercept();
   double slope = 0, curvature = 0;
   for (std::size_t n = 0; n < fDual.Size(); ++n) {
      const double step = here.beta[n] - fOlder.beta[n];
      slope += fDual.IsFree(n) ? step * (fDual.Rise(n) + intercept) : 0;
      curvature += step * (here.gradient[n] - fOlder.gradient[n]);
   }
   const double length = -slope / curvature;
   if (!(curvature > 0 && length > 0.05 && length < 100))
      return;

   std::vector<double> wanted(fDual.Size());
   double excess = 0;
   for (std::size_t n = 0; n < fDual.Size(); ++n) {
      wanted[n] = here.beta[n] + length * (here.beta[n] - fOlder.beta[n]);
      fDual.gradient[n] += length * (here.gradient[n] - fOlder.gradient[n]);
      if (fDual.IsFree(n))
         fDual.Move(n, wanted[n] * here.beta[n] < 0 ? 0 : wanted[n]);
      excess += fDual.Beta()[n] - here.beta[n];
   }
   for (std::size_t n = 0; n < fDual.Size() && excess != 0; ++n)
      if (fDual.IsFree(n)) {
         const double balanced = fDual.Beta()[n] - excess;
         fDual.Move(n, balanced);
         excess = fDual.Beta()[n] - balanced;
      }
   propagate(wanted);

   // The bounds may have spoilt the step, in ways that the next sweep soon mends. It stands unless it gives up nearly
   // all that the last sweep gained, so the objective still falls from sweep to sweep.
   if (excess == 0 && Gain(here, Take(), intercept) > -0.9 * Gain(fOld, here, intercept))
      return;
   for (std::size_t n = 0; n < fDual.Size(); ++n) {
      fDual.Move(n, here.beta[n]);
      fDual.gradient[n] = here.gradient[n];
   }
}

void Momentum::EndSweep(const Propagate &propagate)
{
   if (!fOlder.beta.empty())
      Extrapolate(propagate);
   fOlder = std::move(fOld);
   fOld = Take();
}

} // namespace HepMargin::Svm
