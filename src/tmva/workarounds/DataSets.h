#pragma once

// Data sets that TMVA has no way to make.

#include <TMVA/DataSet.h>
#include <TMVA/DataSetInfo.h>

#include <memory>

namespace HepMargin {

/// Has TMVA make the data set of a loader that has no trees, so that events can be put into it afterwards.
void CreateDataSetWithoutTrees(TMVA::DataSetInfo &data);

/// One event of zeros. A Reader answers −999 if a method's data set holds NaN, without asking the method. So a method
/// that takes NaN shows it this one.
std::unique_ptr<TMVA::DataSet> DataSetOfZeros(const TMVA::DataSetInfo &data);

} // namespace HepMargin
