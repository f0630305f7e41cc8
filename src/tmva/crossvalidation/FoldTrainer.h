#pragma once

#include "tmva/crossvalidation/CrossValidationSample.h"
#include "tmva/crossvalidation/FoldData.h"
#include "tmva/workarounds/QuietTmva.h"

#include <TMVA/Factory.h>
#include <TMVA/MethodBase.h>

#include <memory>
#include <string>
#include <vector>

namespace HepMargin {

struct Booking {
   std::string method, title, options;
};

/// One method trained on some of the events.
class FoldTrainer {
public:
   /// With a `folder`, the model is written to a weight file there, and the scores come from reading that back.
   FoldTrainer(const std::string &job, const CrossValidationSample &sample, const Booking &booking,
               const Stats::Indices &train, const std::string &folder = "");

   /// For each output of the method, its value for each of the chosen events.
   std::vector<std::vector<double>> Score(const Stats::Indices &chosen);

   /// Writes the search of a KernelSVM that has tuned itself to a folder of this name.
   void WriteTuning(TDirectory &parent, const std::string &name);

   TMVA::DataSetInfo &Data() { return fData; }
   std::string Type() const { return fMethod->GetMethodTypeName().Data(); }
   std::string WeightFile() const { return fMethod->GetWeightFileName().Data(); }

private:
   void Train(const Booking &booking, const std::string &folder);

   const CrossValidationSample &fSample;
   QuietTmva fQuiet;
   FoldData fData;
   TMVA::Factory fFactory;
   TMVA::MethodBase *fTrained = nullptr;      ///< which the Factory owns
   std::unique_ptr<TMVA::MethodBase> fReread; ///< from the weight file, if one was written
   TMVA::MethodBase *fMethod = nullptr;       ///< the one of those two that gives the scores
};

} // namespace HepMargin
