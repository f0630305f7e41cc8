#pragma once

#include "hepmargin/svm/Model.h"

#include <string>

namespace HepMargin::Svm {

/// C++11 source of a class Read<name> that applies the model with the standard library alone. It has the interface of
/// TMVA's standalone classes. Characters of `name` that cannot stand in an identifier become '_'.
std::string StandaloneClass(const Model &model, std::string name);

} // namespace HepMargin::Svm
