#pragma once

#include "hepmargin/core/Table.h"

#include <span>
#include <string>
#include <vector>

namespace HepMargin::Svm {

constexpr std::size_t kMaxEvents = 1'000'000'000;
constexpr std::size_t kMaxVariables = 10'000;
constexpr std::size_t kMaxClasses = 100;

/// Training events as the user has them. The numbers are not copied, and must outlive the training.
struct Sample {
   TableView events;
   std::vector<std::string> variables;
   std::span<const double> weights; ///< none means 1 each; 0 drops an event, which also makes a fold of a sample

   std::vector<std::string> classes; ///< none in regression; of two, the second is the signal
   std::span<const int> labels;      ///< indices into `classes`
   TableView targets;                ///< regression only

   bool IsRegression() const { return classes.empty(); }
   double WeightOf(int event) const { return weights.empty() ? 1 : weights[event]; }
   /// A regression counts as one class.
   int LabelOf(int event) const { return IsRegression() ? 0 : labels[event]; }
   std::size_t LabelCount() const { return IsRegression() ? 1 : classes.size(); }
};

/// Throws an InputError that names the first thing in the sample that cannot be trained on.
void CheckSample(const Sample &sample);

} // namespace HepMargin::Svm
