#pragma once

#include "hepmargin/stats/Values.h"

#include <TMVA/DataLoader.h>
#include <TMVA/DataSetInfo.h>
#include <TMVA/Event.h>

#include <vector>

namespace HepMargin {

/// One fold's training events as a data set of its own, so that the user's loader and its results stay untouched.
class FoldData : public TMVA::DataSetInfo {
public:
   /// It takes the name, the variables, the classes and NormMode of `original`.
   FoldData(const TMVA::DataSetInfo &original, const std::vector<TMVA::Event> &events, const Stats::Indices &train);

   TMVA::DataLoader &Loader() { return fLoader; }

   /// Makes the chosen events the test sample.
   void SetTestEvents(const Stats::Indices &chosen);

   /// The weights of all folds, summed by class. Tuning on a significance needs them, and NormMode hides them.
   const std::vector<double> &Yields() const { return fYields; }

private:
   void SetEvents(TMVA::Types::ETreeType type, const Stats::Indices &chosen, const std::vector<double> &factors);
   std::vector<double> NormalisingFactors(const Stats::Indices &train) const;

   TMVA::DataLoader fLoader;
   const std::vector<TMVA::Event> &fEvents;
   std::vector<double> fYields;
};

} // namespace HepMargin
