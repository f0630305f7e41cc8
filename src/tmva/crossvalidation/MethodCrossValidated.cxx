#include "tmva/crossvalidation/MethodCrossValidated.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Files.h"
#include "tmva/plugin/MethodInterface.h"

#include <TMVA/ClassifierFactory.h>
#include <TMVA/Tools.h>

#include <algorithm>
#include <filesystem>

namespace HepMargin {

namespace {

constexpr const char *kName = "CrossValidated";
constexpr const char *kFormatVersion = "1";

TMVA::IMethod *Create(const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &weightFile)
{
   if (!job.IsNull() || !title.IsNull())
      throw InputError("CrossValidated cannot be booked in a Factory. Book a method in HepMargin::CrossValidation.");
   return new MethodCrossValidated(data, weightFile);
}

[[maybe_unused]] const bool registered = [] {
   TMVA::Types::Instance().AddTypeMapping(MethodCrossValidated::kType, kName);
   return TMVA::ClassifierFactory::Instance().Register(kName, Create);
}();

std::string Attribute(void *node, const char *name)
{
   const char *value = TMVA::gTools().xmlengine().GetAttr(node, name);
   if (!value)
      throw ModelFileError("The weight file lacks the attribute ", name, ". Cross-validate again.");
   return value;
}

} // namespace

std::unique_ptr<TMVA::MethodBase> LoadMethod(const std::string &type, TMVA::DataSetInfo &data, const std::string &file)
{
   auto &methods = TMVA::ClassifierFactory::Instance();
   if (type == kName || std::ranges::count(methods.List(), type) == 0)
      throw ModelFileError("The folds' method, ", type, ", is not known to TMVA. Load its library first.");
   if (!file.ends_with(".xml") || !std::filesystem::is_regular_file(file))
      throw ModelFileError("The weight file ", file, " is missing. Keep the folds' files beside the main one.");
   CheckXmlFile(file);
   std::unique_ptr<TMVA::MethodBase> method(dynamic_cast<TMVA::MethodBase *>(methods.Create(type, data, file)));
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

void MethodCrossValidated::BindEventId(const ULong64_t *id)
{
   if (!fEnsemble.seen.HasIds())
      throw InputError(GetName(), " was cross-validated without the option EventId, so it knows no ids.");
   fId = id;
}

std::span<const int> MethodCrossValidated::Chosen(const TMVA::Event &event) const
{
   if (fModels.empty())
      throw ModelFileError(GetName(), " has no models: its weight file has no <Weights>.");
   const SeenEvents &seen = fEnsemble.seen;
   if (const auto unseen = fId ? seen.ModelsFor(*fId) : seen.ModelsFor(event); !unseen.empty())
      return unseen;
   if (fEnsemble.averageNew)
      return fAll;
   return {&fAll[Stats::FoldOfId(fId ? *fId : seen.Fingerprint(event), fAll.size())], 1};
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
   tools.AddAttr(weights, "NewEvents", fEnsemble.averageNew ? "Average" : "Fold");
   for (const std::string &file : fEnsemble.files)
      tools.AddAttr(tools.AddChild(weights, "Fold"), "File", file.c_str());
   fEnsemble.seen.AddXmlTo(weights);
}

void MethodCrossValidated::ReadWeightsFromXML(void *weights)
{
   auto &tools = TMVA::gTools();
   if (const std::string version = Attribute(weights, "FormatVersion"); version != kFormatVersion)
      throw ModelFileError("The weight file has format version ", version, ", and this release reads version ",
                           kFormatVersion, ". Update hepmargin.");
   fEnsemble = {Attribute(weights, "Method"), {}, Attribute(weights, "NewEvents") != "Fold", {}};
   fModels.clear();
   fAll.clear();
   const auto folder = std::filesystem::path(GetWeightFileName().Data()).parent_path();
   for (void *fold = tools.GetChild(weights, "Fold"); fold; fold = tools.GetNextChild(fold, "Fold")) {
      fEnsemble.files.push_back(std::filesystem::path(Attribute(fold, "File")).filename());
      fAll.push_back(fModels.size());
      fModels.push_back(LoadMethod(fEnsemble.type, DataInfo(), folder / fEnsemble.files.back()));
   }
   fEnsemble.seen = SeenEvents::FromXml(tools.GetChild(weights, "SeenEvents"), GetNVariables(), fModels.size());
   if (const auto *fold = dynamic_cast<const PluginMethod *>(fModels.front().get()); fold && fold->TakesNaN())
      LetNaNThrough();
}

} // namespace HepMargin
