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

/// As Python's `summarise`: it works with the probability of the other label, which keeps the digits of a tiny doubt.
/// The label must be in `result` already.
inline void Summarise(const float *logits, std::size_t members, Detail detail, Prediction &result)
{
   constexpr hn::ScalableTag<double> dd;
   using D = hn::Vec<decltype(dd)>;
   constexpr double kFar = 700;
   const D one = hn::Set(dd, 1), against = hn::Set(dd, result.bounded ? -1 : 1);
   // Sums of differences from the first member, so that equal members have no variance.
   D origin = hn::Zero(dd), sum = origin, squares = origin, entropies = origin, nearest = hn::Set(dd, kFar);
   std::size_t dissent = 0;
   for (std::size_t t = 0; t < members; t += hn::Lanes(dd)) {
      const auto real = hn::FirstN(dd, members - t);
      const D logit = hn::IfThenElse(
         real, hn::Mul(against, hn::PromoteTo(dd, hn::LoadU(hn::Rebind<float, decltype(dd)>(), logits + t))),
         hn::Set(dd, -kFar));
      const D size = hn::Min(hn::Abs(logit), hn::Set(dd, kFar));
      const D odds = hn::Exp(dd, hn::Neg(size)), smaller = hn::Div(odds, hn::Add(one, odds));
      const auto dissents = hn::Gt(logit, hn::Zero(dd));
      const D other = hn::IfThenElse(dissents, hn::Sub(one, smaller), smaller);
      if (t == 0)
         origin = hn::BroadcastLane<0>(other);
      const D difference = hn::IfThenElseZero(real, hn::Sub(other, origin));
      sum = hn::Add(sum, difference);
      squares = hn::MulAdd(difference, difference, squares);
      if (detail == Detail::kDoubt) {
         entropies = hn::Add(entropies, hn::IfThenElseZero(real, hn::MulAdd(size, smaller, hn::Log1p(dd, odds))));
         nearest = hn::Min(nearest, size);
         dissent += hn::CountTrue(dd, dissents);
      }
   }
   const double shift = hn::ReduceSum(dd, sum) / members, mean = hn::GetLane(origin) + shift;
   result.probability = result.bounded ? 1 - mean : mean;
   result.variance = std::max(hn::ReduceSum(dd, squares) / members - shift * shift, 0.0);
   result.spread = std::sqrt(result.variance);
   if (detail != Detail::kDoubt)
      return;
   result.entropy = -mean * std::log(mean) - (1 - mean) * std::log1p(-mean);
   const double information = std::max(result.entropy - hn::ReduceSum(dd, entropies) / members, 0.0);
   result.mutualInformation = hn::ReduceMin(dd, nearest) == kFar ? 0 : information;
   result.variationRatio = std::min(dissent, members - dissent) / static_cast<double>(members);
}

} // namespace HepMargin::Net::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
