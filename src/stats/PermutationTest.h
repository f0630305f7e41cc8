#pragma once

#include "hepmargin/core/Random.h"
#include "hepmargin/stats/Values.h"

#include <array>
#include <functional>

/// The null distribution of a two-sample statistic, found by dealing the pooled events out anew.
namespace HepMargin::Stats {

/// The events between two cuts are dealt as one normal variable if the smaller sample gets this many effective ones.
constexpr double kNormalEvents = 25;

/// Two samples merged in rising order, without their events of zero weight.
struct PooledSample {
   PooledSample(Values a, Values b, Values weightA, Values weightB);

   std::size_t Size() const { return weight.size(); }

   std::vector<double> weight;         ///< the mean size of a weight is 1 in each sample
   std::vector<unsigned char> sample;  ///< 0 for a, 1 for b
   std::vector<unsigned char> endsTie; ///< whether the next value differs, so that a cut can follow
   std::array<std::size_t, 2> count{};
   bool weighted = false;
};

/// For each of the two samples, the sums of the weights and of their squares below a cut.
struct WeightSums {
   std::array<double, 2> w{}, w2{};
};

/// A statistic of the sums below each cut; the last entry holds the totals. Its square must have a null distribution
/// with an exponential tail, as the largest of several normal variables has.
using Statistic = std::function<double(const std::vector<WeightSums> &)>;

/// `cuts` are rising numbers of events below each cut, and end with the size of the pool.
std::vector<WeightSums> ObservedSums(const PooledSample &pool, const Indices &cuts);

/// The chance that the statistic reaches `observed` when the pooled events are dealt out at random.
double RedealtPValue(const PooledSample &pool, const Indices &cuts, const Statistic &statistic, double observed);

/// The same for another way to deal, which gives the sums below each cut.
using Deal = std::function<const std::vector<WeightSums> &(Random &)>;
double DealtPValue(const PooledSample &pool, const Deal &deal, const Statistic &statistic, double observed);

} // namespace HepMargin::Stats
