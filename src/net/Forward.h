#pragma once

// The forward pass, in the widest vectors that the processor has. Points are rows of couplings at length one.

#include "hepmargin/net/Classifier.h"
#include "net/Network.h"

namespace HepMargin::Net {

/// How much of a Prediction is wanted. Each includes those before it.
enum class Detail { kLabel, kProbability, kDoubt };

/// A point, with what is known of it before the layers run.
struct Query {
   const float *point;
   float lowestFixed;
};

/// The lowest V of the network's fixed fields, in logits; infinite if it has none.
float LowestFixed(const Network &network, const float *point);

/// For up to kBlock points. A point's result does not depend on the others, bit for bit.
void Forward(const Network &network, const Query *queries, std::size_t count, Detail detail, Prediction *results);

/// The index of a witness that rules the point out. It tries about the first `limit`.
std::optional<std::size_t> Screen(const Network &network, const float *point, std::size_t limit);

/// Whether one of the network's fields rules the point out. If so, it is written to `field`, without the fixed ones.
bool Propose(const Network &network, const float *point, float *field);

} // namespace HepMargin::Net
