#pragma once

#include "hepmargin/svm/sample/Sample.h"

#include <optional>

namespace HepMargin::Svm {

/// Events of one class with the same variables and targets, and their summed weight.
struct EqualEvents {
   std::span<const int> events;
   double weight = 0;
};

/// Sorts `events` by class and value, and groups the equal ones. The groups point into `events`. One whose weights
/// cancel, up to rounding, is left out.
std::vector<EqualEvents> GroupEqualEvents(const Sample &sample, std::vector<int> &events,
                                          std::optional<double> missing);

} // namespace HepMargin::Svm
