#pragma once

#include "hepmargin/stats/Sample.h"

#include <TMVA/DataLoader.h>
#include <TMVA/Event.h>
#include <TMVA/Factory.h>
#include <TMVA/MethodBase.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace HepMargin {

struct Booking {
   std::string method, title, options;
};

/// One method trained on some of the events. While it lives, it has the loader's data set and TMVA's voice; it gives
/// both back as they were.
class FoldTrainer {
public:
   /// With `keep`, the model is written to a weight file, and the scores come from reading that back.
   FoldTrainer(const std::string &job, TMVA::DataLoader &loader, TMVA::Types::EAnalysisType analysis,
               const Booking &booking, const std::vector<TMVA::Event> &events, const Stats::Indices &train, bool keep);

   /// For each output of the method, its value for each of the chosen events.
   std::vector<std::vector<double>> Score(const Stats::Indices &chosen);

   /// Writes the search of a KernelSVM that has tuned itself to a folder of this name.
   void WriteTuning(TDirectory &parent, const std::string &name);

   std::string Type() const { return fMethod->GetMethodTypeName().Data(); }
   std::string WeightFile() const { return fMethod->GetWeightFileName().Data(); }

private:
   class Loan {
   public:
      Loan(TMVA::DataSetInfo &data, TMVA::Types::EAnalysisType analysis, std::string title);
      ~Loan();
      Loan(const Loan &) = delete;

      void Set(TMVA::Types::ETreeType type, std::vector<TMVA::Event> events);

   private:
      bool fWasSilent, fHadColour, fHadBar;
      TMVA::DataSet *fSet;
      TMVA::Types::EAnalysisType fAnalysis;
      std::string fTitle;
      std::array<std::vector<TMVA::Event *>, 2> fOriginal;
      std::array<std::vector<TMVA::Event>, 2> fLent;
   };

   TMVA::DataSetInfo &fData;
   TMVA::Types::EAnalysisType fAnalysis;
   const std::vector<TMVA::Event> &fEvents;
   Loan fLoan;
   std::unique_ptr<TMVA::Factory> fFactory;
   std::unique_ptr<TMVA::MethodBase> fReread;
   TMVA::MethodBase *fTrained = nullptr, *fMethod = nullptr;
};

/// The weights of all events of the cross-validation that is now training, summed by class; else empty. A method that
/// tunes on a significance needs these yields, which NormMode hides from it.
const std::vector<double> &CrossValidatedYields();

} // namespace HepMargin
