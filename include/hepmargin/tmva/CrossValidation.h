#pragma once

#include "hepmargin/tmva/Statistics.h"

#include <RtypesCore.h>
#include <TMVA/Types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

class TFile;

namespace TMVA {
class DataLoader;
class Reader;
} // namespace TMVA

namespace HepMargin {

/// One method's outcome. A method with several targets or more than two classes has one for each.
struct CrossValidationResult : Stats::OutOfFold {
   // PyROOT prints pages of errors for an aggregate that has a base class.
   explicit CrossValidationResult(Stats::OutOfFold summary = {}) : OutOfFold(std::move(summary)) {}

   std::string title;
   std::string meritName;  ///< AUC or RMSE
   std::string weightFile; ///< for TMVA::Reader; empty after leave-p-out
   /// Per event, in the order of the loader's classes, trees and entries, as `score` and `fold` are.
   std::vector<double> truth, weight, trainScore;
   Stats::Verdict verdict;
   std::optional<Stats::Selection> ams; ///< with the cut chosen out of fold

   void Print() const;
};

/// Cross-validates any TMVA method on all of a loader's events that pass its cuts. Of the loader's split options it
/// uses NormMode alone. Options, separated by colons:
///
///   NumFolds=5, Repeats=1   stratified k-fold
///   HoldOut=0.5             or one split with this test fraction
///   LeaveOut=2              or every way to hold out that many events
///   EventId=branch          folds come from this integer, read with all 64 bits, and not from the seed
///   Seed=0
///   NewEvents=Fold          a Reader gives an event that was not in the sample one fold's response; or the Average
///   Confidence=0.95         of the verdict on overtraining
///   Silent                  prints nothing
class CrossValidation {
public:
   CrossValidation(const std::string &job, TMVA::DataLoader *loader, const std::string &options = "");
   /// The file gets a TrainTree and a TestTree in TMVA's layout, from which a report can be made. They replace those of
   /// an earlier cross-validation of this loader, but never a Factory's.
   CrossValidation(const std::string &job, TMVA::DataLoader *loader, TFile *output, const std::string &options = "");
   ~CrossValidation();

   void BookMethod(const std::string &method, const std::string &title, const std::string &options = "");
   void BookMethod(TMVA::Types::EMVA method, const std::string &title, const std::string &options = "");

   /// Trains and tests every booked method, and writes its weight files. Earlier ones stay until all folds are done.
   void Evaluate();
   const std::vector<CrossValidationResult> &GetResults() const;

   /// The stratified jackknife of a method, for each value of the option `parameter`.
   std::vector<Stats::JackknifePoint> Jackknife(const std::string &method, const std::string &options,
                                                const std::string &parameter, const std::vector<double> &values,
                                                unsigned strata = 10, const std::string &merit = "AMS");

   /// Tells a Reader where the current event's id is. A k-fold model that was trained with ids scores no event without,
   /// whether its weight file is from this class, from `svm train` or from Python.
   static void BindEventId(TMVA::Reader &reader, const std::string &tag, const unsigned long long *id);
   static void BindEventId(TMVA::Reader &reader, const std::string &tag, const long long *id);
   static void BindEventId(TMVA::Reader &reader, const std::string &tag, const unsigned long *id);
   static void BindEventId(TMVA::Reader &reader, const std::string &tag, const long *id);
   static void BindEventId(TMVA::Reader &reader, const std::string &tag, const unsigned *id);
   static void BindEventId(TMVA::Reader &reader, const std::string &tag, const int *id);

   /// Has a Reader give the average of all folds to events that were not in the sample.
   static void AverageFolds(TMVA::Reader &reader, const std::string &tag);

private:
   struct State;
   std::unique_ptr<State> fState;
};

} // namespace HepMargin
