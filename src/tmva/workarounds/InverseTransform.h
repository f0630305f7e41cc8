#pragma once

#include <TMVA/Event.h>
#include <TMVA/TransformationHandler.h>

namespace HepMargin {

/// Undoes VarTransform on an event's targets. Of several steps, TMVA's InverseTransform undoes only the first.
const TMVA::Event *RestoreTargets(const TMVA::TransformationHandler &handler, const TMVA::Event *event);

} // namespace HepMargin
