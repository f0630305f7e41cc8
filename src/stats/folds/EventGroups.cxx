#include "stats/folds/EventGroups.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/stats/Splits.h"
#include "stats/folds/FoldLookup.h"

#include <algorithm>
#include <map>
#include <optional>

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

/// Whether each group has events of more than one class.
std::vector<bool> HasSeveralClasses(const std::vector<int> &groupOf, Values classes)
{
   std::vector<std::optional<double>> lastClass(CountOf(groupOf));
   std::vector<bool> isMixed(lastClass.size());
   for (std::size_t event = 0; event < groupOf.size(); ++event) {
      const int group = groupOf[event];
      if (lastClass[group] && *lastClass[group] != classes[event])
         isMixed[group] = true;
      lastClass[group] = classes[event];
   }
   return isMixed;
}

/// Gives each event of a category a group of its own. A regression has one class, so there the size alone decides.
void SplitCategories(std::vector<int> &groupOf, Values classes)
{
   const bool isRegression = std::ranges::all_of(classes, [&](double label) { return label == classes[0]; });
   const std::vector<bool> isMixed = HasSeveralClasses(groupOf, classes);
   std::vector<std::size_t> sizes(isMixed.size());
   for (const int group : groupOf)
      ++sizes[group];

   std::vector<bool> isTaken(sizes.size());
   int unusedGroup = sizes.size();
   for (int &group : groupOf) {
      const bool isCategory = sizes[group] >= kSmallestCategory && (isMixed[group] || isRegression);
      if (isCategory && isTaken[group])
         group = unusedGroup++;
      else
         isTaken[group] = true;
   }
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
   SplitCategories(ofEvent, classes);
   if (CountOf(ofEvent) < fewest)
      ofEvent = AllIndices(classes.size());
   count = CountOf(ofEvent);

   const std::vector<bool> isMixed = HasSeveralClasses(ofEvent, classes);
   std::vector<bool> isListed(count);
   std::map<double, Indices> byClass;
   for (std::size_t event = 0; event < classes.size(); ++event) {
      const int group = ofEvent[event];
      if (!isListed[group] && !isMixed[group])
         byClass[classes[event]].push_back(group);
      isListed[group] = true;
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
