#include "svm/solver/Dual.h"

#include "core/Simd.h"
#include "hepmargin/core/Table.h"
#include "svm/solver/PositionsWhere.h"

#include <bit>
#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/solver/Dual.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/sort/vqsort.h>

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Svm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using D = hn::ScalableTag<double>;
using Bits = hn::RebindToUnsigned<D>;

/// Dual::Rise and Dual::Fall for one vector of positions.
struct Slopes {
   hn::Vec<D> rise, fall;

   HWY_INLINE auto AreFree() const { return hn::Eq(rise, fall); }
};

/// Calls visit(first position, slopes). Lanes past the end can neither rise nor fall.
template <class Visit>
HWY_INLINE void ForSlopes(const Dual &dual, Visit visit)
{
   const D d;
   const auto epsilon = hn::Set(d, dual.Problem().epsilon), zero = hn::Zero(d);
   const double *betas = dual.Beta().data(), *gradients = dual.gradient.data();
   const double *lows = dual.Problem().low.data(), *highs = dual.Problem().high.data();
   const auto visitAt = [&](std::size_t i, auto load) HWY_ATTR {
      const auto beta = load(betas + i), gradient = load(gradients + i);
      const auto lower = hn::Sub(gradient, epsilon), upper = hn::Add(gradient, epsilon);
      const auto rise = hn::IfThenElse(hn::Lt(beta, zero), lower, upper);
      const auto fall = hn::IfThenElse(hn::Gt(beta, zero), upper, lower);
      const auto canRise = hn::Lt(beta, load(highs + i));
      const auto canFall = hn::Gt(beta, load(lows + i));
      visit(i, Slopes{hn::IfThenElse(canRise, rise, hn::Inf(d)), hn::IfThenElse(canFall, fall, hn::Neg(hn::Inf(d)))});
   };
   const std::size_t size = dual.Size();
   const std::size_t whole = size - size % hn::Lanes(d);
   for (std::size_t i = 0; i < whole; i += hn::Lanes(d))
      visitAt(i, [&](const double *from) HWY_ATTR { return hn::LoadU(d, from); });
   if (whole < size)
      visitAt(whole, [&](const double *from) HWY_ATTR { return hn::LoadN(d, from, size - whole); });
}

Bracket Scan(const Dual &dual)
{
   auto rise = hn::Inf(D()), fall = hn::Neg(rise);
   std::size_t free = 0;
   ForSlopes(dual, [&](std::size_t, const Slopes &slopes) HWY_ATTR {
      rise = hn::Min(rise, slopes.rise);
      fall = hn::Max(fall, slopes.fall);
      free += hn::CountTrue(D(), slopes.AreFree());
   });
   return {hn::ReduceMin(D(), rise), hn::ReduceMax(D(), fall), free};
}

/// Candidates for a working set. Each is an integer key that sorts as its slope does, with its position in the lowest
/// bits, so that one selection of integers finds the best.
class Candidates {
public:
   explicit Candidates(std::size_t positions)
      : fMask(std::bit_ceil(positions) - 1),
        fKeys(std::make_unique_for_overwrite<std::uint64_t[]>(positions + hn::Lanes(Bits())))
   {
   }

   std::size_t Size() const { return fSize; }

   HWY_INLINE void Append(hn::Vec<D> values, std::size_t first, hn::Mask<D> wanted)
   {
      // Flip all bits of a negative number, and the sign bit of any other.
      const auto negative = hn::BitCast(Bits(), hn::BroadcastSignBit(hn::BitCast(hn::RebindToSigned<D>(), values)));
      const auto ordered = hn::Xor(hn::BitCast(Bits(), values), hn::Or(negative, hn::Set(Bits(), 1ull << 63)));
      const auto keys = hn::OrAnd(hn::Iota(Bits(), first), ordered, hn::Set(Bits(), ~fMask));
      hn::StoreU(hn::Compress(keys, hn::RebindMask(Bits(), wanted)), Bits(), &fKeys[fSize]);
      fSize += hn::CountTrue(D(), wanted);
   }

