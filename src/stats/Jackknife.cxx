#include "hepmargin/stats/Jackknife.h"

#include "hepmargin/core/Error.h"
#include "stats/Spread.h"

#include <cmath>

namespace HepMargin::Stats {

namespace {

Estimate JackknifeMean(const std::vector<double> &replicates)
{
   const double count = replicates.size();
   const auto [mean, squares] = SpreadOf(replicates);
   return {mean, std::sqrt(squares * (count - 1) / count)};
}

/// The figure of merit of one replicate, on its training and on its validation events.
std::pair<double, double> Replicate(Values truth, Values weight, const Split &split, const SplitScores &scores,
                                    const Merit &merit)
{
   if (!merit.IsSignificance()) {
      const Estimate train = merit(Select(truth, split.train), scores.train, Select(weight, split.train));
      const Estimate validation = merit(Select(truth, split.test), scores.test, Select(weight, split.test));
      return {train.value, validation.value};
   }

   const RocCurve curve(Select(truth, split.train), scores.train, AtFullYield(truth, weight, split.train));
   const Selection best = BestCut(curve, merit.AsSignificance());
   CheckValues(scores.test, split.test.size(), "validation scores");
   const auto weights = AtFullYield(truth, weight, split.test);
   Yield passed;
   for (std::size_t i = 0; i < split.test.size(); ++i)
      if (scores.test[i] >= best.cut)
         passed.Add(truth[split.test[i]], weights[i]);
   return {best.significance.value, SignificanceOf(passed, merit.AsSignificance()).value};
}

} // namespace

JackknifePoint Jackknife(Values truth, Values weight, const Splits &splits, const std::vector<SplitScores> &scores,
                         const Merit &merit)
{
   CheckValues(truth, splits.Events(), "labels");
   const auto weights = CheckedWeights(weight, truth.size());
   if (scores.size() != splits.Count())
      throw InputError("There are scores for ", scores.size(), " of the ", splits.Count(), " replicates.");
   std::vector<double> train, validation, gap;
   for (std::size_t index = 0; index < splits.Count(); ++index) {
      const auto [seen, unseen] = Replicate(truth, weights, splits.At(index), scores[index], merit);
      train.push_back(seen);
      validation.push_back(unseen);
      gap.push_back(seen - unseen);
   }
   return {JackknifeMean(train), JackknifeMean(validation), JackknifeMean(gap)};
}

} // namespace HepMargin::Stats
