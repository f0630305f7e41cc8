#include "svm/solver/Cholesky.h"

#include "core/Simd.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/solver/Cholesky.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Svm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

HWY_INLINE double DotOf(const double *a, const double *b, std::size_t count)
{
   const hn::ScalableTag<double> d;
   const std::size_t lanes = hn::Lanes(d);
   auto even = hn::Zero(d), odd = hn::Zero(d);
   std::size_t k = 0;
   for (; k + 2 * lanes <= count; k += 2 * lanes) {
      even = hn::MulAdd(hn::LoadU(d, a + k), hn::LoadU(d, b + k), even);
      odd = hn::MulAdd(hn::LoadU(d, a + k + lanes), hn::LoadU(d, b + k + lanes), odd);
   }
   for (; k < count; k += lanes)
      even = hn::MulAdd(hn::LoadN(d, a + k, count - k), hn::LoadN(d, b + k, count - k), even);
   return hn::ReduceSum(d, hn::Add(even, odd));
}

HWY_INLINE void AddScaledTo(double *sum, double factor, const double *term, std::size_t count)
{
   const hn::ScalableTag<double> d;
   std::size_t k = 0;
   for (; k + hn::Lanes(d) <= count; k += hn::Lanes(d))
      hn::StoreU(hn::MulAdd(hn::Set(d, factor), hn::LoadU(d, term + k), hn::LoadU(d, sum + k)), d, sum + k);
   for (; k < count; ++k)
      sum[k] += factor * term[k];
}

void ForwardSubstitute(const double *rows, double *x, std::size_t size)
{
   const double *row = rows;
   for (std::size_t i = 0; i < size; ++i) {
      x[i] = (x[i] - DotOf(row, x, i)) * row[i];
      row += i + 1;
   }
}

void BackSubstitute(const double *rows, double *x, std::size_t size)
{
   for (std::size_t i = size; i-- > 0;) {
      const double *row = rows + i * (i + 1) / 2;
      x[i] *= row[i];
      AddScaledTo(x, -x[i], row, i);
   }
}

} // namespace
} // namespace HepMargin::Svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace HepMargin::Svm {

HWY_EXPORT(DotOf);
HWY_EXPORT(AddScaledTo);
HWY_EXPORT(ForwardSubstitute);
HWY_EXPORT(BackSubstitute);

double Dot(std::span<const double> a, std::span<const double> b)
{
   return HWY_DYNAMIC_DISPATCH(DotOf)(a.data(), b.data(), a.size());
}

void AddScaled(std::span<double> sum, double factor, std::span<const double> term)
{
   HWY_DYNAMIC_DISPATCH(AddScaledTo)(sum.data(), factor, term.data(), sum.size());
}

bool Cholesky::Append(std::span<const double> row, double least)
{
   const std::size_t start = fRows.size();
   fRows.insert(fRows.end(), row.begin(), row.end());
   const std::span<double> added(&fRows[start], fSize);
   SolveLower(added);
   const double square = row.back() - Dot(added, added);
   if (!(square > least)) {
      fRows.resize(start);
      return false;
   }
   fRows.back() = 1 / std::sqrt(square);
   ++fSize;
   return true;
}

void Cholesky::SolveLower(std::span<double> x) const
{
   HWY_DYNAMIC_DISPATCH(ForwardSubstitute)(fRows.data(), x.data(), fSize);
}

void Cholesky::SolveUpper(std::span<double> x) const
{
   HWY_DYNAMIC_DISPATCH(BackSubstitute)(fRows.data(), x.data(), fSize);
}

} // namespace HepMargin::Svm
#endif
