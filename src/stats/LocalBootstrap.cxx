#include "stats/LocalBootstrap.h"

#include "hepmargin/stats/TwoSample.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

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

/// Some of the weights, in units of their median size. Rounding makes those equal that only the scale set apart.
std::vector<double> Relative(const std::vector<double> &weights)
{
   std::vector<double> some, sizes;
   for (std::size_t i = 0; i < weights.size(); i += weights.size() / kCompared + 1) {
      some.push_back(weights[i]);
      sizes.push_back(std::abs(weights[i]));
   }
   const auto median = sizes.begin() + sizes.size() / 2;
   std::ranges::nth_element(sizes, median);
   for (double &weight : some)
      weight = std::round(1e4 * std::asinh(weight / *median));
   return some;
}

} // namespace

bool WeightsDiffer(const PooledSample &pool)
{
   if (!pool.weighted)
      return false;
   const auto [a, b] = WeightsBySample(pool);
   const auto varies = [](const auto &all) {
      return std::ranges::adjacent_find(all, std::not_equal_to()) != all.end();
   };
   return !varies(a) || !varies(b) || KsTest(Relative(a), Relative(b)).pValue < 0.01;
}

LocalBootstrap::Nearby::Nearby(Values all, std::size_t begin, std::size_t end)
{
   // Where negative weights nearly cancel the others, more neighbours are taken.
   for (std::size_t count = std::max(end - begin, kNeighbours); weights.size() < all.size(); count *= 2) {
      count = std::min(count, all.size());
      weights = all.subspan(std::min((std::max(begin + end, count) - count) / 2, all.size() - count), count);
      double size = w = w2 = w4 = 0;
      for (const double weight : weights) {
         size += std::abs(weight) / count;
         w += weight / count;
         w2 += weight * weight / count;
         w4 += weight * weight * weight * weight / count;
      }
      if (w > size / 10)
         break;
   }
}

LocalBootstrap::LocalBootstrap(const PooledSample &pool, const Indices &cuts)
   : fWeights(WeightsBySample(pool)), fSums(cuts.size())
{
   const WeightSums total = ObservedSums(pool, {pool.Size()}).back();
   std::array<std::size_t, 2> begin{}, end{};
   for (const std::size_t cut : cuts) {
      Cell cell{cut - begin[0] - begin[1], {}, {}};
      while (end[0] + end[1] < cut)
         ++end[pool.sample[end[0] + end[1]]];
      for (const int side : {0, 1})
         cell.nearby[side] = {fWeights[side], begin[side], end[side]};
      const std::array density{total.w[0] / cell.nearby[0].w, total.w[1] / cell.nearby[1].w};
      for (const int side : {0, 1}) {
         const Nearby &nearby = cell.nearby[side];
         cell.share[side] = density[side] / (density[0] + density[1]);
         cell.normal &= cell.events * cell.share[side] * nearby.w2 * nearby.w2 > kNormalEvents * nearby.w4;
      }
      fCells.push_back(cell);
      begin = end;
   }
}

const std::vector<WeightSums> &LocalBootstrap::Deal(Random &random)
{
   WeightSums sums;
   for (std::size_t c = 0; c < fCells.size(); ++c) {
      const auto &[events, nearby, share, normal] = fCells[c];
      if (normal) {
         const double excess = std::sqrt(events * share[0] * share[1]) * random.Normal();
         for (const int side : {0, 1}) {
            const double expected = events * share[side], count = expected + (side ? -excess : excess);
            const double variance = std::max(nearby[side].w2 - nearby[side].w * nearby[side].w, 0.0);
            sums.w[side] += count * nearby[side].w + std::sqrt(expected * variance) * random.Normal();
            sums.w2[side] += count * nearby[side].w2;
         }
      } else {
         std::size_t first = 0;
         for (std::size_t i = 0; i < events; ++i)
            first += random.Uniform() < share[0];
         for (const int side : {0, 1}) {
            const Values weights = nearby[side].weights;
            double w = 0, w2 = 0;
            for (std::size_t left = side ? events - first : first; left > 0; --left) {
               const double weight = weights[(random.Bits() >> 32) * weights.size() >> 32];
               w += weight;
               w2 += weight * weight;
            }
            sums.w[side] += w;
            sums.w2[side] += w2;
         }
      }
      fSums[c] = sums;
   }
   return fSums;
}

} // namespace HepMargin::Stats
