#include "hepmargin/stats/Merit.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

namespace HepMargin::Stats {

namespace {

/// A smooth figure averages over the cuts that pass between 1 − kWindow and 1 + kWindow times as many events.
constexpr double kWindow = 0.3;

/// The best significance, with each cut's yields replaced by their mean over the window around it.
double SmoothSignificance(const RocCurve &curve, const Significance &significance)
{
   const auto &passed = curve.Passed();
   std::vector<double> sumS(passed.size() + 1), sumB(passed.size() + 1); // running sums over the cuts
   for (std::size_t i = 0; i < passed.size(); ++i) {
      sumS[i + 1] = sumS[i] + passed[i].s;
      sumB[i + 1] = sumB[i] + passed[i].b;
   }
   double highest = significance(curve.Total().s, curve.Total().b);
   for (std::size_t i = 1; i < passed.size(); ++i) {
      const std::size_t reach = std::min<std::size_t>(kWindow * i, passed.size() - 1 - i);
      const std::size_t begin = i - reach, end = i + reach + 1;
      const double s = (sumS[end] - sumS[begin]) / (end - begin);
      const double b = (sumB[end] - sumB[begin]) / (end - begin);
      if (s > 0 && b > 0 && passed[i].BackgroundEvents() >= kFewestBackgroundEvents)
         highest = std::max(highest, significance(s, b));
   }
   return highest;
}

double SmoothEfficiency(const RocCurve &curve, double rejection)
{
   constexpr int kSteps = 10;
   const double reach = kWindow * std::min(rejection, 1 - rejection);
   double sum = 0;
   for (int step = -kSteps; step <= kSteps; ++step)
      sum += curve.Efficiency(rejection + reach * step / kSteps).value;
   return sum / (2 * kSteps + 1);
}

} // namespace

Merit::Merit(const std::string &name)
{
   static const std::map<std::string, std::string> kAliases = {{"rocintegral", "auc"},
                                                               {"s/sqrt(s+b)", "significance"},
                                                               {"sigeffatbkgeff01", "efficiency@0.9"},
                                                               {"sigeffatbkgeff002", "efficiency@0.98"},
                                                               {"sigeffatbkgeff001", "efficiency@0.99"}};
   static const std::map<std::string, std::pair<Kind, std::string>> kWithoutParameter = {
      {"auc", {Kind::kAuc, "AUC"}},
      {"ams", {Kind::kAms, "AMS"}},
      {"significance", {Kind::kSOverSqrtSPlusB, "Significance"}},
      {"rmse", {Kind::kRmse, "RMSE"}}};

   std::string key = name;
   std::ranges::transform(key, key.begin(), [](unsigned char letter) { return std::tolower(letter); });
   if (kAliases.contains(key))
      key = kAliases.at(key);
   if (kWithoutParameter.contains(key)) {
      std::tie(fKind, fName) = kWithoutParameter.at(key);
      return;
   }
   const std::string prefix = "efficiency@";
   if (key.starts_with(prefix))
      fRejection = ParseNumber(key.substr(prefix.size())).value_or(0);
   if (!(fRejection > 0 && fRejection < 1))
      throw InputError("The figure of merit '", name,
                       "' is unknown. Give AUC, AMS, Significance, RMSE, or Efficiency@R with a background rejection R "
                       "between 0 and 1.");
   fKind = Kind::kEfficiency;
   fName = "Efficiency@" + key.substr(prefix.size());
}

Significance Merit::AsSignificance() const
{
   if (!IsSignificance())
      throw InputError("The figure of merit ", fName, " is not a significance. Give AMS or Significance.");
   if (fKind == Kind::kAms)
      return [](double s, double b) { return Ams(s, b); };
   return SOverSqrtSPlusB;
}

Estimate Merit::operator()(Values truth, Values score, Values weight) const
{
   if (IsRegression())
      return Rmse(truth, score, weight);
   const RocCurve curve(truth, score, weight);
   if (IsSignificance())
      return BestCut(curve, AsSignificance()).significance;
   return IsAuc() ? curve.Auc() : curve.Efficiency(fRejection);
}

double Merit::Smooth(Values truth, Values score, Values weight) const
{
   if (IsRegression() || IsAuc()) // every event, or every pair, counts a little: smooth already
      return (*this)(truth, score, weight).value;
   const RocCurve curve(truth, score, weight);
   return IsSignificance() ? SmoothSignificance(curve, AsSignificance()) : SmoothEfficiency(curve, fRejection);
}

Estimate Rmse(Values target, Values prediction, Values weight)
{
   CheckValues(target, target.size(), "targets");
   CheckValues(prediction, target.size(), "predictions");
   const auto weights = CheckedWeights(weight, target.size());
   const auto loss = [&](std::size_t i) { return std::pow(prediction[i] - target[i], 2); };
   double total = 0, mean = 0, variance = 0;
   for (std::size_t i = 0; i < target.size(); ++i) {
      total += weights[i];
      mean += weights[i] * loss(i);
   }
   CheckTotal(total, "the sample");
   mean /= total;
   for (std::size_t i = 0; i < target.size(); ++i)
      variance += std::pow(weights[i] / total * (loss(i) - mean), 2);
   const double rmse = std::sqrt(std::max(mean, 0.0));
   const double error = rmse > 0 ? std::sqrt(variance) / (2 * rmse) : 0; // propagated through the square root
   return {rmse, error};
}

} // namespace HepMargin::Stats
