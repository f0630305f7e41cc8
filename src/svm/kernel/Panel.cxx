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

   Vec<T> v[kSize]; ///< v[n] is for query n / B and vector n % B

   /// The tile with v[n] = value(n).
   template <class Value>
   static HWY_INLINE Tile Of(Value value)
   {
      Tile tile;
      HWY_UNROLL(16)
      for (std::size_t n = 0; n < kSize; ++n)
         tile.v[n] = value(n);
      return tile;
   }

   static HWY_INLINE Tile Filled(T constant)
   {
      return Of([&](std::size_t) HWY_ATTR { return hn::Set(d, constant); });
   }

   /// Folds `step(sum, point's value, query's value)` over the columns of one slice.
   template <class Step>
   static HWY_INLINE Tile Fold(const T *points, const T *const *queries, std::size_t first, std::size_t count,
                               Step step)
   {
      Tile sum = Filled(0);
      for (std::size_t k = first; k < first + count; ++k)
         sum = Of([&](std::size_t n) HWY_ATTR {
            const auto ofPoints = hn::Load(d, points + k * kGroup + n % B * kLanes);
            const auto ofQuery = hn::Set(d, queries[n / B][k]);
            return step(sum.v[n], ofPoints, ofQuery);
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

   /// This tile times (dot + constant)^power, by repeated squaring.
   HWY_INLINE Tile TimesPower(const Tile &dot, T constant, int power) const
   {
      if (power == 0)
         return *this;
      Tile product = *this;
      Tile base = Of([&](std::size_t n) HWY_ATTR { return hn::Add(dot.v[n], hn::Set(d, constant)); });
      for (; power > 1; power /= 2) {
         if (power % 2 == 1)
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
      Tile sum = Filled(0);
      for (const Embedding::Term &term : embedding.Terms()) {
         Tile value = term.HasGaussian() ? Gaussian(points, queries, term.gaussian, features) : Filled(1);
         value = value.TimesPower(dot, 0, term.linear).TimesPower(dot, embedding.Theta(), term.polynomial);
         sum = Of([&](std::size_t n) HWY_ATTR { return hn::Add(sum.v[n], value.v[n]); });
      }
      return sum;
   }
};

/// How many points stay in the first-level cache while all the queries pass. Their number also bounds how many terms
/// are added in single precision.
constexpr std::size_t PointsPerBlock(std::size_t bytesPerPoint)
{
   if (bytesPerPoint <= 64)
      return 512;
   if (bytesPerPoint <= 128)
      return 256;
   return 128;
}

/// Computes the kernel between all the panel's points and the queries rows[from] to rows[to], Q queries at a time. Each
/// vector of values goes to sink.Take, and sink.Close follows for each query and block of points.
template <class T, std::size_t Q, bool OneGaussian, class Sink>
HWY_INLINE void Sweep(const Embedding &embedding, const Panel<T> &panel, const T *queries, std::span<const int> rows,
                      std::size_t from, std::size_t to, Sink &sink)
{
   constexpr std::size_t B = Q == 1 ? 4 : 2; // as many vectors as the registers hold
   using Values = Tile<T, Q, B>;
   const std::size_t width = embedding.Width();
   const std::size_t block = PointsPerBlock(width * sizeof(T));
   for (std::size_t first = 0; first < panel.Size(); first += block) {
      const std::size_t last = std::min(panel.Size(), first + block);
      for (std::size_t n = from; n < to; n += Q) {
         const T *query[Q];
         Vec<T> sums[Q];
         for (std::size_t q = 0; q < Q; ++q) {
            query[q] = queries + rows[n + q] * width;
            sums[q] = hn::Zero(Values::d);
         }
         for (std::size_t j = first; j < last; j += B * Values::kLanes) {
            const T *points = panel.Data() + Panel<T>::Offset(j, width);
            const T *weights = points + width * Values::kGroup;
            const Values tile = Values::template Kernel<OneGaussian>(embedding, points, query);
            HWY_UNROLL(16)
            for (std::size_t m = 0; m < Values::kSize; ++m) {
               const std::size_t q = m / B;
               const std::size_t lane = m % B * Values::kLanes;
               sink.Take(n + q, j + lane, tile.v[m], weights + lane, sums[q]);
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
   // Queries go four at a time, and the rest one by one.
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
void Panel<T>::Resize(std::size_t size, std::size_t width)
{
   fSize = size;
   // The storage never shrinks, since growing it again would clear all of it. Only the last group's padding needs that.
   fData.resize(std::max(fData.size(), RoundUp(size, kGroup) * (width + 1)));
   if (size % kGroup != 0)
      std::fill_n(&fData[Offset(size - size % kGroup, width)], kGroup * (width + 1), 0);
}

/// Σ w_j (x_j·y) = (Σ w_j x_j)·y, so a linear kernel needs one point.
template <class T>
void Panel<T>::AssignWeightedSum(const T *points, std::size_t width, std::span<const int> chosen,
                                 std::span<const double> weights)
{
   Resize(1, width);
   std::vector<double> sum(width);
   for (std::size_t j = 0; j < chosen.size(); ++j)
      for (std::size_t k = 0; k < width; ++k)
         sum[k] += weights[j] * points[chosen[j] * width + k];
   for (std::size_t k = 0; k < width; ++k)
      fData[k * kGroup] = static_cast<T>(sum[k]);
   fData[width * kGroup] = 1;
}

template <class T>
void Panel<T>::Assign(const Embedding &embedding, const T *points, std::span<const int> chosen,
                      std::span<const double> weights)
{
   const std::size_t width = embedding.Width();
   if (embedding.IsLinear() && !weights.empty()) {
      AssignWeightedSum(points, width, chosen, weights);
      return;
   }
   Resize(chosen.size(), width);
   // Many weights of one sign are equal, and their rounding errors would add up. So each error is passed on to the next
   // weight of that sign.
   double carriedBySign[2] = {};
   for (std::size_t j = 0; j < fSize; ++j) {
      T *slot = &fData[Offset(j, width)];
      for (std::size_t k = 0; k < width; ++k)
         slot[k * kGroup] = points[chosen[j] * width + k];
      if (weights.empty())
         continue;
      double &carried = carriedBySign[weights[j] > 0 ? 1 : 0];
      const auto rounded = static_cast<T>(weights[j] + carried);
      slot[width * kGroup] = rounded;
      carried += weights[j] - rounded;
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
