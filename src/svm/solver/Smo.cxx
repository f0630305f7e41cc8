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

/// Sequential minimal optimisation. Each step raises one coefficient, i, and lowers another, j, by as much.
template <class T>
class Smo {
public:
   HWY_INLINE explicit Smo(Subproblem<T> &problem)
      : fProblem(problem), fPadded(RoundUp(problem.beta.size(), hn::Lanes(d))), fStorage(4 * fPadded),
        fGradient(fStorage.data()), fDiagonal(fGradient + fPadded), fNoRise(fDiagonal + fPadded),
        fNoFall(fNoRise + fPadded)
   {
      // Raising the diagonal by its rounding error keeps the curvature of two nearly equal events positive.
      constexpr T kRaise = 1 + 2 * std::numeric_limits<T>::epsilon();
      std::fill_n(fNoRise, fPadded, kBlocked);
      std::fill_n(fNoFall, fPadded, kBlocked);
      for (std::size_t t = 0; t < problem.beta.size(); ++t) {
         fGradient[t] = static_cast<T>(problem.gradient[t]);
         fDiagonal[t] = Row(t)[t] * kRaise;
         UpdateBlocks(t);
      }
   }

   HWY_INLINE std::int64_t Run(double gap, std::int64_t maxSteps)
   {
      std::int64_t steps = 0;
      std::size_t i = ApplyStepAndChooseRising(0, 0, 0);
      while (fNoRise[i] == 0 && steps != maxSteps) {
         const auto [j, violation] = ChooseFalling(i);
         if (violation < gap || fNoFall[j] != 0 || !(fGradient[j] > fGradient[i]))
            break;
         const double length = MovePair(i, j);
         i = ApplyStepAndChooseRising(i, j, length);
         ++steps;
      }
      std::copy_n(fGradient, fProblem.beta.size(), fProblem.gradient.begin());
      return steps;
   }

private:
   static constexpr hn::ScalableTag<T> d{};
   static constexpr T kBlocked = -std::numeric_limits<T>::max() / 4;
   static constexpr T kLeastCurvature = 1e-20f;

   struct Partner {
      std::size_t position;
      T largestViolation;
   };

   HWY_INLINE const T *Row(std::size_t t) const { return fProblem.matrix.data() + t * fProblem.stride; }

   HWY_INLINE void UpdateBlocks(std::size_t t)
   {
      fNoRise[t] = fProblem.beta[t] < fProblem.high[t] ? 0 : kBlocked;
      fNoFall[t] = fProblem.beta[t] > fProblem.low[t] ? 0 : kBlocked;
   }

   /// Brings the gradients up to date with a step of the pair (i, j). In the same pass over them, it finds the
   /// coefficient that gains most by rising.
   HWY_INLINE std::size_t ApplyStepAndChooseRising(std::size_t i, std::size_t j, double step)
   {
      const T *rowI = Row(i), *rowJ = Row(j), *noRise = fNoRise;
      T *HWY_RESTRICT gradients = fGradient;
      const auto length = hn::Set(d, static_cast<T>(step));
      Largest<T> steepest;
      for (std::size_t t = 0, end = fPadded; t < end; t += hn::Lanes(d)) {
         const auto change = hn::Sub(hn::Load(d, rowI + t), hn::Load(d, rowJ + t));
         const auto gradient = hn::MulAdd(length, change, hn::Load(d, gradients + t));
         hn::Store(gradient, d, gradients + t);
         steepest.Next(hn::Sub(hn::Load(d, noRise + t), gradient));
      }
      return steepest.Position();
   }

   /// The coefficient whose fall, as i rises, lowers the objective most: by violation² / curvature.
   HWY_INLINE Partner ChooseFalling(std::size_t i) const
   {
      const T *rowI = Row(i);
      const auto gradientI = hn::Set(d, fGradient[i]), diagonalI = hn::Set(d, fDiagonal[i]);
      Largest<T> best;
      auto largestViolation = hn::Zero(d);
      for (std::size_t t = 0; t < fPadded; t += hn::Lanes(d)) {
         const auto slope = hn::Add(hn::Sub(hn::Load(d, fGradient + t), gradientI), hn::Load(d, fNoFall + t));
         const auto violation = hn::Max(slope, hn::Zero(d));
         const auto diagonals = hn::Add(diagonalI, hn::Load(d, fDiagonal + t));
         const auto curvature =
            hn::Max(hn::NegMulAdd(hn::Set(d, 2), hn::Load(d, rowI + t), diagonals), hn::Set(d, kLeastCurvature));
         best.Next(hn::Mul(hn::Mul(violation, violation), hn::ApproximateReciprocal(curvature)));
         largestViolation = hn::Max(largestViolation, violation);
      }
      return {best.Position(), hn::ReduceMax(d, largestViolation)};
   }

   /// Moves the pair to its minimum, or until one of them is exactly at its bound. Returns how far that is.
   HWY_INLINE double MovePair(std::size_t i, std::size_t j)
   {
      std::vector<double> &beta = fProblem.beta;
      const double roomI = fProblem.high[i] - beta[i];
      const double roomJ = beta[j] - fProblem.low[j];
      const T curvature = std::max(fDiagonal[i] + fDiagonal[j] - 2 * Row(i)[j], kLeastCurvature);
      const double toMinimum = static_cast<double>(fGradient[j] - fGradient[i]) / curvature;
      const double step = std::min({roomI, roomJ, toMinimum});
      beta[i] = step == roomI ? fProblem.high[i] : beta[i] + step;
      beta[j] = step == roomJ ? fProblem.low[j] : beta[j] - step;
      UpdateBlocks(i);
      UpdateBlocks(j);
      return step;
   }

   Subproblem<T> &fProblem;
   std::size_t fPadded;       ///< the number of coefficients, rounded up to whole vectors
   AlignedVector<T> fStorage; ///< of the four arrays below
   T *fGradient, *fDiagonal;
   T *fNoRise, *fNoFall; ///< 0, or at a bound kBlocked: added to a slope, it keeps the coefficient from being chosen
};

template <class T>
std::int64_t RunSmo(Subproblem<T> &problem, double gap, std::int64_t maxSteps)
{
   return Smo<T>(problem).Run(gap, maxSteps);
}

} // namespace
} // namespace HepMargin::Svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace HepMargin::Svm {

template <class T>
std::int64_t RunSmo(Subproblem<T> &problem, double gap, std::int64_t maxSteps)
{
   HWY_EXPORT_T(SmoTable, RunSmo<T>);
   return HWY_DYNAMIC_DISPATCH_T(SmoTable)(problem, gap, maxSteps);
}

template std::int64_t RunSmo(Subproblem<float> &, double, std::int64_t);
template std::int64_t RunSmo(Subproblem<double> &, double, std::int64_t);

} // namespace HepMargin::Svm
#endif
