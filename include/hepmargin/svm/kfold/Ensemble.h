#pragma once

#include "hepmargin/stats/FoldChoice.h"
#include "hepmargin/svm/WeightFile.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace HepMargin::Svm {

/// Whatever an SVM's weight file holds: the models of k folds and the choice among them, or else a single model.
/// One serves all threads.
class Ensemble {
public:
   explicit Ensemble(WeightFile single);
   /// The folds must have the same variables and outputs.
   Ensemble(std::vector<WeightFile> folds, Stats::FoldChoice choice);

   /// Reads a file of KernelSVM or of TMVA's SVM, or the main file of a HepMargin::CrossValidation of either.
   static Ensemble Read(const std::string &path);
   static Ensemble Parse(std::string_view xml);
   /// From the <Weights> element alone. It gives nothing if that holds a single model.
   static std::optional<Ensemble> ParseFolds(std::string_view weights);

   /// One file of KernelSVM that needs no other.
   std::string Xml() const;
   void Write(const std::string &path) const;

   const std::vector<WeightFile> &Folds() const { return fFolds; }
   /// It has the variables, classes and targets of all.
   const WeightFile &First() const { return fFolds.front(); }
   /// A single model has none.
   const std::optional<Stats::FoldChoice> &Choice() const { return fChoice; }
   bool KnowsIds() const { return fChoice && fChoice->KnowsIds(); }
   /// The id without which no event is scored; empty if there is none.
   std::string IdName() const { return fChoice ? fChoice->Seen().idName : ""; }

   /// Gives the average of all folds to events that were not in the sample.
   void AverageFolds(bool average = true);

   /// For the range check alone: its range is that of all folds together, or the first's if there is a VarTransform.
   const Model &RangeModel() const { return fRangeModel; }

   /// As those of Model. `ids` may be empty.
   void Response(std::span<const double> event, std::optional<std::uint64_t> id, std::span<double> response) const;
   Table Response(TableView events, Stats::EventIds ids, unsigned threads = 0,
                  const ProgressCallback &progress = {}) const;
   Table Decision(TableView events, Stats::EventIds ids, unsigned threads = 0,
                  const ProgressCallback &progress = {}) const;

private:
   template <class Evaluate>
   Table MeanOfChosen(TableView events, Stats::EventIds ids, const ProgressCallback &progress, Evaluate evaluate) const;

   std::vector<WeightFile> fFolds;
   std::optional<Stats::FoldChoice> fChoice;
   Model fRangeModel;
};

/// As StandaloneClass of a Model. The methods of a k-fold model's class also take the event's id.
std::string StandaloneClass(const Ensemble &ensemble, const std::string &name);

} // namespace HepMargin::Svm
