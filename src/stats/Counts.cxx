#include "hepmargin/stats/Counts.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace HepMargin::Stats {

namespace {

/// The upper tail of the χ² distribution, which for whole degrees of freedom is a finite sum.
double ChiSquareTail(double chi2, std::size_t freedom)
{
   if (freedom == 0 || chi2 <= 0)
      return 1;
   const double x = chi2 / 2;
   double tail = freedom % 2 ? std::erfc(std::sqrt(x)) : 0;
   for (double order = freedom % 2 / 2.0; order < freedom / 2.0; ++order)
      tail += std::exp(order * std::log(x) - x - std::lgamma(order + 1));
   return std::min(tail, 1.0);
}

void Check(const Counts &counts, const std::string &what)
{
   CheckValues(counts.sumW, counts.sumW.size(), what + " counts");
   CheckedWeights(counts.sumW, counts.sumW.size(), what + " counts");
   if (counts.rows == 0 || counts.sumW.size() % counts.rows != 0)
      throw InputError("The ", counts.sumW.size(), " ", what, " counts do not make ", counts.rows, " equal rows.");
   if (!counts.sumW2.empty() && counts.sumW2.size() != counts.sumW.size())
      throw InputError("There are ", counts.sumW2.size(), " variances for ", counts.sumW.size(), " ", what,
                       " counts. Give one per count.");
   for (std::size_t i = 0; i < counts.sumW.size(); ++i) {
      const double count = counts.sumW[i];
      if (counts.sumW2.empty() && (count < 0 || count != std::floor(count)))
         throw InputError("The ", what, " count ", count,
                          " is not a number of events. For weighted counts, give the sums of squared weights too.");
      if (!counts.sumW2.empty() &&
          !(std::isfinite(counts.sumW2[i]) && (counts.sumW2[i] > 0 || count == 0) && counts.sumW2[i] >= 0))
         throw InputError("The ", what, " count ", count, " has the variance ", counts.sumW2[i],
                          ". Give the sum of its squared weights.");
   }
}

/// One histogram, scaled to a total of 1.
struct Shape {
   std::vector<double> fraction, variance;
   double typical = 0; ///< 1 / the effective number of events; 0 if there are none

   Shape(const Counts &counts, std::size_t row, const std::string &what)
   {
      const std::size_t bins = counts.sumW.size() / counts.rows;
      const auto sumW = Values(counts.sumW).subspan(row * bins, bins);
      const auto sumW2 = counts.sumW2.empty() ? sumW : Values(counts.sumW2).subspan(row * bins, bins);
      if (std::reduce(sumW2.begin(), sumW2.end()) == 0)
         return;
      const double total = std::reduce(sumW.begin(), sumW.end());
      CheckTotal(total, Text("row ", row, " of the ", what, " counts"));
      for (std::size_t bin = 0; bin < bins; ++bin) {
         fraction.push_back(sumW[bin] / total);
         variance.push_back(sumW2[bin] / (total * total));
         typical += variance.back();
      }
   }
};

/// One bin, or several neighbours, of two shapes.
struct Bin {
   std::array<double, 2> fraction{}, variance{};

