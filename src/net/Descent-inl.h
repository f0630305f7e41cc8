// The gradient descent of V on the unit sphere, from the fields that the network's heads propose.
// Compiled once for each SIMD target: include it after <hwy/foreach_target.h>.

#if defined(HEPMARGIN_NET_DESCENT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HEPMARGIN_NET_DESCENT_INL_H
#undef HEPMARGIN_NET_DESCENT_INL_H
#else
#define HEPMARGIN_NET_DESCENT_INL_H
#endif

#include "net/Network.h"

#include <algorithm>
#include <cmath>

#include <hwy/highway.h>

#include "net/Dense-inl.h"

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Net::HWY_NAMESPACE {

/// Each lane of a vector follows one head. Up to this many vectors descend side by side.
constexpr std::size_t kHeadVectors = 4;

/// 1/√max(square, 10⁻¹²).
HWY_INLINE V InverseLength(V square)
{
   return hn::Div(hn::Set(d, 1), hn::Sqrt(hn::Max(square, hn::Set(d, 1e-12f))));
}

/// The lowest V so far, and when to stop.
struct Descent {
   float lowest = INFINITY;
   float stopBelow = -INFINITY;
   float *field = nullptr; ///< receives the field at which it stopped

   bool HasStopped() const { return lowest < stopBelow; }
};

/// Working memory. All but the first have a row of kHeadVectors vectors for each field, or each pair of fields.
struct DescentMemory {
   float *coefficients; ///< of V's monomials
   float *fields;       ///< at length one
   float *moved;        ///< the same after a step, at any length
   float *pairs, *slopes;
};

/// B vectors of heads.
template <std::size_t B>
class HeadBlock {
public:
   HWY_INLINE HeadBlock(const Heads &heads, const DescentMemory &memory)
      : fHeads(heads), fFields(heads.unfixed.size()), fMemory(memory)
   {
   }

   /// Descends from the proposals of the heads from `first` on, and looks at V before and after each step.
   HWY_INLINE void Descend(const float *proposals, std::size_t first, Descent &descent)
   {
      Load(proposals, first);
      for (std::size_t step = 0;; ++step) {
         Normalise();
         MultiplyPairs();
         descent.lowest = std::min(descent.lowest, Evaluate());
         if (descent.HasStopped() && descent.field)
            CopyLowest(descent.field);
         if (descent.HasStopped() || step == fHeads.steps.size())
            return;
         StepDownhill(fHeads.steps[step]);
      }
   }

private:
   static HWY_INLINE V Get(const float *rows, std::size_t row, std::size_t b)
   {
      return hn::Load(d, rows + (row * B + b) * kLanes);
   }

   static HWY_INLINE void Put(V value, float *rows, std::size_t row, std::size_t b)
   {
      hn::Store(value, d, rows + (row * B + b) * kLanes);
   }

   static HWY_INLINE void Clear(V (&vectors)[B])
   {
      Unrolled<B>([&](std::size_t b) HWY_ATTR { vectors[b] = hn::Zero(d); });
   }

   /// Sets one component of the moved fields.
   HWY_INLINE void Move(V value, std::size_t field, std::size_t b)
   {
      Put(value, fMemory.moved, field, b);
      fSquares[b] = hn::MulAdd(value, value, fSquares[b]);
   }

   HWY_INLINE void Load(const float *proposals, std::size_t first)
   {
      const std::size_t count = fHeads.count;
      Clear(fSquares);
      for (std::size_t field = 0; field < fFields; ++field)
         Unrolled<B>([&](std::size_t b) HWY_ATTR {
            const std::size_t head =
               std::min(first + b * kLanes, count - kLanes); // the last vector moves back, to be whole
            Move(hn::LoadU(d, proposals + field * count + head), field, b);
         });
   }

   HWY_INLINE void Normalise()
   {
      V factors[B];
      Unrolled<B>([&](std::size_t b) HWY_ATTR { factors[b] = InverseLength(fSquares[b]); });
      for (std::size_t field = 0; field < fFields; ++field)
         Unrolled<B>([&](std::size_t b) HWY_ATTR {
            const V component = hn::Mul(Get(fMemory.moved, field, b), factors[b]);
            Put(component, fMemory.fields, field, b);
         });
   }

   HWY_INLINE void MultiplyPairs()
   {
      std::size_t pair = 0;
      for (const Product factors : fHeads.quartic.pairs) {
         Unrolled<B>([&](std::size_t b) HWY_ATTR {
            const V product = hn::Mul(Get(fMemory.fields, factors.first, b), Get(fMemory.fields, factors.second, b));
            Put(product, fMemory.pairs, pair, b);
         });
         ++pair;
      }
   }

   /// Computes the slopes, and from them V. Returns the lowest V of any head.
   HWY_INLINE float Evaluate()
   {
      const std::size_t pairs = fHeads.quartic.pairs.size();
      Clear(fTwiceV);
      for (std::size_t pair = 0; pair < pairs; ++pair) {
         V slopes[B];
         Clear(slopes);
         for (const Product term : fHeads.quartic.slopes[pair])
            Unrolled<B>([&](std::size_t b) HWY_ATTR {
               const V coefficient = hn::Set(d, fMemory.coefficients[term.first]);
               slopes[b] = hn::MulAdd(coefficient, Get(fMemory.pairs, term.second, b), slopes[b]);
            });
         Unrolled<B>([&](std::size_t b) HWY_ATTR {
            fTwiceV[b] = hn::MulAdd(slopes[b], Get(fMemory.pairs, pair, b), fTwiceV[b]);
            Put(slopes[b], fMemory.slopes, pair, b);
         });
      }
      V least = fTwiceV[0];
      Unrolled<B>([&](std::size_t b) HWY_ATTR { least = hn::Min(least, fTwiceV[b]); });
      return hn::ReduceMin(d, least) / 2;
   }

   HWY_INLINE void StepDownhill(float stepLength)
   {
      const V length = hn::Set(d, stepLength);
      Clear(fSquares);
      for (std::size_t field = 0; field < fFields; ++field) {
         V gradient[B];
         Clear(gradient);
         for (const Product term : fHeads.quartic.gradient[field])
            Unrolled<B>([&](std::size_t b) HWY_ATTR {
               const V slope = Get(fMemory.slopes, term.first, b);
               gradient[b] = hn::MulAdd(slope, Get(fMemory.fields, term.second, b), gradient[b]);
            });
         Unrolled<B>([&](std::size_t b) HWY_ATTR {
            const V component = hn::NegMulAdd(length, gradient[b], Get(fMemory.fields, field, b));
            Move(component, field, b);
         });
      }
   }

   /// Copies the field of the head with the lowest V.
   HWY_INLINE void CopyLowest(float *out) const
   {
      constexpr std::size_t kHeads = B * kLanes;
      HWY_ALIGN float twiceV[kHeads];
      Unrolled<B>([&](std::size_t b) HWY_ATTR { Put(fTwiceV[b], twiceV, 0, b); });
      const std::size_t head = std::min_element(twiceV, twiceV + kHeads) - twiceV;
      for (std::size_t field = 0; field < fFields; ++field)
         out[field] = fMemory.fields[field * kHeads + head];
   }

   const Heads &fHeads;
   std::size_t fFields;
   DescentMemory fMemory;
   V fSquares[B]; ///< the squared lengths of the moved fields
   V fTwiceV[B];
};

/// Descends from every head's proposal for a point, until the descent stops.
inline void Descend(const Heads &heads, const float *point, const float *proposals, const DescentMemory &memory,
                    Descent &descent)
{
   static_assert(kHeadVectors == 4);
   Multiply<1>(heads.coefficients, point, memory.coefficients);
   for (std::size_t first = 0; first < heads.count && !descent.HasStopped(); first += kHeadVectors * kLanes) {
      const std::size_t vectorsLeft = RoundUp(heads.count - first, kLanes) / kLanes;
      if (vectorsLeft == 1)
         HeadBlock<1>(heads, memory).Descend(proposals, first, descent);
      else if (vectorsLeft == 2)
         HeadBlock<2>(heads, memory).Descend(proposals, first, descent);
      else if (vectorsLeft == 3)
         HeadBlock<3>(heads, memory).Descend(proposals, first, descent);
      else
         HeadBlock<4>(heads, memory).Descend(proposals, first, descent);
   }
}

} // namespace HepMargin::Net::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
