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

constexpr hn::ScalableTag<float> d;
using V = hn::Vec<hn::ScalableTag<float>>;
constexpr std::size_t kLanes = hn::MaxLanes(d);

/// The vector registers that can hold sums: AVX-512 has 32 in all, and the others 16.
constexpr std::size_t kRegisters = kLanes == 16 ? 24 : 12;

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
   constexpr std::size_t lanes = hn::MaxLanes(D());
   const std::size_t width = dense.PanelWidth(first);
   for (; column + N * lanes <= first + width; column += N * lanes) {
      // Sum n is for row n / N, and for the columns from this offset on.
      const auto offset = [](std::size_t n) { return n % N * lanes; };
      hn::Vec<D> sums[R * N];
      Unrolled<R * N>([&](std::size_t n) HWY_ATTR { sums[n] = hn::Load(tag, &dense.bias[column + offset(n)]); });
      const Weight *weights = &dense.kernel[first * dense.inputs + column - first];
      for (std::size_t k = 0; k < dense.inputs; ++k) {
         Unrolled<R * N>([&](std::size_t n) HWY_ATTR {
            const auto input = hn::Set(tag, in[n / N * stride + k]);
            sums[n] = hn::MulAdd(input, LoadWeights(tag, weights + offset(n)), sums[n]);
         });
         weights += width;
      }
      Unrolled<R * N>([&](std::size_t n) HWY_ATTR { sink(n / N, column + offset(n), sums[n]); });
   }
   // The columns that are left go in narrower tiles. With one row, tiles and panels are whole multiples of kWidest.
   constexpr std::size_t narrower = R == 1 ? std::min(N, kWidest / lanes) : 1;
   if constexpr (N > narrower)
      MultiplyTiles<R, N - narrower>(tag, dense, first, column, in, stride, sink);
}

template <std::size_t R, class D, class Weight, class Sink>
HWY_INLINE void MultiplyPanel(D tag, const Dense<Weight> &dense, std::size_t first, const float *in, std::size_t stride,
                              Sink sink)
{
   constexpr std::size_t widestTile = std::min(kRegisters / R, Layer::kPanel / hn::MaxLanes(D()));
   MultiplyTiles<R, widestTile>(tag, dense, first, first, in, stride, sink);
}

/// R rows, each `stride` after the last, in both `in` and `out`.
template <std::size_t R, class Weight>
HWY_NOINLINE void Multiply(const Dense<Weight> &dense, const float *in, float *out, std::size_t stride = 0)
{
   // One row converts a weight for each product, which AMD's processors do twice as fast in vectors of 256 bits.
   constexpr bool oneRowOfHalves = R == 1 && std::is_same_v<Weight, hwy::float16_t>;
   constexpr hn::CappedTag<float, oneRowOfHalves ? 8 : kWidest> tag;
   for (std::size_t first = 0; first < dense.outputs; first += Layer::kPanel)
      MultiplyPanel<R>(tag, dense, first, in, stride, [=](std::size_t row, std::size_t column, auto sum) HWY_ATTR {
         hn::Store(sum, tag, out + row * stride + column);
      });
}

} // namespace HepMargin::Net::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
