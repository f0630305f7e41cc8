#include "stats/twosample/PermutationTest.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace HepMargin::Stats {

namespace {

// Besag and Clifford's sequential rule: draw replicates until enough of them reach the observed statistic.
constexpr std::size_t kEnoughHits = 100;
constexpr std::size_t kMostReplicates = 2000;
constexpr std::size_t kMostAttempts = 100 * kMostReplicates;

/// With fewer hits than this, the p-value is extrapolated.
constexpr std::size_t kFewestHits = 10;

/// A pool up to this size is split into samples of exactly the original sizes. In a larger one each event is assigned
/// on its own.
constexpr std::size_t kLargestExactPool = 1000;

/// Assigns the pooled events to the two samples at random.
class Permutations {
public:
   Permutations(const PooledSample &pool, const Indices &cuts)
      : fPool(pool), fShare(static_cast<double>(pool.count[0]) / pool.Size()), fBelow(cuts.size())
   {
      std::size_t begin = 0;
      for (const std::size_t end : cuts) {
         fCells.push_back(MakeCell(begin, end));
         begin = end;
      }
   }

   const std::vector<WeightSums> &Draw(Random &random)
   {
      const auto threshold = static_cast<std::uint64_t>(fShare * 0x1p64);
      FirstSample first{.lacking = fPool.count[0]};
      double allW = 0, allW2 = 0;
      for (std::size_t c = 0; c < fCells.size(); ++c) {
         const Cell &cell = fCells[c];
         if (cell.normal) {
            first.w += fShare * cell.w + std::sqrt(fShare * (1 - fShare) * cell.w2) * random.Normal();
            first.w2 += fShare * cell.w2;
         } else if (KeepsSizes()) {
            for (std::size_t i = cell.begin; i < cell.end; ++i)
               first.AddIf(HasChance(first.lacking, fPool.Size() - i, random), fPool.weight[i]);
         } else {
            for (std::size_t i = cell.begin; i < cell.end; ++i)
               first.AddIf(random.Bits() < threshold, fPool.weight[i]);
         }
         allW += cell.w;
         allW2 += cell.w2;
         fBelow[c].w = {first.w, allW - first.w};
         fBelow[c].w2 = {first.w2, std::max(allW2 - first.w2, 0.0)};
      }
      return fBelow;
   }

private:
   /// The events between two cuts.
   struct Cell {
      std::size_t begin, end;
      double w = 0, w2 = 0;
      bool normal = false; ///< see kEventsForNormal
   };

   /// What the first sample has been given so far. The second gets the rest.
   struct FirstSample {
      double w = 0, w2 = 0;
      std::uint64_t lacking = 0; ///< events short of its original size

      /// It multiplies by 0 or 1, since a branch on a random choice takes several times as long.
      void AddIf(bool chosen, double weight)
      {
         const int times = chosen;
         const double added = weight * times;
         w += added;
         w2 += added * added;
         lacking -= times;
      }
   };

   /// True with the probability numerator / denominator, by 32 random bits and no division.
   static bool HasChance(std::uint64_t numerator, std::uint64_t denominator, Random &random)
   {
      return (random.Bits() >> 32) * denominator < (numerator << 32);
   }

   bool KeepsSizes() const { return fPool.Size() <= kLargestExactPool; }

   Cell MakeCell(std::size_t begin, std::size_t end) const
   {
      Cell cell{begin, end};
      double w4 = 0;
      for (std::size_t i = begin; i < end; ++i) {
         const double square = fPool.weight[i] * fPool.weight[i];
         cell.w += fPool.weight[i];
         cell.w2 += square;
         w4 += square * square;
      }
      const double smallerShare = std::min(fShare, 1 - fShare);
      cell.normal = !KeepsSizes() && smallerShare * cell.w2 * cell.w2 > kEventsForNormal * w4;
      return cell;
   }

   const PooledSample &fPool;
   double fShare; ///< of the events that go to the first sample
   std::vector<Cell> fCells;
   std::vector<WeightSums> fBelow;
};

/// Fits an exponential tail to the largest squared statistics, and continues it to the observed one.
double ExtrapolatedPValue(std::vector<double> statistics, double observed)
{
   std::ranges::sort(statistics, std::greater());
   const double tailStart = std::pow(statistics[kEnoughHits], 2);
   double meanExcess = 0;
   for (std::size_t i = 0; i < kEnoughHits; ++i)
      meanExcess += (std::pow(statistics[i], 2) - tailStart) / kEnoughHits;
   if (!(meanExcess > 0))
      return 1;
   const double tailShare = static_cast<double>(kEnoughHits) / statistics.size();
   return tailShare * std::exp((tailStart - observed * observed) / meanExcess);
}

} // namespace

double MonteCarloPValue(const PooledSample &pool, const Resampler &resample, const Statistic &statistic,
                        double observed)
{
   // The seed follows the observation, so that no one stream of random numbers biases all tests.
   Random random(std::bit_cast<std::uint32_t>(static_cast<float>(observed)));
   const double threshold = observed * (1 - 1e-9); // a tie counts as a hit, whatever its rounding
   std::vector<double> statistics;
   std::size_t hits = 0;
   for (std::size_t attempt = 0; attempt < kMostAttempts && statistics.size() < kMostReplicates; ++attempt) {
      const std::vector<WeightSums> &below = resample(random);
      // A replicate can leave a small sample empty, or with a negative total. It is then drawn again.
      const double smallerTotal = std::min(below.back().w[0], below.back().w[1]);
      if (smallerTotal < 1e-12 * pool.Size())
         continue;
      statistics.push_back(statistic(below));
      if (statistics.back() >= threshold)
         ++hits;
      if (hits == kEnoughHits)
         return static_cast<double>(hits) / statistics.size();
   }

   const double counted = (hits + 1.0) / (statistics.size() + 1);
   if (hits >= kFewestHits || statistics.size() < kMostReplicates)
      return counted;
   const double lowest = static_cast<double>(hits) / kMostReplicates;
   return std::clamp(ExtrapolatedPValue(std::move(statistics), observed), lowest, counted);
}

double PermutationPValue(const PooledSample &pool, const Indices &cuts, const Statistic &statistic, double observed)
{
   Permutations permutations(pool, cuts);
   return MonteCarloPValue(pool, std::bind_front(&Permutations::Draw, &permutations), statistic, observed);
}

} // namespace HepMargin::Stats
