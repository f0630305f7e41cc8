#include "hepmargin/stats/FoldChoice.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "stats/folds/EventGroups.h"
#include "stats/folds/FoldLookup.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace HepMargin::Stats {

namespace {

constexpr int kNoModel = -1;
constexpr std::size_t kNoCategories = std::numeric_limits<std::size_t>::max();

/// A variable's standard deviation, plus the rounding of its mean. It is 1 where that is of no use.
double ScaleOf(TableView events, std::size_t variable)
{
   double mean = 0, variance = 0;
   for (std::size_t i = 0; i < events.rows; ++i)
      mean += FoldLookup::Rounded(events[i][variable]) / events.rows;
   for (std::size_t i = 0; i < events.rows; ++i)
      variance += std::pow(FoldLookup::Rounded(events[i][variable]) - mean, 2) / events.rows;
   const double spread = std::sqrt(variance) + FoldLookup::kTolerance * std::abs(mean);
   return std::isnormal(spread) ? spread : 1;
}

/// They are random, so that no pattern in the variables cancels. In the second combination their signs alternate.
std::vector<double> FactorsFor(TableView events)
{
   Random random(0);
   std::vector<double> factors;
   for (std::size_t k = 0; k < events.columns; ++k) {
      const double factor = (1 + random.Uniform()) / ScaleOf(events, k);
      factors.push_back(factor);
      factors.push_back(k % 2 == 0 ? factor : -factor);
   }
   return factors;
}

/// Sorts the events' keys and drops repeated ones. Returns the models of each that is left. Where the events with one
/// key lie in different folds, that is kNoModel, unless they are enough for a category: then it is their last fold.
template <class Key>
std::vector<int> SortAndMerge(std::vector<Key> &keys, std::span<const int> heldOutBy, std::size_t repeats,
                              std::size_t smallestCategory)
{
   std::vector<int> order = AllIndices(keys.size());
   std::ranges::sort(order, {}, [&](int event) { return keys[event]; });
   std::vector<Key> distinct;
   std::vector<int> models;
   for (auto first = order.begin(); first != order.end();) {
      const auto end = std::find_if(first, order.end(), [&](int event) { return keys[event] != keys[*first]; });
      const std::span<const int> equalEvents(first, end);
      distinct.push_back(keys[*first]);
      for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
         const auto foldOf = [&](int event) { return heldOutBy[event * repeats + repeat]; };
         const auto [lowest, highest] = std::ranges::minmax(equalEvents | std::views::transform(foldOf));
         const bool hasModel = lowest == highest || equalEvents.size() >= smallestCategory;
         models.push_back(hasModel ? highest : kNoModel);
      }
      first = end;
   }
   keys = std::move(distinct);
   return models;
}

void ListByVariables(TableView events, std::span<const int> heldOutBy, SeenEvents &seen)
{
   seen.factors = FactorsFor(events);
   std::vector<std::pair<double, double>> points;
   for (std::size_t i = 0; i < events.rows; ++i) {
      const auto projection = FoldLookup::Project(seen.factors.data(), events[i].data(), events.columns);
      if (!std::isfinite(projection.reach))
         throw InputError("Event ", i, " has an infinite variable, and so cannot be known by them. Give event ids.");
      points.emplace_back(projection.first, projection.second);
   }
   seen.modelsOfPoints = SortAndMerge(points, heldOutBy, seen.repeats, kSmallestCategory);
   for (const auto &[first, second] : points) {
      seen.firstProjections.push_back(first);
      seen.secondProjections.push_back(second);
   }
}

FoldLookup::Sample LookupOf(const SeenEvents &seen)
{
   return {.version = seen.version,
           .variables = seen.variables,
           .models = seen.models,
           .repeats = seen.repeats,
           .factors = seen.factors.data(),
           .points = seen.firstProjections.size(),
           .firstProjections = seen.firstProjections.data(),
           .secondProjections = seen.secondProjections.data(),
           .modelsOfPoints = seen.modelsOfPoints.data(),
           .idCount = seen.ids.size(),
           .ids = seen.ids.data(),
           .modelsOfIds = seen.modelsOfIds.data()};
}

} // namespace

FoldChoice::FoldChoice(SeenEvents seen, bool averagesNew)
   : fSeen(std::make_shared<SeenEvents>(std::move(seen))), fAveragesNew(averagesNew)
{
}

FoldChoice::FoldChoice(TableView events, EventIds ids, const std::string &idName, std::span<const int> heldOutBy,
                       std::size_t models)
{
   SeenEvents seen;
   seen.variables = events.columns;
   seen.models = models;
   seen.repeats = events.rows > 0 ? heldOutBy.size() / events.rows : 0;
   const bool isModel =
      std::ranges::all_of(heldOutBy, [&](int m) { return m >= kNoModel && std::cmp_less(m, models); });
   if (seen.repeats == 0 || models < seen.repeats || heldOutBy.size() != seen.repeats * events.rows || !isModel)
      throw InputError("The folds do not match the ", events.rows, " events and ", models, " models.");
   if (ids.empty()) {
      ListByVariables(events, heldOutBy, seen);
   } else {
      if (ids.size() != events.rows || idName.empty())
         throw InputError("Give one id for each of the ", events.rows, " events, and a name for the id.");
      seen.idName = idName;
      seen.ids.assign(ids.begin(), ids.end());
      seen.modelsOfIds = SortAndMerge(seen.ids, heldOutBy, seen.repeats, kNoCategories);
   }
   fSeen = std::make_shared<SeenEvents>(std::move(seen));
}

std::span<const int> FoldChoice::ModelsFor(std::span<const double> event, std::optional<std::uint64_t> id) const
{
   if (!id && NeedsId())
      throw InputError("The model's folds go by the event id ", fSeen->idName, ", and no event is scored without it. ",
                       "Call HepMargin::CrossValidation::BindEventId for a TMVA::Reader, or pass the id to SvmReader.");
   if (id && !KnowsIds())
      throw InputError("The model was trained without event ids, and knows events by their variables. Give no id, or "
                       "train it again with ids.");
   if (event.size() != fSeen->variables)
      throw InputError("The event has ", event.size(), " variables, but the model has ", fSeen->variables, ".");

   thread_local std::vector<int> chosen;
   FoldLookup::Choose(LookupOf(*fSeen), event.data(), id ? &*id : nullptr, fAveragesNew, chosen);
   if (std::ranges::count(chosen, kNoModel) > 0)
      throw InputError("Every model has trained on one of these events, or on its equal, so that its score would be "
                       "biased. Use k folds that keep equal events together, or give event ids.");
   return chosen;
}

std::vector<Indices> FoldChoice::EventsOfModels(TableView events, EventIds ids) const
{
   if (!ids.empty() && ids.size() != events.rows)
      throw InputError("There are ", ids.size(), " event ids for ", events.rows, " events. Give one id per event.");
   std::vector<Indices> eventsOf(fSeen->models);
   for (std::size_t i = 0; i < events.rows; ++i) {
      const auto id = ids.empty() ? std::nullopt : std::optional(ids[i]);
      for (const int model : ModelsFor(events[i], id))
         eventsOf[model].push_back(i);
   }
   return eventsOf;
}

void FoldChoice::RequireModelForEach() const
{
   if (std::ranges::count(fSeen->modelsOfPoints, kNoModel) > 0 || std::ranges::count(fSeen->modelsOfIds, kNoModel) > 0)
      throw InputError("Events with equal variables lie in different folds, so a model could not tell which fold held "
                       "one out. Give event ids, or folds that keep equal events together.");
}

} // namespace HepMargin::Stats
