#pragma once

#include "hepmargin/net/Classifier.h"
#include "tmva/plugin/PluginMethod.h"

#include <optional>

namespace HepMargin {

/// The TMVA method BFB. It applies a classifier that was trained in Python, and holds no algorithm itself.
class MethodBFB : public PluginMethod {
public:
   static constexpr auto kType = static_cast<TMVA::Types::EMVA>(41);

   MethodBFB(const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &options);
   MethodBFB(TMVA::DataSetInfo &data, const TString &weightFile);

   Bool_t HasAnalysisType(TMVA::Types::EAnalysisType type, UInt_t classes, UInt_t targets) override;
   void CheckSetup() override;
   void Train() override;

   Double_t GetMvaValue(Double_t *errorLow = nullptr, Double_t *errorHigh = nullptr) override;

   const TMVA::Ranking *CreateRanking() override { return nullptr; }
   void MakeClass(const TString &path = "") const override;

protected:
   void Init() override { SetSignalReferenceCut(0.5); }
   void DeclareOptions() override;
   void ProcessOptions() override;
   void GetHelpMessage() const override;

   void AddWeightsXMLTo(void *parent) const override;
   void ReadWeightsFromXML(void *weights) override;

private:
   const Net::Classifier &Loaded() const;

   TString fModelOption, fOutputOption = "Probability";
   std::optional<Net::Classifier> fClassifier;
   Net::Output fOutput = Net::Output::kProbability;
   std::vector<double> fValues;
};

} // namespace HepMargin
