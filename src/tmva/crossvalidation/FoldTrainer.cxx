#include "tmva/crossvalidation/FoldTrainer.h"

#include "hepmargin/core/Error.h"
#include "tmva/crossvalidation/MethodCrossValidated.h"
#include "tmva/plugin/MethodInterface.h"

#include <TMVA/Config.h>

namespace HepMargin {

using TMVA::Types;

namespace {

const char *Name(Types::EAnalysisType analysis)
{
   return analysis == Types::kRegression   ? "Regression"
          : analysis == Types::kMulticlass ? "Multiclass"
                                           : "Classification";
}

/// TMVA lets only a derived class name this member.
struct WeightFolder : TMVA::MethodBase {
   static void Set(MethodBase &method, const TString &folder) { (method.*&WeightFolder::SetWeightFileDir)(folder); }
};

} // namespace

FoldTrainer::FoldTrainer(const std::string &job, const CrossValidationSample &sample, const Booking &booking,
                         const Stats::Indices &train, const std::string &folder)
   : fSample(sample), fData(sample.data, sample.events, train),
     fFactory(job, nullptr,
              Text("!Color:!DrawProgressBar:!ROC:AnalysisType=", Name(sample.analysis), folder.empty() ? ":!" : ":",
                   "ModelPersistence"))
{
   TMVA::gConfig().SetSilent(true); // the Factory's option Silent would mute TMVA for the rest of the process
   try {
      fMethod = fTrained = fFactory.BookMethod(&fData.Loader(), booking.method.c_str(), booking.title, booking.options);
      if (!fMethod)
         throw InputError("The method ", booking.method, " cannot do ", Name(sample.analysis), " on this sample.");
      if (!folder.empty())
         WeightFolder::Set(*fMethod, folder);
      fMethod->TrainMethod();
      TMVA::Event::SetIsTraining(false);
      if (!folder.empty()) {
         CheckWritten(WeightFile());
         fMethod = (fReread = LoadMethod(Type(), fData, WeightFile())).get();
      }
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
   std::vector<std::vector<double>> scores(fSample.outputs.size());
   fData.SetTestEvents(chosen);
   for (std::size_t i = 0; i < chosen.size(); ++i) {
      fData.GetDataSet()->GetTestEvent(i);
      if (fSample.analysis == Types::kClassification) {
         scores[0].push_back(fMethod->GetMvaValue());
         continue;
      }
      const auto &values = fSample.IsRegression() ? fMethod->GetRegressionValues() : fMethod->GetMulticlassValues();
      for (std::size_t output = 0; output < scores.size(); ++output)
         scores[output].push_back(values.at(output));
   }
   return scores;
}

} // namespace HepMargin
