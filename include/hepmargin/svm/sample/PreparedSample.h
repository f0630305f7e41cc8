#pragma once

#include "hepmargin/svm/Options.h"
#include "hepmargin/svm/sample/Preprocessing.h"
#include "hepmargin/svm/sample/Sample.h"

#include <memory>
#include <string>
#include <vector>

namespace HepMargin::Svm {

/// A sample made ready for the solver. It has one row for each distinct event, in a seeded order that does not depend
/// on the order of the sample.
struct PreparedSample {
   Sample sample;
   std::shared_ptr<const std::vector<double>> truncatedWeights; ///< which `sample` points to, if any were too large
   Preprocessing preprocessing;
   Table features;
   std::vector<double> costs; ///< for C = 1
   std::vector<int> labels;
   Table targets;                       ///< standardised, with Scale
   std::vector<Scaling> targetScalings; ///< only centre and factor are used
   std::vector<int> ranks;              ///< a row's place when sorted by class and value: it picks the held-out events

   /// Row r stands for the events members[firstMember[r]] up to members[firstMember[r + 1]], with these shares.
   std::vector<int> firstMember, members;
   std::vector<double> shares;

   std::vector<std::string> notes; ///< what was found in the sample, and what was done about it

   int EventOf(int row) const { return members[firstMember[row]]; }
   int SizeOf(int row) const { return firstMember[row + 1] - firstMember[row]; }
};

/// Checks the sample, truncates extreme weights, merges equal events, cancels negative weights, sets the costs and
/// learns the preprocessing.
/// Of the options it reads Scale, Balance, Missing, NegWeights and Seed, so the result serves any kernel and any C.
PreparedSample Prepare(const Sample &sample, const Options &options);

} // namespace HepMargin::Svm
