#pragma once

#include "hepmargin/stats/Roc.h"

#include <functional>

namespace HepMargin::Stats {

/// A significance as a function of the signal and background yields.
using Significance = std::function<double(double s, double b)>;

/// The approximate median significance √(2((s + b + r) ln(1 + s / (b + r)) − s)), with r the regulariser.
double Ams(double s, double b, double regulariser = 10);

/// s / √(s + b).
double SOverSqrtSPlusB(double s, double b);

/// The significance of a selection, with the error that its finite number of events gives.
Estimate SignificanceOf(const Yield &passed, const Significance &significance);

/// A cut is only considered if this many effective background events pass it. Fewer, and the "best" cut is the one
/// just above the last heavy event.
inline constexpr double kFewestBackgroundEvents = 10;

struct Selection {
   double cut = 0; ///< events with score ≥ cut pass
   Yield passed;
   Estimate significance;
};

/// The cut of highest significance. The figure is too high for new events, as the cut is fitted to these.
Selection BestCut(const RocCurve &curve, const Significance &significance);

/// The weights of some events, scaled so that their signal and background have the yields of all events.
std::vector<double> AtFullYield(Values label, Values weight, const Indices &events);

/// An unbiased significance: each fold is selected with the cut that is best on the others. The cut that is returned
/// is the median of these.
Selection OutOfFoldCut(Values label, Values score, Values weight, std::span<const int> fold,
                       const Significance &significance);

} // namespace HepMargin::Stats
