#include "svm/Calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace HepMargin::Svm {

namespace {

struct Observation {
   double x, weight, target;
};

/// The negative log-likelihood, with its derivatives by slope (s) and offset (o).
struct Likelihood {
   double loss = 0, s = 0, o = 0, ss = 0, so = 0, oo = 0;

   Likelihood(const std::vector<Observation> &observations, Sigmoid at)
   {
      for (const auto [x, weight, target] : observations) {
         const double logit = at.Logit(x), small = std::exp(-std::abs(logit));
         const double p = (logit > 0 ? 1 : small) / (1 + small), bend = weight * (p * (1 - p) + 1e-12);
         loss += weight * (std::max(logit, 0.0) + std::log1p(small) - target * logit);
         s += weight * (p - target) * x;
         o += weight * (p - target);
         ss += bend * x * x;
         so += bend * x;
         oo += bend;
      }
   }

   Sigmoid NewtonStep(bool moveSlope, bool moveOffset) const
   {
      const double determinant = ss * oo - so * so;
      if (moveSlope && moveOffset && determinant > 1e-12 * ss * oo)
         return {(so * o - oo * s) / determinant, (so * s - ss * o) / determinant};
      return moveOffset ? Sigmoid{0, -o / oo} : Sigmoid{-s / ss, 0};
   }
};

/// Moves `at` to the best fit, and returns the loss there.
double Minimise(const std::vector<Observation> &observations, Sigmoid &at, bool moveSlope, bool moveOffset)
{
   Likelihood here(observations, at);
   double length = 1;
   for (int iteration = 0; iteration < 200; ++iteration) {
      const Sigmoid step = here.NewtonStep(moveSlope, moveOffset);
      if (!(-length * (step.slope * here.s + step.offset * here.o) > 1e-7))
         break;
      const Sigmoid next{at.slope + length * step.slope, at.offset + length * step.offset};
      if (const Likelihood there(observations, next); there.loss < here.loss) {
         at = next;
         here = there;
         length = 1;
      } else
         length /= 2;
   }
   return here.loss;
}

} // namespace

Sigmoid Calibrate(std::span<const HeldOutDecision> events)
{
   std::array<double, 2> sums{}, squares{};
   double mean = 0, variance = 0;
   for (const HeldOutDecision &event : events) {
      sums[event.positive] += event.weight;
      squares[event.positive] += event.weight * event.weight;
      mean += event.weight * event.decision;
   }
   const double total = sums[0] + sums[1];
   mean /= total;
   for (const HeldOutDecision &event : events)
      variance += event.weight * std::pow(event.decision - mean, 2) / total;
   if (!(squares[0] > 0 && squares[1] > 0 && variance > 0))
      return {};

   // The weights are scaled to the effective number of events, so that the likelihood counts evidence. The targets are
   // Platt's, just short of 0 and 1, so that separable classes do not ask for an infinite slope.
   const double size = total * total / (squares[0] + squares[1]);
   std::vector<Observation> observations;
   for (const HeldOutDecision &event : events) {
      const double doubt = 1 / (sums[event.positive] / total * size + 2);
      observations.push_back({event.decision, event.weight / total * size, event.positive ? 1 - doubt : doubt});
   }
   // Without any separation the best slope is 0 or negative, and the response would lose the ranking.
   const double leastSlope = 0.01 / std::sqrt(variance);
   Sigmoid plain{0, 0};
   Minimise(observations, plain, true, false);
   plain.slope = std::max(plain.slope, leastSlope);
   Sigmoid shifted{0, 0};
   double shiftedLoss = Minimise(observations, shifted, true, true);
   if (shifted.slope < leastSlope) {
      shifted = {leastSlope, -leastSlope * mean};
      shiftedLoss = Minimise(observations, shifted, false, true);
   }
   return 2 * (Likelihood(observations, plain).loss - shiftedLoss) > 9 ? shifted : plain;
}

} // namespace HepMargin::Svm
