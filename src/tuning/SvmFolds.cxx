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
   std::vector<int> counted;
   std::vector<double> classes; // of the events that count
   Stats::Indices leader;       // each event goes with the last of those up to it, or with the first
   for (std::size_t i = 0; i < sample.events.rows; ++i) {
      if (sample.WeightOf(i) != 0) {
         counted.push_back(i);
         classes.push_back(sample.LabelOf(i));
      }
      leader.push_back(classes.empty() ? 0 : classes.size() - 1);
   }
   const Table variables = SelectRows(sample.events, counted);
   return Stats::Splits::KFold(classes, options.tuneFolds, options.seed, {}, 1, 0, variables).Following(leader);
}

/// 1 for the events of a class, and 0 for the others.
std::vector<double> Indicator(const Svm::Sample &sample, int label)
{
   std::vector<double> indicator;
   for (const int own : sample.labels)
      indicator.push_back(own == label ? 1 : 0);
   return indicator;
}

/// What each of a model's responses is to predict.
std::vector<std::vector<double>> TruthsOf(const Svm::Sample &sample)
{
   if (sample.classes.size() == 2)
      return {Indicator(sample, 1)};
   std::vector<std::vector<double>> truths;
   if (sample.IsRegression()) {
      for (std::size_t target = 0; target < sample.targets.columns; ++target)
         truths.push_back(SelectColumn(sample.targets, target));
   } else {
      for (std::size_t label = 0; label < sample.classes.size(); ++label)
         truths.push_back(Indicator(sample, label));
   }
   return truths;
}

/// Ends the fit of a fold once another fold has failed.
struct Abandoned {};

} // namespace

SvmFolds::SvmFolds(const Svm::Sample &sample, const Svm::Options &options, const SvmControl &control)
   : fControl(control), fMerit(MeritFor(sample, options)),
     fWeights(control.meritWeights.empty() ? sample.weights : control.meritWeights),
     fSplits(control.splits ? *control.splits : SplitsFor(sample, options)), fTeam(options.threads)
{
   const std::size_t size = sample.events.rows;
   if (fSplits.Count() > kMostFolds)
      throw InputError("Tuning has ", fSplits.Count(), " folds, and at most ", kMostFolds, " are supported.");
   if (fSplits.Events() != size)
      throw InputError("The folds are for ", fSplits.Events(), " events, but the sample has ", size, ".");
   fTruths = TruthsOf(sample);

   fFolds.resize(fSplits.Count());
   Svm::Options forFold = options;
   forFold.threads = ThreadsPerFold();
   fTeam.ForEach(Count(), [&](std::size_t index) {
      Fold &fold = fFolds[index];
      const Stats::Split split = fSplits.At(index);
      fold.weights.resize(size);
      for (const std::size_t i : split.train)
         fold.weights[i] = sample.WeightOf(i);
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

/// The responses to the fold's held-out events. Of two classes, the decision values: they rank alike, and have no ties.
Table SvmFolds::FitAndScore(Fold &fold, Svm::Options options, const Svm::ProgressCallback &progress)
{
   options.threads = ThreadsPerFold();
   // A small C gives small decision values, and so needs a smaller tolerance.
   options.tolerance = std::max(options.tolerance, kTrialTolerance * std::min(options.cost * fMeanCost, 1.0));
   options.maxIterations = options.maxIterations.value_or(kTrialStepsPerEvent);
   const Svm::Control control{.calibrate = false, .warmStart = &fold.start, .progress = progress};
   fold.last = Svm::Train(fold.prepared, options, control).model;
   if (fold.last->Data().classes == 2)
      return fold.last->Decision(fold.heldOut, options.threads, progress);
   return fold.last->Response(fold.heldOut, options.threads, progress);
}

SvmFolds::Scores SvmFolds::ScoreAllFolds(const std::function<Svm::Options(std::size_t)> &options, double done)
{
   // Only the caller's thread may report. When its report throws, as on Ctrl-C, the others give up too.
   const std::thread::id caller = std::this_thread::get_id();
   std::atomic<bool> stopped = false;
   const Svm::ProgressCallback progress = [&](const Svm::Status &) {
      if (stopped)
         throw Abandoned();
      if (fControl.progress && std::this_thread::get_id() == caller)
         fControl.progress({.done = done});
   };
   progress({}); // short fits never report themselves

   Scores scores(fTruths.size(), std::vector<std::vector<double>>(Count()));
   fTeam.ForEach(Count(), [&](std::size_t index) {
      if (stopped)
         return;
      try {
         const Table found = FitAndScore(fFolds[index], options(index), progress);
         for (std::size_t output = 0; output < fTruths.size(); ++output)
            scores[output][index] = SelectColumn(found, output);
      } catch (const Abandoned &) { // the fold that failed has the error to throw
      } catch (...) {
         stopped = true;
         throw;
      }
   });
   return scores;
}

/// The mean over the outputs. Several targets count each in its own standard deviations.
Stats::Estimate SvmFolds::MeanMerit(const Scores &scores) const
{
   const std::vector<Svm::Scaling> &targetScalings = fFolds[0].prepared.targetScalings;
   Stats::Estimate mean;
   for (std::size_t output = 0; output < fTruths.size(); ++output) {
      const double factor = targetScalings.size() > 1 ? targetScalings[output].factor : 1;
      const double share = factor / fTruths.size();
      const Stats::Estimate merit = Stats::SmoothMerit(fTruths[output], fWeights, fSplits, scores[output], fMerit);
      mean.value += share * merit.value;
      mean.error += share * merit.error;
   }
   return mean;
}

bool SvmFolds::IsNewBest(double merit) const
{
   if (!fBest)
      return true;
   return fMerit.HigherIsBetter() ? merit > *fBest : merit < *fBest;
}

Stats::Estimate SvmFolds::Evaluate(const std::function<Svm::Options(std::size_t)> &options, double done)
{
   const Stats::Estimate merit = MeanMerit(ScoreAllFolds(options, done));
   if (IsNewBest(merit.value)) {
      fBest = merit.value;
      for (Fold &fold : fFolds)
         fold.best = fold.last;
   }
   return merit;
}

/// The variance of each variable's features, its flag included, in the first fold.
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
   const double totalVariance = std::reduce(variances.begin(), variances.end());
   const std::vector<double> &costs = fFolds[0].prepared.costs;
   SampleScales scales;
   scales.width = options.scale || !(totalVariance > 0) ? 1.0 / variances.size() : 1 / totalVariance;
   if (!options.balance)
      scales.meanCost = std::reduce(costs.begin(), costs.end()) / costs.size();
   return scales;
}

std::vector<std::vector<double>> SvmFolds::Relevance()
{
   const auto variances = Variances();
   std::vector<std::vector<double>> relevance(Count());
   fTeam.ForEach(Count(), [&](std::size_t index) {
      relevance[index] = Svm::RankVariables(*fFolds[index].best, ThreadsPerFold());
      for (std::size_t k = 0; k < variances.size(); ++k)
         if (variances[k] > 0)
            relevance[index][k] /= variances[k];
   });
   return relevance;
}

} // namespace HepMargin::Tuning
