#include "tmva/crossvalidation/FoldTrainer.h"

#include "hepmargin/core/Error.h"
#include "tmva/crossvalidation/MethodCrossValidated.h"
#include "tmva/plugin/TmvaXml.h"
#include "tmva/svm/MethodKernelSVM.h"
#include "tmva/workarounds/WeightFolder.h"

#include <TMVA/Config.h>

namespace HepMargin {

using TMVA::Types;

namespace {

const char *Name(Types::EAnalysisType analysis)
{
   if (analysis == Types::kRegression)
      return "Regression";
   if (analysis == Types::kMulticlass)
      return "Multiclass";
   return "Classification";
}

std::string FactoryOptions(Types::EAnalysisType analysis, bool writesFiles)
{
   return Text("!Color:!DrawProgressBar:!ROC:AnalysisType=", Name(analysis),
               writesFiles ? ":ModelPersistence" : ":!ModelPersistence");
}

} // namespace

FoldTrainer::FoldTrainer(const std::string &job, const CrossValidationSample &sample, const Booking &booking,
                         const Stats::Indices &train, const std::string &folder)
   : fSample(sample), fData(sample.data, sample.events, train),
     fFactory(job, nullptr, FactoryOptions(sample.analysis, !folder.empty()))
{
   TMVA::gConfig().SetSilent(true); // the Factory's option Silent would mute TMVA for the rest of the process
   try {
      Train(booking, folder);
   } catch (const Error &) {
      throw;
   } catch (const std::runtime_error &error) {
      throw InputError("TMVA cannot train ", booking.title, " with the options \"", booking.options, "\" (",
                       error.what(), "). Its message above says why.");
   }
}

void FoldTrainer::Train(const Booking &booking, const std::string &folder)
{
   fTrained = fFactory.BookMethod(&fData.Loader(), booking.method.c_str(), booking.title, booking.options);
   if (!fTrained)
      throw InputError("The method ", booking.method, " cannot do ", Name(fSample.analysis), " on this sample.");
   fMethod = fTrained;
   if (!folder.empty())
      SetWeightFolder(*fTrained, folder);
   fTrained->TrainMethod();
   TMVA::Event::SetIsTraining(false);
   if (folder.empty())
      return;
   CheckWritten(WeightFile());
   fReread = LoadMethod(Type(), fData, WeightFile());
   fMethod = fReread.get();
   if (auto *svm = dynamic_cast<MethodKernelSVM *>(fMethod))
      svm->LeaveRangeCheckToCaller(); // the test events have the unit of the training events, wherever they lie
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
      fData.GetDataSet()->GetTestEvent(i); // makes it the current event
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
