#include "tmva/svm/MethodKernelSVM.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Threads.h"
#include "hepmargin/svm/WeightFile.h"
#include "hepmargin/svm/files/Standalone.h"
#include "tmva/plugin/OptionString.h"
#include "tmva/plugin/TmvaXml.h"
#include "tmva/plugin/Variables.h"
#include "tmva/svm/KernelSVMTuning.h"
#include "tmva/svm/ProgressLog.h"
#include "tmva/svm/VarTransform.h"
#include "tmva/workarounds/InverseTransform.h"

#include <TError.h>
#include <TMVA/DataSetInfo.h>
#include <TMVA/Ranking.h>
#include <TMVA/Tools.h>
#include <TROOT.h>

#include <algorithm>

namespace HepMargin {

using TMVA::Endl;

namespace {

[[maybe_unused]] const bool registered =
   RegisterMethod(MethodKernelSVM::kType, "KernelSVM", CreateMethod<MethodKernelSVM>);

/// The <Transformations> element that TMVA would write.
std::string TransformationsXml(const TMVA::TransformationHandler &handler)
{
   TXMLEngine &engine = TMVA::gTools().xmlengine();
   void *holder = engine.NewChild(nullptr, nullptr, "Holder");
   handler.AddXMLTo(holder);
   const std::string xml = XmlText(engine.GetChild(holder));
   engine.FreeNode(holder);
   return xml;
}

/// TMVA keeps the rest of the weight file.
Svm::Ensemble AsEnsemble(const Svm::Model &model)
{
   return Svm::Ensemble({model, {}, {}, {}, {}, {}, {}});
}

} // namespace

MethodKernelSVM::MethodKernelSVM(const TString &job, const TString &title, TMVA::DataSetInfo &data,
                                 const TString &options)
   : PluginMethod(job, kType, title, data, SvmOptionSlots::Checked(options))
{
}

MethodKernelSVM::MethodKernelSVM(TMVA::DataSetInfo &data, const TString &weightFile)
   : PluginMethod(kType, data, weightFile)
{
}

MethodKernelSVM::~MethodKernelSVM()
{
   if (fRangeMonitor)
      for (const std::string &sentence : fRangeMonitor->Describe())
         Log() << TMVA::kINFO << sentence << Endl;
}

Bool_t MethodKernelSVM::HasAnalysisType(TMVA::Types::EAnalysisType type, UInt_t classes, UInt_t targets)
{
   // The Factory answers a refusal with a warning alone, so too few classes are left for CheckEvents to name.
   if (type == TMVA::Types::kRegression)
      return targets > 0;
   return type == TMVA::Types::kMulticlass || (type == TMVA::Types::kClassification && classes <= 2);
}

void MethodKernelSVM::Init()
{
   SetSignalReferenceCut(0.5);
}

void MethodKernelSVM::DeclareOptions()
{
   fSlots.Store(fSvmOptions);
   fSlots.DeclareTo(*this);
}

void MethodKernelSVM::ProcessOptions()
{
   fSlots.CopyTo(fSvmOptions);
   if (IgnoreEventsWithNegWeightsInTraining())
      fSvmOptions.negativeWeights = "Ignore";
   if (GetNVariables() > 0)
      fSvmOptions.MakeKernel(Expressions(DataInfo().GetVariableInfos())); // for its errors, at booking
}

void MethodKernelSVM::CheckSetup()
{
   if (const auto unknown = FirstUnknownOption(GetOptions())) {
      Svm::Options().Set(unknown->name, unknown->value); // which has the better message for an unknown name
      throw InputError("KernelSVM cannot use the option ", unknown->name,
                       ". Give Name=value, with a name from its help.");
   }
   MethodBase::CheckSetup();
   if (!IsConstructedFromWeightFile() && !DataInfo().GetSplitOptions().IsNull())
      CheckEvents();
}

/// The Factory plots the events before it trains, and fails there on an empty class without naming the cause. So once
/// the loader has been prepared, the events are looked at when the method is booked.
void MethodKernelSVM::CheckEvents()
{
   if (!DoRegression() && DataInfo().GetNClasses() < 2)
      throw InputError("The data loader has only one class. Add signal and background events.");
   std::vector<bool> hasWeight(DataInfo().GetNClasses());
   try {
      for (const TMVA::Event *event : Data()->GetEventCollection(TMVA::Types::kTraining))
         if (event->GetOriginalWeight() > 0)
            hasWeight[event->GetClass()] = true;
   } catch (const std::runtime_error &) {
      throw InputError("TMVA could not read the events; its log says why. It refuses infinite and NaN values: cut "
                       "them, or mark them as missing with a variable such as \"m := TMath::Finite(m) ? m : -999\".");
   }
   for (std::size_t number = 0; number < hasWeight.size(); ++number)
      if (!hasWeight[number])
         throw InputError("Class ", DataInfo().GetClassInfo(number)->GetName(),
                          " is empty: it has no training events, or their weights are zero or negative.");
}

void MethodKernelSVM::GetHelpMessage() const
{
   Log() << "KernelSVM is a support vector machine for classification, multiclass and regression." << Endl
         << "Its response is the probability of signal, calibrated on events held out from the fit." << Endl
         << "It standardises variables, balances classes, and handles -999 and negative weights." << Endl
         << "C and Gamma matter most: larger values follow the training events more closely." << Endl << Endl;
   for (const Svm::OptionInfo &option : Svm::OptionTable())
      Log() << option.name << '=' << option.get({}) << ": " << option.help << Endl;
}

unsigned MethodKernelSVM::Threads() const
{
   if (fSvmOptions.threads > 0 || !ROOT::IsImplicitMTEnabled())
      return fSvmOptions.threads;
   return std::min(AllowedThreads(), ROOT::GetThreadPoolSize());
}

/// The signal is class 0 or class 1 in TMVA, by the order of adding. The core wants it second.
bool MethodKernelSVM::SwapsClasses() const
{
   return !DoMulticlass() && !DoRegression() && DataInfo().GetSignalClassIndex() == 0;
}

MethodKernelSVM::TrainingSet MethodKernelSVM::CollectTrainingSet()
{
   Data()->SetCurrentType(TMVA::Types::kTraining);
   const std::size_t size = Data()->GetNEvents();
   TrainingSet set;
   set.events = Table(size, GetNVariables());
   set.targets = Table(size, DoRegression() ? GetNTargets() : 0);
   set.variables = Expressions(DataInfo().GetVariableInfos());
   if (!DoRegression())
      for (UInt_t number = 0; number < DataInfo().GetNClasses(); ++number)
         set.classes.push_back(DataInfo().GetClassInfo(number)->GetName());
   const bool swapped = SwapsClasses();
   if (swapped)
      std::ranges::reverse(set.classes);

   for (std::size_t i = 0; i < size; ++i) {
      const TMVA::Event &original = *Data()->GetEvent(i);
      const TMVA::Event &event = *GetEvent(&original);
      ReadVariables(original, event, fSvmOptions.missing, set.events[i]);
      // GetWeight hides negative weights once any method of the job has been told to ignore them.
      set.weights.push_back(original.GetOriginalWeight() * original.GetBoostWeight());
      set.labels.push_back(swapped ? 1 - original.GetClass() : original.GetClass());
      for (std::size_t k = 0; k < set.targets.Columns(); ++k)
         set.targets[i][k] = event.GetTarget(k);
   }
   return set;
}

void MethodKernelSVM::Tune(const TrainingSet &set, Svm::Options options)
{
   options.threads = Threads();
   fTuned = TuneInTmva(set.View(), options, DataInfo(), Log());
   SetTuneParameters(TunedValues(*fTuned));
}

std::map<TString, Double_t> MethodKernelSVM::OptimizeTuningParameters(TString figureOfMerit, TString fitType)
{
   Data()->SetCurrentType(TMVA::Types::kTraining);
   GetTransformationHandler().CalcTransformations(Data()->GetEventCollection());
   Tune(CollectTrainingSet(), ForOptimizeAllMethods(fSvmOptions, figureOfMerit, fitType));
   return TunedValues(*fTuned);
}

void MethodKernelSVM::SetTuneParameters(std::map<TString, Double_t> values)
{
   SetTunedValues(fSvmOptions, values, Expressions(DataInfo().GetVariableInfos()));
   fSlots.Store(fSvmOptions);
}

void MethodKernelSVM::WriteMonitoringHistosToFile() const
{
   if (fTuned && !IsSilentFile())
      WriteTuningHistory(*BaseDir(), *fTuned);
}

void MethodKernelSVM::Train()
{
   const TrainingSet set = CollectTrainingSet();
   if (!fSvmOptions.tune.empty())
      Tune(set, fSvmOptions);
   Svm::Options options = fSvmOptions;
   options.threads = Threads();
   const Svm::Fit fit = Svm::Train(set.View(), options, {.progress = ProgressLog(Log())});
   fModel = AsEnsemble(fit.model);
   for (const std::string &note : fit.notes)
      Log() << TMVA::kINFO << note << Endl;
   Log() << TMVA::kINFO << fit.supportEvents.size() << " support vectors among " << set.events.Rows() << " events"
         << Endl;
   // ROOT's warning, since a silent Factory would hide TMVA's.
   const Svm::Status status = fit.model.FitStatus();
   if (!status.converged)
      ::Warning("KernelSVM", "%s: %s", GetName(), Svm::DescribeUnconverged(status).c_str());
}

const Svm::Ensemble &MethodKernelSVM::Trained() const
{
   if (!fModel)
      throw ModelFileError("KernelSVM ", GetName(), " has no model: it is not trained, or its file has no <Weights>.");
   return *fModel;
}

void MethodKernelSVM::AverageFolds()
{
   Trained();
   fModel->AverageFolds();
}

/// Fills fValues, and returns the event after VarTransform.
const TMVA::Event *MethodKernelSVM::ReadValues(const TMVA::Event &original)
{
   const Svm::ModelData &model = Trained().First().model.Data();
   fValues.resize(model.variables.size());
   const TMVA::Event *event = GetEvent(&original);
   if (original.GetNVariables() < fValues.size())
      throw InputError("The event has ", original.GetNVariables(), " variables, but the model has ", fValues.size());
   ReadVariables(original, *event, model.preprocessing.Missing(), fValues);
   return event;
}

void MethodKernelSVM::CheckRange(const TMVA::Event &event)
{
   ReadValues(event);
   if (fRangeMonitor)
      fRangeMonitor->Add(fValues);
}

/// Fills fResponse for the current event, and returns that event after VarTransform.
const TMVA::Event *MethodKernelSVM::Evaluate()
{
   const TMVA::Event *event = ReadValues(TakeEvent());
   fResponse.resize(Trained().First().model.Responses());
   Trained().Response(fValues, EventId(), fResponse);
   if (fRangeMonitor && fChecksRange)
      fRangeMonitor->Add(fValues);
   return event;
}

Double_t MethodKernelSVM::GetMvaValue(Double_t *errorLow, Double_t *errorHigh)
{
   NoErrorCalc(errorLow, errorHigh);
   Evaluate();
   return fResponse[0];
}

const std::vector<Float_t> &MethodKernelSVM::GetMulticlassValues()
{
   Evaluate();
   if (fResponse.size() > 1) {
      fOutput.assign(fResponse.begin(), fResponse.end());
      return fOutput;
   }
   // Of two classes, the response is the probability of the core's second.
   const Float_t first = 1 - fResponse[0], second = fResponse[0];
   if (SwapsClasses())
      fOutput = {second, first};
   else
      fOutput = {first, second};
   return fOutput;
}

const std::vector<Float_t> &MethodKernelSVM::GetRegressionValues()
{
   const TMVA::Event *transformed = Evaluate();
   fOutput.assign(fResponse.begin(), fResponse.end());
   if (GetTransformationHandler().GetNumOfTransformations() == 0)
      return fOutput;
   TMVA::Event event(*transformed);
   for (std::size_t k = 0; k < fOutput.size(); ++k)
      event.SetTarget(k, fOutput[k]);
   const TMVA::Event *restored = RestoreTargets(GetTransformationHandler(), &event);
   for (std::size_t k = 0; k < fOutput.size(); ++k)
      fOutput[k] = restored->GetTarget(k);
   return fOutput;
}

std::vector<Double_t> MethodKernelSVM::GetMvaValues(Long64_t first, Long64_t last, Bool_t)
{
   const Svm::Model &model = Trained().First().model;
   if (last < first || last > Data()->GetNEvents())
      last = Data()->GetNEvents();
   first = std::max<Long64_t>(first, 0);
   Table events(last - first, model.Data().variables.size());
   for (Long64_t i = first; i < last; ++i) {
      const TMVA::Event *original = Data()->GetEvent(i);
      ReadVariables(*original, *GetEvent(original), model.Data().preprocessing.Missing(), events[i - first]);
      if (fRangeMonitor)
         fRangeMonitor->Add(events[i - first]);
   }
   const Table responses = Trained().Response(events, {}, Threads());
   return {responses.Values().begin(), responses.Values().end()};
}

const TMVA::Ranking *MethodKernelSVM::CreateRanking()
{
   delete fRanking;
   fRanking = new TMVA::Ranking(GetName(), "Share of the response");
   const std::vector<double> shares = Svm::RankVariables(Trained().First().model, Threads());
   for (std::size_t k = 0; k < shares.size(); ++k)
      fRanking->AddRank(TMVA::Rank(GetInputLabel(k), shares[k]));
   return fRanking;
}

/// Writes the whole class. TMVA's own part would paste names into C++ unescaped, and only approximate VarTransform=G.
void MethodKernelSVM::MakeClass(const TString &path) const
{
   if (Trained().Choice()) {
      WriteClass(path, Svm::StandaloneClass(Trained(), GetName()));
      return;
   }
   Svm::ModelData model = Trained().First().model.Data();
   try {
      model.transformations = Svm::ReadTransformations(TransformationsXml(GetTransformationHandler()), model.variables,
                                                       Expressions(DataInfo().GetTargetInfos()));
   } catch (const ModelFileError &error) {
      ::Warning("KernelSVM", "%s gets no standalone class. %s", GetName(), error.what());
      return;
   }
   WriteClass(path, Svm::StandaloneClass(Svm::Model(std::move(model)), GetName()));
}

void MethodKernelSVM::AddWeightsXMLTo(void *parent) const
{
   if (Trained().Choice())
      throw OutputError("TMVA cannot write the k-fold model ", GetName(), " again. Copy its weight file.");
   AppendXml(parent, Svm::WriteWeights(Trained().First().model.Data()));
}

void MethodKernelSVM::ReadWeightsFromXML(void *weights)
{
   const std::string xml = XmlText(weights);
   fModel = Svm::Ensemble::ParseFolds(xml);
   if (!fModel)
      fModel = AsEnsemble(Svm::Model(Svm::ReadWeights(xml, Expressions(DataInfo().GetVariableInfos()))));
   Svm::CheckWidth(fModel->First().model.Data(), GetNVariables());
   // The Factory reads the file back to test the method, and must keep to Threads then too.
   fSlots.CopyTo(fSvmOptions, "Threads");
   fSlots.CopyTo(fSvmOptions, "AllowOutside");
   fRangeMonitor.emplace(fModel->RangeModel(), !fSvmOptions.allowOutside);
   if (!MixesVariables(GetTransformationHandler()))
      LetNaNThrough();
}

} // namespace HepMargin
