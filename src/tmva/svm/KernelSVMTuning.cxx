#include "tmva/svm/KernelSVMTuning.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "tmva/crossvalidation/FoldData.h"
#include "tmva/crossvalidation/ResultTrees.h"

#include <Minuit2/FCNBase.h>
#include <Minuit2/FunctionMinimum.h>
#include <Minuit2/MnMigrad.h>
#include <Minuit2/MnPrint.h>
#include <TMVA/DataSet.h>

#include <algorithm>

namespace HepMargin {

namespace {

void Migrad(const Tuning::Minimisation &job)
{
   namespace Minuit = ROOT::Minuit2;
   struct Function : Minuit::FCNBase {
      const Tuning::Minimisation &job;
      explicit Function(const Tuning::Minimisation &given) : job(given) {}
      double operator()(const std::vector<double> &units) const override { return job.function(units); }
      double Up() const override { return 1; }
   } function(job);
   // The search ends Migrad by making the function flat, and keeps its own best point: the complaints mean nothing.
   struct Silence {
      int level = Minuit::MnPrint::SetGlobalLevel(-1);
      ~Silence() { Minuit::MnPrint::SetGlobalLevel(level); }
   } silence;

   Minuit::MnUserParameterState start(std::vector<double>(job.variables, 0), std::vector<double>(job.variables, 1));
   start.SetPrecision(job.precision);
   Minuit::MnMigrad migrad(function, start, Minuit::MnStrategy(0));
   migrad(job.maxCalls, job.tolerance);
}

/// A significance needs each class's true yield, but NormMode has rescaled the training weights. TMVA leaves the test
/// weights as they were, so their mean gives the scale back. Nothing else about a test event is read.
std::vector<double> WeightsAtTrueYields(const Svm::Sample &sample, TMVA::DataSetInfo &data)
{
   const std::size_t classes = data.GetNClasses();
   std::array<std::vector<double>, 2> sums, counts;
   for (const auto type : {TMVA::Types::kTraining, TMVA::Types::kTesting}) {
      sums[type].resize(classes);
      counts[type].resize(classes);
      for (const TMVA::Event *event : data.GetDataSet()->GetEventCollection(type)) {
         sums[type][event->GetClass()] += event->GetOriginalWeight();
         ++counts[type][event->GetClass()];
      }
   }
   const auto &[trainSum, testSum] = sums;
   const auto &[trainCount, testCount] = counts;
   const auto *fold = dynamic_cast<const FoldData *>(&data);
   std::vector<double> yields = fold ? fold->Yields() : std::vector<double>();
   const bool rescaled = !data.GetNormalization().EqualTo("None", TString::kIgnoreCase);
   for (std::size_t number = yields.size(); number < classes; ++number) {
      constexpr double kFewestForAMean = 100;
      if (rescaled && testCount[number] < kFewestForAMean)
         throw InputError("Tuning on a significance needs the true yields, which NormMode=", data.GetNormalization(),
                          " has rescaled, and too few test events are left to tell them. Use NormMode=None.");
      yields.push_back(rescaled ? testSum[number] * (1 + trainCount[number] / testCount[number])
                                : trainSum[number] + testSum[number]);
   }
   std::vector<double> weights;
   for (std::size_t i = 0; i < sample.events.rows; ++i) {
      const UInt_t number = data.GetClassInfo(sample.classes[sample.labels[i]])->GetNumber();
      weights.push_back(sample.weights[i] * yields[number] / trainSum[number]);
   }
   return weights;
}

} // namespace

Tuning::TunedSvm TuneInTmva(const Svm::Sample &sample, const Svm::Options &options, TMVA::DataSetInfo &data,
                            TMVA::MsgLogger &log)
{
   const bool needsYields = Stats::Merit(options.figureOfMerit).IsSignificance() && !sample.IsRegression();
   const auto weights = needsYields ? WeightsAtTrueYields(sample, data) : std::vector<double>();
   log << TMVA::kINFO << "Tuning on " << options.tuneFolds << " folds of the training events" << TMVA::Endl;
   Tuning::TunedSvm tuned = Tuning::TuneSvm(sample, options, {Migrad, nullptr, weights});
   log << TMVA::kINFO << "Best " << tuned.merit << " of " << tuned.history.size() << " trials at";
   for (const auto &[name, value] : TunedValues(tuned))
      log << ' ' << name << '=' << value;
   log << TMVA::Endl;
   return tuned;
}

Svm::Options ForOptimizeAllMethods(Svm::Options options, const TString &figureOfMerit, const TString &fitType)
{
   // The call's defaults, ROCIntegral and FitGA, leave the booked options in force.
   if (figureOfMerit != "ROCIntegral")
      options.figureOfMerit = figureOfMerit.Data();
   if (fitType != "FitGA")
      options.Set("Tuner", fitType == "Scan" ? "Grid" : fitType.Data());
   return options;
}

std::map<TString, Double_t> TunedValues(const Tuning::TunedSvm &tuned)
{
   std::map<TString, Double_t> values;
   for (std::size_t k = 0; k < tuned.names.size(); ++k) {
      if (tuned.names[k] == "GammaList")
         for (std::size_t variable = 0; variable < tuned.options.gammaList.size(); ++variable)
            values[Text("Gamma_", variable)] = tuned.options.gammaList[variable];
      else if (tuned.names[k] != "Contrast" && tuned.names[k] != "Stage")
         values[tuned.names[k]] = tuned.history[tuned.best].values[k];
   }
   return values;
}

void SetTunedValues(Svm::Options &options, const std::map<TString, Double_t> &values,
                    const std::vector<std::string> &variables)
{
   std::vector<double> widths = options.MakeKernel(variables).gammas;
   for (const auto &[name, value] : values) {
      const auto variable = name.BeginsWith("Gamma_") ? ParseNumber(name.View().substr(6)) : std::nullopt;
      if (variable && *variable >= 0 && *variable < widths.size()) {
         widths[*variable] = value;
         options.Set("GammaList", FormatNumbers(widths, ","));
      } else {
         options.Set(name.View(), FormatNumber(value));
      }
   }
   options.tune.clear();
}

void WriteTuningHistory(TDirectory &folder, const Tuning::TunedSvm &tuned)
{
   NamedColumns columns;
   for (std::size_t k = 0; k <= tuned.names.size(); ++k) {
      auto &[name, values] =
         columns.emplace_back(k < tuned.names.size() ? tuned.names[k] : "merit", std::vector<double>());
      for (const Tuning::Trial &trial : tuned.history)
         values.push_back(k < tuned.names.size() ? trial.values[k] : trial.merit);
   }
   WriteTable(folder, "TuningHistory", tuned.merit, columns);
}

} // namespace HepMargin
