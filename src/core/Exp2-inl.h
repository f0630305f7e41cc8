// Compiled once for each SIMD target: include it after <hwy/foreach_target.h>.

#if defined(HEPMARGIN_EXP2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEPMARGIN_EXP2_INL_H
#undef HEPMARGIN_EXP2_INL_H
#else
#define HEPMARGIN_EXP2_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace HepMargin::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Vec = hn::Vec<hn::ScalableTag<T>>;

/// 2^(−x) for x ≥ −80, to 1e-7 in single precision and 3e-14 in double. The result has a floor far above the denormal
/// numbers, which are slow.
template <class V>
HWY_INLINE V Exp2Minus(V x)
{
   using T = hn::TFromV<V>;
   const hn::DFromV<V> d;
   constexpr bool single = sizeof(T) == 4;
   x = hn::Min(x, hn::Set(d, single ? 80 : 600));

   // Split −x into a whole number and a rest r in [−½, ½]. Adding `shift` rounds to the whole number, and leaves it in
   // the lowest bits.
   const auto shift = hn::Set(d, single ? 0x1.8p23 : 0x1.8p52);
   const auto rounded = hn::Sub(shift, x);
   const auto r = hn::Sub(hn::Sub(shift, rounded), x);

   // p = 2^r, by a minimax polynomial that is exact at 0.
   V p;
   if constexpr (single) {
      p = hn::Set(d, 1.326473523e-3f);
      for (const float c : {9.671517535e-3f, 5.550733769e-2f, 2.402224201e-1f, 6.931469776e-1f, 1.f})
         p = hn::MulAdd(p, r, hn::Set(d, c));
   } else {
      p = hn::Set(d, 1.0203121063391729e-7);
      HWY_UNROLL(9)
      for (const double c : {1.3255224878668817e-6, 1.525268684626772e-5, 1.5403455852453838e-4, 1.3333558179043112e-3,
                             9.618129159402558e-3, 5.5504108664760424e-2, 0.2402265069581299, 0.6931471805599453, 1.})
         p = hn::MulAdd(p, r, hn::Set(d, c));
   }

   // Add the whole number to the exponent of p.
   const hn::RebindToUnsigned<decltype(d)> bits;
   const auto exponent = hn::ShiftLeft<hwy::MantissaBits<T>()>(hn::BitCast(bits, rounded));
   return hn::BitCast(d, hn::Add(hn::BitCast(bits, p), exponent));
}

} // namespace HepMargin::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
