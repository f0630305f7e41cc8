#pragma once

#include "hepmargin/core/Table.h"

#include <span>

namespace HepMargin::Svm {

/// Whether many events are exactly equal to an event of the other class, as they are if all variables are discrete.
///
/// The hinge loss then gives every such point the decision ±1 of its majority, whatever its purity. Each row stands
/// for `sizes` equal events of one class, and no two rows of one class are equal.
bool HasManyMixedRows(TableView features, std::span<const int> sizes);

} // namespace HepMargin::Svm
