#include "stats/twosample/PooledSample.h"

#include <cmath>
#include <numeric>

namespace HepMargin::Stats {

namespace {

/// One sample's events of nonzero weight, with the weights scaled to a mean absolute value of 1.
struct ScaledSample {
   std::vector<double> values, weights;
   bool weighted = false;

   ScaledSample(Values given, Values givenWeights, const std::string &name)
   {
      CheckValues(given, given.size(), "values in " + name);
      const auto all = CheckedWeights(givenWeights, given.size(), "weights of " + name);
      CheckTotal(std::reduce(all.begin(), all.end()), name);
      double absoluteSum = 0;
      for (std::size_t i = 0; i < all.size(); ++i) {
         if (all[i] == 0)
            continue;
         values.push_back(given[i]);
         weights.push_back(all[i]);
         absoluteSum += std::abs(all[i]);
         if (all[i] != weights.front())
            weighted = true;
      }
      for (double &weight : weights)
         weight *= weights.size() / absoluteSum;
   }
};

} // namespace

PooledSample::PooledSample(Values a, Values b, Values weightA, Values weightB)
{
   ScaledSample first(a, weightA, "the first sample");
   const ScaledSample second(b, weightB, "the second sample");
   count = {first.values.size(), second.values.size()};
   weighted = first.weighted || second.weighted;

   std::vector<double> values = std::move(first.values);
   std::vector<double> weights = std::move(first.weights);
   Append(values, second.values);
   Append(weights, second.weights);
   const Indices order = SortedOrder(values);
   values = Select(values, order);
   weight = Select(weights, order);
   for (std::size_t i = 0; i < order.size(); ++i) {
      sample.push_back(order[i] < count[0] ? 0 : 1);
      endsTie.push_back(i + 1 == order.size() || values[i + 1] != values[i]);
   }
}

std::vector<WeightSums> ObservedSums(const PooledSample &pool, const Indices &cuts)
{
   std::vector<WeightSums> below;
   below.reserve(cuts.size());
   WeightSums sums;
   std::size_t begin = 0;
   for (const std::size_t end : cuts) {
      for (std::size_t i = begin; i < end; ++i) {
         sums.w[pool.sample[i]] += pool.weight[i];
         sums.w2[pool.sample[i]] += pool.weight[i] * pool.weight[i];
      }
      below.push_back(sums);
      begin = end;
   }
   return below;
}

WeightSums TotalSums(const PooledSample &pool)
{
   return ObservedSums(pool, {pool.Size()}).back();
}

} // namespace HepMargin::Stats
