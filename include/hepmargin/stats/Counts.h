#pragma once

#include "hepmargin/stats/Values.h"

namespace HepMargin::Stats {

/// Histograms of equal length, one after the other: one for each class of event.
struct Counts {
   std::vector<double> sumW;
   std::vector<double> sumW2; ///< empty for unweighted counts
   std::size_t rows = 1;
};

/// Rows are true classes and columns predicted ones, both numbered from 0.
Counts ConfusionMatrix(Values truth, Values predicted, std::size_t classes, Values weight = {});

/// Bins between rising edges. The first and last bins take the values beyond them.
Counts Histogram(Values values, Values edges, Values weight = {});

/// Tests that each row has the same shape in training and test: binomial for two columns, multinomial for more. The
/// parent distribution is the average of the two. Without weights the statistic is Pearson's χ², summed over rows.
TestResult HistogramTest(const Counts &train, const Counts &test);

/// HistogramTest for square matrices.
TestResult ConfusionTest(const Counts &train, const Counts &test);

} // namespace HepMargin::Stats
