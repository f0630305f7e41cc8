#include "hepmargin/stats/OutOfFold.h"

#include "hepmargin/core/Error.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace HepMargin::Stats {

namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// The held-out scores of every split, and their average for each event.
class HeldOutScores {
public:
   HeldOutScores(Values truth, Values weight, const Splits &splits, const std::vector<std::vector<double>> &scores,
                 const Merit &merit)
      : fTruth(truth), fWeight(CheckedWeights(weight, splits.Events())), fMerit(merit), score(splits.Events())
   {
      CheckValues(truth, splits.Events(), "labels");
      if (scores.size() != splits.Count())
         throw InputError("There are scores for ", scores.size(), " of the ", splits.Count(), " splits.");
      std::vector<double> times(score.size());
      for (std::size_t index = 0; index < splits.Count(); ++index) {
         const Indices &test = tests.emplace_back(splits.At(index).test);
         CheckValues(scores[index], test.size(), Text("scores of fold ", index));
         for (std::size_t i = 0; i < test.size(); ++i) {
            score[test[i]] += scores[index][i];
            ++times[test[i]];
         }
      }
      for (std::size_t event = 0; event < score.size(); ++event) {
         score[event] = times[event] > 0 ? score[event] / times[event] : kNaN;
         if (times[event] > 0)
            tested.push_back(event);
      }
   }

   /// Whether the figure of merit is defined on these events.
   bool Suffice(const Indices &events) const
   {
      Yield yield;
      for (const std::size_t i : events)
         yield.Add(fTruth[i], fWeight[i]);
      return fMerit.IsRegression() ? yield.s + yield.b > 0 : yield.s > 0 && yield.b > 0;
   }

   std::vector<double> Weights(const Indices &events) const
   {
      return fMerit.IsSignificance() ? AtFullYield(fTruth, fWeight, events) : Select(fWeight, events);
   }

private:
   Values fTruth;
   std::vector<double> fWeight;
   const Merit &fMerit;

public:
   std::vector<double> score;
   std::vector<Indices> tests;
   Indices tested;
};

} // namespace

OutOfFold Summarise(Values truth, Values weight, const Splits &splits,
                    const std::vector<std::vector<double>> &testScores, const Merit &merit)
{
   if (merit.IsSignificance())
      throw InputError(merit.Name(), " needs a cut that is chosen on other events. Use OutOfFoldCut.");
   const HeldOutScores held(truth, weight, splits, testScores, merit);
   OutOfFold result;
   result.score = held.score;
   result.fold = splits.Fold();
   result.pooled = merit(Select(truth, held.tested), Select(held.score, held.tested), held.Weights(held.tested));
   if (splits.Count() > 1)
      result.pooled.error *= std::numbers::sqrt2;

   std::vector<double> defined;
   for (std::size_t index = 0; index < splits.Count(); ++index) {
      const Indices &test = held.tests[index];
      result.foldMerit.push_back({kNaN, kNaN});
      if (held.Suffice(test)) {
         result.foldMerit.back() = merit(Select(truth, test), testScores[index], held.Weights(test));
         defined.push_back(result.foldMerit.back().value);
      }
   }
   double mean = 0, squares = 0;
   for (const double value : defined)
      mean += value / defined.size();
   for (const double value : defined)
      squares += std::pow(value - mean, 2);
   result.spread = defined.size() > 1 ? std::sqrt(squares / (defined.size() - 1)) : kNaN;
   // The mean of root-mean-square errors of small folds is too low, so a regression is pooled.
   result.merit = {defined.empty() || merit.IsRegression() ? result.pooled.value : mean, result.pooled.error};
   return result;
}

Estimate SmoothMerit(Values truth, Values weight, const Splits &splits,
                     const std::vector<std::vector<double>> &testScores, const Merit &merit)
{
   const HeldOutScores held(truth, weight, splits, testScores, merit);
   // The AUC is taken fold by fold, where the models' offsets cannot enter. A cut needs all the events it can get.
   double sum = 0, folds = 0;
   for (std::size_t index = 0; merit.IsAuc() && index < splits.Count(); ++index) {
      if (const Indices &test = held.tests[index]; held.Suffice(test)) {
         sum += merit.Smooth(Select(truth, test), testScores[index], held.Weights(test));
         ++folds;
      }
   }
   const auto truths = Select(truth, held.tested), scores = Select(held.score, held.tested),
              weights = held.Weights(held.tested);
   return {folds > 0 ? sum / folds : merit.Smooth(truths, scores, weights), merit(truths, scores, weights).error};
}

} // namespace HepMargin::Stats
