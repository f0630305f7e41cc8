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
#include "net/Descent-inl.h"
#include "net/Summary-inl.h"

HWY_BEFORE_NAMESPACE();
namespace HepMargin::Net::HWY_NAMESPACE {
namespace {

using HepMargin::HWY_NAMESPACE::Exp2Minus;

/// A thread's working memory, cut into the pieces that one network needs.
struct Scratch {
   float *input, *output; ///< kBlock rows for a layer
   float *firstLayer;     ///< the output of the first layer of `dropout`, which all passes share
   DescentMemory descent;
   float *deviations, *logits;

   explicit Scratch(const Network &network)
   {
      const Heads &heads = network.heads;
      const std::size_t rows = kBlock * network.stride;
      const std::size_t fields = heads.unfixed.size() * kHeadVectors * kLanes;
      const std::size_t pairs = heads.quartic.pairs.size() * kHeadVectors * kLanes;
      const std::size_t members = RoundUp(network.Members(), kWidest) + kWidest;

      thread_local AlignedVector<float> memory;
      const std::size_t size = 3 * rows + heads.coefficients.Padded() + 2 * (fields + pairs + members);
      if (memory.size() < size)
         memory.resize(size);
      input = memory.data();
      output = input + rows;
      firstLayer = output + rows;
      descent.coefficients = firstLayer + rows;
      descent.fields = descent.coefficients + heads.coefficients.Padded();
      descent.moved = descent.fields + fields;
      descent.pairs = descent.moved + fields;
      descent.slopes = descent.pairs + pairs;
      deviations = descent.slopes + pairs;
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

HWY_INLINE void Normalise(float *row, std::size_t size)
{
   V square = hn::Zero(d);
   for (std::size_t k = 0; k < size; k += kLanes)
      square = hn::MulAdd(hn::Load(d, row + k), hn::Load(d, row + k), square);
   const V factor = InverseLength(hn::SumOfLanes(d, square));
   for (std::size_t k = 0; k < size; k += kLanes)
      hn::Store(hn::Mul(hn::Load(d, row + k), factor), d, row + k);
}

/// The layers of `fields` for R points. Its proposals and raw features are left in the rows of `scratch.output`.
template <std::size_t R>
void RunLayers(const Network &network, const Query *queries, const Scratch &scratch)
{
   const std::size_t stride = network.stride;
   for (std::size_t r = 0; r < R; ++r) {
      float *row = scratch.input + r * stride;
      Multiply<1>(network.heads.projection, queries[r].point, row);
      Normalise(row, network.heads.projection.Padded());
   }
   for (const Layer &layer : network.layers) {
      Multiply<R>(layer, scratch.input, scratch.output, stride);
      const std::size_t width = layer.Padded();
      for (std::size_t r = 0; r < R; ++r)
         for (std::size_t k = r * stride; k < r * stride + width; k += kLanes)
            hn::Store(Silu(hn::Load(d, scratch.output + k)), d, scratch.input + k);
   }
   Multiply<R>(network.heads.proposals, scratch.input, scratch.output, stride);
}

/// Fills `scratch.deviations` from the raw features in a point's row of outputs.
HWY_INLINE void ComputeDeviations(const Heads &heads, float *row, const Scratch &scratch)
{
   float *features = row + heads.unfixed.size() * heads.count;
   for (std::size_t k = 0; k < heads.features; k += kLanes)
      hn::StoreU(Softplus(hn::LoadU(d, features + k)), d, features + k);
   Multiply<1>(heads.deviations, features, scratch.deviations);
}

/// What follows the layers of `fields`, for one point and its row of their outputs.
void FinishFields(const Heads &heads, Query query, float *row, Detail detail, const Scratch &scratch,
                  Prediction &result)
{
   // The excess only lowers the logit, so a negative V settles the label. The deviations can then wait. If they are
   // needed in any case they go first, and the processor overlaps them with the descent.
   const bool mayStopEarly = detail == Detail::kLabel && heads.excessIsPositive;
   Descent descent{.lowest = query.lowestFixed};
   if (mayStopEarly)
      descent.stopBelow = 0;
   else
      ComputeDeviations(heads, row, scratch);
   Descend(heads, query.point, row, scratch.descent, descent);
   result.bounded = false;
   if (descent.HasStopped())
      return;
   if (mayStopEarly)
      ComputeDeviations(heads, row, scratch);

   const std::size_t pairs = heads.MemberPairs();
   const float excess = scratch.deviations[pairs];
   const float centre = descent.lowest - excess;
   result.bounded = centre > 0;
   if (detail == Detail::kLabel)
      return;
   const float ceiling = query.lowestFixed + kLeeway;
   for (std::size_t pair = 0; pair < pairs; ++pair) {
      scratch.logits[pair] = std::min(centre + scratch.deviations[pair], ceiling);
      scratch.logits[pairs + pair] = std::min(centre - scratch.deviations[pair], ceiling);
   }
   Summarise(scratch.logits, 2 * pairs, detail, result);
}

/// The hidden layers of `dropout` for kBlock passes, from the pass `first` on. They are left in `scratch.input`.
HWY_INLINE void RunMaskedLayers(const Network &network, std::size_t first, const Scratch &scratch)
{
   for (std::size_t k = 0; k < network.layers.size(); ++k) {
      const std::size_t width = network.layers[k].Padded();
      if (k > 0)
         Multiply<kBlock>(network.layers[k], scratch.input, scratch.output, network.stride);
      for (std::size_t r = 0; r < kBlock; ++r) {
         const float *sums = k > 0 ? scratch.output + r * network.stride : scratch.firstLayer;
         const float *mask = &network.passes.masks[k][(first + r) * width];
         float *activations = scratch.input + r * network.stride;
         for (std::size_t j = 0; j < width; j += kLanes) {
            const V relu = hn::ZeroIfNegative(hn::Load(d, sums + j));
            hn::Store(hn::Mul(relu, hn::Load(d, mask + j)), d, activations + j);
         }
      }
   }
}

HWY_INLINE float Dot(const float *row, const AlignedVector<float> &weights)
{
   V sum = hn::Zero(d);
   for (std::size_t j = 0; j < weights.size(); j += kLanes)
      sum = hn::MulAdd(hn::Load(d, row + j), hn::Load(d, &weights[j]), sum);
   return hn::ReduceSum(d, sum);
}

/// The passes of `dropout`, kBlock at a time. For a label alone, it stops once the rest cannot change it.
void RunPasses(const Network &network, const float *point, Detail detail, const Scratch &scratch, Prediction &result)
{
   const Passes &passes = network.passes;
   Multiply<1>(network.layers[0], point, scratch.firstLayer);
   double probabilities = 0; // summed over the passes so far
   for (std::size_t first = 0; first < passes.count; first += kBlock) {
      RunMaskedLayers(network, first, scratch);
      const std::size_t done = std::min(first + kBlock, passes.count);
      for (std::size_t pass = first; pass < done; ++pass) {
         const float logit = Dot(scratch.input + (pass - first) * network.stride, passes.output);
         scratch.logits[pass] = logit;
         probabilities += 1 / (1 + std::exp(-static_cast<double>(logit)));
      }
      result.bounded = 2 * probabilities > passes.count;
      const bool cannotBeBounded = 2 * (done - probabilities) > passes.count + 1e-6;
      if (detail == Detail::kLabel && (result.bounded || cannotBeBounded))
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
   if (!network.HasHeads()) {
      for (std::size_t r = 0; r < count; ++r)
         RunPasses(network, queries[r].point, detail, scratch, results[r]);
   } else if (count == kBlock) {
      RunLayers<kBlock>(network, queries, scratch);
      for (std::size_t r = 0; r < count; ++r)
         FinishFields(network.heads, queries[r], scratch.output + r * network.stride, detail, scratch, results[r]);
   } else {
      for (std::size_t r = 0; r < count; ++r) {
         RunLayers<1>(network, &queries[r], scratch);
         FinishFields(network.heads, queries[r], scratch.output, detail, scratch, results[r]);
      }
   }
}

std::optional<std::size_t> Screen(const Network &network, const float *point, std::size_t limit)
{
   for (std::size_t first = 0; first < std::min(limit, network.planes.outputs); first += Layer::kPanel) {
      // Each lane keeps its lowest product, and that witness's place in the panel.
      V least = hn::Zero(d), where = hn::Zero(d);
      MultiplyPanel<1>(d, network.planes, first, point, 0, [&](std::size_t, std::size_t column, V product) HWY_ATTR {
         where = hn::IfThenElse(hn::Lt(product, least), hn::Iota(d, column - first), where);
         least = hn::Min(least, product);
      });
      const auto isClear = hn::Lt(least, hn::Set(d, kClearProduct));
      if (!hn::AllFalse(d, isClear)) {
         const std::size_t lane = hn::FindKnownFirstTrue(d, isClear);
         return first + static_cast<std::size_t>(hn::ExtractLane(where, lane));
      }
   }
   return std::nullopt;
}

bool Propose(const Network &network, const float *point, float *field)
{
   if (!network.HasHeads())
      return false;
   Scratch scratch(network);
   const Query query{point, INFINITY};
   RunLayers<1>(network, &query, scratch);
   Descent descent{.stopBelow = kClearLogit, .field = field};
   Descend(network.heads, point, scratch.output, scratch.descent, descent);
   return descent.HasStopped();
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

std::optional<std::size_t> Screen(const Network &network, const float *point, std::size_t limit)
{
   return HWY_DYNAMIC_DISPATCH(Screen)(network, point, limit);
}

bool Propose(const Network &network, const float *point, float *field)
{
   return HWY_DYNAMIC_DISPATCH(Propose)(network, point, field);
}

} // namespace HepMargin::Net
#endif
