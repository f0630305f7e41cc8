#include "hepmargin/svm/sample/Sample.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "hepmargin/core/Sorting.h"
#include "svm/sample/NegativeWeights.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace HepMargin::Svm {

namespace {

double WeightOf(const Sample &sample, int event)
{
   return sample.weights.empty() ? 1 : sample.weights[event];
}

int LabelOf(const Sample &sample, int event)
{
   return sample.IsRegression() ? 0 : sample.labels[event];
}

void CheckShape(const Sample &sample)
{
   const std::size_t size = sample.events.rows, variables = sample.events.columns;
   if (size == 0 || variables == 0)
      throw InputError("The training sample is empty: it has ", size, " events and ", variables, " variables.");
   if (size > kMaxEvents || variables > kMaxVariables || sample.classes.size() > kMaxClasses)
      throw InputError("The sample has ", size, " events, ", variables, " variables and ", sample.classes.size(),
                       " classes. The limits are ", kMaxEvents, ", ", kMaxVariables, " and ", kMaxClasses, '.');
   if (sample.classes.size() == 1)
      throw InputError("The sample has only one class (", sample.classes[0], "). Give signal and background events.");
   if (sample.variables.size() != variables)
      throw InputError("There are ", variables, " variables, but ", sample.variables.size(), " names for them.");
   if (!sample.weights.empty() && sample.weights.size() != size)
      throw InputError("There are ", size, " events, but ", sample.weights.size(), " weights.");
   if (sample.IsRegression() ? sample.targets.rows != size || !sample.targets.columns : sample.labels.size() != size)
      throw InputError("There are ", size, " events, but not as many labels or targets.");
}

void CheckEvent(const Sample &sample, int event)
{
   if (!std::isfinite(WeightOf(sample, event)))
      throw InputError("Event ", event, " has the weight ", WeightOf(sample, event), ". Weights must be finite.");
   if (WeightOf(sample, event) == 0)
      return;
   for (std::size_t k = 0; k < sample.events.columns; ++k)
      if (std::isinf(sample.events[event][k]))
         throw InputError("Variable ", sample.variables[k], " is infinite in event ", event,
                          ". Cut such events, or mark the value as missing.");
   if (sample.IsRegression()) {
      if (!std::ranges::all_of(sample.targets[event], [](double target) { return std::isfinite(target); }))
         throw InputError("A target is infinite or NaN in event ", event, ". Cut such events.");
   } else if (static_cast<std::size_t>(sample.labels[event]) >= sample.classes.size())
      throw InputError("Event ", event, " has the label ", sample.labels[event], ", which names no class.");
}

/// The events that take part: those with a weight, and not with a negative one if those are to be ignored.
std::vector<int> UsedEvents(const Sample &sample, const Options &options, std::vector<std::string> &notes)
{
   const bool ignore = options.negativeWeights == "Ignore";
   std::vector<int> used;
   std::size_t zeros = 0, negatives = 0;
   for (const int event : AllIndices(sample.events.rows)) {
      CheckEvent(sample, event);
      const double weight = WeightOf(sample, event);
      zeros += weight == 0;
      negatives += weight < 0;
      if (weight > 0 || (weight < 0 && !ignore))
         used.push_back(event);
   }
   if (zeros == sample.events.rows)
      throw InputError("All ", zeros, " event weights are zero. Give the events positive weights.");
   if (zeros)
      notes.push_back(Text(zeros, " events with zero weight were dropped."));
   if (negatives)
      notes.push_back(Text(negatives, " events with negative weight were ",
                           ignore ? "dropped." : "cancelled against the nearest events of their class."));
   return used;
}

/// Equal events of one class, with their summed weight.
struct Group {
   std::span<const int> events;
   double weight = 0;
};

/// Sorts the events by class and value, and groups the equal ones. Rounding must not leave a trace of a cancelled pair.
std::vector<Group> MergeEqual(const Sample &sample, std::vector<int> &events, std::optional<double> missing)
{
   const Preprocessing blank({}, missing);
   const auto value = [&](int event, std::size_t k) {
      if (k >= sample.events.columns)
         return sample.targets[event][k - sample.events.columns];
      const double x = sample.events[event][k];
      return blank.IsMissing(x) ? -std::numeric_limits<double>::infinity() : x;
   };
   struct Entry {
      double first;
      int label, event;
   };
   const auto compare = [&](const Entry &a, const Entry &b) -> std::partial_ordering {
      auto order = std::pair(a.label, a.first) <=> std::pair(b.label, b.first);
      for (std::size_t k = 1; order == 0 && k < sample.events.columns + sample.targets.columns; ++k)
         order = value(a.event, k) <=> value(b.event, k);
      return order;
   };
   // The first variable nearly settles the order, and sorting by one number is fast.
   std::vector<double> firsts(events.size());
   std::ranges::transform(events, firsts.begin(), [&](int event) { return value(event, 0); });
   std::vector<std::vector<Entry>> classes(std::max<std::size_t>(sample.classes.size(), 1));
   for (const std::size_t n : SortedOrder(firsts))
      classes[LabelOf(sample, events[n])].push_back({firsts[n], LabelOf(sample, events[n]), events[n]});
   std::vector<Entry> entries;
   entries.reserve(events.size());
   for (const std::vector<Entry> &ofClass : classes)
      for (auto begin = ofClass.begin(), end = begin; begin != ofClass.end(); begin = end) {
         end = std::find_if(begin, ofClass.end(), [&](const Entry &entry) { return entry.first != begin->first; });
         const auto tied = entries.insert(entries.end(), begin, end);
         if (end - begin > 1)
            std::stable_sort(tied, entries.end(), [&](const Entry &a, const Entry &b) { return compare(a, b) < 0; });
      }

   std::vector<Group> groups;
   for (std::size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
      double sum = 0, size = 0;
      for (; end < entries.size() && (end == begin || compare(entries[begin], entries[end]) == 0); ++end) {
         events[end] = entries[end].event;
         sum += WeightOf(sample, events[end]);
         size += std::abs(WeightOf(sample, events[end]));
      }
      if (std::abs(sum) > kCancelled * size)
         groups.push_back({std::span(events).subspan(begin, end - begin), sum});
   }
   return groups;
}

template <class Column>
auto ColumnOf(std::span<const Group> groups, Column column)
{
   std::vector<decltype(column(groups[0]))> values;
   values.reserve(groups.size());
   std::ranges::transform(groups, std::back_inserter(values), column);
   return values;
}

std::vector<int> FirstEvents(std::span<const Group> groups)
{
   return ColumnOf(groups, [](const Group &group) { return group.events[0]; });
}

/// Leaves the groups of one class with positive weights or none. Nearness counts standardised variables and targets.
void CancelWithin(const Sample &sample, std::span<Group> groups, std::optional<double> missing)
{
   std::vector<double> weights = ColumnOf(groups, [](const Group &group) { return group.weight; });
   if (std::ranges::min(weights) > 0)
      return;
   Table values(groups.size(), sample.events.columns + sample.targets.columns);
   for (std::size_t n = 0; n < groups.size(); ++n) {
      const auto end = std::ranges::copy(sample.events[groups[n].events[0]], values[n].begin()).out;
      std::ranges::copy(sample.targets[groups[n].events[0]], end);
   }
   const auto sizes = ColumnOf(groups, [](const Group &group) { return std::abs(group.weight); });
   CancelNegativeWeights(Preprocessing::Learn(values, sizes, true, missing).Apply(values), weights);
   for (std::size_t n = 0; n < groups.size(); ++n)
      groups[n].weight = weights[n];
}

/// Makes every weight positive, and returns each class's total.
std::vector<double> SettleWeights(const Sample &sample, std::vector<Group> &groups, std::optional<double> missing)
{
   std::vector<double> totals(std::max<std::size_t>(sample.classes.size(), 1));
   for (int label = 0; label < std::ssize(totals); ++label) {
      const std::span<Group> ofClass = std::ranges::equal_range(
         groups, label, {}, [&](const Group &group) { return LabelOf(sample, group.events[0]); });
      const std::string name = sample.IsRegression() ? "The sample" : "Class " + sample.classes[label];
      if (ofClass.empty())
         throw InputError(name, " is empty. Every class needs a training event with a positive weight.");
      double size = 0;
      for (const Group &group : ofClass) {
         totals[label] += group.weight;
         size += std::abs(group.weight);
      }
      if (!(totals[label] > kCancelled * size))
         throw InputError(name, " has weights that sum to ", totals[label], ". The sum must be positive and finite.");
      CancelWithin(sample, ofClass, missing);
   }
   std::erase_if(groups, [](const Group &group) { return group.weight <= 0; });
   return totals;
}

void ListMembers(const std::vector<Group> &groups, PreparedSample &prepared)
{
   for (const Group &group : groups) {
      prepared.firstMember.push_back(prepared.members.size());
      double total = 0;
      for (const int event : group.events)
         total += std::max(WeightOf(prepared.sample, event), 0.0);
      for (const int event : group.events)
         if (const double weight = WeightOf(prepared.sample, event); weight > 0) {
            prepared.members.push_back(event);
            prepared.shares.push_back(weight / total);
         }
   }
   prepared.firstMember.push_back(prepared.members.size());
}

void ScaleTargets(const std::vector<int> &events, bool scale, PreparedSample &prepared)
{
   prepared.targets = SelectRows(prepared.sample.targets, events);
   for (std::size_t k = 0; k < prepared.targets.Columns(); ++k) {
      const Scaling scaling = scale ? Standardisation(prepared.targets, k, prepared.costs) : Scaling();
      for (std::size_t row = 0; row < events.size(); ++row)
         prepared.targets[row][k] = (prepared.targets[row][k] - scaling.centre) * scaling.factor;
      prepared.targetScalings.push_back(scaling);
   }
}

void DescribeVariables(PreparedSample &prepared)
{
   const Sample &sample = prepared.sample;
   for (std::size_t k = 0; k < sample.variables.size(); ++k) {
      const Scaling &scaling = prepared.preprocessing.Scalings()[k];
      const auto note = [&](const auto &...parts) { prepared.notes.push_back(Text(sample.variables[k], parts...)); };
      if (scaling.flag > 0) {
         const auto missing = std::ranges::count_if(
            prepared.members, [&](int event) { return prepared.preprocessing.IsMissing(sample.events[event][k]); });
         note(" is missing in ", missing, " events. They get its mean, and a flag of their own as an extra feature.");
      }
      if (scaling.factor == 0)
         note(" is constant or never measured, so its value is ignored.");
      else if (scaling.width > 0)
         note(" has long tails, which were compressed with asinh.");
   }
}

} // namespace

