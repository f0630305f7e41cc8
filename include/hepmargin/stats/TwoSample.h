#pragma once

#include "hepmargin/stats/Values.h"

namespace HepMargin::Stats {

/// The unbinned Kolmogorov–Smirnov test: the largest gap between the two cumulative distributions.
///
/// Without weights the p-value is exact up to 10,000 events a sample, ties included. With weights it comes from a
/// permutation test, since no formula holds once weights depend on the value. It is then good to 10% of itself down to
/// 0.05, to 30% down to 0.005, and extrapolated below. The same input always gives the same result.
TestResult KsTest(Values a, Values b, Values weightA = {}, Values weightB = {});

/// A test with its power in the tails. It compares the fractions of `a` and `b` beyond a series of cuts, from the
/// outermost few events on either side to the median. The statistic is the largest likelihood-ratio significance, in
/// standard deviations. The p-value allows for the look-elsewhere effect, and is found as that of the weighted KsTest.
TestResult TailTest(Values a, Values b, Values weightA = {}, Values weightB = {});

} // namespace HepMargin::Stats
