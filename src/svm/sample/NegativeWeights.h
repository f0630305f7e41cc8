#pragma once

#include "hepmargin/core/Table.h"

#include <span>

namespace HepMargin::Svm {

/// What is left of a weight counts as nothing below this share of it. TMVA keeps weights in single precision.
constexpr double kCancelled = 1e-6;

/// Takes each negative weight out of the nearest positive ones, nearest first. The total is kept, and so is the
/// weighted distribution, down to the distance between neighbours. The total must be positive.
///
/// Neighbours are sought within cells of a few thousand events, and in ever larger cells for a weight that its own
/// cannot absorb, so that the time grows as n log n.
void CancelNegativeWeights(TableView positions, std::span<double> weights);

} // namespace HepMargin::Svm
