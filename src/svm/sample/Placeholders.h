#pragma once

#include "hepmargin/svm/sample/Preprocessing.h"

#include <vector>

namespace HepMargin::Svm {

/// Finds the placeholders among one variable's values, such as −99 in a tagger that runs from 0 to 1, and sets the
/// limits of `scaling` beyond which a value counts as missing.
///
/// A placeholder is the lowest or the highest value, occurs more than once, and lies far from all the others.
void FindPlaceholders(std::vector<double> values, Scaling &scaling);

} // namespace HepMargin::Svm
