#include "hepmargin/stats/Counts.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace HepMargin::Stats {

namespace {

/// Sums each event's weight into its cell.
Counts Filled(std::size_t rows, std::size_t columns, const Indices &cell, Values weight)
{
   const auto weights = CheckedWeights(weight, cell.size());
   Counts counts{std::vector<double>(rows * columns), std::vector<double>(rows * columns), rows};
   for (std::size_t i = 0; i < cell.size(); ++i) {
      counts.sumW[cell[i]] += weights[i];
      counts.sumW2[cell[i]] += weights[i] * weights[i];
   }
   return counts;
}

std::size_t CheckedClass(double value, std::size_t classes, std::size_t event)
{
   if (value < 0 || value >= classes || value != std::floor(value))
      throw InputError("Event ", event, " has the class ", value, ". Number the ", classes, " classes from 0.");
   return static_cast<std::size_t>(value);
}

} // namespace

Counts ConfusionMatrix(Values truth, Values predicted, std::size_t classes, Values weight)
{
   CheckValues(truth, truth.size(), "labels");
   CheckValues(predicted, truth.size(), "predictions");
   constexpr std::size_t kMostClasses = 1000;
   if (classes > kMostClasses)
      throw InputError("There are ", classes, " classes, and at most ", kMostClasses,
                       " are supported. Give predicted classes, not scores.");
   Indices cell(truth.size());
   for (std::size_t i = 0; i < cell.size(); ++i) {
      const std::size_t row = CheckedClass(truth[i], classes, i);
      const std::size_t column = CheckedClass(predicted[i], classes, i);
      cell[i] = row * classes + column;
   }
   return Filled(classes, classes, cell, weight);
}

Counts Histogram(Values values, Values edges, Values weight)
{
   CheckValues(values, values.size(), "values");
   const bool rising = std::ranges::adjacent_find(edges, std::not_fn(std::less())) == edges.end();
   if (edges.size() < 2 || !rising)
      throw InputError("The ", edges.size(), " bin edges do not make a histogram. Give at least two, in rising order.");
   const Values inner = edges.subspan(1, edges.size() - 2);
   Indices cell(values.size());
   for (std::size_t i = 0; i < cell.size(); ++i)
      cell[i] = std::ranges::upper_bound(inner, values[i]) - inner.begin();
   return Filled(1, edges.size() - 1, cell, weight);
}

} // namespace HepMargin::Stats
