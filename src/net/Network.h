#pragma once

// A classifier's numbers, laid out for the forward pass of docs/bfb-files.md.

#include "core/Simd.h"
#include "net/Quartic.h"

#include <cstdint>
#include <string>
#include <vector>

namespace HepMargin::Net {

class Archive;

constexpr std::size_t kMaxCouplings = 400, kMaxFields = 32;
constexpr std::size_t kWidest = 16;   ///< floats in the widest vector; every row of numbers is padded to whole ones
constexpr std::size_t kBlock = 4;     ///< points or passes that share one reading of the weights
constexpr std::size_t kLevels = 1000; ///< steps between the quantiles of a measure of doubt

/// y = x · kernel + bias. The kernel is stored in panels of columns, so that it is read in one sweep.
template <class Weight>
struct Dense {
   static constexpr std::size_t kPanel = 96;

   std::size_t inputs = 0, outputs = 0;
   AlignedVector<Weight> kernel;
   AlignedVector<float> bias;

   Dense() = default;
   Dense(std::size_t in, std::size_t out)
      : inputs(in), outputs(out), kernel(in * Padded(), hwy::ConvertScalarTo<Weight>(0.f)), bias(Padded())
   {
   }

   std::size_t Padded() const { return RoundUp(outputs, kWidest); }
   std::size_t PanelWidth(std::size_t first) const { return std::min(kPanel, Padded() - first); }

   void Set(std::size_t in, std::size_t out, double x)
   {
      kernel[Index(in, out)] = hwy::ConvertScalarTo<Weight>(static_cast<float>(x));
   }
   float Get(std::size_t in, std::size_t out) const { return hwy::ConvertScalarTo<float>(kernel[Index(in, out)]); }

private:
   std::size_t Index(std::size_t in, std::size_t out) const
   {
      const std::size_t first = out / kPanel * kPanel;
      return first * inputs + in * PanelWidth(first) + out - first;
   }
};

/// One point reads every weight once, so its time is that of reading them from the second-level cache. Half precision
/// halves it.
using Layer = Dense<hwy::float16_t>;

/// What follows the hidden layers in the network `fields`.
struct Heads {
   std::size_t count = 0; ///< at least kWidest: a smaller number is filled up with copies
   std::size_t features = 0;
   std::vector<std::uint32_t> unfixed; ///< the place of each proposed field among the potential's
   std::vector<float> steps;           ///< the step lengths of the gradient descent
   Dense<float> projection;
   Dense<float> coefficients; ///< from the couplings to the coefficient of each monomial of V
   Dense<float> fixed;        ///< V of the fixed fields, padded with copies
   Layer proposals;           ///< each field for all heads, then the features
   Dense<float> deviations;   ///< one for each pair of members, then the excess
   Quartic quartic;
   bool excessIsPositive = false; ///< if so, the centre of the logits is never above V

   std::size_t MemberPairs() const { return deviations.outputs - 1; }
};

/// The same for the network `dropout`.
struct Passes {
   std::size_t count = 0;
   std::vector<AlignedVector<float>> masks; ///< for each layer, a padded row for each pass, in whole blocks
   AlignedVector<float> output;
};

struct Network {
   explicit Network(const Archive &archive);

   std::string potential;
   std::vector<std::string> couplings, fields;
   std::vector<Layer> layers;
   Heads heads;
   Passes passes;
   std::vector<double> quantiles; ///< (measure, class, level)
   std::vector<double> witnesses; ///< (witness, field)
   Dense<float> planes;           ///< the normal of each witness's plane, at length one
   std::size_t stride = 0;        ///< of a row that can hold the output of any layer
   std::string xml;               ///< the archive as it was read

   bool HasHeads() const { return heads.count > 0; }
   std::size_t Members() const { return HasHeads() ? 2 * heads.MemberPairs() : passes.count; }
};

/// No logit is further than this above the lowest V of the fixed fields.
constexpr float kLeeway = 20;

/// Values below these are negative beyond any rounding: of V in logits, and of a unit point times a plane's normal.
constexpr float kClearLogit = -0.05f, kClearProduct = -3e-5f;

} // namespace HepMargin::Net
