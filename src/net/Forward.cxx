#include "net/Forward.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "net/Forward.cxx"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

#include "core/Exp2-inl.h"
#include "net/Dense-inl.h"
#include "net/Summary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Net::HWY_NAMESPACE {
namespace {

using namespace HepMargin::HWY_NAMESPACE;
using V = Vec<float>;

constexpr hn::ScalableTag<float> d;
constexpr std::size_t kLanes = hn::MaxLanes(d);
constexpr std::size_t kHeadVectors = 4; ///< that are refined side by side

/// A thread's working memory, cut into the pieces that one model needs.
struct Scratch {
   float *now, *next;     ///< kBlock rows of a layer's input and output
   float *first;          ///< the first layer of `dropout`, which all passes share
   float *weights;        ///< of V's monomials
   float *fields, *moved; ///< of the heads that are being refined
   float *pairs, *slopes;
   float *deviations, *logits;

   explicit Scratch(const Network &network)
   {
      const Heads &heads = network.heads;
      const std::size_t rows = kBlock * network.stride, perField = heads.unfixed.size() * kHeadVectors * kLanes;
      const std::size_t perPair = heads.quartic.pairs.size() * kHeadVectors * kLanes;
      const std::size_t members = RoundUp(network.Members(), kWidest) + kWidest;
      thread_local AlignedVector<float> memory;
      const std::size_t size = 3 * rows + heads.coefficients.Padded() + 2 * (perField + perPair + members);
      if (memory.size() < size)
         memory.resize(size);
      now = memory.data();
      next = now + rows;
      first = next + rows;
      weights = first + rows;
      fields = weights + heads.coefficients.Padded();
      moved = fields + perField;
      pairs = moved + perField;
      slopes = pairs + perPair;
      deviations = slopes + perPair;
      logits = deviations + members;
   }
};

HWY_INLINE V ExpMinus(V x)
{
   return Exp2Minus(hn::Max(hn::Mul(x, hn::Set(d, std::numbers::log2e_v<float>)), hn::Set(d, -80)));
}

HWY_INLINE V Silu(V x)
{
   return hn::Div(x, hn::Add(hn::Set(d, 1), ExpMinus(x)));
}

HWY_INLINE V Softplus(V x)
{
   return hn::Add(hn::ZeroIfNegative(x), hn::Log1p(d, ExpMinus(hn::Abs(x))));
}

/// 1/√max(square, 10⁻¹²).
HWY_INLINE V InverseLength(V square)
{
   return hn::Div(hn::Set(d, 1), hn::Sqrt(hn::Max(square, hn::Set(d, 1e-12f))));
}

/// The layers of `fields` for R points. Its proposals and raw features are left in the rows of `scratch.next`.
template <std::size_t R>
void RunLayers(const Network &network, const Query *queries, const Scratch &scratch)
{
   const std::size_t stride = network.stride, couplings = network.heads.projection.Padded();
   for (std::size_t r = 0; r < R; ++r) {
      float *row = scratch.now + r * stride;
      Multiply<1>(network.heads.projection, queries[r].point, row);
      V square = hn::Zero(d);
      for (std::size_t k = 0; k < couplings; k += kLanes)
         square = hn::MulAdd(hn::Load(d, row + k), hn::Load(d, row + k), square);
      const V factor = InverseLength(hn::SumOfLanes(d, square));
      for (std::size_t k = 0; k < couplings; k += kLanes)
         hn::Store(hn::Mul(hn::Load(d, row + k), factor), d, row + k);
   }
   for (const Layer &layer : network.layers) {
      Multiply<R>(layer, scratch.now, scratch.next, stride);
      for (std::size_t r = 0; r < R; ++r)
         for (std::size_t k = r * stride, end = k + layer.Padded(); k < end; k += kLanes)
            hn::Store(Silu(hn::Load(d, scratch.next + k)), d, scratch.now + k);
   }
   Multiply<R>(network.heads.proposals, scratch.now, scratch.next, stride);
}

/// The lowest V so far, and what to do with it.
struct Descent {
   float lowest = INFINITY;
   float enough = -INFINITY; ///< a value below this ends the search
   float *field = nullptr;   ///< receives the field that ended it
};

/// Refines B vectors of heads, of which the first starts at `head`. The last vector of all is moved back to be whole.
template <std::size_t B>
HWY_INLINE void Refine(const Heads &heads, const float *proposals, std::size_t head, const Scratch &scratch,
                       Descent &descent)
{
   const Quartic &quartic = heads.quartic;
   const std::size_t count = heads.unfixed.size();
   float *HWY_RESTRICT fields = scratch.fields, *HWY_RESTRICT moved = scratch.moved;
   float *HWY_RESTRICT pairs = scratch.pairs, *HWY_RESTRICT slopes = scratch.slopes;
   const float *HWY_RESTRICT weights = scratch.weights;
   const auto get = [](const float *rows, std::size_t row, std::size_t b)
                       HWY_ATTR { return hn::Load(d, rows + (row * B + b) * kLanes); };
   const auto put = [](V value, float *rows, std::size_t row, std::size_t b)
                       HWY_ATTR { hn::Store(value, d, rows + (row * B + b) * kLanes); };
   const auto clear = [](V *vectors)
                         HWY_ATTR { Unrolled<B>([&](std::size_t b) HWY_ATTR { vectors[b] = hn::Zero(d); }); };

   V square[B], sum[B], twice[B];
   clear(square);
   for (std::size_t i = 0; i < count; ++i)
      Unrolled<B>([&](std::size_t b) HWY_ATTR {
         const V field = hn::LoadU(d, proposals + i * heads.count + std::min(head + b * kLanes, heads.count - kLanes));
         put(field, moved, i, b);
         square[b] = hn::MulAdd(field, field, square[b]);
      });
   for (std::size_t step = 0;; ++step) {
      Unrolled<B>([&](std::size_t b) HWY_ATTR { square[b] = InverseLength(square[b]); });
      for (std::size_t i = 0; i < count; ++i)
         Unrolled<B>([&](std::size_t b) HWY_ATTR { put(hn::Mul(get(moved, i, b), square[b]), fields, i, b); });
      for (std::size_t r = 0; const auto [one, other] : quartic.pairs) {
         Unrolled<B>([&](std::size_t b)
                        HWY_ATTR { put(hn::Mul(get(fields, one, b), get(fields, other, b)), pairs, r, b); });
         ++r;
      }

      clear(twice);
      const SumsOfProducts::Product *product = quartic.slopes.products.data();
      for (std::size_t r = 0; const std::uint32_t end : quartic.slopes.ends) {
         clear(sum);
         for (const auto *last = quartic.slopes.products.data() + end; product != last; ++product)
            Unrolled<B>([&](std::size_t b) HWY_ATTR {
               sum[b] = hn::MulAdd(hn::Set(d, weights[product->first]), get(pairs, product->second, b), sum[b]);
            });
         Unrolled<B>([&](std::size_t b) HWY_ATTR { twice[b] = hn::MulAdd(sum[b], get(pairs, r, b), twice[b]); });
         Unrolled<B>([&](std::size_t b) HWY_ATTR { put(sum[b], slopes, r, b); });
         ++r;
      }
      V least = twice[0];
      Unrolled<B>([&](std::size_t b) HWY_ATTR { least = hn::Min(least, twice[b]); });
      const float lowest = hn::ReduceMin(d, least);
      descent.lowest = std::min(descent.lowest, lowest / 2);
      if (descent.lowest < descent.enough) {
         if (descent.field) {
            Unrolled<B>([&](std::size_t b) HWY_ATTR { put(twice[b], pairs, 0, b); });
            const std::size_t best = std::min_element(pairs, pairs + B * kLanes) - pairs;
            for (std::size_t i = 0; i < count; ++i)
               descent.field[i] = fields[i * B * kLanes + best];
         }
         return;
      }
      if (step == heads.steps.size())
         return;

      clear(square);
      const V length = hn::Set(d, heads.steps[step]);
      product = quartic.gradient.products.data();
      for (std::size_t i = 0; i < count; ++i) {
         clear(sum);
         for (const auto *last = quartic.gradient.products.data() + quartic.gradient.ends[i]; product != last;
              ++product)
            Unrolled<B>([&](std::size_t b) HWY_ATTR {
               sum[b] = hn::MulAdd(get(slopes, product->first, b), get(fields, product->second, b), sum[b]);
            });
         Unrolled<B>([&](std::size_t b) HWY_ATTR {
            const V field = hn::NegMulAdd(length, sum[b], get(fields, i, b));
            put(field, moved, i, b);
            square[b] = hn::MulAdd(field, field, square[b]);
         });
      }
   }
}

void Descend(const Heads &heads, const float *point, const float *proposals, const Scratch &scratch, Descent &descent)
{
   static_assert(kHeadVectors == 4);
   Multiply<1>(heads.coefficients, point, scratch.weights);
   for (std::size_t head = 0; head < heads.count && descent.lowest >= descent.enough; head += kHeadVectors * kLanes)
      switch (RoundUp(heads.count - head, kLanes) / kLanes) {
      case 1:
         Refine<1>(heads, proposals, head, scratch, descent);
         break;
      case 2:
         Refine<2>(heads, proposals, head, scratch, descent);
         break;
      case 3:
         Refine<3>(heads, proposals, head, scratch, descent);
         break;
      default:
         Refine<4>(heads, proposals, head, scratch, descent);
      }
}

/// What follows the layers of `fields`, for one point and its row of their outputs.
void FinishFields(const Network &network, Query query, float *row, Detail detail, const Scratch &scratch,
                  Prediction &result)
{
   const Heads &heads = network.heads;
   const std::size_t pairs = heads.deviations.outputs - 1;
   const auto deviate = [&]() HWY_ATTR {
      float *features = row + heads.unfixed.size() * heads.count;
      for (std::size_t k = 0; k < heads.features; k += kLanes)
         hn::StoreU(Softplus(hn::LoadU(d, features + k)), d, features + k);
      Multiply<1>(heads.deviations, features, scratch.deviations);
   };
   Descent descent{.lowest = query.fixed};
   // The excess only lowers the logit, so a negative V settles the label.
   const bool early = detail == Detail::kLabel && heads.excessIsPositive;
   if (early)
      descent.enough = 0;
   else
      deviate();
   Descend(heads, query.point, row, scratch, descent);
   result.bounded = false;
   if (descent.lowest < descent.enough)
      return;
   if (early)
      deviate();
   const float centre = descent.lowest - scratch.deviations[pairs];
   result.bounded = centre > 0;
   if (detail == Detail::kLabel)
      return;
   for (std::size_t t = 0; t < pairs; ++t) {
      scratch.logits[t] = std::min(centre + scratch.deviations[t], query.fixed + kLeeway);
      scratch.logits[pairs + t] = std::min(centre - scratch.deviations[t], query.fixed + kLeeway);
   }
   Summarise(scratch.logits, 2 * pairs, detail, result);
}

/// The passes of `dropout`, kBlock at a time. For a label alone, it stops once the rest cannot change it.
void RunPasses(const Network &network, const float *point, Detail detail, const Scratch &scratch, Prediction &result)
{
   const Passes &passes = network.passes;
   Multiply<1>(network.layers[0], point, scratch.first);
   double votes = 0;
   for (std::size_t t = 0; t < passes.count; t += kBlock) {
      for (std::size_t k = 0; k < network.layers.size(); ++k) {
         const std::size_t width = network.layers[k].Padded();
         if (k > 0)
            Multiply<kBlock>(network.layers[k], scratch.now, scratch.next, network.stride);
         for (std::size_t r = 0; r < kBlock; ++r) {
            const float *sums = k > 0 ? scratch.next + r * network.stride : scratch.first;
            const float *mask = &passes.masks[k][(t + r) * width];
            for (std::size_t j = 0; j < width; j += kLanes)
               hn::Store(hn::Mul(hn::ZeroIfNegative(hn::Load(d, sums + j)), hn::Load(d, mask + j)), d,
                         scratch.now + r * network.stride + j);
         }
      }
      const std::size_t done = std::min(t + kBlock, passes.count);
      for (std::size_t r = 0; t + r < done; ++r) {
         V sum = hn::Zero(d);
         for (std::size_t j = 0; j < passes.output.size(); j += kLanes)
            sum = hn::MulAdd(hn::Load(d, scratch.now + r * network.stride + j), hn::Load(d, &passes.output[j]), sum);
         scratch.logits[t + r] = hn::ReduceSum(d, sum);
         votes += 1 / (1 + std::exp(-static_cast<double>(scratch.logits[t + r])));
      }
      result.bounded = 2 * votes > passes.count;
      if (detail == Detail::kLabel && (result.bounded || 2 * (done - votes) > passes.count + 1e-6))
         return;
   }
   if (detail != Detail::kLabel)
      Summarise(scratch.logits, passes.count, detail, result);
}

} // namespace

