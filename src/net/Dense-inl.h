// Rows of numbers times a dense layer.
// Compiled once for each SIMD target: include it after <hwy/foreach_target.h>.

#if defined(HEPMARGIN_NET_DENSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEPMARGIN_NET_DENSE_INL_H
#undef HEPMARGIN_NET_DENSE_INL_H
#else
#define HEPMARGIN_NET_DENSE_INL_H
#endif

#include "net/Network.h"

#include <algorithm>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Net::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kRegisters = hn::MaxLanes(hn::ScalableTag<float>()) == 16 ? 24 : 12; ///< that can hold sums

/// Calls f(0) ... f(N − 1) with no loop, so that arrays of vectors stay in registers.
template <std::size_t N, class F>
HWY_INLINE void Unrolled(F f)
{
   HWY_UNROLL(24)
   for (std::size_t n = 0; n < N; ++n)
      f(n);
}

template <class D>
HWY_INLINE hn::Vec<D> LoadWeights(D tag, const float *weights)
{
   return hn::Load(tag, weights);
}

template <class D>
HWY_INLINE hn::Vec<D> LoadWeights(D tag, const hwy::float16_t *weights)
{
   return hn::PromoteTo(tag, hn::Load(hn::Rebind<hwy::float16_t, D>(), weights));
}

/// The outputs of the panel at `first`, from `column` on, for R rows, in tiles of at most N vectors. Every shape of
/// tile adds in the same order. Each result goes to sink(row, column, vector).
template <std::size_t R, std::size_t N, class D, class Weight, class Sink>
HWY_INLINE void MultiplyTiles(D tag, const Dense<Weight> &dense, std::size_t first, std::size_t column, const float *in,
                              std::size_t stride, Sink sink)
{
   constexpr std::size_t lanes = hn::MaxLanes(D()), least = std::min(N, kWidest / lanes);
   const std::size_t width = dense.PanelWidth(first);
   for (; column + N * lanes <= first + width; column += N * lanes) {
      hn::Vec<D> sums[R * N];
      Unrolled<R * N>([&](std::size_t n) HWY_ATTR { sums[n] = hn::Load(tag, &dense.bias[column + n % N * lanes]); });
      const Weight *weights = &dense.kernel[first * dense.inputs + column - first];
      for (std::size_t k = 0; k < dense.inputs; ++k, weights += width)
         Unrolled<R * N>([&](std::size_t n) HWY_ATTR {
            sums[n] =
               hn::MulAdd(hn::Set(tag, in[n / N * stride + k]), LoadWeights(tag, weights + n % N * lanes), sums[n]);
         });
      Unrolled<R * N>([&](std::size_t n) HWY_ATTR { sink(n / N, column + n % N * lanes, sums[n]); });
   }
   // What is left is whole multiples of kWidest, unless a tile was not one.
   if constexpr (constexpr std::size_t step = R == 1 ? least : 1; N > step)
      MultiplyTiles<R, N - step>(tag, dense, first, column, in, stride, sink);
}

template <std::size_t R, class D, class Weight, class Sink>
HWY_INLINE void MultiplyPanel(D tag, const Dense<Weight> &dense, std::size_t first, const float *in, std::size_t stride,
                              Sink sink)
{
   MultiplyTiles<R, std::min(kRegisters / R, Layer::kPanel / hn::MaxLanes(D()))>(tag, dense, first, first, in, stride,
                                                                                 sink);
}

/// R rows, each `stride` after the last, in both `in` and `out`.
template <std::size_t R, class Weight>
HWY_NOINLINE void Multiply(const Dense<Weight> &dense, const float *in, float *out, std::size_t stride = 0)
{
   // One row converts a weight for each product, which AMD's processors do twice as fast in vectors of 256 bits.
   constexpr hn::CappedTag<float, R == 1 && sizeof(Weight) == 2 ? 8 : kWidest> tag;
   for (std::size_t first = 0; first < dense.outputs; first += Layer::kPanel)
      MultiplyPanel<R>(tag, dense, first, in, stride, [=](std::size_t row, std::size_t column, auto sum) HWY_ATTR {
         hn::Store(sum, tag, out + row * stride + column);
      });
}

} // namespace HepMargin::Net::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
