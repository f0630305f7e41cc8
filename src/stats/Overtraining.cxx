#include "hepmargin/stats/Overtraining.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "hepmargin/stats/Counts.h"
#include "hepmargin/stats/Roc.h"
#include "hepmargin/stats/Splits.h"
#include "hepmargin/stats/TwoSample.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace HepMargin::Stats {

namespace {

void AddShapeTests(std::vector<NamedTest> &tests, const std::string &of, const ScoredEvents &a, const ScoredEvents &b)
{
   tests.push_back({"KS test of the " + of, KsTest(a.score, b.score, a.weight, b.weight)});
   tests.push_back({"tail test of the " + of, TailTest(a.score, b.score, a.weight, b.weight)});
}

ScoredEvents Checked(ScoredEvents events, const std::string &what)
{
   CheckValues(events.truth, events.truth.size(), what + " labels");
   CheckValues(events.score, events.truth.size(), what + " scores");
   events.weight = CheckedWeights(events.weight, events.truth.size(), what + " weights");
   return events;
}

ScoredEvents OfClass(const ScoredEvents &events, bool signal)
{
   Indices chosen;
   for (std::size_t i = 0; i < events.truth.size(); ++i)
      if ((events.truth[i] > 0) == signal)
         chosen.push_back(i);
   return {{}, Select(events.score, chosen), Select(events.weight, chosen)};
}

/// The cut that makes the signal efficiency and the background rejection most alike.
double BalancedCut(const ScoredEvents &events)
{
   const RocCurve curve(events.truth, events.score, events.weight);
   const auto &passed = curve.Passed();
   const auto best = std::ranges::min_element(passed, {}, [&](const Yield &yield) {
      return std::abs(yield.s / curve.Total().s + yield.b / curve.Total().b - 1);
   });
   return curve.Cuts()[best - passed.begin()];
}

Counts ConfusionAt(double cut, const ScoredEvents &events)
{
   std::vector<double> truth, predicted;
   for (std::size_t i = 0; i < events.truth.size(); ++i) {
      truth.push_back(events.truth[i] > 0 ? 1 : 0);
      predicted.push_back(events.score[i] >= cut ? 1 : 0);
   }
   return ConfusionMatrix(truth, predicted, 2, events.weight);
}

std::vector<NamedTest> ClassifierTests(const ScoredEvents &train, const ScoredEvents &test)
{
   // A cut from either sample alone would be fitted to that sample's fluctuations.
   const double cut = (BalancedCut(train) + BalancedCut(test)) / 2;
   std::vector<NamedTest> tests;
   AddShapeTests(tests, "signal", OfClass(train, true), OfClass(test, true));
   AddShapeTests(tests, "background", OfClass(train, false), OfClass(test, false));
   tests.push_back({"confusion test", ConfusionTest(ConfusionAt(cut, train), ConfusionAt(cut, test))});
   return tests;
}

/// The events with their residuals as scores.
ScoredEvents Residuals(ScoredEvents events)
{
   for (std::size_t i = 0; i < events.score.size(); ++i)
      events.score[i] -= events.truth[i];
   return events;
}

/// Bin edges at the quantiles of both samples together.
std::vector<double> QuantileEdges(const std::vector<double> &a, const std::vector<double> &b)
{
   constexpr std::size_t kEventsPerBin = 20, kMostBins = 10;
   const std::size_t bins = std::clamp<std::size_t>(std::min(a.size(), b.size()) / kEventsPerBin, 2, kMostBins);
   std::vector<double> all = a;
   all.insert(all.end(), b.begin(), b.end());
   std::ranges::sort(all);

   std::vector<double> edges{-INFINITY};
   for (std::size_t bin = 1; bin < bins; ++bin)
      edges.push_back(all[bin * all.size() / bins]);
   edges.push_back(INFINITY);
   edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
   return edges;
}

std::vector<NamedTest> RegressionTests(const ScoredEvents &train, const ScoredEvents &test)
{
   const ScoredEvents a = Residuals(train), b = Residuals(test);
   std::vector<NamedTest> tests;
   AddShapeTests(tests, "residuals", a, b);
   const std::vector<double> edges = QuantileEdges(a.score, b.score);
   const TestResult binned = HistogramTest(Histogram(a.score, edges, a.weight), Histogram(b.score, edges, b.weight));
   tests.push_back({"histogram test of the residuals", binned});
   return tests;
}

std::string Finding(const Verdict &verdict, const std::string &worstTest)
{
   const std::string level = Text(" at the ", 100 * verdict.confidence, "% confidence level: ");
   const std::string p = verdict.pValue < 1e-4 ? "p < 0.0001" : Text("p = ", std::setprecision(2), verdict.pValue);
   if (verdict.generalised)
      return Text("No overtraining is seen", level, "training and test events look alike (", p, ").");
   return Text("Overtrained", level, "training and test events differ, most in the ", worstTest, " (", p, ").");
}

/// What may be done with the model, and what to try next.
std::string Advice(bool generalised, bool isKFold)
{
   const char *use = isKFold ? "The k-fold model is unbiased on data and on all simulation, its own sample included, "
                               "since each event is scored by a fold that did not train on it."
                             : "Never apply this model to its own training events: use others, or k folds.";
   const char *next = generalised ? "To do better, try tuning or more variables."
                                  : "To do better, try tuning, a simpler model (in an SVM, a lower C or gamma) or "
                                    "more events.";
   return Text(use, ' ', next);
}

Verdict Judge(const ScoredEvents &train, const ScoredEvents &test, double confidence, bool regression, bool isKFold)
{
   if (!(confidence > 0 && confidence < 1))
      throw InputError("The confidence level is ", confidence, ". Give a fraction between 0 and 1, such as 0.95.");
   const ScoredEvents seen = Checked(train, "training"), unseen = Checked(test, "test");
   Verdict verdict;
   verdict.tests = regression ? RegressionTests(seen, unseen) : ClassifierTests(seen, unseen);
   const auto worst = std::ranges::min(verdict.tests, {}, [](const NamedTest &one) { return one.result.pValue; });
   verdict.pValue = std::min(1.0, worst.result.pValue * verdict.tests.size()); // Bonferroni's correction
   verdict.confidence = confidence;
   verdict.generalised = verdict.pValue >= 1 - confidence;
   verdict.text = Text(Finding(verdict, worst.name), ' ', Advice(verdict.generalised, isKFold));
   return verdict;
}

/// Each class in a random order of its own, which is the same however the classes are interleaved.
Indices ShuffledByClass(Values truth, bool regression)
{
   Indices signal, others;
   for (std::size_t i = 0; i < truth.size(); ++i) {
      Indices &ofClass = !regression && truth[i] > 0 ? signal : others;
      ofClass.push_back(i);
   }
   Random random(0);
   random.Shuffle(others);
   random.Shuffle(signal);
   Append(others, signal);
   return others;
}

/// Picks for each event one of its two scores. Those that have both alternate within their class, in a random order.
Split IndependentHalves(Values truth, Values trainScore, Values testScore, bool regression)
{
   Split halves;
   bool signalGoesToTrain = false, otherGoesToTrain = false;
   for (const std::size_t i : ShuffledByClass(truth, regression)) {
      const bool hasTrain = !std::isnan(trainScore[i]), hasTest = !std::isnan(testScore[i]);
      bool toTrain = hasTrain;
      if (hasTrain && hasTest) {
         bool &turn = !regression && truth[i] > 0 ? signalGoesToTrain : otherGoesToTrain;
         toTrain = turn;
         turn = !turn;
      }
      if (toTrain)
         halves.train.push_back(i);
      else if (hasTest)
         halves.test.push_back(i);
   }
   return halves;
}

} // namespace

Verdict TestGeneralisation(const ScoredEvents &train, const ScoredEvents &test, double confidence, bool regression)
{
   return Judge(train, test, confidence, regression, false);
}

Verdict TestGeneralisation(Values truth, Values trainScore, Values testScore, Values weight, double confidence,
                           bool regression)
{
   CheckValues(truth, truth.size(), "labels");
   if (trainScore.size() != truth.size() || testScore.size() != truth.size())
      throw InputError("There are ", trainScore.size(), " training and ", testScore.size(), " test scores for ",
                       truth.size(), " events. Give one of each per event.");
   const auto weights = CheckedWeights(weight, truth.size());
   const auto [train, test] = IndependentHalves(truth, trainScore, testScore, regression);
   const ScoredEvents seen{Select(truth, train), Select(trainScore, train), Select(weights, train)};
   const ScoredEvents unseen{Select(truth, test), Select(testScore, test), Select(weights, test)};
   const bool allAreHeldOut = std::ranges::none_of(testScore, [](double score) { return std::isnan(score); });
   return Judge(seen, unseen, confidence, regression, allAreHeldOut);
}

} // namespace HepMargin::Stats
