#pragma once

#include "hepmargin/core/Threads.h"
#include "hepmargin/stats/OutOfFold.h"
#include "hepmargin/tuning/SvmSpace.h"
#include "hepmargin/tuning/SvmTuning.h"

#include <deque>
#include <optional>

namespace HepMargin::Tuning {

/// A sample's folds, prepared once and then fitted again and again, each from its own last solution.
class SvmFolds {
public:
   SvmFolds(const Svm::Sample &sample, const Svm::Options &options, const SvmControl &control);

   std::size_t Count() const { return fFolds.size(); }
   const Stats::Merit &Merit() const { return fMerit; }

   /// The cross-validated figure of merit. `options` gives those of each fold.
   /// Meanwhile the progress is reported as `done`.
   Stats::Estimate Evaluate(const std::function<Svm::Options(std::size_t fold)> &options, double done);

   /// For each fold, how much the best model so far depends on each variable, per unit of that variable's variance.
   std::vector<std::vector<double>> Relevance();

   SampleScales Scales(const Svm::Options &options) const;

private:
   struct Fold {
      std::vector<double> weights; ///< 0 for the held-out events
      Table heldOut;
      Svm::PreparedSample prepared;
      Svm::WarmStart start;
      std::optional<Svm::Model> last, best; ///< of the last trial, and of the best so far
   };

   /// For each output and fold, the scores of the fold's held-out events.
   using Scores = std::vector<std::vector<std::vector<double>>>;

   Table FitAndScore(Fold &fold, Svm::Options options, const Svm::ProgressCallback &progress);
   Scores ScoreAllFolds(const std::function<Svm::Options(std::size_t fold)> &options, double done);
   Stats::Estimate MeanMerit(const Scores &scores) const;
   bool IsNewBest(double merit) const;
   std::vector<double> Variances() const;
   unsigned ThreadsPerFold() const;

   const SvmControl &fControl;
   Stats::Merit fMerit;
   std::vector<std::vector<double>> fTruths; ///< per output
   Stats::Values fWeights;
   Stats::Splits fSplits;
   std::deque<Fold> fFolds;
   Team fTeam;
   double fMeanCost = 1;
   std::optional<double> fBest; ///< the best figure so far
};

} // namespace HepMargin::Tuning
