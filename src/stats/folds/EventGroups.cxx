#include "stats/folds/EventGroups.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/stats/Splits.h"
#include "stats/folds/FoldLookup.h"

#include <algorithm>
#include <map>

namespace HepMargin::Stats {

namespace {

/// For each event, the rank of its variables among the distinct ones. They are compared as a TMVA::Reader has them.
std::vector<int> RanksOf(TableView variables)
{
   const auto less = [&](int a, int b) {
      return std::ranges::lexicographical_compare(variables[a], variables[b], {}, FoldLookup::Rounded,
                                                  FoldLookup::Rounded);
   };
   std::vector<int> order = AllIndices(variables.rows);
   std::ranges::sort(order, less);
   std::vector<int> ranks(variables.rows);
   for (std::size_t n = 1; n < order.size(); ++n)
      ranks[order[n]] = ranks[order[n - 1]] + (less(order[n - 1], order[n]) ? 1 : 0);
   return ranks;
}

std::size_t CountOf(const std::vector<int> &ranks)
{
   return ranks.empty() ? 0 : std::ranges::max(ranks) + 1;
}

} // namespace

std::size_t CountDistinct(TableView variables)
{
   return CountOf(RanksOf(variables));
}

EventGroups::EventGroups(Values classes, TableView variables, std::size_t fewest)
{
   if (variables.rows != 0 && variables.rows != classes.size())
      throw InputError("There are ", variables.rows, " rows of variables for ", classes.size(), " events.");
   ofEvent = RanksOf(variables);
   if (CountOf(ofEvent) < fewest)
      ofEvent = AllIndices(classes.size());
   count = CountOf(ofEvent);

   std::vector<int> firstEvent(count, -1);
   std::vector<bool> isMixed(count);
   for (std::size_t event = 0; event < classes.size(); ++event) {
      const int group = ofEvent[event];
      if (firstEvent[group] < 0)
         firstEvent[group] = event;
      else if (classes[event] != classes[firstEvent[group]])
         isMixed[group] = true;
   }

   std::map<double, Indices> byClass;
   for (const int event : AllIndices(classes.size())) {
      const int group = ofEvent[event];
      if (firstEvent[group] == event && !isMixed[group])
         byClass[classes[event]].push_back(group);
   }
   for (auto &[label, groups] : byClass)
      strata.push_back(std::move(groups));
   Indices mixed;
   for (std::size_t group = 0; group < count; ++group)
      if (isMixed[group])
         mixed.push_back(group);
   if (!mixed.empty())
      strata.push_back(std::move(mixed));
}

} // namespace HepMargin::Stats
