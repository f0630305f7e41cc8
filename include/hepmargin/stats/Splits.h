#pragma once

#include "hepmargin/core/Table.h"
#include "hepmargin/stats/Values.h"

#include <cstdint>

namespace HepMargin::Stats {

using EventIds = std::span<const std::uint64_t>;

/// The fold of an event id. All 64 bits count, and ids with a pattern, such as even ones only, still fill every fold.
/// Each `salt` gives an independent assignment.
int FoldOfId(std::uint64_t id, unsigned folds, std::uint64_t salt = 0);

/// How many of the events differ in their variables, in single precision.
std::size_t CountDistinct(TableView variables);

struct Split {
   Indices train, test;
};

/// The ways in which a sample is divided into training and test events.
///
/// `classes` has one value per event; give a constant for regression. Without ids, the splits are random, follow the
/// seed, and are stratified by class, and events with equal `variables` stay together, unless they are a category: 100
/// or more, of several classes. With ids, an event's place depends on its id alone, so equal ids stay together.
class Splits {
public:
   static constexpr std::size_t kMostSplits = 100'000;

   /// Repeat r assigns ids with the salt `firstSalt` + r. Folds inside folds need another salt than the outer ones.
   static Splits KFold(Values classes, unsigned folds, std::uint64_t seed = 0, EventIds ids = {}, unsigned repeats = 1,
                       std::uint64_t firstSalt = 0, TableView variables = {});
   static Splits HoldOut(Values classes, double testFraction = 0.5, std::uint64_t seed = 0, EventIds ids = {},
                         std::uint64_t salt = 0, TableView variables = {});
   /// Every way to hold out p events, or p ids.
   static Splits LeaveOut(Values classes, unsigned p, EventIds ids = {}, TableView variables = {});
   /// The user's own fold of each event, numbered from 0.
   static Splits Given(Values classes, std::span<const int> fold);
   /// Halves the sample into training and validation events, and each half into strata. Split j lacks stratum j.
   static Splits Jackknife(Values classes, unsigned strata, std::uint64_t seed = 0, EventIds ids = {},
                           TableView variables = {});

   std::size_t Events() const { return fParts.front().size(); }
   std::size_t Count() const { return fCount; }
   Split At(std::size_t index) const;

   /// For each event, the first split that tests on it, or -1.
   std::vector<int> Fold() const;

   /// For each event in turn, the split of each repeat that tests on it, or -1. Only k folds and a hold-out have this.
   std::vector<int> HeldOutBy() const;

   /// Training events of this split to score as well, for the tests of overtraining. The splits share them out, so
   /// that each model gives as many training scores as test scores.
   Indices Revisited(std::size_t index) const;

   /// The splits of a larger sample, whose event i goes wherever event `leader[i]` of this one does.
   Splits Following(const Indices &leader) const;

private:
   enum class Kind { kFolds, kLeaveOut, kJackknife };

   Splits(Kind kind, std::size_t count) : fKind(kind), fCount(count) {}
   void CheckTraining(Values classes) const;
   std::span<const int> LeftOut(std::size_t index) const;

   Kind fKind;
   std::size_t fCount;
   std::vector<std::vector<int>> fParts; ///< for each repeat, the part that each event lies in
   std::vector<int> fLeftOut;            ///< leave-p-out: the p parts of each split
};

} // namespace HepMargin::Stats