float LowestFixed(const Network &network, const float *point)
{
   V least = hn::Set(d, INFINITY);
   for (std::size_t first = 0; first < network.heads.fixed.outputs; first += Layer::kPanel)
      MultiplyPanel<1>(d, network.heads.fixed, first, point, 0,
                       [&](std::size_t, std::size_t, V value) HWY_ATTR { least = hn::Min(least, value); });
   return hn::ReduceMin(d, least);
}

void Forward(const Network &network, const Query *queries, std::size_t count, Detail detail, Prediction *results)
{
   Scratch scratch(network);
   const bool block = network.HasHeads() && count == kBlock;
   if (block)
      RunLayers<kBlock>(network, queries, scratch);
   for (std::size_t r = 0; r < count; ++r) {
      if (!network.HasHeads()) {
         RunPasses(network, queries[r].point, detail, scratch, results[r]);
         continue;
      }
      if (!block)
         RunLayers<1>(network, queries + r, scratch);
      FinishFields(network, queries[r], scratch.next + (block ? r * network.stride : 0), detail, scratch, results[r]);
   }
}

std::ptrdiff_t Screen(const Network &network, const float *point, std::size_t limit)
{
   for (std::size_t first = 0; first < std::min(limit, network.planes.outputs); first += Layer::kPanel) {
      V least = hn::Zero(d), where = least;
      MultiplyPanel<1>(d, network.planes, first, point, 0, [&](std::size_t, std::size_t column, V product) HWY_ATTR {
         where = hn::IfThenElse(hn::Lt(product, least), hn::Iota(d, column - first), where);
         least = hn::Min(least, product);
      });
      if (const auto clear = hn::Lt(least, hn::Set(d, kClearProduct)); !hn::AllFalse(d, clear))
         return first + static_cast<std::ptrdiff_t>(hn::ExtractLane(where, hn::FindKnownFirstTrue(d, clear)));
   }
   return -1;
}

