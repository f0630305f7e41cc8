#include "tmva/crossvalidation/MethodCrossValidated.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Files.h"
#include "hepmargin/tmva/Plugin.h"
#include "tmva/plugin/TmvaXml.h"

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

void MethodCrossValidated::BindEventId(const ULong64_t *id)
{
   if (!fEnsemble.seen.HasIds())
      throw InputError(GetName(), " was cross-validated without the option EventId, so it knows no ids.");
   fId = id;
}

/// The models whose responses are averaged for this event.
std::span<const int> MethodCrossValidated::Chosen(const TMVA::Event &event) const
{
   if (fModels.empty())
      throw ModelFileError(GetName(), " has no models: its weight file has no <Weights>.");
   const SeenEvents &seen = fEnsemble.seen;
   const std::span<const int> heldOutBy = fId ? seen.ModelsFor(*fId) : seen.ModelsFor(event);
   if (!heldOutBy.empty())
      return heldOutBy;
   if (fEnsemble.averageNew)
      return fAll;
   const std::uint64_t id = fId ? *fId : seen.Fingerprint(event);
   return std::span(fAll).subspan(Stats::FoldOfId(id, fAll.size()), 1);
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
   const std::string version = Attribute(weights, "FormatVersion");
   if (version != kFormatVersion)
      throw ModelFileError("The weight file has format version ", version, ", and this release reads version ",
                           kFormatVersion, ". Update hepmargin.");
   fEnsemble = {};
   fEnsemble.type = Attribute(weights, "Method");
   fEnsemble.averageNew = Attribute(weights, "NewEvents") != "Fold";
   fModels.clear();
   const auto folder = std::filesystem::path(GetWeightFileName().Data()).parent_path();
   for (void *fold = tools.GetChild(weights, "Fold"); fold; fold = tools.GetNextChild(fold, "Fold")) {
      fEnsemble.files.push_back(std::filesystem::path(Attribute(fold, "File")).filename());
      fModels.push_back(LoadMethod(fEnsemble.type, DataInfo(), folder / fEnsemble.files.back()));
   }
   fAll = AllIndices(fModels.size());
   fEnsemble.seen = SeenEvents::FromXml(tools.GetChild(weights, "SeenEvents"), GetNVariables(), fModels.size());
   const auto *first = dynamic_cast<const PluginMethod *>(fModels.front().get());
   if (first && first->TakesNaN())
      LetNaNThrough();
}

} // namespace HepMargin
