#pragma once

#include "hepmargin/core/Table.h"
#include "hepmargin/stats/Splits.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace HepMargin::Stats {

/// The events of a cross-validation. For each, `repeats` numbers in a row name the models that did not train on it.
struct SeenEvents {
   int version = 2;
   std::size_t variables = 0, models = 0, repeats = 1;

   /// Without ids, an event is known by two linear combinations of its variables. The first are in rising order.
   std::vector<double> factors; ///< two for each variable
   std::vector<double> firstProjections, secondProjections;
   std::vector<int> modelsOfPoints;

   std::string idName;             ///< if there is one, no event is scored without its id
   std::vector<std::uint64_t> ids; ///< in rising order
   std::vector<int> modelsOfIds;
};

/// Which of a cross-validation's models score an event: one fold of each repeat, and never one that trained on it. An
/// event that was not in the sample gets its folds from a hash, so that data are treated like simulation. Without ids,
/// the events of a category cannot be told apart, and get a fold that trained on some of them.
///
/// One serves all threads, and copies share their data.
class FoldChoice {
public:
   /// `heldOutBy` is that of Splits. With `ids`, which then need a name, the values of the events are not used.
   FoldChoice(TableView events, EventIds ids, const std::string &idName, std::span<const int> heldOutBy,
              std::size_t models);

   const SeenEvents &Seen() const { return *fSeen; }
   bool NeedsId() const { return !fSeen->idName.empty(); }
   bool KnowsIds() const { return !fSeen->ids.empty(); }

   /// Whether an event that was not in the sample gets the average of all models.
   bool AveragesNew() const { return fAveragesNew; }
   void SetAveragesNew(bool average) { fAveragesNew = average; }

   /// The models whose responses are averaged, valid until this thread's next call.
   std::span<const int> ModelsFor(std::span<const double> event, std::optional<std::uint64_t> id) const;

   /// For each model, the events that it scores. `ids` may be empty.
   std::vector<Indices> EventsOfModels(TableView events, EventIds ids) const;

   /// Throws an InputError unless every event of the sample has a model that trained neither on it nor on its equal.
   void RequireModelForEach() const;

   /// The element <FoldChoice> of a weight file.
   std::string Xml() const;
   /// Reads that element from among the children of `weights`, or what format 1 had in its place.
   static FoldChoice FromXml(std::string_view weights, std::size_t variables, std::size_t models);

private:
   FoldChoice(SeenEvents seen, bool averagesNew);

   std::shared_ptr<const SeenEvents> fSeen;
   bool fAveragesNew = false;
};

} // namespace HepMargin::Stats
