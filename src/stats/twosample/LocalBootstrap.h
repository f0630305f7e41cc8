#pragma once

#include "stats/twosample/PermutationTest.h"

namespace HepMargin::Stats {

/// Whether the two samples' weights are so unlike, as those of data and simulation are, that their events are not
/// exchangeable. A permutation test then does not hold.
bool WeightsDiffer(const PooledSample &pool);

/// Replicates of two samples under the null hypothesis, in which each sample keeps its own distribution of weights.
///
/// If both follow one distribution, the odds that an event belongs to a sample are inversely proportional to that
/// sample's mean weight at the event's value. So each event goes to a sample with those odds, and takes the weight of
/// one of that sample's events nearby.
class LocalBootstrap {
public:
   LocalBootstrap(const PooledSample &pool, const Indices &cuts);

   /// The sums below each cut in one replicate.
   const std::vector<WeightSums> &Draw(Random &random);

private:
   /// One sample's weights in and around a cell, with the means of their powers.
   struct Neighbourhood {
      Values weights;
      double w = 0, w2 = 0, w4 = 0;
   };

   /// The events between two cuts.
   struct Cell {
      std::size_t events = 0;
      std::array<Neighbourhood, 2> nearby;
      std::array<double, 2> share{}; ///< the chance that an event goes to each sample
      bool normal = true;            ///< see kEventsForNormal
   };

   static Neighbourhood Around(Values all, std::size_t begin, std::size_t end);
   static void DrawNormal(const Cell &cell, Random &random, WeightSums &sums);
   static void DrawEachEvent(const Cell &cell, Random &random, WeightSums &sums);

   std::array<std::vector<double>, 2> fWeights; ///< of each sample, in the pool's order
   std::vector<Cell> fCells;
   std::vector<WeightSums> fBelow;
};

} // namespace HepMargin::Stats
