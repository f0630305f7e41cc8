#include "stats/PermutationTest.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace HepMargin::Stats {

namespace {

// Besag and Clifford's sequential rule: deal until enough deals reach the observed statistic.
constexpr std::size_t kEnoughHits = 100;
constexpr std::size_t kMostDeals = 2000;
constexpr std::size_t kFewestHits = 10;

/// A pool up to this size is dealt into samples of exactly the original sizes; a larger one by a coin for each event.
constexpr std::size_t kMostExactlyDealt = 1000;

class Dealer {
public:
   Dealer(const PooledSample &pool, const Indices &cuts)
      : fPool(pool), fShare(static_cast<double>(pool.count[0]) / pool.Size()), fSums(cuts.size())
   {
      std::size_t begin = 0;
      for (const std::size_t end : cuts) {
         Cell cell{begin, end};
         double w4 = 0;
         for (std::size_t i = begin; i < end; ++i) {
            const double square = pool.weight[i] * pool.weight[i];
            cell.w += pool.weight[i];
            cell.w2 += square;
            w4 += square * square;
         }
         cell.normal =
            pool.Size() > kMostExactlyDealt && std::min(fShare, 1 - fShare) * cell.w2 * cell.w2 > kNormalEvents * w4;
         fCells.push_back(cell);
         begin = end;
      }
   }

   const std::vector<WeightSums> &Deal(Random &random)
   {
      const auto threshold = static_cast<std::uint64_t>(fShare * 0x1p64);
      double w = 0, w2 = 0, allW = 0, allW2 = 0;
      std::uint64_t wanted = fPool.count[0];
      const auto take = [&](std::size_t i, int times) {
         const double taken = fPool.weight[i] * times;
         w += taken;
         w2 += taken * taken;
         wanted -= times;
      };
      for (std::size_t c = 0; c < fCells.size(); ++c) {
         const Cell &cell = fCells[c];
         if (cell.normal) {
            w += fShare * cell.w + std::sqrt(fShare * (1 - fShare) * cell.w2) * random.Normal();
            w2 += fShare * cell.w2;
         } else if (fPool.Size() <= kMostExactlyDealt) {
            for (std::size_t i = cell.begin; i < cell.end; ++i)
               take(i, (random.Bits() >> 32) * (fPool.Size() - i) < wanted << 32);
         } else {
            for (std::size_t i = cell.begin; i < cell.end; ++i)
               take(i, random.Bits() < threshold);
         }
         allW += cell.w;
         allW2 += cell.w2;
         fSums[c] = {{w, allW - w}, {w2, std::max(allW2 - w2, 0.0)}};
      }
      return fSums;
   }

private:
   struct Cell {
      std::size_t begin, end;
      double w = 0, w2 = 0;
      bool normal = false;
   };

   const PooledSample &fPool;
   double fShare; ///< of the events that go to the first sample
   std::vector<Cell> fCells;
   std::vector<WeightSums> fSums;
};

/// Continues the exponential tail of the squared statistic beyond the deals.
double Extrapolate(std::vector<double> dealt, double observed)
{
   std::ranges::sort(dealt, std::greater());
   const double start = std::pow(dealt[kEnoughHits], 2);
   double excess = 0;
   for (std::size_t i = 0; i < kEnoughHits; ++i)
      excess += (std::pow(dealt[i], 2) - start) / kEnoughHits;
   const double tail = static_cast<double>(kEnoughHits) / dealt.size();
   return excess > 0 ? tail * std::exp((start - observed * observed) / excess) : 1;
}

} // namespace

PooledSample::PooledSample(Values a, Values b, Values weightA, Values weightB)
{
   std::vector<double> values, weights;
   for (const int side : {0, 1}) {
      const std::string name = side ? "the second sample" : "the first sample";
      const Values given = side ? b : a;
      CheckValues(given, given.size(), "values in " + name);
      const auto w = CheckedWeights(side ? weightB : weightA, given.size(), "weights of " + name);
      CheckTotal(std::reduce(w.begin(), w.end()), name);
      const std::size_t first = weights.size();
      double size = 0;
      for (std::size_t i = 0; i < w.size(); ++i) {
         if (w[i] == 0)
            continue;
         values.push_back(given[i]);
         weights.push_back(w[i]);
         size += std::abs(w[i]);
         weighted |= w[i] != weights[first];
      }
      count[side] = weights.size() - first;
      for (std::size_t i = first; i < weights.size(); ++i)
         weights[i] *= count[side] / size;
   }
   const Indices order = SortedOrder(values);
   weight = Select(weights, order);
   values = Select(values, order);
   for (std::size_t i = 0; i < order.size(); ++i) {
      sample.push_back(order[i] >= count[0]);
      endsTie.push_back(i + 1 == order.size() || values[i + 1] != values[i]);
   }
}

std::vector<WeightSums> ObservedSums(const PooledSample &pool, const Indices &cuts)
{
   std::vector<WeightSums> below;
   below.reserve(cuts.size());
   WeightSums sums;
   std::size_t i = 0;
   for (const std::size_t end : cuts) {
      for (; i < end; ++i) {
         sums.w[pool.sample[i]] += pool.weight[i];
         sums.w2[pool.sample[i]] += pool.weight[i] * pool.weight[i];
      }
      below.push_back(sums);
   }
   return below;
}

double RedealtPValue(const PooledSample &pool, const Indices &cuts, const Statistic &statistic, double observed)
{
   Dealer dealer(pool, cuts);
   return DealtPValue(pool, [&](Random &random) -> auto & { return dealer.Deal(random); }, statistic, observed);
}

double DealtPValue(const PooledSample &pool, const Deal &deal, const Statistic &statistic, double observed)
{
   Random random(std::bit_cast<std::uint32_t>(static_cast<float>(observed))); // so that no one stream biases all tests
   std::vector<double> dealt;
   std::size_t hits = 0;
   // A deal can leave a small sample empty, or with a negative total. Such a one is no sample, and is skipped.
   for (std::size_t attempt = 0; dealt.size() < kMostDeals; ++attempt) {
      if (attempt == 100 * kMostDeals)
         return (hits + 1.0) / (dealt.size() + 1);
      const auto &sums = deal(random);
      if (std::min(sums.back().w[0], sums.back().w[1]) < 1e-12 * pool.Size())
         continue;
      dealt.push_back(statistic(sums));
      if (dealt.back() >= observed * (1 - 1e-9) && ++hits == kEnoughHits)
         return static_cast<double>(hits) / dealt.size();
   }
   const double counted = (hits + 1.0) / (kMostDeals + 1);
   if (hits >= kFewestHits)
      return counted;
   return std::clamp(Extrapolate(std::move(dealt), observed), static_cast<double>(hits) / kMostDeals, counted);
}

} // namespace HepMargin::Stats
