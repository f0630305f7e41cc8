#pragma once

#include "hepmargin/svm/sample/PreparedSample.h"

namespace HepMargin::Svm {

/// Whether a variable is constant but for rounding, as a particle's mass is when it is recomputed from E and p.
/// Standardising would blow that noise up, and a Reader's single precision would then move every event out of range.
///
/// Its values typically differ by less than single precision resolves, and it is not correlated with any class or
/// target. A variable with a large offset can meet the first condition, but not the second if it matters.
bool IsRoundingNoise(const PreparedSample &prepared, std::size_t variable);

} // namespace HepMargin::Svm
