#include "tuning/SvmFolds.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

namespace HepMargin::Tuning {

namespace {

/// A trial only has to rank the events, and does so long before the solver's usual tolerance.
constexpr double kTrialTolerance = 0.05;
constexpr std::int64_t kTrialStepsPerEvent = 200;
/// Every fold holds its own copy of the features.
constexpr std::size_t kMostFolds = 1000;

Stats::Merit MeritFor(const Svm::Sample &sample, const Svm::Options &options)
{
   const Stats::Merit merit(options.figureOfMerit);
   if (sample.IsRegression() && merit.IsAuc()) // the default
      return Stats::Merit("RMSE");
   if (merit.IsRegression() != sample.IsRegression())
      throw InputError("FigureOfMerit=", merit.Name(), " does not suit this sample. Give ",
                       sample.IsRegression() ? "RMSE." : "AUC, AMS, Significance or Efficiency@R.");
   return merit;
}

/// Events of zero weight are left out of the count, so that each fold gets its share of the real ones.
Stats::Splits SplitsFor(const Svm::Sample &sample, const Svm::Options &options)
{
   Svm::Prepare(sample, options); // names what is wrong with a sample before the folds can blur it
   Stats::Indices leader;
   std::vector<double> classes;
   for (std::size_t i = 0; i < sample.events.rows; ++i) {
      if (sample.weights.empty() || sample.weights[i] != 0)
         classes.push_back(sample.IsRegression() ? 0 : sample.labels[i]);
      leader.push_back(std::max<std::size_t>(classes.size(), 1) - 1);
   }
   return Stats::Splits::KFold(classes, options.tuneFolds, options.seed).Following(leader);
}

struct Abandoned {};

} // namespace

SvmFolds::SvmFolds(const Svm::Sample &sample, const Svm::Options &options, const SvmControl &control)
   : fControl(control), fMerit(MeritFor(sample, options)),
     fWeights(control.meritWeights.empty() ? sample.weights : control.meritWeights),
     fSplits(control.splits ? *control.splits : SplitsFor(sample, options)), fTeam(options.threads)
{
   const std::size_t size = sample.events.rows, classes = sample.classes.size();
   if (fSplits.Count() > kMostFolds)
      throw InputError("Tuning has ", fSplits.Count(), " folds, and at most ", kMostFolds, " are supported.");
   if (fSplits.Events() != size)
      throw InputError("The folds are for ", fSplits.Events(), " events, but the sample has ", size, ".");
   for (std::size_t output = classes == 2; output < (classes ? classes : sample.targets.columns); ++output) {
      auto &truth = fTruths.emplace_back();
      for (std::size_t i = 0; i < size; ++i)
         truth.push_back(classes ? sample.labels[i] == static_cast<int>(output) : sample.targets[i][output]);
   }

   fFolds.resize(fSplits.Count());
   Svm::Options forFold = options;
   forFold.threads = ThreadsPerFold();
   fTeam.ForEach(Count(), [&](std::size_t index) {
      Fold &fold = fFolds[index];
      const Stats::Split split = fSplits.At(index);
      fold.weights.resize(size);
      for (const std::size_t i : split.train)
         fold.weights[i] = sample.weights.empty() ? 1 : sample.weights[i];
      fold.heldOut = SelectRows(sample.events, std::vector<int>(split.test.begin(), split.test.end()));
      Svm::Sample part = sample;
      part.weights = fold.weights;
      fold.prepared = Svm::Prepare(part, forFold);
   });
   fMeanCost = Scales(options).meanCost;
}

unsigned SvmFolds::ThreadsPerFold() const
{
   return (fTeam.Size() + Count() - 1) / Count();
}

Stats::Estimate SvmFolds::Evaluate(const std::function<Svm::Options(std::size_t)> &options)
{
   // Only the caller's thread may report. When its report throws, as on Ctrl-C, the others give up too.
   std::atomic<bool> stopped = false;
   const Svm::ProgressCallback progress = [&, caller = std::this_thread::get_id()](const Svm::Status &) {
      if (stopped)
         throw Abandoned();
      if (fControl.progress && std::this_thread::get_id() == caller)
         fControl.progress({});
   };
   progress({});

   std::vector<std::vector<std::vector<double>>> scores(fTruths.size(), std::vector<std::vector<double>>(Count()));
   fTeam.ForEach(Count(), [&](std::size_t index) {
      Fold &fold = fFolds[index];
      Svm::Options trial = options(index);
      trial.threads = ThreadsPerFold();
      trial.tolerance = std::max(trial.tolerance, kTrialTolerance * std::min(trial.cost * fMeanCost, 1.0));
      trial.maxIterations = trial.maxIterations.value_or(kTrialStepsPerEvent);
      try {
         if (stopped)
            return;
         const Svm::Model &model =
            fold.last.emplace(Svm::Train(fold.prepared, trial, {false, &fold.start, progress}).model);
         const Table found = model.Data().classes == 2 ? model.Decision(fold.heldOut, trial.threads, progress)
                                                       : model.Response(fold.heldOut, trial.threads, progress);
         for (std::size_t output = 0; output < fTruths.size(); ++output)
            for (std::size_t i = 0; i < found.Rows(); ++i)
               scores[output][index].push_back(found[i][output]);
      } catch (const Abandoned &) {
      } catch (...) {
         stopped = true;
         throw;
      }
   });

   Stats::Estimate mean;
   for (std::size_t output = 0; output < fTruths.size(); ++output) {
      // Several targets count each in its own standard deviations.
      const auto &scalings = fFolds[0].prepared.targetScalings;
      const double share = (scalings.size() > 1 ? scalings[output].factor : 1) / fTruths.size();
      const Stats::Estimate merit = Stats::SmoothMerit(fTruths[output], fWeights, fSplits, scores[output], fMerit);
      mean = {mean.value + share * merit.value, mean.error + share * merit.error};
   }
   if (!fBest || (fMerit.HigherIsBetter() ? mean.value > *fBest : mean.value < *fBest)) {
      fBest = mean.value;
      for (Fold &fold : fFolds)
         fold.best = fold.last;
   }
   return mean;
}

std::vector<double> SvmFolds::Variances() const
{
   const Svm::PreparedSample &prepared = fFolds[0].prepared;
   const double total = std::reduce(prepared.costs.begin(), prepared.costs.end());
   std::vector<double> variances(prepared.sample.events.columns);
   for (std::size_t k = 0; k < prepared.features.Columns(); ++k) {
      double mean = 0;
      for (std::size_t row = 0; row < prepared.features.Rows(); ++row)
         mean += prepared.costs[row] / total * prepared.features[row][k];
      for (std::size_t row = 0; row < prepared.features.Rows(); ++row)
         variances[prepared.preprocessing.Sources()[k]] +=
            prepared.costs[row] / total * std::pow(prepared.features[row][k] - mean, 2);
   }
   return variances;
}

SampleScales SvmFolds::Scales(const Svm::Options &options) const
{
   const auto variances = Variances();
   const double sum = std::reduce(variances.begin(), variances.end());
   const auto &costs = fFolds[0].prepared.costs;
   return {1 / (sum > 0 && !options.scale ? sum : variances.size()),
           options.balance ? 1 : std::reduce(costs.begin(), costs.end()) / costs.size()};
}

std::vector<std::vector<double>> SvmFolds::Relevance()
{
   const auto variances = Variances();
   std::vector<std::vector<double>> relevance(Count());
   fTeam.ForEach(Count(), [&](std::size_t index) {
      relevance[index] = Svm::RankVariables(*fFolds[index].best, ThreadsPerFold());
      for (std::size_t k = 0; k < variances.size(); ++k)
         relevance[index][k] /= variances[k] > 0 ? variances[k] : 1;
   });
   return relevance;
}

} // namespace HepMargin::Tuning
