#pragma once

// The p-value of a two-sample statistic, from random replicates of the samples under the null hypothesis.

#include "hepmargin/core/Random.h"
#include "stats/twosample/PooledSample.h"

#include <functional>

namespace HepMargin::Stats {

/// The sum of weights between two cuts is drawn from a normal distribution, and not event by event, if the smaller
/// sample gets this many effective events there.
constexpr double kEventsForNormal = 25;

/// A statistic of the sums below each cut; the last entry holds the totals. Its square must have a null distribution
/// with an exponential tail, as the largest of several normal variables has.
using Statistic = std::function<double(const std::vector<WeightSums> &)>;

/// Draws one replicate, and gives its sums below each cut.
using Resampler = std::function<const std::vector<WeightSums> &(Random &)>;

/// The share of replicates whose statistic reaches `observed`.
double MonteCarloPValue(const PooledSample &pool, const Resampler &resample, const Statistic &statistic,
                        double observed);

/// The permutation test: each replicate assigns the pooled events to the two samples at random.
double PermutationPValue(const PooledSample &pool, const Indices &cuts, const Statistic &statistic, double observed);

} // namespace HepMargin::Stats
