#include "svm/kernel/Panel.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/kernel/Panel.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/Exp2-inl.h"

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Svm::HWY_NAMESPACE {
namespace {

using namespace HepMargin::HWY_NAMESPACE;

/// Kernel values of Q queries against B vectors of points, held in registers.
template <class T, std::size_t Q, std::size_t B>
struct Tile {
   static constexpr hn::ScalableTag<T> d{};
   static constexpr std::size_t kLanes = hn::MaxLanes(d);
   static constexpr std::size_t kGroup = Panel<T>::kGroup;
   static constexpr std::size_t kSize = Q * B;

   Vec<T> v[kSize];

   template <class F>
   static HWY_INLINE Tile Of(F value)
   {
      Tile tile;
      HWY_UNROLL(16)
      for (std::size_t n = 0; n < kSize; ++n)
         tile.v[n] = value(n);
      return tile;
   }

   /// Folds `step(sum, point's value, query's value)` over the columns of one slice.
   template <class Step>
   static HWY_INLINE Tile Fold(const T *points, const T *const *queries, std::size_t first, std::size_t count,
                               Step step)
   {
      Tile sum = Of([](std::size_t) HWY_ATTR { return hn::Zero(d); });
      for (std::size_t k = first; k < first + count; ++k)
         sum = Of([&](std::size_t n) HWY_ATTR {
            return step(sum.v[n], hn::Load(d, points + k * kGroup + n % B * kLanes), hn::Set(d, queries[n / B][k]));
         });
      return sum;
   }

   static HWY_INLINE Tile Dot(const T *points, const T *const *queries, std::size_t count)
   {
      return Fold(points, queries, 0, count, [](auto sum, auto x, auto y) HWY_ATTR { return hn::MulAdd(x, y, sum); });
   }

   /// Differences, where |x|² + |y|² − 2x·y would lose the digits of events in the tails.
   static HWY_INLINE Tile Gaussian(const T *points, const T *const *queries, std::size_t first, std::size_t count)
   {
      const Tile square = Fold(points, queries, first, count, [](auto sum, auto x, auto y) HWY_ATTR {
         const auto difference = hn::Sub(x, y);
         return hn::MulAdd(difference, difference, sum);
      });
      return Of([&](std::size_t n) HWY_ATTR { return Exp2Minus(square.v[n]); });
   }

   HWY_INLINE Tile Times(const Tile &other) const
   {
      return Of([&](std::size_t n) HWY_ATTR { return hn::Mul(v[n], other.v[n]); });
   }

   HWY_INLINE Tile TimesPower(const Tile &dot, T constant, int power) const
   {
      if (power == 0)
         return *this;
      Tile product = *this;
      Tile base = Of([&](std::size_t n) HWY_ATTR { return hn::Add(dot.v[n], hn::Set(d, constant)); });
      for (; power > 1; power /= 2) {
         if (power % 2)
            product = product.Times(base);
         base = base.Times(base);
      }
      return product.Times(base);
   }

   /// `OneGaussian` only spares RBF and MultiGauss the loop over terms.
   template <bool OneGaussian>
   static HWY_INLINE Tile Kernel(const Embedding &embedding, const T *points, const T *const *queries)
   {
      const std::size_t features = embedding.Features();
      if constexpr (OneGaussian)
         return Gaussian(points, queries, 0, features);
      const Tile dot = Dot(points, queries, embedding.HasDot() ? features : 0);
      Tile sum = Of([](std::size_t) HWY_ATTR { return hn::Zero(d); });
      for (const Embedding::Term &term : embedding.Terms()) {
         Tile value = term.gaussian >= 0 ? Gaussian(points, queries, term.gaussian, features)
                                         : Of([](std::size_t) HWY_ATTR { return hn::Set(d, 1); });
         value = value.TimesPower(dot, 0, term.linear).TimesPower(dot, embedding.Theta(), term.polynomial);
         sum = Of([&](std::size_t n) HWY_ATTR { return hn::Add(sum.v[n], value.v[n]); });
      }
      return sum;
   }
};

/// Calls visit(tile, n, first, last, at) for tiles of Q queries, starting at rows[n], and the points from `first` to
/// `last`. Those stay in the first-level cache while all the queries pass. Their number also bounds how many terms are
/// added in single precision.
template <class T, std::size_t Q, bool OneGaussian, class Sink>
HWY_INLINE void Sweep(const Embedding &embedding, const Panel<T> &panel, const T *queries, std::span<const int> rows,
                      std::size_t from, std::size_t to, Sink &sink)
{
   using Shape = Tile<T, Q, Q == 1 ? 4 : 2>;
   constexpr std::size_t B = Shape::kSize / Q;
   const std::size_t width = embedding.Width();
   const std::size_t span = width * sizeof(T) <= 64 ? 512 : width * sizeof(T) <= 128 ? 256 : 128;
   for (std::size_t first = 0; first < panel.Size(); first += span) {
      const std::size_t last = std::min(panel.Size(), first + span);
      for (std::size_t n = from; n < to; n += Q) {
         const T *query[Q];
         Vec<T> sums[Q];
         for (std::size_t q = 0; q < Q; ++q) {
            query[q] = queries + rows[n + q] * width;
            sums[q] = hn::Zero(Shape::d);
         }
         for (std::size_t j = first; j < last; j += B * Shape::kLanes) {
            const T *points = panel.Data() + j / Shape::kGroup * Shape::kGroup * (width + 1) + j % Shape::kGroup;
            const Shape tile = Shape::template Kernel<OneGaussian>(embedding, points, query);
            HWY_UNROLL(16)
            for (std::size_t m = 0; m < Shape::kSize; ++m) {
               const std::size_t lane = m % B * Shape::kLanes;
               sink.Take(n + m / B, j + lane, tile.v[m], points + width * Shape::kGroup + lane, sums[m / B]);
            }
         }
         for (std::size_t q = 0; q < Q; ++q)
            sink.Close(n + q, sums[q]);
      }
   }
}

template <class T, class Sink>
void SweepAll(const Embedding &embedding, const Panel<T> &panel, const T *queries, std::span<const int> rows, Sink sink)
{
   const std::size_t fours = rows.size() / 4 * 4;
   if (embedding.Terms().size() == 1 && !embedding.HasDot()) {
      Sweep<T, 4, true>(embedding, panel, queries, rows, 0, fours, sink);
      Sweep<T, 1, true>(embedding, panel, queries, rows, fours, rows.size(), sink);
   } else {
      Sweep<T, 4, false>(embedding, panel, queries, rows, 0, fours, sink);
      Sweep<T, 1, false>(embedding, panel, queries, rows, fours, rows.size(), sink);
   }
}

template <class T>
struct SumSink {
   double *sums;

   HWY_INLINE void Take(std::size_t, std::size_t, Vec<T> kernel, const T *weights, Vec<T> &sum) const
   {
      sum = hn::MulAdd(kernel, hn::Load(hn::ScalableTag<T>(), weights), sum);
   }
   HWY_INLINE void Close(std::size_t n, Vec<T> sum) const { sums[n] += hn::ReduceSum(hn::ScalableTag<T>(), sum); }
};

template <class T>
struct MatrixSink {
   T *matrix;
   std::size_t stride;

   HWY_INLINE void Take(std::size_t n, std::size_t j, Vec<T> kernel, const T *, Vec<T> &) const
   {
      hn::StoreU(kernel, hn::ScalableTag<T>(), matrix + n * stride + j);
   }
   HWY_INLINE void Close(std::size_t, Vec<T>) const {}
};

template <class T>
void AddSums(const Embedding &embedding, const Panel<T> &panel, const T *queries, std::span<const int> rows,
             double *sums)
{
   SweepAll(embedding, panel, queries, rows, SumSink<T>{sums});
}

template <class T>
void FillMatrix(const Embedding &embedding, const Panel<T> &panel, const T *queries, std::span<const int> rows,
                T *matrix, std::size_t stride)
{
   SweepAll(embedding, panel, queries, rows, MatrixSink<T>{matrix, stride});
}

} // namespace
} // namespace HepMargin::Svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace HepMargin::Svm {

