#pragma once

// The names of a TMVA data set's variables.

#include <TMVA/DataSetInfo.h>

#include <string>
#include <vector>

namespace HepMargin {

/// Of a column that was added as "label := expression", these give the two sides.
std::vector<std::string> Expressions(const std::vector<TMVA::VariableInfo> &columns);
std::vector<std::string> VariableLabels(const TMVA::DataSetInfo &data);

/// Throws an InputError unless the Reader has the file's variables, in order. TMVA's own check says "FATAL error".
void CheckReadersVariables(const std::string &weightFile, const TMVA::DataSetInfo &data);

} // namespace HepMargin
