#include "hepmargin/stats/TwoSample.h"

#include "stats/twosample/LocalBootstrap.h"

#include <algorithm>
#include <cmath>

namespace HepMargin::Stats {

namespace {

constexpr double kSmallestTail = 4; // events
constexpr double kTailRatio = 1.3;

/// Cuts that leave 4, 5, 7, ... events on either side. One that falls among tied values moves to both of their ends.
Indices TailCuts(const PooledSample &pool)
{
   const std::size_t size = pool.Size();
   Indices wanted{size / 2};
   for (double tail = kSmallestTail; tail < size / 2; tail *= kTailRatio) {
      const auto events = static_cast<std::size_t>(tail);
      wanted.push_back(events);
      wanted.push_back(size - events);
   }
   Indices cuts{size};
   for (const std::size_t cut : wanted) {
      std::size_t down = cut, up = cut;
      while (down > 0 && !pool.endsTie[down - 1])
         --down;
      while (!pool.endsTie[up - 1])
         ++up;
      cuts.push_back(up);
      if (down > 0)
         cuts.push_back(down);
   }
   std::ranges::sort(cuts);
   cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
   return cuts;
}

/// A sample's share of the weight below a cut, as the outcome of a binomial experiment.
struct Binomial {
   double fraction;
   double trials;
};

/// The trials are as many as would give the fraction the variance that its weights give it. One more event of typical
/// weight keeps that defined in an empty tail.
Binomial AsBinomial(const WeightSums &below, const WeightSums &total, int side)
{
   const double f = std::clamp(below.w[side] / total.w[side], 0.0, 1.0);
   const double perTotalSquared = 1 / (total.w[side] * total.w[side]);
   const double typical = total.w2[side] * perTotalSquared;
   const double squaresAbove = total.w2[side] - below.w2[side];
   const double variance = ((1 - f) * (1 - f) * below.w2[side] + f * f * squaresAbove) * perTotalSquared;
   return {f, (f * (1 - f) + typical) / (variance + typical * typical)};
}

double RelativeEntropy(double seen, double expected)
{
   return seen > 0 && expected > 0 ? seen * std::log(seen / expected) : 0;
}

/// −2 ln λ for the two samples having equal fractions below a cut.
double Deviance(const WeightSums &below, const WeightSums &total)
{
   const Binomial a = AsBinomial(below, total, 0), b = AsBinomial(below, total, 1);
   const double parent = (a.trials * a.fraction + b.trials * b.fraction) / (a.trials + b.trials);
   double deviance = 0;
   for (const auto &[fraction, trials] : {a, b})
      deviance += 2 * trials * (RelativeEntropy(fraction, parent) + RelativeEntropy(1 - fraction, 1 - parent));
   return deviance;
}

double LargestSignificance(const std::vector<WeightSums> &below)
{
   double largest = 0;
   for (std::size_t c = 0; c + 1 < below.size(); ++c)
      largest = std::max(largest, Deviance(below[c], below.back()));
   return std::sqrt(largest);
}

} // namespace

TestResult TailTest(Values a, Values b, Values weightA, Values weightB)
{
   const PooledSample pool(a, b, weightA, weightB);
   const Indices cuts = TailCuts(pool);
   const double observed = LargestSignificance(ObservedSums(pool, cuts));
   if (!WeightsDiffer(pool))
      return {observed, PermutationPValue(pool, cuts, LargestSignificance, observed)};
   LocalBootstrap bootstrap(pool, cuts);
   const Resampler resample = std::bind_front(&LocalBootstrap::Draw, &bootstrap);
   return {observed, MonteCarloPValue(pool, resample, LargestSignificance, observed)};
}

} // namespace HepMargin::Stats
