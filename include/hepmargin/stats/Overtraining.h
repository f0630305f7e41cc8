#pragma once

#include "hepmargin/stats/Values.h"

namespace HepMargin::Stats {

struct NamedTest {
   std::string name;
   TestResult result;
};

struct Verdict {
   std::vector<NamedTest> tests;
   double pValue = 1; ///< the smallest of the tests', times their number
   double confidence = 0.95;
   bool generalised = true; ///< no difference is seen at this confidence level
   std::string text;        ///< the same in words, what the model may be used for, and what to try next
};

/// Does a model treat its training events like new ones? The two samples must share no event. A classifier gets the
/// KS and tail tests for each class and the confusion test; a regression gets the KS, tail and histogram tests on its
/// residuals.
Verdict TestGeneralisation(const ScoredEvents &train, const ScoredEvents &test, double confidence = 0.95,
                           bool regression = false);

/// The same after cross-validation, where each event has both scores. To keep the samples independent, a random half
/// of the events gives its training score and the rest its out-of-fold score. Events with a NaN score are left out.
Verdict TestGeneralisation(Values truth, Values trainScore, Values testScore, Values weight, double confidence = 0.95,
                           bool regression = false);

} // namespace HepMargin::Stats