   /// Marks the positions of the `count` lowest keys, and returns how many had no mark.
   std::size_t TakeLowest(std::size_t count, std::uint8_t *HWY_RESTRICT taken)
   {
      if (count < fSize)
         hwy::VQSelect(fKeys.get(), fSize, count, hwy::SortAscending());
      std::size_t added = 0;
      for (const std::uint64_t key : std::span(fKeys.get(), std::min(count, fSize))) {
         const std::size_t position = key & fMask;
         if (!taken[position])
            ++added;
         taken[position] = true;
      }
      return added;
   }

private:
   std::uint64_t fMask;
   std::unique_ptr<std::uint64_t[]> fKeys;
   std::size_t fSize = 0;
};

/// Marks up to `left` more positions: the free ones if `allFree`, and then the lowest slopes to rise and the highest to
/// fall.
void FillUp(const Dual &dual, std::size_t left, bool allFree, std::uint8_t *taken)
{
   Candidates rising(dual.Size()), falling(dual.Size()), free(dual.Size());
   ForSlopes(dual, [&](std::size_t first, const Slopes &slopes) HWY_ATTR {
      const auto certain = hn::And(slopes.AreFree(), hn::FirstN(D(), allFree ? hn::Lanes(D()) : 0));
      free.Append(hn::Zero(D()), first, certain);
      rising.Append(slopes.rise, first, hn::AndNot(certain, hn::IsFinite(slopes.rise)));
      falling.Append(hn::Neg(slopes.fall), first, hn::AndNot(certain, hn::IsFinite(slopes.fall)));
   });
   left -= free.TakeLowest(left, taken);
   // Each side gets half of the rest, and the rising side also what the falling one cannot fill.
   const std::size_t beyondFalling = left - std::min(left, falling.Size());
   left -= rising.TakeLowest(std::max(left / 2, beyondFalling), taken);
   falling.TakeLowest(left, taken);
}

} // namespace
} // namespace HepMargin::Svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace HepMargin::Svm {

HWY_EXPORT(Scan);
HWY_EXPORT(FillUp);

Dual::Dual(DualProblem problem)
   : fEvents(AllIndices(problem.target.size())), fProblem(std::move(problem)), fBeta(fEvents.size())
{
   for (const int i : fEvents) {
      gradient.push_back(-fProblem.target[i]);
      Move(i, 0);
   }
}

Dual Dual::Part(std::span<const int> positions) const
{
   Dual part;
   part.fEvents = Select(fEvents, positions);
   part.fProblem = {{}, Select(fProblem.low, positions), Select(fProblem.high, positions), fProblem.epsilon};
   part.fBeta = Select(fBeta, positions);
   part.gradient = Select(gradient, positions);
   return part;
}

void Dual::Absorb(std::span<const int> positions, const Dual &part)
{
   for (std::size_t n = 0; n < positions.size(); ++n) {
      fBeta[positions[n]] = part.fBeta[n];
      gradient[positions[n]] = part.gradient[n];
   }
}

void Dual::SetBounds(std::vector<double> low, std::vector<double> high)
{
   fProblem.low = std::move(low);
   fProblem.high = std::move(high);
}

Bracket Dual::Scan() const
{
   return HWY_DYNAMIC_DISPATCH(Scan)(*this);
}

Marks Dual::SelectWithFree(std::size_t size) const
{
   Marks taken(Size());
   HWY_DYNAMIC_DISPATCH(FillUp)(*this, size, true, taken.data());
   return taken;
}

Marks Dual::SelectAfter(std::size_t size, const Marks &last) const
{
   Marks taken(Size());
   std::size_t kept = 0;
   for (const int i : Marked(last))
      if (kept < size / 2 && IsFree(i)) {
         taken[i] = true;
         ++kept;
      }
   HWY_DYNAMIC_DISPATCH(FillUp)(*this, size - kept, false, taken.data());
   return taken;
}

double Dual::Intercept() const
{
   const Bracket bracket = Scan();
   if (bracket.free == 0)
      return -bracket.Middle();
   double sum = 0;
   for (std::size_t i = 0; i < Size(); ++i)
      if (IsFree(i))
         sum += Rise(i);
   return -sum / bracket.free;
}

std::vector<int> Marked(const Marks &marks, bool value)
{
   return PositionsWhere(marks.size(), [&](std::size_t i) { return marks[i] == value; });
}

} // namespace HepMargin::Svm
#endif