   void Add(const Bin &other)
   {
      for (const int side : {0, 1}) {
         fraction[side] += other.fraction[side];
         variance[side] += other.variance[side];
      }
   }
};

/// χ² and its degrees of freedom. It is the least Σ (difference − λ parent)² / variance over λ, which allows for the
/// totals being fixed. A few weighted events tell little of their own variance, so such bins join their neighbours.
std::pair<double, std::size_t> CompareShapes(const Shape &a, const Shape &b, bool weighted)
{
   constexpr double kFewestEvents = 5;
   const std::array typical{a.typical, b.typical};
   const auto parent = [&](const Bin &bin) {
      return (bin.fraction[0] * typical[1] + bin.fraction[1] * typical[0]) / (typical[0] + typical[1]);
   };
   const auto measured = [&](const Bin &bin, int side) {
      return bin.fraction[side] > std::sqrt(kFewestEvents * bin.variance[side]);
   };
   const auto filled = [&](const Bin &bin, int side) {
      return measured(bin, side) || parent(bin) >= kFewestEvents * typical[side];
   };

   std::vector<Bin> bins;
   Bin open;
   for (std::size_t i = 0; i < a.fraction.size(); ++i) {
      open.Add({{a.fraction[i], b.fraction[i]}, {a.variance[i], b.variance[i]}});
      if (parent(open) > 0 && (!weighted || (filled(open, 0) && filled(open, 1))))
         bins.push_back(std::exchange(open, {}));
   }
   if (bins.size() < 2)
      return {0, 0};
   bins.back().Add(open);

   double dd = 0, dp = 0, pp = 0;
   for (const Bin &bin : bins) {
      // Each sample's variance, taken from its own content to the parent's; a typical event steadies a thin bin.
      double variance = 0;
      for (const int side : {0, 1}) {
         const double extra = measured(bin, side) ? 0 : typical[side];
         variance +=
            std::abs(parent(bin)) * (bin.variance[side] + extra * extra) / (std::abs(bin.fraction[side]) + extra);
      }
      if (weighted) // one heavy event raises a bin's variance more than its content
         variance = std::max(variance, (variance + bin.variance[0] + bin.variance[1]) / 2);
      const double difference = bin.fraction[0] - bin.fraction[1];
      if (variance == 0)
         continue;
      dd += difference * difference / variance;
      dp += difference * parent(bin) / variance;
      pp += parent(bin) * parent(bin) / variance;
   }
   return {std::max(dd - dp * dp / pp, 0.0), bins.size() - 1};
}

bool IsWeighted(const Counts &counts)
{
   return !counts.sumW2.empty() && counts.sumW2 != counts.sumW;
}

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
      for (const double value : {truth[i], predicted[i]}) {
         if (value < 0 || value >= classes || value != std::floor(value))
            throw InputError("Event ", i, " has the class ", value, ". Number the ", classes, " classes from 0.");
         cell[i] = cell[i] * classes + static_cast<std::size_t>(value);
      }
   }
   return Filled(classes, classes, cell, weight);
}

Counts Histogram(Values values, Values edges, Values weight)
{
   CheckValues(values, values.size(), "values");
   if (edges.size() < 2 || std::ranges::adjacent_find(edges, std::not_fn(std::less())) != edges.end())
      throw InputError("The ", edges.size(), " bin edges do not make a histogram. Give at least two, in rising order.");
   const Values inner = edges.subspan(1, edges.size() - 2);
   Indices cell(values.size());
   for (std::size_t i = 0; i < cell.size(); ++i)
      cell[i] = std::ranges::upper_bound(inner, values[i]) - inner.begin();
   return Filled(1, edges.size() - 1, cell, weight);
}

TestResult HistogramTest(const Counts &train, const Counts &test)
{
   Check(train, "training");
   Check(test, "test");
   if (train.rows != test.rows || train.sumW.size() != test.sumW.size())
      throw InputError("The training counts are ", train.rows, " × ", train.sumW.size() / train.rows,
                       " but the test counts ", test.rows, " × ", test.sumW.size() / test.rows,
                       ". Give both the same bins.");
   double chi2 = 0;
   std::size_t freedom = 0, filledRows = 0;
   for (std::size_t row = 0; row < train.rows; ++row) {
      const Shape a(train, row, "training"), b(test, row, "test");
      if (a.typical == 0 || b.typical == 0)
         continue;
      const auto [rowChi2, rowFreedom] = CompareShapes(a, b, IsWeighted(train) || IsWeighted(test));
      chi2 += rowChi2;
      freedom += rowFreedom;
      ++filledRows;
   }
   if (filledRows == 0)
      throw InputError("The training or the test counts are empty, so there is nothing to compare.");
   return {chi2, ChiSquareTail(chi2, freedom)};
}

TestResult ConfusionTest(const Counts &train, const Counts &test)
{
   if (train.rows < 2 || train.sumW.size() != train.rows * train.rows)
      throw InputError("The confusion matrix has ", train.rows, " rows and ", train.sumW.size(),
                       " entries. Give a square one, with a row for each true class.");
   return HistogramTest(train, test);
}

} // namespace HepMargin::Stats
