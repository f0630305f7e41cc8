#include "hepmargin/stats/TwoSample.h"

#include "stats/PermutationTest.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace HepMargin::Stats {

namespace {

constexpr std::size_t kMostExactEvents = 10'000;
constexpr double kCells = 256;

/// The chance that a random order of the two samples opens a gap of `gap`. It walks the lattice of (events of a,
/// events of b) one event at a time, and adds up the probability that leaves the band, so small values stay precise.
double ExactPValue(const PooledSample &pool, double gap)
{
   const std::int64_t m = pool.count[0], n = pool.count[1], limit = std::llround(gap * m * n);
   std::vector<double> inside(m + 2), next(m + 2); // by the number of events of a, shifted by one
   inside[1] = 1;
   std::int64_t low = 0, high = 0;
   double left = 0;
   for (std::int64_t step = 1; step <= m + n && low <= high; ++step) {
      inside[low] = 0;
      if (high < m)
         inside[++high + 1] = 0;
      low = std::max(low, step - n);
      const double perEvent = 1.0 / (m + n - step + 1);
      for (int i = low; i <= high; ++i)
         next[i + 1] = (inside[i] * (m + 1.0 - i) + inside[i + 1] * (n - step + 1.0 + i)) * perEvent;
      inside.swap(next);

      const auto leaves = [&](std::int64_t i) {
         if (pool.endsTie[step - 1] && std::abs(i * n - (step - i) * m) >= limit) {
            left += inside[i + 1];
            return true;
         }
         return inside[i + 1] < 1e-305; // denormal numbers are slow
      };
      while (low <= high && leaves(low))
         ++low;
      while (low <= high && leaves(high))
         --high;
   }
   return std::min(left, 1.0);
}

/// Kolmogorov's limit, with Vrbik's correction for a finite size.
double LimitPValue(double gap, double size)
{
   double z = gap * std::sqrt(size);
   z += 1 / (6 * std::sqrt(size)) + (z - 1) / (4 * size);
   if (z < 0.15)
      return 1;
   double sum = 0;
   for (int k = 40; k > 0; --k)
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

/// The deals are examined at a few hundred cuts only. Between two cuts a random walk rises above its ends by
/// 0.5826 of its standard deviation there (Siegmund's correction), less what single steps cannot show.
double PValueByDeals(const PooledSample &pool, double observed)
{
   double variance = 0;
   for (const double weight : pool.weight)
      variance += weight * weight;

   Indices cuts;
   std::vector<double> hidden;
   double cell = 0, tie = 0, steps = 0;
   const auto close = [&](std::size_t end) {
      cuts.push_back(end);
      hidden.push_back(cell > 0 ? 0.5826 * (cell - std::sqrt(steps)) / std::sqrt(cell * variance) : 0);
      cell = steps = 0;
   };
   for (std::size_t i = 0, tieBegin = 0; i < pool.Size(); ++i) {
      tie += pool.weight[i] * pool.weight[i];
      if (!pool.endsTie[i])
         continue;
      if (cell > 0 && (cell + tie) * kCells > variance)
         close(tieBegin);
      cell += tie;
      steps += tie * tie;
      tie = 0;
      tieBegin = i + 1;
   }
   close(pool.Size());
   for (std::size_t c = 0; c + 1 < hidden.size(); ++c)
      hidden[c] = (hidden[c] + hidden[c + 1]) / 2;

   const auto statistic = [&](const std::vector<WeightSums> &below) {
      const WeightSums total = below.back();
      const double perScale = 1 / GapScale(total);
      double largest = 0;
      for (std::size_t c = 0; c < below.size(); ++c)
         largest = std::max(largest, Gap(below[c], total) * perScale + hidden[c]);
      return largest;
   };
   return RedealtPValue(pool, cuts, statistic, observed);
}

} // namespace

TestResult KsTest(Values a, Values b, Values weightA, Values weightB)
{
   const PooledSample pool(a, b, weightA, weightB);
   const WeightSums total = ObservedSums(pool, {pool.Size()}).back();
   WeightSums below;
   double gap = 0;
   std::size_t longestTie = 0;
   for (std::size_t i = 0, tieBegin = 0; i < pool.Size(); ++i) {
      below.w[pool.sample[i]] += pool.weight[i];
      if (!pool.endsTie[i])
         continue;
      gap = std::max(gap, Gap(below, total));
      longestTie = std::max(longestTie, i + 1 - tieBegin);
      tieBegin = i + 1;
   }
   if (gap < 1e-14)
      return {0, 1};

   const auto [fewer, more] = std::minmax(pool.count[0], pool.count[1]);
   if (!pool.weighted && (more <= kMostExactEvents || fewer <= 100))
      return {gap, ExactPValue(pool, gap)};
   if (!pool.weighted && longestTie * 2000 < pool.Size())
      return {gap, LimitPValue(gap, 1 / (1.0 / fewer + 1.0 / more))};
   return {gap, PValueByDeals(pool, gap / GapScale(total))};
}

} // namespace HepMargin::Stats
