#include "tmva/bfb/MethodBFB.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "tmva/bfb/PretrainedOptions.h"
#include "tmva/plugin/OptionString.h"
#include "tmva/plugin/TmvaXml.h"
#include "tmva/plugin/Variables.h"

#include <TMVA/DataSetInfo.h>

namespace HepMargin {

using TMVA::Endl;

namespace {

[[maybe_unused]] const bool registered = RegisterMethod(MethodBFB::kType, "BFB", CreateMethod<MethodBFB>);

} // namespace

MethodBFB::MethodBFB(const TString &job, const TString &title, TMVA::DataSetInfo &data, const TString &options)
   : PluginMethod(job, kType, title, data, WithEscapedModel(options))
{
}

MethodBFB::MethodBFB(TMVA::DataSetInfo &data, const TString &weightFile) : PluginMethod(kType, data, weightFile) {}

Bool_t MethodBFB::HasAnalysisType(TMVA::Types::EAnalysisType type, UInt_t classes, UInt_t)
{
   return type == TMVA::Types::kClassification && classes == 2;
}

void MethodBFB::DeclareOptions()
{
   DeclareOptionRef(fModelOption, "Model", "The folder of a saved classifier, or a weight file of BFB");
   DeclareOptionRef(fOutputOption, "Output",
                    "The response: Probability, Label, ScreenedLabel, Spread, Variance, Entropy, MutualInformation or "
                    "VariationRatio");
}

void MethodBFB::ProcessOptions()
{
   if (fModelOption.IsNull())
      throw InputError("BFB needs the option Model=FOLDER, with a folder from classifier.save in Python.");
   RefuseVarTransform(GetOptions());
   fOutput = Net::ParseOutput(fOutputOption.View());
   const Net::Classifier saved(PercentDecoded(fModelOption.View()));
   fClassifier = saved.WithVariables(Expressions(DataInfo().GetVariableInfos()), VariableLabels(DataInfo()));
}

void MethodBFB::CheckSetup()
{
   if (const auto unknown = FirstUnknownOption(GetOptions()))
      throw InputError("BFB has no option ", unknown->name, ". Its own are Model and Output.");
}

void MethodBFB::GetHelpMessage() const
{
   Log() << "BFB tells whether a scalar potential is bounded from below, with a network trained in Python." << Endl
         << "Model=FOLDER names the saved classifier. The Factory does not change it." << Endl
         << "Each coupling takes the variable of its name; \"l1 := lambda1\" gives a variable that name." << Endl
         << "The response is the probability of bounded, and its error is the spread over the posterior." << Endl;
}

const Net::Classifier &MethodBFB::Loaded() const
{
   if (!fClassifier)
      throw ModelFileError("BFB ", GetName(), " has no model: its weight file has no <Weights>.");
   return *fClassifier;
}

void MethodBFB::Train()
{
   Log() << TMVA::kINFO << "The classifier for " << Loaded().Potential() << " is trained already" << Endl;
}

Double_t MethodBFB::GetMvaValue(Double_t *errorLow, Double_t *errorHigh)
{
   const TMVA::Event &event = TakeEvent();
   fValues.resize(event.GetNVariables());
   for (std::size_t k = 0; k < fValues.size(); ++k)
      fValues[k] = event.GetValue(k);
   double spread = 0;
   const bool wantsError = errorLow || errorHigh;
   const double response = Loaded().Evaluate(fValues, fOutput, wantsError ? &spread : nullptr);
   for (Double_t *error : {errorLow, errorHigh})
      if (error)
         *error = spread;
   return response;
}

void MethodBFB::MakeClass(const TString &path) const
{
   WriteClass(path, Loaded().StandaloneClass(GetName()));
}

void MethodBFB::AddWeightsXMLTo(void *parent) const
{
   AppendXml(parent, Loaded().WeightsXml());
}

void MethodBFB::ReadWeightsFromXML(void *weights)
{
   try {
      fOutput = Net::ParseOutput(fOutputOption.View());
      fClassifier = Net::Classifier::Parse(XmlText(weights));
      if (fClassifier->Variables() != Expressions(DataInfo().GetVariableInfos()))
         throw ModelFileError("Its model takes other variables than it declares: ", Listed(fClassifier->Variables()),
                              '.');
   } catch (const HepMargin::Error &error) {
      throw ModelFileError(GetWeightFileName().Data(), ": ", error.what());
   }
}

} // namespace HepMargin
