#include "svm/solver/Subproblem.h"

#include <algorithm>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/solver/Smo.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Svm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Finds where the largest of many values is. Each value's lowest bits are replaced by its position, so one maximum
/// carries both. In single precision that leaves 3 digits to tell candidates apart, which is enough to choose a step.
template <class T>
class Largest {
public:
   using D = hn::ScalableTag<T>;
   using Bits = hn::RebindToUnsigned<D>;
   static constexpr hwy::MakeUnsigned<T> kMask = Subproblem<T>::kMaxSize - 1;

   HWY_INLINE Largest() : fBest(hn::Set(D(), std::numeric_limits<T>::lowest())), fPosition(hn::Iota(Bits(), 0)) {}

   HWY_INLINE void Next(hn::Vec<D> values)
   {
      const auto marked = hn::OrAnd(fPosition, hn::BitCast(Bits(), values), hn::Set(Bits(), ~kMask));
      fBest = hn::Max(fBest, hn::BitCast(D(), marked));
      fPosition = hn::Add(fPosition, hn::Set(Bits(), hn::Lanes(Bits())));
   }

   HWY_INLINE std::size_t Position() const
   {
      return hwy::BitCastScalar<hwy::MakeUnsigned<T>>(hn::ReduceMax(D(), fBest)) & kMask;
   }

private:
   hn::Vec<D> fBest;
   hn::Vec<Bits> fPosition;
};

template <class T>
std::int64_t Smo(Subproblem<T> &problem, double gap, std::int64_t maxSteps)
{
   const hn::ScalableTag<T> d;
   const std::size_t size = problem.beta.size(), lanes = hn::Lanes(d), padded = RoundUp(size, lanes);
   const std::size_t stride = problem.stride;
   std::vector<double> &beta = problem.beta;

   // A coefficient at a bound is kept from moving past it by a huge penalty, added to its gradient.
   constexpr T kBlocked = std::numeric_limits<T>::max() / 4;
   AlignedVector<T> storage(4 * padded);
   T *HWY_RESTRICT gradient = storage.data(), *HWY_RESTRICT diagonal = gradient + padded;
   T *HWY_RESTRICT noRise = diagonal + padded, *HWY_RESTRICT noFall = noRise + padded;
   std::fill_n(noRise, 2 * padded, -kBlocked);
   const auto mark = [&](std::size_t t) {
      noRise[t] = beta[t] < problem.high[t] ? 0 : -kBlocked;
      noFall[t] = beta[t] > problem.low[t] ? 0 : -kBlocked;
   };
   // Raising the diagonal by its rounding error keeps the curvature of two nearly equal events positive.
   constexpr T kRaise = 1 + 2 * std::numeric_limits<T>::epsilon();
   constexpr T kLeastCurvature = 1e-20f;
   for (std::size_t t = 0; t < size; ++t) {
      gradient[t] = static_cast<T>(problem.gradient[t]);
      diagonal[t] = problem.matrix[t * stride + t] * kRaise;
      mark(t);
   }

   const T *rowI = problem.matrix.data(), *rowJ = rowI;
   double step = 0;
   std::int64_t steps = 0;
   for (;; ++steps) {
      // Apply the last step, and find i: the coefficient that gains most by rising.
      Largest<T> steepest;
      const auto length = hn::Set(d, static_cast<T>(step));
      for (std::size_t t = 0; t < padded; t += lanes) {
         const auto change = hn::Sub(hn::Load(d, rowI + t), hn::Load(d, rowJ + t));
         const auto g = hn::MulAdd(length, change, hn::Load(d, gradient + t));
         hn::Store(g, d, gradient + t);
         steepest.Next(hn::Sub(hn::Load(d, noRise + t), g));
      }
      const std::size_t i = steepest.Position();
      if (noRise[i] != 0 || steps == maxSteps)
         break;

      // Find j: the partner whose fall lowers the objective most.
      rowI = &problem.matrix[i * stride];
      Largest<T> best;
      auto widest = hn::Zero(d);
      const auto gradientI = hn::Set(d, gradient[i]), diagonalI = hn::Set(d, diagonal[i]);
      for (std::size_t t = 0; t < padded; t += lanes) {
         const auto slope = hn::Add(hn::Sub(hn::Load(d, gradient + t), gradientI), hn::Load(d, noFall + t));
         const auto violation = hn::Max(slope, hn::Zero(d));
         const auto sum = hn::Add(diagonalI, hn::Load(d, diagonal + t));
         const auto curvature =
            hn::Max(hn::NegMulAdd(hn::Set(d, 2), hn::Load(d, rowI + t), sum), hn::Set(d, kLeastCurvature));
         best.Next(hn::Mul(hn::Mul(violation, violation), hn::ApproximateReciprocal(curvature)));
         widest = hn::Max(widest, violation);
      }
      const std::size_t j = best.Position();
      if (hn::ReduceMax(d, widest) < gap || noFall[j] != 0 || !(gradient[j] > gradient[i]))
         break;

      rowJ = &problem.matrix[j * stride];
      const double roomI = problem.high[i] - beta[i], roomJ = beta[j] - problem.low[j];
      const T curvature = std::max(diagonal[i] + diagonal[j] - 2 * rowI[j], kLeastCurvature);
      step = std::min({roomI, roomJ, static_cast<double>(gradient[j] - gradient[i]) / curvature});
      beta[i] = step == roomI ? problem.high[i] : beta[i] + step;
      beta[j] = step == roomJ ? problem.low[j] : beta[j] - step;
      mark(i);
      mark(j);
   }
   std::copy_n(gradient, size, problem.gradient.begin());
   return steps;
}

} // namespace
} // namespace HepMargin::Svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace HepMargin::Svm {

template <class T>
std::int64_t RunSmo(Subproblem<T> &problem, double gap, std::int64_t maxSteps)
{
   HWY_EXPORT_T(SmoTable, Smo<T>);
   return HWY_DYNAMIC_DISPATCH_T(SmoTable)(problem, gap, maxSteps);
}

template std::int64_t RunSmo(Subproblem<float> &, double, std::int64_t);
template std::int64_t RunSmo(Subproblem<double> &, double, std::int64_t);

} // namespace HepMargin::Svm
#endif