template <class T>
void Panel<T>::Assign(const Embedding &embedding, const T *points, std::span<const int> chosen,
                      std::span<const double> weights)
{
   const std::size_t width = embedding.Width();
   // Σ w_j (x_j·y) = (Σ w_j x_j)·y, so a linear kernel needs one point.
   const bool collapse = embedding.IsLinear() && !weights.empty();
   fSize = collapse ? 1 : chosen.size();
   // Only the last group has padding. The storage never shrinks, since growing it again would clear it.
   fData.resize(std::max(fData.size(), RoundUp(fSize, kGroup) * (width + 1)));
   if (fSize % kGroup)
      std::fill_n(&fData[fSize / kGroup * kGroup * (width + 1)], kGroup * (width + 1), 0);
   if (collapse) {
      std::vector<double> sum(width);
      for (std::size_t j = 0; j < chosen.size(); ++j)
         for (std::size_t k = 0; k < width; ++k)
            sum[k] += weights[j] * points[chosen[j] * width + k];
      for (std::size_t k = 0; k < width; ++k)
         fData[k * kGroup] = static_cast<T>(sum[k]);
      fData[width * kGroup] = 1;
      return;
   }
   // Many weights of one sign are equal, and their rounding errors would add up. So each error is passed to the next.
   double carried[2] = {};
   for (std::size_t j = 0; j < fSize; ++j) {
      T *slot = &fData[j / kGroup * kGroup * (width + 1) + j % kGroup];
      for (std::size_t k = 0; k < width; ++k)
         slot[k * kGroup] = points[chosen[j] * width + k];
      if (weights.empty())
         continue;
      double &carry = carried[weights[j] > 0];
      slot[width * kGroup] = static_cast<T>(weights[j] + carry);
      carry += weights[j] - slot[width * kGroup];
   }
}

template <class T>
void Panel<T>::AddSums(const Embedding &embedding, const T *queries, std::span<const int> rows, double *sums) const
{
   HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(AddSums<T>)(embedding, *this, queries, rows, sums);
}

template <class T>
void Panel<T>::FillMatrix(const Embedding &embedding, const T *queries, std::span<const int> rows, T *matrix,
                          std::size_t stride) const
{
   HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(FillMatrix<T>)(embedding, *this, queries, rows, matrix, stride);
}

template class Panel<float>;
template class Panel<double>;

} // namespace HepMargin::Svm
#endif
