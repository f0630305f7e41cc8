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
/// Two contrasts. In the first stage the relevance is the widths that the options give.
constexpr double kEqualWidths = 0, kFollowWidths = 1;

/// Widths with a mean of 1 that follow the relevance to the power `contrast`.
std::vector<double> RelativeWidths(std::vector<double> relevance, double contrast)
{
   const double largest = std::ranges::max(relevance);
   for (double &value : relevance)
      value = largest > 0 ? std::max(std::pow(value / largest, contrast), kNarrowest) : 1;
   const double mean = std::reduce(relevance.begin(), relevance.end()) / relevance.size();
   for (double &value : relevance)
      value /= mean;
   return relevance;
}

class StagedSearch {
public:
   StagedSearch(const Svm::Sample &sample, const Svm::Options &options, const SvmControl &control)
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
      if (fStaged)
         RunAllStages();
      else
         RunStage(0, kFollowWidths);
      fResult.options.tune.clear();
      return fResult;
   }

private:
   void RunAllStages()
   {
      // Widths that the user gave are tried as they are, but equal ones are too: MultiGauss must not lose to RBF.
      RunStage(0, kEqualWidths);
      if (!fOptions.gammaList.empty())
         RunStage(0, kFollowWidths);
      for (int stage = 1; stage < kMostStages; ++stage) {
         fRelevance = fFolds.Relevance();
         const double gain = RunStage(stage, std::nullopt);
         if (gain < kWorthAStage * fError)
            break;
      }
   }

   /// Returns what the stage gained. Without a fixed contrast, it searches that too.
   double RunStage(int stage, std::optional<double> fixedContrast)
   {
      const auto contrastAt = [&](const std::vector<double> &values) { return fixedContrast.value_or(values.back()); };
      const auto objective = [&](const std::vector<double> &values) { return Evaluate(values, contrastAt(values)); };
      Search search(SpaceOfStage(stage, !fixedContrast), objective, fFolds.Merit().HigherIsBetter());
      search.Run(fOptions.tuner, fControl.minimiser);

      const Trial &best = search.Best();
      const double gain = GainOverBest(best.merit);
      if (gain > 0) {
         fResult.best = fResult.history.size() + search.BestIndex();
         const std::vector<double> widths = RelativeWidths(SummedRelevance(), contrastAt(best.values));
         fResult.options = WithValues(fOptions, fSpace, best.values, widths);
      }
      for (const Trial &trial : search.History())
         AddToHistory(trial, stage, fixedContrast);
      return gain;
   }

   /// A later stage starts from the best values so far, and stays near them.
   std::vector<Parameter> SpaceOfStage(int stage, bool withContrast) const
   {
      std::vector<Parameter> space = fSpace;
      if (stage > 0)
         for (std::size_t k = 0; k < space.size(); ++k) {
            space[k].start = fResult.history[fResult.best].values[k];
            space[k].explore = false;
         }
      if (withContrast)
         space.push_back({"Contrast", 0.25, 1.25, 0.75, Scale::kLinear, 3, false});
      return space;
   }

   Stats::Estimate Evaluate(const std::vector<double> &values, double contrast)
   {
      const auto optionsOf = [&](std::size_t fold) {
         const std::vector<double> widths = RelativeWidths(fRelevance[fold], contrast);
         return WithValues(fOptions, fSpace, values, widths);
      };
      const Stats::Estimate merit = fFolds.Evaluate(optionsOf, ShareDone());
      ++fTrials;
      fError = fError > 0 ? std::min(fError, merit.error) : merit.error;
      return merit;
   }

   /// A search that takes more trials than expected is always taken to need a few more.
   double ShareDone() const
   {
      constexpr double kUsualStages = 3, kFewMore = 3;
      const double expected = ExpectedTrials(fSpace, fOptions.tuner) * (fStaged ? kUsualStages : 1);
      return fTrials / std::max(expected, fTrials + kFewMore);
   }

   double GainOverBest(double merit) const
   {
      if (fResult.history.empty())
         return INFINITY;
      const double best = fResult.history[fResult.best].merit;
      return fFolds.Merit().HigherIsBetter() ? merit - best : best - merit;
   }

   std::vector<double> SummedRelevance() const
   {
      std::vector<double> sums(fRelevance[0].size());
      for (const std::vector<double> &ofFold : fRelevance)
         for (std::size_t k = 0; k < sums.size(); ++k)
            sums[k] += ofFold[k];
      return sums;
   }

   /// In a staged search, each trial ends with its contrast and its stage.
   void AddToHistory(Trial trial, int stage, std::optional<double> fixedContrast)
   {
      if (fStaged) {
         if (fixedContrast)
            trial.values.push_back(*fixedContrast);
         trial.values.push_back(stage);
      }
      fResult.history.push_back(std::move(trial));
   }

   const Svm::Options &fOptions;
   const SvmControl &fControl;
   SvmFolds fFolds;
   std::vector<Parameter> fSpace;
   std::vector<std::vector<double>> fRelevance; ///< per fold and variable
   bool fStaged;
   double fTrials = 0;
   double fError = 0; ///< the smallest error of the figure of merit in any trial
   TunedSvm fResult;
};

} // namespace

TunedSvm TuneSvm(const Svm::Sample &sample, const Svm::Options &options, const SvmControl &control)
{
   return StagedSearch(sample, options, control).Run();
}

} // namespace HepMargin::Tuning
