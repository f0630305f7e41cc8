#pragma once

#include "hepmargin/stats/Values.h"

#include <array>

namespace HepMargin::Stats {

/// The two samples of a two-sample test, merged in rising order, without their events of zero weight.
struct PooledSample {
   PooledSample(Values a, Values b, Values weightA, Values weightB);

   std::size_t Size() const { return weight.size(); }

   std::vector<double> weight;         ///< the mean absolute weight is 1 in each sample
   std::vector<unsigned char> sample;  ///< 0 for a, 1 for b
   std::vector<unsigned char> endsTie; ///< whether the next value differs, so that a cut can follow
   std::array<std::size_t, 2> count{}; ///< of each sample's events
   bool weighted = false;              ///< whether the weights vary within either sample
};

/// For each of the two samples, the sums of the weights and of their squares below a cut.
struct WeightSums {
   std::array<double, 2> w{}, w2{};
};

/// `cuts` are rising numbers of events below each cut, and end with the size of the pool.
std::vector<WeightSums> ObservedSums(const PooledSample &pool, const Indices &cuts);

WeightSums TotalSums(const PooledSample &pool);

} // namespace HepMargin::Stats
