#pragma once

// Missing values under TMVA's option VarTransform.

#include <TMVA/Event.h>
#include <TMVA/TransformationHandler.h>

#include <optional>
#include <span>

namespace HepMargin {

/// VarTransform moves the placeholder like any other number, so it is looked for in the event as it was before.
void ReadVariables(const TMVA::Event &original, const TMVA::Event &transformed, std::optional<double> placeholder,
                   std::span<double> values);

/// Whether one variable's NaN would spread to others.
bool MixesVariables(const TMVA::TransformationHandler &handler);

} // namespace HepMargin
