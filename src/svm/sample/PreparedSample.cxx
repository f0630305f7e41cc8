#include "hepmargin/svm/sample/PreparedSample.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "svm/sample/EqualEvents.h"
#include "svm/sample/EventWeights.h"
#include "svm/sample/NegativeWeights.h"
#include "svm/sample/RoundingNoise.h"

#include <algorithm>
#include <cmath>

namespace HepMargin::Svm {

namespace {

/// The events that take part: those with a weight, and not with a negative one if those are to be ignored.
std::vector<int> UsedEvents(const Sample &sample, const Options &options, std::vector<std::string> &notes)
{
   const bool ignoreNegative = options.negativeWeights == "Ignore";
   std::vector<int> used;
   std::size_t zeros = 0, negatives = 0;
   for (const int event : AllIndices(sample.events.rows)) {
      const double weight = sample.WeightOf(event);
      if (weight == 0)
         ++zeros;
      if (weight < 0)
         ++negatives;
      if (weight > 0 || (weight < 0 && !ignoreNegative))
         used.push_back(event);
   }
   if (zeros == sample.events.rows)
      throw InputError("All ", zeros, " event weights are zero. Give the events positive weights.");
   if (zeros > 0)
      notes.push_back(Text(zeros, " events with zero weight were dropped."));
   if (negatives > 0)
      notes.push_back(Text(negatives, " events with negative weight were ",
                           ignoreNegative ? "dropped." : "cancelled against the nearest events of their class."));
   return used;
}

/// Leaves the groups of one class with positive weights or none. Distances are in standardised variables and targets.
void CancelWithinClass(const Sample &sample, std::span<EqualEvents> groups, std::optional<double> missing)
{
   if (std::ranges::all_of(groups, [](const EqualEvents &group) { return group.weight > 0; }))
      return;
   Table values(groups.size(), sample.events.columns + sample.targets.columns);
   std::vector<double> weights, absoluteWeights;
   for (std::size_t n = 0; n < groups.size(); ++n) {
      const int event = groups[n].events.front();
      std::ranges::copy(sample.events[event], values[n].begin());
      std::ranges::copy(sample.targets[event], values[n].begin() + sample.events.columns);
      weights.push_back(groups[n].weight);
      absoluteWeights.push_back(std::abs(groups[n].weight));
   }
   const Preprocessing standardise = Preprocessing::Learn(values, absoluteWeights, true, missing);
   CancelNegativeWeights(standardise.Apply(values), weights);
   for (std::size_t n = 0; n < groups.size(); ++n)
      groups[n].weight = weights[n];
}

/// The sum of one class's weights. It is an InputError unless that is positive.
double CheckedTotal(std::span<const EqualEvents> groups, const std::string &name)
{
   if (groups.empty())
      throw InputError(name, " is empty. Every class needs a training event with a positive weight.");
   double total = 0, absoluteTotal = 0;
   for (const EqualEvents &group : groups) {
      total += group.weight;
      absoluteTotal += std::abs(group.weight);
   }
   if (!(total > kCancelled * absoluteTotal))
      throw InputError(name, " has weights that sum to ", total, ". The sum must be positive and finite.");
   return total;
}

/// Makes every weight positive, and returns each class's total. The groups are in the order of their classes.
std::vector<double> MakeWeightsPositive(const Sample &sample, std::vector<EqualEvents> &groups,
                                        std::optional<double> missing)
{
   const auto labelOf = [&](const EqualEvents &group) { return sample.LabelOf(group.events.front()); };
   std::vector<double> totals;
   for (const int label : AllIndices(sample.LabelCount())) {
      const std::span<EqualEvents> ofClass = std::ranges::equal_range(groups, label, {}, labelOf);
      const std::string name = sample.IsRegression() ? "The sample" : "Class " + sample.classes[label];
      totals.push_back(CheckedTotal(ofClass, name));
      CancelWithinClass(sample, ofClass, missing);
   }
   std::erase_if(groups, [](const EqualEvents &group) { return group.weight <= 0; });
   return totals;
}

/// A row's members are its events of positive weight.
void ListMembers(const std::vector<EqualEvents> &rows, PreparedSample &prepared)
{
   const Sample &sample = prepared.sample;
   for (const EqualEvents &row : rows) {
      prepared.firstMember.push_back(prepared.members.size());
      double total = 0;
      for (const int event : row.events)
         total += std::max(sample.WeightOf(event), 0.0);
      for (const int event : row.events)
         if (sample.WeightOf(event) > 0) {
            prepared.members.push_back(event);
            prepared.shares.push_back(sample.WeightOf(event) / total);
         }
   }
   prepared.firstMember.push_back(prepared.members.size());
}

/// With `balance`, each class gets the same total cost, and the mean cost of an event is 1.
/// To 24 bits, at any size. The last bits of a balanced cost depend on how the class was normalised and summed, and
/// would send the solver down another path.
double Rounded(double cost)
{
   int exponent = 0;
   const float mantissa = std::frexp(cost, &exponent);
   return std::ldexp(static_cast<double>(mantissa), exponent);
}

void SetLabelsAndCosts(const std::vector<EqualEvents> &rows, const std::vector<double> &classTotals, bool balance,
                       PreparedSample &prepared)
{
   const double costOfClass = static_cast<double>(prepared.members.size()) / classTotals.size();
   for (const EqualEvents &row : rows) {
      const int label = prepared.sample.LabelOf(row.events.front());
      prepared.labels.push_back(label);
      prepared.costs.push_back(balance ? Rounded(row.weight / classTotals[label] * costOfClass) : row.weight);
   }
}

void ScaleVariables(const std::vector<int> &events, const Options &options, PreparedSample &prepared)
{
   const Table values = SelectRows(prepared.sample.events, events);
   prepared.preprocessing =
      Preprocessing::Learn(values, prepared.costs, options.scale, options.missing, options.threads);
   prepared.features = prepared.preprocessing.Apply(values, options.threads);
}

void ScaleTargets(const std::vector<int> &events, const Options &options, PreparedSample &prepared)
{
   prepared.targets = SelectRows(prepared.sample.targets, events);
   for (std::size_t k = 0; k < prepared.targets.Columns(); ++k) {
      const Scaling scaling = options.scale ? Standardisation(prepared.targets, k, prepared.costs) : Scaling();
      for (std::size_t row = 0; row < events.size(); ++row)
         prepared.targets[row][k] = (prepared.targets[row][k] - scaling.centre) * scaling.factor;
      prepared.targetScalings.push_back(scaling);
   }
}

void IgnoreRoundingNoise(PreparedSample &prepared)
{
   for (std::size_t k = 0; k < prepared.sample.variables.size(); ++k) {
      if (!IsRoundingNoise(prepared, k))
         continue;
      prepared.preprocessing.Ignore(k);
      for (std::size_t row = 0; row < prepared.features.Rows(); ++row)
         prepared.features[row][k] = 0;
   }
}

/// Without Scale and Balance the problem is libsvm's, whose weights are exactly the user's.
void TruncateWeights(std::span<const int> used, const Options &options, PreparedSample &prepared)
{
   if (!options.scale && !options.balance)
      return;
   std::vector<double> weights = TruncatedWeights(prepared.sample, used, prepared.notes);
   if (weights.empty())
      return;
   prepared.truncatedWeights = std::make_shared<std::vector<double>>(std::move(weights));
   prepared.sample.weights = *prepared.truncatedWeights;
}

std::size_t CountMissing(const PreparedSample &prepared, std::size_t variable)
{
   return std::ranges::count_if(prepared.members, [&](int event) {
      return prepared.preprocessing.IsMissing(variable, prepared.sample.events[event][variable]);
   });
}

void AddNotesOnVariables(PreparedSample &prepared)
{
   for (std::size_t k = 0; k < prepared.sample.variables.size(); ++k) {
      const std::string &name = prepared.sample.variables[k];
      const Scaling &scaling = prepared.preprocessing.Scalings()[k];
      if (scaling.missingBelow > -Scaling::kNoLimit)
         prepared.notes.push_back(Text(name, " has a placeholder far below its other values, up to ",
                                       scaling.missingBelow, ", which counts as missing."));
      if (scaling.missingAbove < Scaling::kNoLimit)
         prepared.notes.push_back(Text(name, " has a placeholder far above its other values, from ",
                                       scaling.missingAbove, " on, which counts as missing."));
      if (scaling.flag > 0)
         prepared.notes.push_back(Text(name, " is missing in ", CountMissing(prepared, k),
                                       " events. They get its mean, and a flag of their own as an extra feature."));
      if (scaling.factor == 0)
         prepared.notes.push_back(name + " is constant or never measured, so its value is ignored.");
      else if (scaling.width > 0)
         prepared.notes.push_back(name + " has long tails, which were compressed with asinh.");
   }
}

} // namespace

PreparedSample Prepare(const Sample &sample, const Options &options)
{
   CheckSample(sample);
   PreparedSample prepared;
   prepared.sample = sample;

   std::vector<int> used = UsedEvents(sample, options, prepared.notes);
   TruncateWeights(used, options, prepared);
   std::vector<EqualEvents> sorted = GroupEqualEvents(prepared.sample, used, options.missing);
   const std::vector<double> classTotals = MakeWeightsPositive(sample, sorted, options.missing);

   prepared.ranks = AllIndices(sorted.size());
   Random(options.seed).Shuffle(prepared.ranks);
   const std::vector<EqualEvents> rows = Select(sorted, prepared.ranks);
   ListMembers(rows, prepared);
   SetLabelsAndCosts(rows, classTotals, options.balance, prepared);

   std::vector<int> firstEvents;
   for (const EqualEvents &row : rows)
      firstEvents.push_back(row.events.front());
   ScaleVariables(firstEvents, options, prepared);
   ScaleTargets(firstEvents, options, prepared);
   if (options.scale)
      IgnoreRoundingNoise(prepared);
   AddNotesOnVariables(prepared);
   NoteEffectiveSizes(sample, used, prepared.notes);
   return prepared;
}

} // namespace HepMargin::Svm
