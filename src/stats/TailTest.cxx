#include "hepmargin/stats/TwoSample.h"

#include "stats/LocalBootstrap.h"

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
   Indices wanted{size / 2}, cuts{size};
   for (double tail = kSmallestTail; tail < size / 2; tail *= kTailRatio)
      wanted.insert(wanted.end(), {static_cast<std::size_t>(tail), size - static_cast<std::size_t>(tail)});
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

/// −2 ln λ for two binomial fractions being equal. Each sample counts as many trials as would give its fraction the
/// variance that its weights give it; one more event of typical weight keeps that defined in an empty tail.
double Deviance(const WeightSums &below, const WeightSums &total)
{
   std::array<double, 2> fraction, trials;
   for (const int side : {0, 1}) {
      const double f = std::clamp(below.w[side] / total.w[side], 0.0, 1.0);
      const double perTotal2 = 1 / (total.w[side] * total.w[side]), typical = total.w2[side] * perTotal2;
      const double variance =
         ((1 - f) * (1 - f) * below.w2[side] + f * f * (total.w2[side] - below.w2[side])) * perTotal2;
      fraction[side] = f;
      trials[side] = (f * (1 - f) + typical) / (variance + typical * typical);
   }
   const double parent = (trials[0] * fraction[0] + trials[1] * fraction[1]) / (trials[0] + trials[1]);
   const auto term = [](double seen, double expected) {
      return seen > 0 && expected > 0 ? seen * std::log(seen / expected) : 0;
   };
   double deviance = 0;
   for (const int side : {0, 1})
      deviance += 2 * trials[side] * (term(fraction[side], parent) + term(1 - fraction[side], 1 - parent));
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
      return {observed, RedealtPValue(pool, cuts, LargestSignificance, observed)};
   LocalBootstrap dealer(pool, cuts);
   const Deal deal = [&](Random &random) -> auto & { return dealer.Deal(random); };
   return {observed, DealtPValue(pool, deal, LargestSignificance, observed)};
}

} // namespace HepMargin::Stats
