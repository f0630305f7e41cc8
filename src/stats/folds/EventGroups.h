#pragma once

#include "hepmargin/core/Table.h"
#include "hepmargin/stats/Values.h"

namespace HepMargin::Stats {

/// So many events of several classes with equal variables are a category, as flags make, and not copies of one event.
constexpr std::size_t kSmallestCategory = 100;

/// Events with equal variables, which go to a fold as one. Else a model would be tested on copies of its training
/// events. Each event of a category is a group of its own, or the model that scores it could not know its purity.
struct EventGroups {
   /// Each event is a group of its own if there are no variables, or if they take fewer than `fewest` values.
   EventGroups(Values classes, TableView variables, std::size_t fewest);

   std::size_t count = 0;
   std::vector<int> ofEvent;
   /// The groups of each class in the order of their first events, and last those that have several classes.
   std::vector<Indices> strata;
};

} // namespace HepMargin::Stats
