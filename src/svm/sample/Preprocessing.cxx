#include "hepmargin/svm/sample/Preprocessing.h"

#include "hepmargin/core/Sorting.h"
#include "hepmargin/core/Threads.h"
#include "svm/sample/Placeholders.h"

#include <algorithm>
#include <numeric>

namespace HepMargin::Svm {

namespace {

/// How far a missing value lies from the measured ones, in standard deviations.
constexpr double kFlagDistance = 2;

/// Mean absolute deviation over standard deviation is 0.80 for a Gaussian and 0.74 for an exponential. Below this
/// limit the tails set the standard deviation, and dividing by it would squeeze the bulk of the events together.
constexpr double kLongTails = 0.72;

/// A spectrum is one-sided if one quartile lies this many times as far from the median as the other.
constexpr double kOneSided = 2.5;

/// The standard deviation of a Gaussian over its median absolute deviation, roughly.
constexpr double kDeviationsPerMedian = 1.5;

/// asinh's linear zone is at least this share of its position, so that it does not magnify rounding.
constexpr double kNarrowestZone = 1e-5;

/// Starting threads pays from about this many values.
constexpr std::size_t kValuesForThreads = 40'000;

struct WeightedValue {
   double value;
   double weight;
};

struct Moments {
   double mean = 0;
   double deviation = 0;
   double absoluteDeviation = 0;
};

Moments MomentsOf(const std::vector<WeightedValue> &column)
{
   // Sums run relative to the range, so that no offset or unit can overflow them or cancel in them.
   const auto [low, high] = std::ranges::minmax(column, {}, &WeightedValue::value);
   const double range = high.value - low.value;
   if (range == 0)
      return {low.value};
   double total = 0, sum = 0, squares = 0, absolutes = 0;
   for (const auto [value, weight] : column) {
      total += weight;
      sum += weight * ((value - low.value) / range);
   }
   const double mean = sum / total;
   for (const auto [value, weight] : column) {
      const double distance = (value - low.value) / range - mean;
      squares += weight * distance * distance;
      absolutes += weight * std::abs(distance);
   }
   return {low.value + range * mean, range * std::sqrt(squares / total), range * absolutes / total};
}

std::vector<double> ValuesOf(const std::vector<WeightedValue> &column)
{
   std::vector<double> values(column.size());
   std::ranges::transform(column, values.begin(), &WeightedValue::value);
   return values;
}

std::vector<WeightedValue> Sorted(const std::vector<WeightedValue> &column)
{
   return Select(column, SortedOrder(ValuesOf(column)));
}

double Quantile(const std::vector<WeightedValue> &sorted, double share)
{
   double weightToPass = 0;
   for (const WeightedValue &entry : sorted)
      weightToPass += share * entry.weight;
   for (const auto [value, weight] : sorted) {
      weightToPass -= weight;
      if (weightToPass <= 0)
         return value;
   }
   return sorted.back().value;
}

/// The median distance from the median, among the values that differ from it.
double MedianDeviation(std::vector<WeightedValue> column, double median)
{
   std::erase_if(column, [&](const WeightedValue &entry) { return entry.value == median; });
   for (WeightedValue &entry : column)
      entry.value = std::abs(entry.value - median);
   return Quantile(Sorted(column), 0.5);
}

/// Places asinh's linear zone: on the bulk, or at the edge of a one-sided spectrum, which then becomes a logarithm.
void PlaceCompression(const std::vector<WeightedValue> &column, Scaling &scaling)
{
   std::vector<WeightedValue> sorted = Sorted(column);
   const double median = Quantile(sorted, 0.5);
   const double below = median - Quantile(sorted, 0.25);
   const double above = Quantile(sorted, 0.75) - median;
   if (std::max(above, below) > kOneSided * std::min(above, below)) {
      // The zone runs from the last percentile to the last decile on the side without the tail.
      const bool tailIsAbove = above > below;
      scaling.pivot = Quantile(sorted, tailIsAbove ? 0.01 : 0.99);
      scaling.width = std::abs(Quantile(sorted, tailIsAbove ? 0.1 : 0.9) - scaling.pivot);
      if (scaling.width > 0)
         return;
   }
   scaling.pivot = median;
   scaling.width = kDeviationsPerMedian * MedianDeviation(std::move(sorted), median);
}

void RemovePlaceholders(std::vector<WeightedValue> &column, Scaling &scaling)
{
   FindPlaceholders(ValuesOf(column), scaling);
   std::erase_if(column, [&](const WeightedValue &entry) { return scaling.IsPlaceholder(entry.value); });
}

/// `column` has the measured values, and `scaling` only the limits of the placeholders so far.
Scaling LearnScaling(std::vector<WeightedValue> &column, Scaling scaling, bool someMissing, bool scale)
{
   if (column.empty()) {
      scaling.factor = 0;
      return scaling;
   }
   Moments moments = MomentsOf(column);
   if (!scale) {
      scaling.fill = moments.mean;
      const double unit = moments.deviation > 0 ? moments.deviation : 1;
      scaling.flag = someMissing ? kFlagDistance * unit : 0;
      return scaling;
   }
   const auto [lowest, highest] = std::ranges::minmax(column, {}, &WeightedValue::value);
   scaling.lowest = lowest.value;
   scaling.highest = highest.value;
   if (moments.absoluteDeviation < kLongTails * moments.deviation) {
      PlaceCompression(column, scaling);
      scaling.width = std::max(scaling.width, kNarrowestZone * std::abs(scaling.pivot));
      for (WeightedValue &entry : column)
         entry.value = scaling.Compress(entry.value);
      moments = MomentsOf(column);
   }
   scaling.centre = moments.mean;
   scaling.factor = std::isnormal(moments.deviation) ? 1 / moments.deviation : 0;
   scaling.flag = someMissing ? kFlagDistance : 0;
   return scaling;
}

Team TeamFor(TableView events, unsigned threads)
{
   return Team(events.rows * events.columns < kValuesForThreads ? 1 : threads);
}

} // namespace

Scaling Standardisation(TableView table, std::size_t column, std::span<const double> weights)
{
   std::vector<WeightedValue> values;
   for (std::size_t i = 0; i < table.rows; ++i)
      values.push_back({table[i][column], weights[i]});
   const Moments moments = MomentsOf(values);
   return {moments.mean, std::isnormal(moments.deviation) ? 1 / moments.deviation : 1};
}

Preprocessing::Preprocessing(std::vector<Scaling> scalings, std::optional<double> missing)
   : fScalings(std::move(scalings)), fMissing(missing), fSources(fScalings.size())
{
   std::iota(fSources.begin(), fSources.end(), 0);
   for (std::size_t k = 0; k < fScalings.size(); ++k)
      if (fScalings[k].flag > 0)
         fSources.push_back(k);
}

Preprocessing Preprocessing::Learn(TableView events, std::span<const double> weights, bool scale,
                                   std::optional<double> missing, unsigned threads)
{
   std::vector<Scaling> scalings(events.columns);
   TeamFor(events, threads).ForEach(events.columns, [&](std::size_t k) {
      std::vector<WeightedValue> column;
      column.reserve(events.rows);
      for (std::size_t i = 0; i < events.rows; ++i)
         if (!Svm::IsMissing(events[i][k], missing))
            column.push_back({events[i][k], weights[i]});
      if (scale && missing)
         RemovePlaceholders(column, scalings[k]);
      const bool someMissing = column.size() < events.rows;
      scalings[k] = LearnScaling(column, scalings[k], someMissing, scale);
   });
   return {scalings, missing};
}

void Preprocessing::Apply(std::span<const double> event, std::span<double> features) const
{
   std::size_t nextFlag = fScalings.size();
   for (std::size_t k = 0; k < fScalings.size(); ++k) {
      const Scaling &scaling = fScalings[k];
      const bool missing = IsMissing(k, event[k]);
      features[k] = missing ? scaling.fill : scaling.Feature(event[k]);
      if (scaling.flag > 0) {
         features[nextFlag] = missing ? scaling.flag : 0;
         ++nextFlag;
      }
   }
}

Table Preprocessing::Apply(TableView events, unsigned threads) const
{
   constexpr std::size_t kEventsPerTask = 1024;
   Table features(events.rows, fSources.size());
   TeamFor(events, threads).ForRanges(events.rows, kEventsPerTask, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
         Apply(events[i], features[i]);
   });
   return features;
}

} // namespace HepMargin::Svm
