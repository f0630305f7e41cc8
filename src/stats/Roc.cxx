#include "hepmargin/stats/Roc.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace HepMargin::Stats {

namespace {

double Square(double value)
{
   return value * value;
}

/// n / (n − 1) for the effective size n: a variance about a fitted mean is too small by this much.
double BesselCorrection(double sum, double squares)
{
   const double size = sum * sum / squares;
   return size >= 2 ? size / (size - 1) : 2;
}

/// The variance of the fraction passed / total.
double FractionVariance(double passed, double passed2, double total, double total2)
{
   const double fraction = passed / total;
   return (Square(1 - fraction) * passed2 + Square(fraction) * (total2 - passed2)) / Square(total);
}

} // namespace

RocCurve::RocCurve(Values label, Values score, Values weight)
{
   CheckValues(label, label.size(), "labels");
   CheckValues(score, label.size(), "scores");
   const auto weights = CheckedWeights(weight, label.size());
   const Indices order = SortedOrder(score);
   // Gathering first lets the cache misses overlap.
   const auto labels = Select(label, order);
   const auto scores = Select(score, order);
   const auto sortedWeights = Select(weights, order);

   fCuts.reserve(order.size() + 1);
   fPassed.reserve(order.size() + 1);
   fCuts.push_back(std::numeric_limits<double>::infinity());
   fPassed.emplace_back();
   Yield passed;
   for (std::size_t i = order.size(); i-- > 0;) {
      passed.Add(labels[i], sortedWeights[i]);
      const bool endsTie = i == 0 || scores[i - 1] != scores[i];
      if (endsTie) {
         fCuts.push_back(scores[i]);
         fPassed.push_back(passed);
      }
   }
   CheckTotal(passed.s, "the signal");
   CheckTotal(passed.b, "the background");
}

Estimate RocCurve::Auc() const
{
   const Yield &total = Total();
   // The shares of the signal above the score of cut i, and of the background below it. A tie counts half.
   const auto signalAbove = [&](std::size_t i) { return (fPassed[i - 1].s + fPassed[i].s) / (2 * total.s); };
   const auto backgroundBelow = [&](std::size_t i) { return 1 - (fPassed[i - 1].b + fPassed[i].b) / (2 * total.b); };

   double auc = 0;
   for (std::size_t i = 1; i < fPassed.size(); ++i)
      auc += (fPassed[i].b - fPassed[i - 1].b) * signalAbove(i);
   auc /= total.b;

   double fromSignal = 0, fromBackground = 0;
   for (std::size_t i = 1; i < fPassed.size(); ++i) {
      const Yield tied = fPassed[i] - fPassed[i - 1];
      fromSignal += tied.s2 * Square(backgroundBelow(i) - auc);
      fromBackground += tied.b2 * Square(signalAbove(i) - auc);
   }
   const double signalVariance = fromSignal / Square(total.s) * BesselCorrection(total.s, total.s2);
   const double backgroundVariance = fromBackground / Square(total.b) * BesselCorrection(total.b, total.b2);
   return {auc, std::sqrt(signalVariance + backgroundVariance)};
}

/// The point of the curve with this background efficiency, interpolated between two cuts.
Yield RocCurve::AtBackground(double efficiency) const
{
   const double wanted = efficiency * Total().b;
   const auto beyond = std::find_if(fPassed.begin() + 1, fPassed.end(), [&](const Yield &y) { return y.b > wanted; });
   if (beyond == fPassed.end())
      return Total();
   const Yield &before = *std::prev(beyond);
   const Yield step = *beyond - before;
   const double part = (wanted - before.b) / step.b;
   return {before.s + part * step.s, wanted, before.s2 + part * step.s2, before.b2 + part * step.b2};
}

Estimate RocCurve::Efficiency(double rejection) const
{
   if (!(rejection > 0 && rejection < 1))
      throw InputError("The background rejection is ", rejection, ". Give a fraction between 0 and 1, such as 0.99.");
   const Yield &total = Total();
   const double background = 1 - rejection;
   const Yield at = AtBackground(background);
   const double signalVariance = FractionVariance(at.s, at.s2, total.s, total.s2);

   // The cut itself is uncertain: move it by the error of the background's efficiency, and see what the signal does.
   const double shift = std::sqrt(FractionVariance(at.b, at.b2, total.b, total.b2));
   const Yield looser = AtBackground(background + shift);
   const Yield tighter = AtBackground(std::max(0.0, background - shift));
   const double errorFromCut = (looser.s - tighter.s) / (2 * total.s);
   return {at.s / total.s, std::sqrt(signalVariance + Square(errorFromCut))};
}

Estimate RocAuc(Values label, Values score, Values weight)
{
   return RocCurve(label, score, weight).Auc();
}

} // namespace HepMargin::Stats
