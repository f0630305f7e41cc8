#include "tmva/FoldTrainer.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "tmva/MethodCrossValidated.h"

#include <TMVA/Config.h>
#include <TMVA/DataSetInfo.h>

#include <filesystem>

namespace HepMargin {

using TMVA::Types;

namespace {

thread_local std::vector<double> gYields;

std::vector<TMVA::Event> Copies(const std::vector<TMVA::Event> &events, const Stats::Indices &chosen)
{
   std::vector<TMVA::Event> copies;
   copies.reserve(chosen.size());
   for (const std::size_t i : chosen)
      copies.push_back(events[i]);
   return copies;
}

/// Does to a fold what the loader's NormMode does to a training sample.
void Normalise(std::vector<TMVA::Event> &events, const TMVA::DataSetInfo &data)
{
   std::vector<double> counts(data.GetNClasses()), sums(data.GetNClasses());
   for (const TMVA::Event &event : events) {
      ++counts[event.GetClass()];
      sums[event.GetClass()] += event.GetOriginalWeight();
   }
   for (std::size_t number = 0; number < sums.size(); ++number)
      Stats::CheckTotal(sums[number], Text("the class ", data.GetClassInfo(number)->GetName(), " in one fold"));
   const TString mode = data.GetNormalization();
   if (mode.EqualTo("None", TString::kIgnoreCase))
      return;
   const bool equal = mode.EqualTo("EqualNumEvents", TString::kIgnoreCase);
   for (TMVA::Event &event : events)
      event.SetWeight(event.GetOriginalWeight() * counts[equal ? 0 : event.GetClass()] / sums[event.GetClass()]);
}

const char *Name(Types::EAnalysisType analysis)
{
   return analysis == Types::kRegression   ? "Regression"
          : analysis == Types::kMulticlass ? "Multiclass"
                                           : "Classification";
}

} // namespace

const std::vector<double> &CrossValidatedYields()
{
   return gYields;
}

FoldTrainer::Loan::Loan(TMVA::DataSetInfo &data, Types::EAnalysisType analysis, std::string title)
   : fWasSilent(TMVA::gConfig().IsSilent()), fHadColour(TMVA::gConfig().UseColor()),
     fHadBar(TMVA::gConfig().DrawProgressBar()), fAnalysis(analysis), fTitle(std::move(title))
{
   TMVA::gConfig().SetSilent(true);
   try {
      fSet = data.GetDataSet();
   } catch (const std::runtime_error &) {
      TMVA::gConfig().SetSilent(fWasSilent);
      throw InputError("TMVA cannot build the data set ", data.GetName(), ". Its message above says why.");
   }
   for (const auto type : {Types::kTraining, Types::kTesting})
      fOriginal[type] = fSet->GetEventCollection(type);
}

FoldTrainer::Loan::~Loan()
{
   for (const auto type : {Types::kTraining, Types::kTesting}) {
      fSet->GetResults(fTitle, type, fAnalysis); // TMVA crashes on deleting results that were never made
      fSet->DeleteResults(fTitle, type, fAnalysis);
      fSet->SetEventCollection(&fOriginal[type], type, false);
   }
   fSet->SetCurrentEvent(0);
   gYields.clear();
   TMVA::Event::SetIsTraining(false);
   TMVA::gConfig().SetSilent(fWasSilent);
   TMVA::gConfig().SetUseColor(fHadColour);
   TMVA::gConfig().SetDrawProgressBar(fHadBar);
}

void FoldTrainer::Loan::Set(Types::ETreeType type, std::vector<TMVA::Event> events)
{
   std::vector<TMVA::Event *> pointers;
   for (TMVA::Event &event : events)
      pointers.push_back(&event);
   fSet->SetEventCollection(&pointers, type, false);
   fLent[type] = std::move(events);
}

FoldTrainer::FoldTrainer(const std::string &job, TMVA::DataLoader &loader, Types::EAnalysisType analysis,
                         const Booking &booking, const std::vector<TMVA::Event> &events, const Stats::Indices &train,
                         bool keep)
   : fData(loader.GetDataSetInfo()), fAnalysis(analysis), fEvents(events), fLoan(fData, analysis, booking.title)
{
   Stats::Indices mixed = train;
   Random(0).Shuffle(mixed);
   auto training = Copies(events, mixed);
   Normalise(training, fData);
   // Some methods stop by watching the test sample, so that too holds only training events.
   constexpr std::size_t kWatched = 1000;
   fLoan.Set(Types::kTesting, {training.begin(), training.begin() + std::min(kWatched, training.size())});
   fLoan.Set(Types::kTraining, std::move(training));
   gYields.assign(fData.GetNClasses(), 0);
   for (const TMVA::Event &event : events)
      gYields[event.GetClass()] += event.GetOriginalWeight();

   try {
      fFactory =
         std::make_unique<TMVA::Factory>(job, Text("Silent:!Color:!DrawProgressBar:!ROC:AnalysisType=", Name(analysis),
                                                   keep ? ":" : ":!", "ModelPersistence"));
      fMethod = fTrained = fFactory->BookMethod(&loader, booking.method.c_str(), booking.title, booking.options);
      if (!fMethod)
         throw InputError("The method ", booking.method, " cannot do ", Name(analysis), " on this sample.");
      if (keep) { // an earlier run's file must not pass for this one's
         std::error_code absent;
         std::filesystem::remove(WeightFile(), absent);
      }
      TMVA::Event::SetIsTraining(true);
      fMethod->TrainMethod();
      TMVA::Event::SetIsTraining(false);
      if (keep)
         fMethod = (fReread = LoadMethod(Type(), fData, WeightFile())).get();
   } catch (const Error &) {
      throw;
   } catch (const std::runtime_error &error) {
      throw InputError("TMVA cannot train ", booking.title, " with the options \"", booking.options, "\" (",
                       error.what(), "). Its message above says why.");
   }
}

void FoldTrainer::WriteTuning(TDirectory &parent, const std::string &name)
{
   if (fTrained->GetMethodTypeName() != "KernelSVM")
      return;
   fTrained->SetBaseDir(parent.mkdir(name.c_str(), "", true));
   fTrained->SetSilentFile(false);
   fTrained->WriteMonitoringHistosToFile();
}

std::vector<std::vector<double>> FoldTrainer::Score(const Stats::Indices &chosen)
{
   const bool classifies = fAnalysis == Types::kClassification, regresses = fAnalysis == Types::kRegression;
   std::vector<std::vector<double>> scores(classifies ? 1 : regresses ? fData.GetNTargets() : fData.GetNClasses());
   fLoan.Set(Types::kTesting, Copies(fEvents, chosen));
   for (std::size_t i = 0; i < chosen.size(); ++i) {
      fData.GetDataSet()->GetTestEvent(i);
      if (classifies) {
         scores[0].push_back(fMethod->GetMvaValue());
         continue;
      }
      const auto &values = regresses ? fMethod->GetRegressionValues() : fMethod->GetMulticlassValues();
      for (std::size_t output = 0; output < scores.size(); ++output)
         scores[output].push_back(values.at(output));
   }
   return scores;
}

} // namespace HepMargin
