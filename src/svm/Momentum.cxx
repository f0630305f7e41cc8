#include "svm/Momentum.h"

#include <cmath>

namespace HepMargin::Svm {

Momentum::Snapshot Momentum::Take() const
{
   Snapshot snapshot;
   for (const int i : fEvents) {
      snapshot.beta.push_back(fDual.Beta()[i]);
      snapshot.gradient.push_back(fDual.gradient[i]);
   }
   return snapshot;
}

/// How much lower the objective is at `to`. Since Σβ is fixed, the intercept changes nothing but the rounding.
double Momentum::Gain(const Snapshot &from, const Snapshot &to, double intercept) const
{
   double gain = 0;
   for (std::size_t n = 0; n < fEvents.size(); ++n)
      gain -= (to.beta[n] - from.beta[n]) * ((to.gradient[n] + from.gradient[n]) / 2 + intercept) +
              fDual.Goal().epsilon * (std::abs(to.beta[n]) - std::abs(from.beta[n]));
   return gain;
}

void Momentum::Extrapolate(const Propagate &propagate)
{
   const Snapshot here = Take();
   const double intercept = fDual.Intercept(fEvents);
   double slope = 0, curvature = 0;
   for (std::size_t n = 0; n < fEvents.size(); ++n) {
      const double step = here.beta[n] - fOlder.beta[n];
      slope += fDual.IsFree(fEvents[n]) ? step * (fDual.Rise(fEvents[n]) + intercept) : 0;
      curvature += step * (here.gradient[n] - fOlder.gradient[n]);
   }
   const double length = -slope / curvature;
   if (!(curvature > 0 && length > 0.05 && length < 100))
      return;

   std::vector<double> wanted(fEvents.size());
   double excess = 0;
   for (std::size_t n = 0; n < fEvents.size(); ++n) {
      const int i = fEvents[n];
      wanted[n] = here.beta[n] + length * (here.beta[n] - fOlder.beta[n]);
      fDual.gradient[i] += length * (here.gradient[n] - fOlder.gradient[n]);
      if (fDual.IsFree(i))
         fDual.Move(i, wanted[n] * here.beta[n] < 0 ? 0 : wanted[n]);
      excess += fDual.Beta()[i] - here.beta[n];
   }
   for (std::size_t n = 0; n < fEvents.size() && excess != 0; ++n)
      if (const int i = fEvents[n]; fDual.IsFree(i)) {
         const double balanced = fDual.Beta()[i] - excess;
         fDual.Move(i, balanced);
         excess = fDual.Beta()[i] - balanced;
      }
   propagate(wanted);

   // The bounds may have spoilt the step, in ways that the next sweep soon mends. It stands unless it gives up nearly
   // all that the last sweep gained, so the objective still falls from sweep to sweep.
   if (excess == 0 && Gain(here, Take(), intercept) > -0.9 * Gain(fOld, here, intercept))
      return;
   for (std::size_t n = 0; n < fEvents.size(); ++n) {
      fDual.Move(fEvents[n], here.beta[n]);
      fDual.gradient[fEvents[n]] = here.gradient[n];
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
