#pragma once

#include "hepmargin/core/Random.h"
#include "stats/PermutationTest.h"

namespace HepMargin::Stats {

/// Whether the two samples' weights are too unlike for their events to trade places, as those of data and simulation.
bool WeightsDiffer(const PooledSample &pool);

/// Deals the events so that each sample keeps its own kind of weights. If both follow one distribution, the odds that
/// an event belongs to a sample are inversely as that sample's mean weight at the event's value. So each event goes to
/// a sample with those odds, and takes the weight of one of that sample's events nearby.
class LocalBootstrap {
public:
   LocalBootstrap(const PooledSample &pool, const Indices &cuts);

   const std::vector<WeightSums> &Deal(Random &random);

private:
   /// One sample's weights around a cell, with the means of their powers.
   struct Nearby {
      Nearby() = default;
      Nearby(Values all, std::size_t begin, std::size_t end);

      Values weights;
      double w = 0, w2 = 0, w4 = 0;
   };

   /// The events between two cuts.
   struct Cell {
      std::size_t events;
      std::array<Nearby, 2> nearby;
      std::array<double, 2> share;
      bool normal = true;
   };

   std::array<std::vector<double>, 2> fWeights; ///< of each sample, in the pool's order
   std::vector<Cell> fCells;
   std::vector<WeightSums> fSums;
};

} // namespace HepMargin::Stats
