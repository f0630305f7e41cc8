#pragma once

#include "hepmargin/core/Table.h"
#include "hepmargin/stats/Values.h"

namespace HepMargin::Stats {

/// Events with equal variables, which are dealt to the folds as one. Else a model would be tested on copies of its
/// training events.
struct EventGroups {
   /// Each event is a group of its own if there are no variables, or if they take fewer than `fewest` values.
   EventGroups(Values classes, TableView variables, std::size_t fewest);

   std::size_t count = 0;
   std::vector<int> ofEvent;
   /// The groups of each class in the order of their first events, and last those that have several classes.
   std::vector<Indices> strata;
};

} // namespace HepMargin::Stats
