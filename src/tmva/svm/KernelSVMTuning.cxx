#include "tmva/svm/KernelSVMTuning.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "hepmargin/stats/Merit.h"
#include "tmva/crossvalidation/FoldData.h"
#include "tmva/plugin/OutputTree.h"
#include "tmva/svm/ProgressLog.h"
#include "tmva/workarounds/QuietMinuit.h"

#include <Minuit2/FCNBase.h>
#include <Minuit2/FunctionMinimum.h>
#include <Minuit2/MnMigrad.h>
#include <TMVA/DataSet.h>

#include <algorithm>

namespace HepMargin {

namespace {

namespace Minuit = ROOT::Minuit2;

/// The prefix of TMVA's names for the widths of MultiGauss.
constexpr std::string_view kWidthPrefix = "Gamma_";

class MinuitFunction : public Minuit::FCNBase {
public:
   explicit MinuitFunction(const Tuning::Minimisation &job) : fJob(job) {}

   double operator()(const std::vector<double> &units) const override { return fJob.function(units); }
   double Up() const override { return 1; }

private:
   const Tuning::Minimisation &fJob;
};

void Migrad(const Tuning::Minimisation &job)
{
   // The search ends Migrad by making the function flat, and keeps its own best point: the complaints mean nothing.
   const QuietMinuit quiet;
   const std::vector<double> values(job.variables, 0), errors(job.variables, 1);
   Minuit::MnUserParameterState start(values, errors);
   start.SetPrecision(job.precision);
   const MinuitFunction function(job);
   Minuit::MnMigrad migrad(function, start, Minuit::MnStrategy(0));
   migrad(job.maxCalls, job.tolerance);
}

struct ClassTotal {
   double weight = 0;
   double events = 0;
};

std::vector<ClassTotal> ClassTotals(TMVA::DataSetInfo &data, TMVA::Types::ETreeType sample)
{
   std::vector<ClassTotal> totals(data.GetNClasses());
   for (const TMVA::Event *event : data.GetDataSet()->GetEventCollection(sample)) {
      totals[event->GetClass()].weight += event->GetOriginalWeight();
      ++totals[event->GetClass()].events;
   }
   return totals;
}

/// Each class's yield in the whole sample. NormMode has rescaled the training weights, but TMVA leaves the test weights
/// as they were, so their mean gives the scale back. Nothing else about a test event is read.
std::vector<double> TrueYields(TMVA::DataSetInfo &data, const std::vector<ClassTotal> &train)
{
   if (const auto *fold = dynamic_cast<const FoldData *>(&data))
      return fold->Yields();
   constexpr double kFewestForAMean = 100;
   const bool rescaled = !data.GetNormalization().EqualTo("None", TString::kIgnoreCase);
   const std::vector<ClassTotal> test = ClassTotals(data, TMVA::Types::kTesting);
   std::vector<double> yields;
   for (std::size_t number = 0; number < test.size(); ++number) {
      if (!rescaled)
         yields.push_back(train[number].weight + test[number].weight);
      else if (test[number].events >= kFewestForAMean)
         yields.push_back(test[number].weight * (1 + train[number].events / test[number].events));
      else
         throw InputError("Tuning on a significance needs the true yields, which NormMode=", data.GetNormalization(),
                          " has rescaled, and too few test events are left to tell them. Use NormMode=None.");
   }
   return yields;
}

/// The training weights, scaled so that each class has its true yield, as a significance needs.
std::vector<double> WeightsAtTrueYields(const Svm::Sample &sample, TMVA::DataSetInfo &data)
{
   const std::vector<ClassTotal> train = ClassTotals(data, TMVA::Types::kTraining);
   const std::vector<double> yields = TrueYields(data, train);
   std::vector<double> weights;
   for (std::size_t i = 0; i < sample.events.rows; ++i) {
      const UInt_t number = data.GetClassInfo(sample.classes[sample.labels[i]])->GetNumber();
      weights.push_back(sample.weights[i] * yields[number] / train[number].weight);
   }
   return weights;
}

/// The variable that a name such as Gamma_2 stands for.
std::optional<std::size_t> VariableOfWidth(std::string_view name, std::size_t variables)
{
   if (!name.starts_with(kWidthPrefix))
      return std::nullopt;
   const std::optional<double> index = ParseNumber(name.substr(kWidthPrefix.size()));
   if (!index || *index < 0 || *index >= variables)
      return std::nullopt;
   return static_cast<std::size_t>(*index);
}

} // namespace

Tuning::TunedSvm TuneInTmva(const Svm::Sample &sample, const Svm::Options &options, TMVA::DataSetInfo &data,
                            TMVA::MsgLogger &log)
{
   const bool needsYields = Stats::Merit(options.figureOfMerit).IsSignificance() && !sample.IsRegression();
   const auto weights = needsYields ? WeightsAtTrueYields(sample, data) : std::vector<double>();
   log << TMVA::kINFO << "Tuning on " << options.tuneFolds << " folds of the training events" << TMVA::Endl;
   Tuning::TunedSvm tuned = Tuning::TuneSvm(sample, options, {Migrad, nullptr, weights, ProgressLog(log)});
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
      const std::string &name = tuned.names[k];
      if (name == "GammaList") {
         for (std::size_t variable = 0; variable < tuned.options.gammaList.size(); ++variable)
            values[Text(kWidthPrefix, variable)] = tuned.options.gammaList[variable];
      } else if (name != "Contrast" && name != "Stage") { // which are the search's own, and no options
         values[name] = tuned.history[tuned.best].values[k];
      }
   }
   return values;
}

void SetTunedValues(Svm::Options &options, const std::map<TString, Double_t> &values,
                    const std::vector<std::string> &variables)
{
   std::vector<double> widths = options.MakeKernel(variables).gammas;
   for (const auto &[name, value] : values) {
      if (const auto variable = VariableOfWidth(name.View(), widths.size())) {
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
   std::vector<std::string> names = tuned.names;
   names.push_back("merit");
   std::vector<std::vector<double>> rows;
   for (const Tuning::Trial &trial : tuned.history) {
      rows.push_back(trial.values);
      rows.back().push_back(trial.merit);
   }
   WriteTable(folder, "TuningHistory", tuned.merit, names, rows);
}

} // namespace HepMargin
