// The χ² test of homogeneity between two sets of counts, which may be weighted.

#include "hepmargin/stats/Counts.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace HepMargin::Stats {

namespace {

struct ChiSquare {
   double value = 0;
   std::size_t freedom = 0;
};

/// The upper tail of the χ² distribution, which for whole degrees of freedom is a finite sum.
double PValue(ChiSquare chi2)
{
   if (chi2.freedom == 0 || chi2.value <= 0)
      return 1;
   const double x = chi2.value / 2;
   const bool odd = chi2.freedom % 2 == 1;
   double tail = odd ? std::erfc(std::sqrt(x)) : 0;
   for (double order = odd ? 0.5 : 0; order < chi2.freedom / 2.0; ++order)
      tail += std::exp(order * std::log(x) - x - std::lgamma(order + 1));
   return std::min(tail, 1.0);
}

void CheckPlainCount(double count, const std::string &what)
{
   if (count < 0 || count != std::floor(count))
      throw InputError("The ", what, " count ", count,
                       " is not a number of events. For weighted counts, give the sums of squared weights too.");
}

void CheckWeightedCount(double count, double variance, const std::string &what)
{
   const bool empty = count == 0 && variance == 0;
   if (!empty && !(variance > 0 && std::isfinite(variance)))
      throw InputError("The ", what, " count ", count, " has the variance ", variance,
                       ". Give the sum of its squared weights.");
}

void CheckCounts(const Counts &counts, const std::string &what)
{
   CheckValues(counts.sumW, counts.sumW.size(), what + " counts");
   CheckedWeights(counts.sumW, counts.sumW.size(), what + " counts");
   if (counts.rows == 0 || counts.sumW.size() % counts.rows != 0)
      throw InputError("The ", counts.sumW.size(), " ", what, " counts do not make ", counts.rows, " equal rows.");
   if (!counts.sumW2.empty() && counts.sumW2.size() != counts.sumW.size())
      throw InputError("There are ", counts.sumW2.size(), " variances for ", counts.sumW.size(), " ", what,
                       " counts. Give one per count.");
   for (std::size_t i = 0; i < counts.sumW.size(); ++i) {
      if (counts.sumW2.empty())
         CheckPlainCount(counts.sumW[i], what);
      else
         CheckWeightedCount(counts.sumW[i], counts.sumW2[i], what);
   }
}

bool IsWeighted(const Counts &counts)
{
   return !counts.sumW2.empty() && counts.sumW2 != counts.sumW;
}

/// One row of counts, scaled to a total of 1.
struct NormalisedHistogram {
   std::vector<double> fraction, variance;
   double eventWeight = 0; ///< of a typical event: 1 / the effective number of events; 0 if there are none

   NormalisedHistogram(const Counts &counts, std::size_t row, const std::string &what)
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
         eventWeight += variance.back();
      }
   }

   bool IsEmpty() const { return eventWeight == 0; }
};

/// Compares two normalised histograms. Under the null hypothesis both follow one parent distribution.
class HistogramPair {
public:
   HistogramPair(const NormalisedHistogram &a, const NormalisedHistogram &b, bool weighted)
      : fEventWeight{a.eventWeight, b.eventWeight}, fWeighted(weighted)
   {
      // A few weighted events tell little of their own variance, so such bins are merged with their neighbours.
      Bin open;
      for (std::size_t i = 0; i < a.fraction.size(); ++i) {
         open.Add({{a.fraction[i], b.fraction[i]}, {a.variance[i], b.variance[i]}});
         if (CanStandAlone(open)) {
            fBins.push_back(open);
            open = {};
         }
      }
      if (!fBins.empty())
         fBins.back().Add(open);
   }

