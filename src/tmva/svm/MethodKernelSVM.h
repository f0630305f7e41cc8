#pragma once

#include "hepmargin/svm/RangeCheck.h"
#include "hepmargin/svm/Training.h"
#include "hepmargin/svm/kfold/Ensemble.h"
#include "hepmargin/tuning/SvmTuning.h"
#include "tmva/plugin/PluginMethod.h"
#include "tmva/svm/SvmOptionSlots.h"

#include <optional>

namespace HepMargin {

/// The TMVA method KernelSVM. It passes TMVA's options, events and XML to the core, and holds no algorithm itself.
class MethodKernelSVM : public PluginMethod {
public:
   static constexpr auto kType = static_cast<TMVA::Types::EMVA>(40);

   MethodKernelSVM(const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &options);
   MethodKernelSVM(TMVA::DataSetInfo &data, const TString &weightFile);
   /// Logs how many of the events that it scored were unlike those of the training.
   ~MethodKernelSVM() override;

   Bool_t HasAnalysisType(TMVA::Types::EAnalysisType type, UInt_t classes, UInt_t targets) override;
   void CheckSetup() override;
   void Train() override;
   void Reset() override { fModel.reset(); }

   std::map<TString, Double_t> OptimizeTuningParameters(TString figureOfMerit, TString fitType) override;
   void SetTuneParameters(std::map<TString, Double_t> values) override;
   void WriteMonitoringHistosToFile() const override;

   Double_t GetMvaValue(Double_t *errorLow = nullptr, Double_t *errorHigh = nullptr) override;
   const std::vector<Float_t> &GetMulticlassValues() override;
   const std::vector<Float_t> &GetRegressionValues() override;

   const TMVA::Ranking *CreateRanking() override;
   void MakeClass(const TString &path = "") const override;

   void AverageFolds() override;

   /// For one of several folds. Responses then leave the range check to the caller, which asks one fold for it.
   void LeaveRangeCheckToCaller() { fChecksRange = false; }
   void CheckRange(const TMVA::Event &event);

protected:
   bool KnowsIds() const override { return fModel && fModel->KnowsIds(); }

   std::vector<Double_t> GetMvaValues(Long64_t first = 0, Long64_t last = -1, Bool_t logProgress = false) override;

   void Init() override;
   void DeclareOptions() override;
   void ProcessOptions() override;
   void GetHelpMessage() const override;

   void AddWeightsXMLTo(void *parent) const override;
   void ReadWeightsFromXML(void *weights) override;

private:
   /// The training events, and a view of them.
   struct TrainingSet {
      Table events, targets;
      std::vector<double> weights;
      std::vector<int> labels;
      std::vector<std::string> variables, classes;

      Svm::Sample View() const { return {events, variables, weights, classes, labels, targets}; }
   };

   void CheckEvents();
   bool SwapsClasses() const;
   TrainingSet CollectTrainingSet();
   void Tune(const TrainingSet &set, Svm::Options options);
   unsigned Threads() const;
   const Svm::Ensemble &Trained() const;
   const TMVA::Event *ReadValues(const TMVA::Event &original);
   const TMVA::Event *Evaluate();

   Svm::Options fSvmOptions;
   SvmOptionSlots fSlots;
   std::optional<Svm::Ensemble> fModel;            ///< only one from a weight file may have several folds
   std::optional<Svm::RangeMonitor> fRangeMonitor; ///< of a model from a weight file
   bool fChecksRange = true;
   std::optional<Tuning::TunedSvm> fTuned;
   std::vector<double> fValues, fResponse;
   std::vector<Float_t> fOutput;
};

} // namespace HepMargin
