#pragma once

// What BFB and an exported Keras model share: they are trained already, and take the couplings as they are.

#include <TMVA/DataSetInfo.h>

#include <string>
#include <vector>

namespace HepMargin {

/// TMVA ends a value at a blank, and writes it to XML as it is. This escapes the option Model as in a URL.
TString WithEscapedModel(const TString &options);

std::vector<std::string> VariableLabels(const TMVA::DataSetInfo &data);

void RefuseVarTransform(const TString &options);

} // namespace HepMargin
