#include "stats/twosample/LocalBootstrap.h"

#include "hepmargin/stats/TwoSample.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace HepMargin::Stats {

namespace {

/// More neighbours would blur weights that change steeply in a tail.
constexpr std::size_t kNeighbours = 10;

/// Weights are compared on about this many of each sample.
constexpr std::size_t kCompared = 500;

std::array<std::vector<double>, 2> WeightsBySample(const PooledSample &pool)
{
   std::array<std::vector<double>, 2> weights;
   for (std::size_t i = 0; i < pool.Size(); ++i)
      weights[pool.sample[i]].push_back(pool.weight[i]);
   return weights;
}

/// Some of the weights, in units of their median size. They are rounded, so that weights which differ only by the two
/// samples' scales become equal.
std::vector<double> RelativeWeights(const std::vector<double> &weights)
{
   const std::size_t stride = weights.size() / kCompared + 1;
   std::vector<double> some, sizes;
   for (std::size_t i = 0; i < weights.size(); i += stride) {
      some.push_back(weights[i]);
      sizes.push_back(std::abs(weights[i]));
   }
   const double median = Median(std::move(sizes));
   for (double &weight : some)
      weight = std::round(1e4 * std::asinh(weight / median));
   return some;
}

bool AreAllEqual(const std::vector<double> &weights)
{
   return std::ranges::adjacent_find(weights, std::not_equal_to()) == weights.end();
}

/// Uniform among 0 ... count − 1, by 32 random bits and no division.
std::size_t RandomIndex(std::size_t count, Random &random)
{
   return ((random.Bits() >> 32) * count) >> 32;
}

} // namespace

bool WeightsDiffer(const PooledSample &pool)
{
   if (!pool.weighted)
      return false;
   const auto [a, b] = WeightsBySample(pool);
   if (AreAllEqual(a) || AreAllEqual(b)) // only the other sample is weighted
      return true;
   constexpr double kSignificanceLevel = 0.01;
   return KsTest(RelativeWeights(a), RelativeWeights(b)).pValue < kSignificanceLevel;
}

/// A window of `all` that is centred on [begin, end). It is widened while negative weights nearly cancel the others.
LocalBootstrap::Neighbourhood LocalBootstrap::Around(Values all, std::size_t begin, std::size_t end)
{
   std::size_t count = std::min(std::max(end - begin, kNeighbours), all.size());
   while (true) {
      const std::size_t centred = begin + end > count ? (begin + end - count) / 2 : 0;
      Neighbourhood nearby{all.subspan(std::min(centred, all.size() - count), count)};
      double meanAbsolute = 0;
      for (const double weight : nearby.weights) {
         meanAbsolute += std::abs(weight) / count;
         nearby.w += weight / count;
         nearby.w2 += weight * weight / count;
         nearby.w4 += weight * weight * weight * weight / count;
      }
      if (nearby.w > meanAbsolute / 10 || count == all.size())
         return nearby;
      count = std::min(2 * count, all.size());
   }
}

LocalBootstrap::LocalBootstrap(const PooledSample &pool, const Indices &cuts)
   : fWeights(WeightsBySample(pool)), fBelow(cuts.size())
{
   const WeightSums total = TotalSums(pool);
   std::size_t lastCut = 0;
   std::array<std::size_t, 2> end{}; // how many events of each sample lie below the cut
   for (const std::size_t cut : cuts) {
      const std::array<std::size_t, 2> begin = end;
      for (std::size_t i = lastCut; i < cut; ++i)
         ++end[pool.sample[i]];

      Cell &cell = fCells.emplace_back();
      cell.events = cut - lastCut;
      std::array<double, 2> odds;
      for (const int side : {0, 1}) {
         cell.nearby[side] = Around(fWeights[side], begin[side], end[side]);
         odds[side] = total.w[side] / cell.nearby[side].w;
      }
      for (const int side : {0, 1}) {
         const Neighbourhood &nearby = cell.nearby[side];
         cell.share[side] = odds[side] / (odds[0] + odds[1]);
         const bool manyEvents = cell.events * cell.share[side] * nearby.w2 * nearby.w2 > kEventsForNormal * nearby.w4;
         cell.normal = cell.normal && manyEvents;
      }
      lastCut = cut;
   }
}

/// The normal approximation, both to each sample's number of events and to their sum of weights.
void LocalBootstrap::DrawNormal(const Cell &cell, Random &random, WeightSums &sums)
{
   const double excess = std::sqrt(cell.events * cell.share[0] * cell.share[1]) * random.Normal();
   for (const int side : {0, 1}) {
      const Neighbourhood &nearby = cell.nearby[side];
      const double expected = cell.events * cell.share[side];
      const double count = side == 0 ? expected + excess : expected - excess;
      const double variance = std::max(nearby.w2 - nearby.w * nearby.w, 0.0);
      sums.w[side] += count * nearby.w + std::sqrt(expected * variance) * random.Normal();
      sums.w2[side] += count * nearby.w2;
   }
}

void LocalBootstrap::DrawEachEvent(const Cell &cell, Random &random, WeightSums &sums)
{
   std::size_t inFirst = 0;
   for (std::size_t i = 0; i < cell.events; ++i)
      if (random.Uniform() < cell.share[0])
         ++inFirst;
   const std::array count{inFirst, cell.events - inFirst};
   for (const int side : {0, 1}) {
      const Values weights = cell.nearby[side].weights;
      double w = 0, w2 = 0;
      for (std::size_t i = 0; i < count[side]; ++i) {
         const double weight = weights[RandomIndex(weights.size(), random)];
         w += weight;
         w2 += weight * weight;
      }
      sums.w[side] += w;
      sums.w2[side] += w2;
   }
}

const std::vector<WeightSums> &LocalBootstrap::Draw(Random &random)
{
   WeightSums sums;
   for (std::size_t c = 0; c < fCells.size(); ++c) {
      if (fCells[c].normal)
         DrawNormal(fCells[c], random, sums);
      else
         DrawEachEvent(fCells[c], random, sums);
      fBelow[c] = sums;
   }
   return fBelow;
}

} // namespace HepMargin::Stats