PreparedSample Prepare(const Sample &sample, const Options &options)
{
   CheckShape(sample);
   PreparedSample prepared;
   prepared.sample = sample;
   std::vector<int> used = UsedEvents(sample, options, prepared.notes);
   std::vector<Group> sorted = MergeEqual(sample, used, options.missing);
   const std::vector<double> totals = SettleWeights(sample, sorted, options.missing);

   std::vector<int> order = AllIndices(sorted.size());
   Random(options.seed).Shuffle(order);
   std::vector<Group> groups;
   for (const int rank : order)
      groups.push_back(sorted[rank]);
   prepared.ranks = std::move(order);
   ListMembers(groups, prepared);

   const std::vector<int> events = FirstEvents(groups);
   const double classCost = static_cast<double>(prepared.members.size()) / totals.size();
   for (std::size_t row = 0; row < groups.size(); ++row) {
      const int label = LabelOf(sample, events[row]);
      prepared.labels.push_back(label);
      prepared.costs.push_back(options.balance ? groups[row].weight / totals[label] * classCost : groups[row].weight);
   }

   const Table values = SelectRows(sample.events, events);
   prepared.preprocessing =
      Preprocessing::Learn(values, prepared.costs, options.scale, options.missing, options.threads);
   prepared.features = prepared.preprocessing.Apply(values, options.threads);
   ScaleTargets(events, options.scale, prepared);
   DescribeVariables(prepared);
   return prepared;
}

} // namespace HepMargin::Svm
