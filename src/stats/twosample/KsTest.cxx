#include "hepmargin/stats/TwoSample.h"

#include "stats/twosample/PermutationTest.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace HepMargin::Stats {

namespace {

// The exact p-value takes a time of the product of the two sizes. It is used up to either of these limits.
constexpr std::size_t kMostExactInLarger = 10'000;
constexpr std::size_t kMostExactInSmaller = 100;

/// Kolmogorov's limit holds if no tie has more than one in this many events.
constexpr std::size_t kEventsPerTied = 2000;

/// The permutation test looks at about this many cuts.
constexpr double kCells = 256;

/// The chance that a random order of the two samples opens a gap of `gap`.
///
/// An order is a path on the lattice of (events of a, events of b), and the gap stays smaller within a band around the
/// diagonal. This adds up the probability that leaves the band at each step, so that small p-values stay precise.
double ExactPValue(const PooledSample &pool, double gap)
{
   constexpr double kNegligible = 1e-305; // below it come the denormal numbers, which are slow
   const std::int64_t m = pool.count[0], n = pool.count[1];
   const std::int64_t bandEdge = std::llround(gap * m * n);

   // inside[i + 1] is the chance of a path with i events of a that has never left the band, for low ≤ i ≤ high.
   std::vector<double> inside(m + 2), next(m + 2);
   inside[1] = 1;
   std::int64_t low = 0, high = 0;
   double escaped = 0;
   for (std::int64_t step = 1; step <= m + n && low <= high; ++step) {
      // Add one event, of a or of b.
      inside[low] = 0;
      if (high < m) {
         ++high;
         inside[high + 1] = 0;
      }
      low = std::max(low, step - n);
      const double perEvent = 1.0 / (m + n - step + 1);
      for (int i = low; i <= high; ++i)
         next[i + 1] = (inside[i] * (m + 1.0 - i) + inside[i + 1] * (n - step + 1.0 + i)) * perEvent;
      inside.swap(next);

      // Drop the paths at either end that have left the band, or no longer matter.
      const auto isOutside = [&](std::int64_t i) {
         return pool.endsTie[step - 1] && std::abs(i * n - (step - i) * m) >= bandEdge;
      };
      const auto canDrop = [&](std::int64_t i) { return isOutside(i) || inside[i + 1] < kNegligible; };
      for (; low <= high && canDrop(low); ++low)
         if (isOutside(low))
            escaped += inside[low + 1];
      for (; low <= high && canDrop(high); --high)
         if (isOutside(high))
            escaped += inside[high + 1];
   }
   return std::min(escaped, 1.0);
}

/// Kolmogorov's limit, with Vrbik's correction for a finite size.
double LimitPValue(double gap, double size)
{
   double z = gap * std::sqrt(size);
   z += 1 / (6 * std::sqrt(size)) + (z - 1) / (4 * size);
   if (z < 0.15) // where the series converges slowly, to 1
      return 1;
   // Σ (−1)^(k−1) exp(−2k²z²), from the smallest term up.
   constexpr int kTerms = 40;
   double sum = 0;
   for (int k = kTerms; k > 0; --k)
      sum = std::exp(-2 * k * k * z * z) - sum;
   return std::min(2 * sum, 1.0);
}

/// Twice the standard deviation of the gap at the median.
double GapScale(const WeightSums &total)
{
   return std::sqrt(total.w2[0] / (total.w[0] * total.w[0]) + total.w2[1] / (total.w[1] * total.w[1]));
}

double Gap(const WeightSums &below, const WeightSums &total)
{
   return std::abs(below.w[0] * (1 / total.w[0]) - below.w[1] * (1 / total.w[1]));
}

/// The cuts at which the permutation test looks, and how far the gap is expected to rise unseen around each.
struct CoarseCuts {
   Indices cuts;
   std::vector<double> overshoot;
};

/// Between two cuts a random walk rises above its ends by 0.5826 of its standard deviation there (Siegmund's
/// correction), less what single steps cannot show.
double Overshoot(double cellVariance, double squaredStepVariances, double totalVariance)
{
   if (cellVariance == 0)
      return 0;
   return 0.5826 * (cellVariance - std::sqrt(squaredStepVariances)) / std::sqrt(cellVariance * totalVariance);
}

/// Divides the pool into cells with about equal sums of squared weights. No cut falls among tied values.
CoarseCuts ChooseCuts(const PooledSample &pool)
{
   double totalVariance = 0;
   for (const double weight : pool.weight)
      totalVariance += weight * weight;

   CoarseCuts coarse;
   double cellVariance = 0, squaredStepVariances = 0;
   const auto endCell = [&](std::size_t cut) {
      coarse.cuts.push_back(cut);
      coarse.overshoot.push_back(Overshoot(cellVariance, squaredStepVariances, totalVariance));
      cellVariance = 0;
      squaredStepVariances = 0;
   };
   double stepVariance = 0; // tied events make one step together
   std::size_t stepBegin = 0;
   for (std::size_t i = 0; i < pool.Size(); ++i) {
      stepVariance += pool.weight[i] * pool.weight[i];
      if (!pool.endsTie[i])
         continue;
      if (cellVariance > 0 && (cellVariance + stepVariance) * kCells > totalVariance)
         endCell(stepBegin);
      cellVariance += stepVariance;
      squaredStepVariances += stepVariance * stepVariance;
      stepVariance = 0;
      stepBegin = i + 1;
   }
   endCell(pool.Size());

   // A cut takes the mean of the cells on either side.
   for (std::size_t c = 0; c + 1 < coarse.overshoot.size(); ++c)
      coarse.overshoot[c] = (coarse.overshoot[c] + coarse.overshoot[c + 1]) / 2;
   return coarse;
}

double PValueByPermutation(const PooledSample &pool, double scaledGap)
{
   const CoarseCuts coarse = ChooseCuts(pool);
   const auto largestScaledGap = [&](const std::vector<WeightSums> &below) {
      const WeightSums total = below.back();
      const double perScale = 1 / GapScale(total);
      double largest = 0;
      for (std::size_t c = 0; c < below.size(); ++c)
         largest = std::max(largest, Gap(below[c], total) * perScale + coarse.overshoot[c]);
      return largest;
   };
   return PermutationPValue(pool, coarse.cuts, largestScaledGap, scaledGap);
}

double LargestGap(const PooledSample &pool, const WeightSums &total)
{
   WeightSums below;
   double largest = 0;
   for (std::size_t i = 0; i < pool.Size(); ++i) {
      below.w[pool.sample[i]] += pool.weight[i];
      if (pool.endsTie[i])
         largest = std::max(largest, Gap(below, total));
   }
   return largest;
}

std::size_t LongestTie(const PooledSample &pool)
{
   std::size_t longest = 0, length = 0;
   for (const bool endsTie : pool.endsTie) {
      ++length;
      longest = std::max(longest, length);
      if (endsTie)
         length = 0;
   }
   return longest;
}

} // namespace

TestResult KsTest(Values a, Values b, Values weightA, Values weightB)
{
   const PooledSample pool(a, b, weightA, weightB);
   const WeightSums total = TotalSums(pool);
   const double gap = LargestGap(pool, total);
   if (gap < 1e-14) // only rounding
      return {0, 1};

   if (!pool.weighted) {
      const auto [smaller, larger] = std::minmax(pool.count[0], pool.count[1]);
      if (larger <= kMostExactInLarger || smaller <= kMostExactInSmaller)
         return {gap, ExactPValue(pool, gap)};
      if (LongestTie(pool) * kEventsPerTied < pool.Size())
         return {gap, LimitPValue(gap, 1 / (1.0 / smaller + 1.0 / larger))};
   }
   return {gap, PValueByPermutation(pool, gap / GapScale(total))};
}

} // namespace HepMargin::Stats
