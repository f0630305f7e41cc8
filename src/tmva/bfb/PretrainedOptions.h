#pragma once

// The options that BFB and an exported Keras model share. Both are trained already, and take the couplings as they are.

#include <TString.h>

namespace HepMargin {

/// TMVA ends a value at a blank, and writes it to XML as it is. This escapes the option Model as in a URL.
TString WithEscapedModel(const TString &options);

void RefuseVarTransform(const TString &options);

} // namespace HepMargin
