#pragma once

#include "hepmargin/stats/Significance.h"

namespace HepMargin::Stats {

/// A figure of merit. `truth` is the label, or the target of a regression.
class Merit {
public:
   /// In any case of letters: "AUC", "AMS", "Significance" for s/√(s+b), "Efficiency@0.99" for the signal efficiency
   /// at that background rejection, or "RMSE". TMVA's "ROCIntegral" and "SigEffAtBkgEff01" and its kin are known too.
   explicit Merit(const std::string &name = "AUC");

   const std::string &Name() const { return fName; }
   bool IsRegression() const { return fKind == Kind::kRmse; }
   bool HigherIsBetter() const { return !IsRegression(); }
   /// Whether it is the significance of a selection, and so depends on the yields and not only on the shapes.
   bool IsSignificance() const { return fKind == Kind::kAms || fKind == Kind::kSOverSqrtSPlusB; }
   bool IsAuc() const { return fKind == Kind::kAuc; }
   Significance AsSignificance() const;

   /// The figure on these events; a significance is that of their best cut.
   Estimate operator()(Values truth, Values score, Values weight = {}) const;

   /// The figure averaged over neighbouring cuts, so that it does not jump as one event crosses a cut.
   double Smooth(Values truth, Values score, Values weight = {}) const;

private:
   enum class Kind { kAuc, kAms, kSOverSqrtSPlusB, kEfficiency, kRmse };
   Kind fKind = Kind::kAuc;
   double fRejection = 0;
   std::string fName;
};

/// The weighted root-mean-square error.
Estimate Rmse(Values target, Values prediction, Values weight = {});

} // namespace HepMargin::Stats