   /// The least Σ (difference − λ parent)² / variance over λ, which allows for the totals being fixed.
   ChiSquare Compare() const
   {
      if (fBins.size() < 2)
         return {};
      double differences = 0, mixed = 0, parents = 0;
      for (const Bin &bin : fBins) {
         const double variance = VarianceOfDifference(bin);
         if (variance == 0)
            continue;
         const double difference = bin.fraction[0] - bin.fraction[1];
         differences += difference * difference / variance;
         mixed += difference * Parent(bin) / variance;
         parents += Parent(bin) * Parent(bin) / variance;
      }
      return {std::max(differences - mixed * mixed / parents, 0.0), fBins.size() - 1};
   }

private:
   static constexpr double kFewestEvents = 5;

   /// One bin, or several neighbours, in each of the two histograms.
   struct Bin {
      std::array<double, 2> fraction{}, variance{};

      void Add(const Bin &other)
      {
         for (const int side : {0, 1}) {
            fraction[side] += other.fraction[side];
            variance[side] += other.variance[side];
         }
      }

      /// Whether it holds more than kFewestEvents effective events.
      bool IsWellFilled(int side) const { return fraction[side] > std::sqrt(kFewestEvents * variance[side]); }
   };

   /// The mean of the two fractions, each weighted by its effective number of events.
   double Parent(const Bin &bin) const
   {
      return (bin.fraction[0] * fEventWeight[1] + bin.fraction[1] * fEventWeight[0]) /
             (fEventWeight[0] + fEventWeight[1]);
   }

   bool HoldsOrExpectsEnough(const Bin &bin, int side) const
   {
      return bin.IsWellFilled(side) || Parent(bin) >= kFewestEvents * fEventWeight[side];
   }

   bool CanStandAlone(const Bin &bin) const
   {
      if (!(Parent(bin) > 0))
         return false;
      return !fWeighted || (HoldsOrExpectsEnough(bin, 0) && HoldsOrExpectsEnough(bin, 1));
   }

   /// Each histogram's variance is scaled from its own content to the parent's. A thin bin gets one typical event more.
   double VarianceOfDifference(const Bin &bin) const
   {
      double variance = 0;
      for (const int side : {0, 1}) {
         const double extra = bin.IsWellFilled(side) ? 0 : fEventWeight[side];
         const double ownVariance = bin.variance[side] + extra * extra;
         const double ownContent = std::abs(bin.fraction[side]) + extra;
         variance += std::abs(Parent(bin)) * ownVariance / ownContent;
      }
      if (fWeighted) // one heavy event raises a bin's variance more than its content
         variance = std::max(variance, (variance + bin.variance[0] + bin.variance[1]) / 2);
      return variance;
   }

   std::array<double, 2> fEventWeight;
   bool fWeighted;
   std::vector<Bin> fBins;
};

} // namespace

TestResult HistogramTest(const Counts &train, const Counts &test)
{
   CheckCounts(train, "training");
   CheckCounts(test, "test");
   if (train.rows != test.rows || train.sumW.size() != test.sumW.size())
      throw InputError("The training counts are ", train.rows, " × ", train.sumW.size() / train.rows,
                       " but the test counts ", test.rows, " × ", test.sumW.size() / test.rows,
                       ". Give both the same bins.");
   const bool weighted = IsWeighted(train) || IsWeighted(test);
   ChiSquare total;
   bool compared = false;
   for (std::size_t row = 0; row < train.rows; ++row) {
      const NormalisedHistogram a(train, row, "training"), b(test, row, "test");
      if (a.IsEmpty() || b.IsEmpty())
         continue;
      const ChiSquare ofRow = HistogramPair(a, b, weighted).Compare();
      total.value += ofRow.value;
      total.freedom += ofRow.freedom;
      compared = true;
   }
   if (!compared)
      throw InputError("The training or the test counts are empty, so there is nothing to compare.");
   return {total.value, PValue(total)};
}

TestResult ConfusionTest(const Counts &train, const Counts &test)
{
   if (train.rows < 2 || train.sumW.size() != train.rows * train.rows)
      throw InputError("The confusion matrix has ", train.rows, " rows and ", train.sumW.size(),
                       " entries. Give a square one, with a row for each true class.");
   return HistogramTest(train, test);
}

} // namespace HepMargin::Stats