bool Propose(const Network &network, const float *point, float *field)
{
   if (!network.HasHeads())
      return false;
   Scratch scratch(network);
   const Query query{point, INFINITY};
   RunLayers<1>(network, &query, scratch);
   Descent descent{.enough = kClearLogit, .field = field};
   Descend(network.heads, point, scratch.next, scratch, descent);
   return descent.lowest < descent.enough;
}

} // namespace HepMargin::Net::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace HepMargin::Net {

HWY_EXPORT(LowestFixed);
HWY_EXPORT(Forward);
HWY_EXPORT(Screen);
HWY_EXPORT(Propose);

float LowestFixed(const Network &network, const float *point)
{
   return HWY_DYNAMIC_DISPATCH(LowestFixed)(network, point);
}

void Forward(const Network &network, const Query *queries, std::size_t count, Detail detail, Prediction *results)
{
   HWY_DYNAMIC_DISPATCH(Forward)(network, queries, count, detail, results);
}

std::ptrdiff_t Screen(const Network &network, const float *point, std::size_t limit)
{
   return HWY_DYNAMIC_DISPATCH(Screen)(network, point, limit);
}

bool Propose(const Network &network, const float *point, float *field)
{
   return HWY_DYNAMIC_DISPATCH(Propose)(network, point, field);
}

} // namespace HepMargin::Net
#endif
