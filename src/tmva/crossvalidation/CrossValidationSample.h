#pragma once

#include "hepmargin/stats/Splits.h"
#include "tmva/crossvalidation/LoadedEvents.h"

#include <TMVA/DataSetInfo.h>

#include <string>
#include <vector>

namespace HepMargin {

/// What is cross-validated: a loader's events, and what each output of a method is to predict.
struct CrossValidationSample : LoadedEvents {
   CrossValidationSample(TMVA::DataLoader &loader, const std::string &eventId);

   bool IsRegression() const { return analysis == TMVA::Types::kRegression; }

   const TMVA::DataSetInfo &data;
   TMVA::Types::EAnalysisType analysis;
   std::vector<std::string> outputs;       ///< what each adds to the method's title
   std::vector<std::vector<double>> truth; ///< for each output and event
   std::vector<double> classes, weight;    ///< for each event; of two classes, the signal is 1
   Table variables;
};

} // namespace HepMargin
