#pragma once

#include "hepmargin/stats/FoldChoice.h"
#include "tmva/plugin/PluginMethod.h"

#include <memory>
#include <string>
#include <vector>

namespace HepMargin {

class MethodKernelSVM;

/// Whether this is the name of one of ROOT's Python methods, such as PyKeras.
bool IsPythonMethod(const std::string &type);

/// Whether TMVA can make a method of this name. The library of ROOT's Python methods is loaded if one is asked for.
bool IsKnownMethod(const std::string &type);

/// Reads a weight file as TMVA::Reader does.
std::unique_ptr<TMVA::MethodBase> LoadMethod(const std::string &type, TMVA::DataSetInfo &data, const std::string &file);

/// What TMVA::Reader books from the weight file of a HepMargin::CrossValidation. Each event gets the fold that
/// Stats::FoldChoice names.
class MethodCrossValidated : public PluginMethod {
public:
   static constexpr auto kType = static_cast<TMVA::Types::EMVA>(42);

   struct Ensemble {
      std::string type;               ///< TMVA's name for the folds' method
      std::vector<std::string> files; ///< their weight files, which lie beside this method's
      std::optional<Stats::FoldChoice> choice;
   };

   MethodCrossValidated(const TString &job, const TString &title, TMVA::DataSetInfo &data);
   MethodCrossValidated(TMVA::DataSetInfo &data, const TString &weightFile);

   void Save(Ensemble ensemble, TMVA::Types::EAnalysisType analysis, const std::string &file);
   void AverageFolds() override;

   Double_t GetMvaValue(Double_t *errorLow = nullptr, Double_t *errorHigh = nullptr) override;
   const std::vector<Float_t> &GetMulticlassValues() override;
   const std::vector<Float_t> &GetRegressionValues() override;

   Bool_t HasAnalysisType(TMVA::Types::EAnalysisType, UInt_t, UInt_t) override { return true; }
   void Train() override {}
   const TMVA::Ranking *CreateRanking() override { return nullptr; }

protected:
   bool KnowsIds() const override { return fEnsemble.choice && fEnsemble.choice->KnowsIds(); }

   void Init() override {}
   void DeclareOptions() override {}
   void ProcessOptions() override {}
   void GetHelpMessage() const override {}

   void AddWeightsXMLTo(void *parent) const override;
   void ReadWeightsFromXML(void *weights) override;

private:
   std::span<const int> Chosen(const TMVA::Event &event);
   void RequireModels() const;
   void TakeOverRangeCheck();
   template <class Evaluate>
   const std::vector<Float_t> &Average(Evaluate evaluate);

   Ensemble fEnsemble;
   std::vector<std::unique_ptr<TMVA::MethodBase>> fModels;
   MethodKernelSVM *fRangeChecker = nullptr; ///< the first fold, if the folds are of that method
   std::vector<double> fValues;
   std::vector<Float_t> fOutput;
};

} // namespace HepMargin
