#pragma once

#include "hepmargin/svm/sample/Sample.h"

#include <span>
#include <string>
#include <vector>

namespace HepMargin::Svm {

/// The sample's weights, with any that would dominate its class cut down in size. It is empty if there is none such.
///
/// This is truncated importance sampling (Ionides, J. Comput. Graph. Stat. 17, 295): among n events, no weight may
/// exceed √n times the mean. Here that is the mean after the truncation, which the outliers themselves cannot set.
/// Only the `used` events count. A note names the heaviest event of each class that had one.
std::vector<double> TruncatedWeights(const Sample &sample, std::span<const int> used, std::vector<std::string> &notes);

/// Adds a note with each class's effective sample size, unless the events of each class all weigh the same.
void NoteEffectiveSizes(const Sample &sample, std::span<const int> used, std::vector<std::string> &notes);

} // namespace HepMargin::Svm
