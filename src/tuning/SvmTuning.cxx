#include "hepmargin/tuning/SvmTuning.h"

#include "hepmargin/tuning/SvmSpace.h"
#include "tuning/SvmFolds.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace HepMargin::Tuning {

namespace {

constexpr int kMostStages = 5;
/// Another stage follows only after one that gained this many errors of the figure of merit.
constexpr double kWorthAStage = 0.1;
/// No width falls below this part of the largest, so that a later stage can still find a use for its variable.
constexpr double kNarrowest = 1e-4;

/// Widths with a mean of 1 that follow the relevance to the power `contrast`.
std::vector<double> Shape(std::vector<double> relevance, double contrast)
{
   const double largest = std::ranges::max(relevance);
   for (double &value : relevance)
      value = largest > 0 ? std::max(std::pow(value / largest, contrast), kNarrowest) : 1;
   const double mean = std::reduce(relevance.begin(), relevance.end()) / relevance.size();
   for (double &value : relevance)
      value /= mean;
   return relevance;
}

class Stages {
public:
   Stages(const Svm::Sample &sample, const Svm::Options &options, const SvmControl &control)
      : fOptions(options), fControl(control), fFolds(sample, options, control),
        fSpace(SvmSpace(options, fFolds.Scales(options), sample.IsRegression())),
        fRelevance(fFolds.Count(), options.MakeKernel(sample.variables).gammas)
   {
      fResult.merit = fFolds.Merit().Name();
      for (const Parameter &parameter : fSpace)
         fResult.names.push_back(parameter.name);
      fStaged = std::ranges::count(fResult.names, "GammaList") > 0 && sample.events.columns > 1;
      if (fStaged)
         fResult.names.insert(fResult.names.end(), {"Contrast", "Stage"});
   }

   TunedSvm Run()
   {
      // Widths that the user gave are tried as they are, but equal ones are too: MultiGauss must not lose to RBF.
      const bool given = !fOptions.gammaList.empty();
      RunStage(0, fStaged ? 0 : 1);
      if (fStaged && given)
         RunStage(0, 1);
      for (int stage = 1; fStaged && stage < kMostStages; ++stage) {
         fRelevance = fFolds.Relevance();
         if (RunStage(stage, std::nullopt) < kWorthAStage * fError)
            break;
      }
      fResult.options.tune.clear();
      return fResult;
   }

private:
   /// Returns what the stage gained. Without a fixed contrast, it searches that too.
   double RunStage(int stage, std::optional<double> contrast)
   {
      std::vector<Parameter> space = fSpace;
      if (!contrast)
         space.push_back({"Contrast", 0.25, 1.25, 0.75, Scale::kLinear, 3, false});
      for (std::size_t k = 0; stage > 0 && k < fSpace.size(); ++k) {
         space[k].start = fResult.history[fResult.best].values[k];
         space[k].explore = false;
      }
      const auto power = [&](const std::vector<double> &values) { return contrast.value_or(values.back()); };
      const bool higher = fFolds.Merit().HigherIsBetter();
      Search search(
         space,
         [&](const std::vector<double> &values) {
            const Stats::Estimate merit = fFolds.Evaluate([&](std::size_t fold) {
               return WithValues(fOptions, fSpace, values, Shape(fRelevance[fold], power(values)));
            });
            fError = fError > 0 ? std::min(fError, merit.error) : merit.error;
            return merit;
         },
         higher);
      search.Run(fOptions.tuner, fControl.minimiser);

      const double gain = fResult.history.empty()
                             ? INFINITY
                             : (higher ? 1 : -1) * (search.Best().merit - fResult.history[fResult.best].merit);
      if (gain > 0) {
         fResult.best = fResult.history.size() + search.BestIndex();
         std::vector<double> summed(fRelevance[0].size());
         for (const auto &ofFold : fRelevance)
            std::ranges::transform(summed, ofFold, summed.begin(), std::plus());
         fResult.options =
            WithValues(fOptions, fSpace, search.Best().values, Shape(summed, power(search.Best().values)));
      }
      for (Trial trial : search.History()) {
         if (fStaged && contrast)
            trial.values.push_back(*contrast);
         if (fStaged)
            trial.values.push_back(stage);
         fResult.history.push_back(std::move(trial));
      }
      return gain;
   }

   const Svm::Options &fOptions;
   const SvmControl &fControl;
   SvmFolds fFolds;
   std::vector<Parameter> fSpace;
   std::vector<std::vector<double>> fRelevance; ///< per fold and variable
   bool fStaged;
   double fError = 0;
   TunedSvm fResult;
};

} // namespace

TunedSvm TuneSvm(const Svm::Sample &sample, const Svm::Options &options, const SvmControl &control)
{
   return Stages(sample, options, control).Run();
}

} // namespace HepMargin::Tuning
