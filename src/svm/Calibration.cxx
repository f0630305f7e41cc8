#include "svm/Calibration.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace HepMargin::Svm {

namespace {

/// One term of the logistic regression.
struct Example {
   double decision, weight, target;
};

/// Which of the sigmoid's parameters a fit may move.
enum class Free { kSlope, kOffset, kBoth };

/// The negative log-likelihood of a sigmoid, with its gradient and Hessian.
struct Likelihood {
   double loss = 0;
   double bySlope = 0, byOffset = 0;
   double bySlopeSlope = 0, bySlopeOffset = 0, byOffsetOffset = 0;

   Likelihood(const std::vector<Example> &examples, Sigmoid sigmoid)
   {
      for (const auto [x, weight, target] : examples) {
         const double logit = sigmoid.Logit(x);
         const double lesserOdds = std::exp(-std::abs(logit)); // which cannot overflow
         const double p = (logit > 0 ? 1 : lesserOdds) / (1 + lesserOdds);
         const double curvature = weight * (p * (1 - p) + 1e-12);
         loss += weight * (std::max(logit, 0.0) + std::log1p(lesserOdds) - target * logit);
         bySlope += weight * (p - target) * x;
         byOffset += weight * (p - target);
         bySlopeSlope += curvature * x * x;
         bySlopeOffset += curvature * x;
         byOffsetOffset += curvature;
      }
   }

   /// Where the Hessian is singular, only the offset moves.
   Sigmoid NewtonStep(Free free) const
   {
      if (free == Free::kSlope)
         return {-bySlope / bySlopeSlope, 0};
      const double determinant = bySlopeSlope * byOffsetOffset - bySlopeOffset * bySlopeOffset;
      const bool regular = determinant > 1e-12 * bySlopeSlope * byOffsetOffset;
      if (free == Free::kOffset || !regular)
         return {0, -byOffset / byOffsetOffset};
      return {(bySlopeOffset * byOffset - byOffsetOffset * bySlope) / determinant,
              (bySlopeOffset * bySlope - bySlopeSlope * byOffset) / determinant};
   }
};

/// Newton's method, with the step halved until it lowers the loss.
Sigmoid FitSigmoid(const std::vector<Example> &examples, Sigmoid sigmoid, Free free)
{
   constexpr int kMaxIterations = 200;
   constexpr double kLeastGain = 1e-7;
   Likelihood here(examples, sigmoid);
   double length = 1;
   for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
      const Sigmoid step = here.NewtonStep(free);
      const double expectedGain = -length * (step.slope * here.bySlope + step.offset * here.byOffset);
      if (!(expectedGain > kLeastGain))
         break;
      const Sigmoid next{sigmoid.slope + length * step.slope, sigmoid.offset + length * step.offset};
      const Likelihood there(examples, next);
      if (there.loss < here.loss) {
         sigmoid = next;
         here = there;
         length = 1;
      } else {
         length /= 2;
      }
   }
   return sigmoid;
}

struct ClassWeight {
   double sum = 0, squares = 0;
};

/// The weights of the two classes, and the weighted mean and variance of the decision values.
struct DecisionMoments {
   ClassWeight negative, positive;
   double mean = 0, variance = 0;

   explicit DecisionMoments(std::span<const HeldOutDecision> events)
   {
      for (const HeldOutDecision &event : events) {
         ClassWeight &ofClass = event.positive ? positive : negative;
         ofClass.sum += event.weight;
         ofClass.squares += event.weight * event.weight;
         mean += event.weight * event.decision;
      }
      mean /= Total();
      for (const HeldOutDecision &event : events)
         variance += event.weight * std::pow(event.decision - mean, 2) / Total();
   }

   double Total() const { return negative.sum + positive.sum; }
};

/// The weights are scaled to the effective number of events, so that the likelihood counts evidence. The targets are
/// Platt's, just short of 0 and 1, so that separable classes do not ask for an infinite slope.
std::vector<Example> MakeExamples(std::span<const HeldOutDecision> events, const DecisionMoments &moments)
{
   const double total = moments.Total();
   const double effectiveSize = total * total / (moments.negative.squares + moments.positive.squares);
   std::vector<Example> examples;
   for (const HeldOutDecision &event : events) {
      const ClassWeight &ofClass = event.positive ? moments.positive : moments.negative;
      const double smoothing = 1 / (ofClass.sum / total * effectiveSize + 2);
      const double target = event.positive ? 1 - smoothing : smoothing;
      examples.push_back({event.decision, event.weight / total * effectiveSize, target});
   }
   return examples;
}

} // namespace

Sigmoid Calibrate(std::span<const HeldOutDecision> events)
{
   const DecisionMoments moments(events);
   if (!(moments.negative.squares > 0 && moments.positive.squares > 0 && moments.variance > 0))
      return {};
   const std::vector<Example> examples = MakeExamples(events, moments);

   // Without any separation the best slope is 0 or negative, and the response would lose the ranking.
   const double leastSlope = 0.01 / std::sqrt(moments.variance);

   Sigmoid centred = FitSigmoid(examples, {0, 0}, Free::kSlope);
   centred.slope = std::max(centred.slope, leastSlope);

   Sigmoid shifted = FitSigmoid(examples, {0, 0}, Free::kBoth);
   if (shifted.slope < leastSlope)
      shifted = FitSigmoid(examples, {leastSlope, -leastSlope * moments.mean}, Free::kOffset);

   // The likelihood-ratio test of the offset, at 3σ.
   const double chiSquare = 2 * (Likelihood(examples, centred).loss - Likelihood(examples, shifted).loss);
   return chiSquare > 3 * 3 ? shifted : centred;
}

} // namespace HepMargin::Svm
