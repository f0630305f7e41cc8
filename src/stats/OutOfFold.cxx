#include "hepmargin/stats/OutOfFold.h"

#include "hepmargin/core/Error.h"
#include "stats/Spread.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace HepMargin::Stats {

namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// The scores that each split's model gives to its test events.
class HeldOutScores {
public:
   HeldOutScores(Values truth, Values weight, const Splits &splits, const std::vector<std::vector<double>> &scores,
                 const Merit &merit)
      : fTruth(truth), fWeight(CheckedWeights(weight, splits.Events())), fScores(scores), fMerit(merit)
   {
      CheckValues(truth, splits.Events(), "labels");
      if (scores.size() != splits.Count())
         throw InputError("There are scores for ", scores.size(), " of the ", splits.Count(), " splits.");
      for (std::size_t index = 0; index < splits.Count(); ++index) {
         fTests.push_back(splits.At(index).test);
         CheckValues(scores[index], fTests.back().size(), Text("scores of fold ", index));
      }
      AverageByEvent();
   }

   /// Each event's mean score; NaN if no split tests it.
   const std::vector<double> &MeanScores() const { return fMeanScores; }

   /// Whether the figure of merit is defined on a split's test events.
   bool HasMerit(std::size_t index) const
   {
      Yield yield;
      for (const std::size_t i : fTests[index])
         yield.Add(fTruth[i], fWeight[i]);
      if (fMerit.IsRegression())
         return yield.s + yield.b > 0;
      return yield.s > 0 && yield.b > 0;
   }

   ScoredEvents OfSplit(std::size_t index) const { return Gather(fTests[index], fScores[index]); }

   /// Every tested event, with its mean score.
   ScoredEvents Pooled() const { return Gather(fTested, Select(fMeanScores, fTested)); }

private:
   void AverageByEvent()
   {
      std::vector<double> sums(fTruth.size()), times(fTruth.size());
      for (std::size_t index = 0; index < fTests.size(); ++index)
         for (std::size_t n = 0; n < fTests[index].size(); ++n) {
            const std::size_t event = fTests[index][n];
            sums[event] += fScores[index][n];
            ++times[event];
         }
      fMeanScores.assign(sums.size(), kNaN);
      for (std::size_t event = 0; event < sums.size(); ++event)
         if (times[event] > 0) {
            fMeanScores[event] = sums[event] / times[event];
            fTested.push_back(event);
         }
   }

   ScoredEvents Gather(const Indices &events, std::vector<double> scores) const
   {
      auto weights = fMerit.IsSignificance() ? AtFullYield(fTruth, fWeight, events) : Select(fWeight, events);
      return {Select(fTruth, events), std::move(scores), std::move(weights)};
   }

   Values fTruth;
   std::vector<double> fWeight;
   const std::vector<std::vector<double>> &fScores;
   const Merit &fMerit;
   std::vector<Indices> fTests; ///< for each split
   std::vector<double> fMeanScores;
   Indices fTested;
};

} // namespace

OutOfFold Summarise(Values truth, Values weight, const Splits &splits,
                    const std::vector<std::vector<double>> &testScores, const Merit &merit)
{
   if (merit.IsSignificance())
      throw InputError(merit.Name(), " needs a cut that is chosen on other events. Use OutOfFoldCut.");
   const HeldOutScores held(truth, weight, splits, testScores, merit);
   OutOfFold result;
   result.score = held.MeanScores();
   result.fold = splits.Fold();
   const ScoredEvents pooled = held.Pooled();
   result.pooled = merit(pooled.truth, pooled.score, pooled.weight);
   if (splits.Count() > 1)
      result.pooled.error *= std::numbers::sqrt2;

   result.foldMerit.assign(splits.Count(), {kNaN, kNaN});
   std::vector<double> defined;
   for (std::size_t index = 0; index < splits.Count(); ++index) {
      if (!held.HasMerit(index))
         continue;
      const ScoredEvents fold = held.OfSplit(index);
      result.foldMerit[index] = merit(fold.truth, fold.score, fold.weight);
      defined.push_back(result.foldMerit[index].value);
   }
   const auto [mean, squares] = SpreadOf(defined);
   result.spread = defined.size() > 1 ? std::sqrt(squares / (defined.size() - 1)) : kNaN;

   // The mean of root-mean-square errors of small folds is too low, so a regression is pooled.
   result.merit = result.pooled;
   if (!defined.empty() && !merit.IsRegression())
      result.merit.value = mean;
   return result;
}

Estimate SmoothMerit(Values truth, Values weight, const Splits &splits,
                     const std::vector<std::vector<double>> &testScores, const Merit &merit)
{
   const HeldOutScores held(truth, weight, splits, testScores, merit);
   const ScoredEvents pooled = held.Pooled();
   const double error = merit(pooled.truth, pooled.score, pooled.weight).error;

   // The AUC is taken fold by fold, where the models' offsets cannot enter. A cut needs all the events it can get.
   if (merit.IsAuc()) {
      double sum = 0, folds = 0;
      for (std::size_t index = 0; index < splits.Count(); ++index) {
         if (!held.HasMerit(index))
            continue;
         const ScoredEvents fold = held.OfSplit(index);
         sum += merit.Smooth(fold.truth, fold.score, fold.weight);
         ++folds;
      }
      if (folds > 0)
         return {sum / folds, error};
   }
   return {merit.Smooth(pooled.truth, pooled.score, pooled.weight), error};
}

} // namespace HepMargin::Stats
