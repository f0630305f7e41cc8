// From the logits of the posterior's members to a Prediction.
// Compiled once for each SIMD target: include it after <hwy/foreach_target.h>.

#if defined(HEPMARGIN_NET_SUMMARY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEPMARGIN_NET_SUMMARY_INL_H
#undef HEPMARGIN_NET_SUMMARY_INL_H
#else
#define HEPMARGIN_NET_SUMMARY_INL_H
#endif

#include "net/Forward.h"

#include <algorithm>
#include <cmath>

#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Net::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// As Python's `summarise`. It works with each member's probability of the opposite label, which keeps the digits of a
/// tiny doubt. The label must be in `result` already.
inline void Summarise(const float *logits, std::size_t members, Detail detail, Prediction &result)
{
   constexpr hn::ScalableTag<double> dd;
   constexpr hn::Rebind<float, decltype(dd)> asManyFloats;
   using Doubles = hn::Vec<decltype(dd)>;
   constexpr double kLargestLogit = 700; // beyond it, the exponential leaves the range of a double
   const Doubles zero = hn::Zero(dd), one = hn::Set(dd, 1);
   const Doubles towardsOpposite = hn::Set(dd, result.bounded ? -1 : 1);

   // The sums are of differences from the first member, so that equal members have no variance.
   Doubles firstMember = zero, sum = zero, squares = zero, entropies = zero;
   Doubles smallestSize = hn::Set(dd, kLargestLogit);
   std::size_t dissenters = 0;
   for (std::size_t t = 0; t < members; t += hn::Lanes(dd)) {
      const auto isMember = hn::FirstN(dd, members - t);
      const Doubles loaded = hn::PromoteTo(dd, hn::LoadU(asManyFloats, logits + t));
      const Doubles logit = hn::IfThenElse(isMember, hn::Mul(towardsOpposite, loaded), hn::Set(dd, -kLargestLogit));
      const Doubles size = hn::Min(hn::Abs(logit), hn::Set(dd, kLargestLogit));
      const Doubles lesserOdds = hn::Exp(dd, hn::Neg(size));
      const Doubles lesserProbability = hn::Div(lesserOdds, hn::Add(one, lesserOdds));
      const auto dissents = hn::Gt(logit, zero);
      const Doubles opposite = hn::IfThenElse(dissents, hn::Sub(one, lesserProbability), lesserProbability);

      if (t == 0)
         firstMember = hn::BroadcastLane<0>(opposite);
      const Doubles difference = hn::IfThenElseZero(isMember, hn::Sub(opposite, firstMember));
      sum = hn::Add(sum, difference);
      squares = hn::MulAdd(difference, difference, squares);
      if (detail == Detail::kDoubt) {
         const Doubles entropy = hn::MulAdd(size, lesserProbability, hn::Log1p(dd, lesserOdds));
         entropies = hn::Add(entropies, hn::IfThenElseZero(isMember, entropy));
         smallestSize = hn::Min(smallestSize, size);
         dissenters += hn::CountTrue(dd, dissents);
      }
   }

   const double meanDifference = hn::ReduceSum(dd, sum) / members;
   const double mean = hn::GetLane(firstMember) + meanDifference;
   result.probability = result.bounded ? 1 - mean : mean;
   result.variance = std::max(hn::ReduceSum(dd, squares) / members - meanDifference * meanDifference, 0.0);
   result.spread = std::sqrt(result.variance);
   if (detail != Detail::kDoubt)
      return;

   result.entropy = -mean * std::log(mean) - (1 - mean) * std::log1p(-mean);
   const double meanEntropy = hn::ReduceSum(dd, entropies) / members;
   const bool allCertain = hn::ReduceMin(dd, smallestSize) == kLargestLogit;
   result.mutualInformation = allCertain ? 0 : std::max(result.entropy - meanEntropy, 0.0);
   result.variationRatio = std::min(dissenters, members - dissenters) / static_cast<double>(members);
}

} // namespace HepMargin::Net::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
