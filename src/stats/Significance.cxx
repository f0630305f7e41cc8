#include "hepmargin/stats/Significance.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace HepMargin::Stats {

namespace {

/// Negative weights can take a small selection's yield below zero.
double Clamped(const Significance &significance, double s, double b)
{
   return s > 0 ? significance(s, std::max(b, 0.0)) : 0;
}

/// (1 + x) ln(1 + x) − x. For a small x that cancels to nothing, so the series is used.
double PoissonDeviance(double x)
{
   if (x < 1e-4)
      return x * x * (0.5 - x / 6 + x * x / 12);
   return (1 + x) * std::log1p(x) - x;
}

void CheckYields(double s, double b)
{
   if (!(s >= 0 && b >= 0 && std::isfinite(s + b)))
      throw InputError("The yields are s = ", s, " and b = ", b, ". Both must be finite and not negative.");
}

} // namespace

double Ams(double s, double b, double regulariser)
{
   CheckYields(s, b);
   const double background = b + regulariser;
   if (!(regulariser >= 0 && background > 0 && std::isfinite(background)))
      throw InputError("AMS is undefined for b = ", b, " with the regulariser ", regulariser, ". Give a positive one.");
   return std::sqrt(2 * background * PoissonDeviance(s / background));
}

double SOverSqrtSPlusB(double s, double b)
{
   CheckYields(s, b);
   return s > 0 ? s / std::sqrt(s + b) : 0;
}

Estimate SignificanceOf(const Yield &passed, const Significance &significance)
{
   constexpr double kStep = 1e-4; // of a standard deviation
   const double value = Clamped(significance, passed.s, passed.b);
   const double fromSignal = Clamped(significance, passed.s + kStep * std::sqrt(passed.s2), passed.b) - value;
   const double fromBackground = Clamped(significance, passed.s, passed.b + kStep * std::sqrt(passed.b2)) - value;
   return {value, std::hypot(fromSignal, fromBackground) / kStep};
}

Selection BestCut(const RocCurve &curve, const Significance &significance)
{
   const auto &passed = curve.Passed();
   std::size_t best = passed.size() - 1;
   double highest = Clamped(significance, passed[best].s, passed[best].b);
   for (std::size_t i = 1; i < passed.size(); ++i) {
      if (passed[i].BackgroundEvents() < kFewestBackgroundEvents)
         continue;
      const double value = Clamped(significance, passed[i].s, passed[i].b);
      if (value > highest) {
         highest = value;
         best = i;
      }
   }
   return {curve.Cuts()[best], passed[best], SignificanceOf(passed[best], significance)};
}

std::vector<double> AtFullYield(Values label, Values weight, const Indices &events)
{
   const auto weights = CheckedWeights(weight, label.size());
   Yield all, some;
   for (std::size_t i = 0; i < label.size(); ++i)
      all.Add(label[i], weights[i]);
   for (const std::size_t i : events)
      some.Add(label[i], weights[i]);
   CheckTotal(some.s, "the signal in one part of the sample");
   CheckTotal(some.b, "the background in one part of the sample");
   auto scaled = Select(weights, events);
   for (std::size_t i = 0; i < events.size(); ++i)
      scaled[i] *= label[events[i]] > 0 ? all.s / some.s : all.b / some.b;
   return scaled;
}

Selection OutOfFoldCut(Values label, Values score, Values weight, std::span<const int> fold,
                       const Significance &significance)
{
   CheckValues(label, label.size(), "labels");
   CheckValues(score, label.size(), "scores");
   const auto weights = CheckedWeights(weight, label.size());
   if (fold.size() != label.size())
      throw InputError("There are ", fold.size(), " fold numbers for ", label.size(), " events. Give one per event.");

   // Each cut costs a pass over the sample, so very many folds share ten cuts.
   constexpr std::size_t kMostCuts = 10;
   std::map<int, std::size_t> groupOf;
   for (const int number : fold)
      groupOf.try_emplace(number, groupOf.size() % kMostCuts);
   if (groupOf.size() < 2)
      throw InputError("All events lie in one fold, so none is left to choose the cut on. Give at least two folds.");

   Yield passed;
   std::vector<double> cuts;
   for (std::size_t group = 0; group < std::min(groupOf.size(), kMostCuts); ++group) {
      Indices inside, outside;
      for (std::size_t i = 0; i < fold.size(); ++i) {
         if (groupOf[fold[i]] == group)
            inside.push_back(i);
         else
            outside.push_back(i);
      }
      const RocCurve others(Select(label, outside), Select(score, outside), AtFullYield(label, weights, outside));
      cuts.push_back(BestCut(others, significance).cut);
      for (const std::size_t i : inside)
         if (score[i] >= cuts.back())
            passed.Add(label[i], weights[i]);
   }
   return {Median(cuts), passed, SignificanceOf(passed, significance)};
}

} // namespace HepMargin::Stats
