#include "tmva/crossvalidation/MethodCrossValidated.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Files.h"
#include "hepmargin/tmva/Plugin.h"
#include "tmva/plugin/TmvaXml.h"
#include "tmva/svm/MethodKernelSVM.h"

#include <TMVA/ClassifierFactory.h>
#include <TMVA/Tools.h>

#include <algorithm>
#include <filesystem>

namespace HepMargin {

namespace {

constexpr const char *kName = "CrossValidated";
constexpr const char *kFormatVersion = "2";

TMVA::IMethod *Create(const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &weightFile)
{
   if (!IsForReader(job, title))
      throw InputError("CrossValidated cannot be booked in a Factory. Book a method in HepMargin::CrossValidation.");
   return new MethodCrossValidated(data, weightFile);
}

[[maybe_unused]] const bool registered = RegisterMethod(MethodCrossValidated::kType, kName, Create);

std::string Attribute(void *node, const char *name)
{
   const char *value = TMVA::gTools().xmlengine().GetAttr(node, name);
   if (!value)
      throw ModelFileError("The weight file lacks the attribute ", name, ". Cross-validate again.");
   return value;
}

} // namespace

bool IsPythonMethod(const std::string &type)
{
   return type.starts_with("Py");
}

bool IsKnownMethod(const std::string &type)
{
   if (IsPythonMethod(type))
      Plugin::Load();
   return std::ranges::count(TMVA::ClassifierFactory::Instance().List(), type) > 0;
}

std::unique_ptr<TMVA::MethodBase> LoadMethod(const std::string &type, TMVA::DataSetInfo &data, const std::string &file)
{
   if (type == kName || !IsKnownMethod(type))
      throw ModelFileError("The folds' method, ", type, ", is not known to TMVA. Load its library first.");
   if (!file.ends_with(".xml") || !std::filesystem::is_regular_file(file))
      throw ModelFileError("The weight file ", file, " is missing. Keep the folds' files beside the main one.");
   CheckXmlFile(file);
   TMVA::IMethod *created = TMVA::ClassifierFactory::Instance().Create(type, data, file);
   std::unique_ptr<TMVA::MethodBase> method(dynamic_cast<TMVA::MethodBase *>(created));
   method->SetupMethod();
   method->DeclareCompatibilityOptions();
   method->ReadStateFromFile();
   return method;
}

MethodCrossValidated::MethodCrossValidated(const TString &job, const TString &title, TMVA::DataSetInfo &data)
   : PluginMethod(job, kType, title, data)
{
}

MethodCrossValidated::MethodCrossValidated(TMVA::DataSetInfo &data, const TString &weightFile)
   : PluginMethod(kType, data, weightFile)
{
}

void MethodCrossValidated::Save(Ensemble ensemble, TMVA::Types::EAnalysisType analysis, const std::string &file)
{
   fEnsemble = std::move(ensemble);
   SetupMethod();
   SetAnalysisType(analysis);
   SetWeightFileName(file);
   WriteStateToFile();
   CheckWritten(file);
}

void MethodCrossValidated::RequireModels() const
{
   if (!fEnsemble.choice)
      throw ModelFileError(GetName(), " has no models: its weight file has no <Weights>.");
}

void MethodCrossValidated::AverageFolds()
{
   RequireModels();
   fEnsemble.choice->SetAveragesNew(true);
}

/// The models whose responses are averaged for this event.
std::span<const int> MethodCrossValidated::Chosen(const TMVA::Event &event)
{
   RequireModels();
   fValues.resize(std::min(event.GetNVariables(), GetNVariables()));
   for (std::size_t k = 0; k < fValues.size(); ++k)
      fValues[k] = event.GetValue(k);
   const std::span<const int> chosen = fEnsemble.choice->ModelsFor(fValues, EventId());
   if (fRangeChecker)
      fRangeChecker->CheckRange(event);
   return chosen;
}

/// Each fold would count only the events that it scores.
void MethodCrossValidated::TakeOverRangeCheck()
{
   fRangeChecker = dynamic_cast<MethodKernelSVM *>(fModels.front().get());
   for (const auto &model : fModels)
      if (auto *svm = dynamic_cast<MethodKernelSVM *>(model.get()))
         svm->LeaveRangeCheckToCaller();
}

Double_t MethodCrossValidated::GetMvaValue(Double_t *errorLow, Double_t *errorHigh)
{
   NoErrorCalc(errorLow, errorHigh);
   const TMVA::Event &event = TakeEvent();
   const auto chosen = Chosen(event);
   double sum = 0;
   for (const int model : chosen)
      sum += fModels[model]->GetMvaValue(&event);
   return sum / chosen.size();
}

template <class Evaluate>
const std::vector<Float_t> &MethodCrossValidated::Average(Evaluate evaluate)
{
   const TMVA::Event &event = TakeEvent();
   const auto chosen = Chosen(event);
   fOutput.clear();
   for (const int model : chosen) {
      const std::vector<Float_t> &values = evaluate(*fModels[model], event);
      fOutput.resize(values.size());
      for (std::size_t k = 0; k < values.size(); ++k)
         fOutput[k] += values[k] / chosen.size();
   }
   return fOutput;
}

const std::vector<Float_t> &MethodCrossValidated::GetMulticlassValues()
{
   return Average([](TMVA::MethodBase &model, const TMVA::Event &) -> auto & { return model.GetMulticlassValues(); });
}

const std::vector<Float_t> &MethodCrossValidated::GetRegressionValues()
{
   return Average(
      [](TMVA::MethodBase &model, const TMVA::Event &event) -> auto & { return model.GetRegressionValues(&event); });
}

void MethodCrossValidated::AddWeightsXMLTo(void *parent) const
{
   auto &tools = TMVA::gTools();
   void *weights = tools.AddChild(parent, "Weights");
   tools.AddAttr(weights, "FormatVersion", kFormatVersion);
   tools.AddAttr(weights, "Method", fEnsemble.type.c_str());
   for (const std::string &file : fEnsemble.files)
      tools.AddAttr(tools.AddChild(weights, "Fold"), "File", file.c_str());
   AppendXml(weights, fEnsemble.choice->Xml());
}

void MethodCrossValidated::ReadWeightsFromXML(void *weights)
{
   auto &tools = TMVA::gTools();
   const std::string version = Attribute(weights, "FormatVersion");
   if (version != "1" && version != kFormatVersion)
      throw ModelFileError("The weight file has format version ", version, ", and this release reads versions up to ",
                           kFormatVersion, ". Update hepmargin.");
   fEnsemble = {};
   fEnsemble.type = Attribute(weights, "Method");
   fRangeChecker = nullptr;
   fModels.clear();
   const auto folder = std::filesystem::path(GetWeightFileName().Data()).parent_path();
   for (void *fold = tools.GetChild(weights, "Fold"); fold; fold = tools.GetNextChild(fold, "Fold")) {
      fEnsemble.files.push_back(std::filesystem::path(Attribute(fold, "File")).filename());
      fModels.push_back(LoadMethod(fEnsemble.type, DataInfo(), folder / fEnsemble.files.back()));
   }
   fEnsemble.choice = Stats::FoldChoice::FromXml(XmlText(weights), GetNVariables(), fModels.size());
   TakeOverRangeCheck();
   const auto *first = dynamic_cast<const PluginMethod *>(fModels.front().get());
   if (first && first->TakesNaN())
      LetNaNThrough();
}

} // namespace HepMargin
