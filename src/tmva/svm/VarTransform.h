#pragma once

// How KernelSVM lives with TMVA's option VarTransform.

#include "hepmargin/svm/sample/Preprocessing.h"

#include <TMVA/Event.h>
#include <TMVA/TransformationHandler.h>

#include <span>

namespace HepMargin {

/// VarTransform moves the placeholder like any other number, so it is looked for in the event as it was before.
void ReadVariables(const TMVA::Event &original, const TMVA::Event &transformed, const Svm::Preprocessing &preprocessing,
                   std::span<double> values);

/// Whether one variable's NaN would spread to others.
bool MixesVariables(const TMVA::TransformationHandler &handler);

/// Undoes the transformations of the targets. Of several, TMVA's InverseTransform undoes only the first.
const TMVA::Event *RestoreTargets(const TMVA::TransformationHandler &handler, const TMVA::Event *event);

} // namespace HepMargin
