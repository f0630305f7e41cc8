#pragma once

#include "hepmargin/stats/Splits.h"
#include "tmva/crossvalidation/LoadedEvents.h"

#include <TMVA/DataSetInfo.h>

#include <functional>
#include <string>
#include <vector>

namespace HepMargin {

/// What is cross-validated: a loader's events, and what each output of a method is to predict.
struct CrossValidationSample : LoadedEvents {
   CrossValidationSample(TMVA::DataLoader &loader, const std::string &eventId);

   bool IsRegression() const { return analysis == TMVA::Types::kRegression; }

   /// Without ids, events with equal variables stay together: a Reader could not tell them apart.
   Stats::Splits Split(const std::function<Stats::Splits(Stats::Values classes, Stats::EventIds)> &make) const;

   const TMVA::DataSetInfo &data;
   TMVA::Types::EAnalysisType analysis;
   std::vector<std::string> outputs;       ///< what each adds to the method's title
   std::vector<std::vector<double>> truth; ///< for each output and event
   std::vector<double> classes, weight;    ///< for each event; of two classes, the signal is 1
};

} // namespace HepMargin
