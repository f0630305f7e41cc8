#include "hepmargin/stats/Comparison.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "hepmargin/stats/Significance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace HepMargin::Stats {

namespace {

/// A bin needs this many effective background events, so that its background is known to 20%.
constexpr double kFewestInBin = 25;
constexpr int kReplicates = 200;

/// How often each score counts in one replicate.
using Multiplicities = std::vector<unsigned char>;

/// A bin's term in the likelihood-ratio statistic q.
double Contribution(const Yield &bin)
{
   if (!(bin.s > 0 && bin.b > 0))
      return 0;
   return std::pow(Ams(bin.s, bin.b, 0), 2);
}

/// Scored events from the highest score to the lowest. They are sorted once, and binned anew for each replicate.
class SortedScores {
public:
   /// `score` may hold several scores for each event, one classifier's after the other's.
   SortedScores(Values label, Values score, Values weight, unsigned bins) : fBins(bins)
   {
      if (bins < 1)
         throw InputError("The number of bins is 0. Give at least 1.");
      const Indices rising = SortedOrder(score);
      for (std::size_t i = rising.size(); i-- > 0;) {
         const std::size_t event = rising[i] % label.size();
         Yield own;
         own.Add(label[event], WeightAt(weight, event));
         const bool endsTie = i == 0 || score[rising[i - 1]] != score[rising[i]];
         fEntries.push_back({rising[i], own.s, own.b, endsTie});
      }
   }

   double ExpectedSignificance(const Multiplicities &copies, const Yield &total) const
   {
      const double signalToFillBins = total.s * (1 - 1e-9); // less rounding
      double q = 0;
      Yield passed, binned;
      for (const Entry &entry : fEntries) {
         const double times = copies[entry.place];
         passed.s += times * entry.s;
         passed.b += times * entry.b;
         passed.b2 += times * entry.b * entry.b;

         const Yield bin = passed - binned;
         const bool holdsItsShare = bin.s * fBins >= signalToFillBins;
         if (!holdsItsShare || !entry.endsTie)
            continue;
         const Yield rest = total - passed;
         if (bin.BackgroundEvents() < kFewestInBin || rest.BackgroundEvents() < kFewestInBin)
            continue;
         q += Contribution(bin);
         binned = passed;
      }
      return std::sqrt(q + Contribution(total - binned));
   }

private:
   struct Entry {
      std::size_t place; ///< among the scores as they were given
      double s, b;       ///< the event's weight, in the one of its class
      bool endsTie;      ///< whether the next score differs, so that a bin can end here
   };

   std::vector<Entry> fEntries;
   unsigned fBins;
};

/// Each score's midrank, doubled so that it is a whole number.
std::vector<double> Ranks(Values score)
{
   const Indices rising = SortedOrder(score);
   std::vector<double> ranks(score.size());
   std::size_t begin = 0;
   while (begin < rising.size()) {
      std::size_t end = begin + 1;
      while (end < rising.size() && score[rising[end]] == score[rising[begin]])
         ++end;
      for (std::size_t i = begin; i < end; ++i)
         ranks[rising[i]] = begin + end;
      begin = end;
   }
   return ranks;
}

/// The spread of the difference between two equally good classifiers, from a paired permutation test: each replicate
/// swaps their ranks for a random half of the events. A bootstrap would count the noise within a bin up to three times.
double SpreadOfDifference(Values label, Values first, Values second, Values weight, unsigned bins)
{
   const Yield total = RocCurve(label, first, weight).Total();
   std::vector<double> ranks = Ranks(first);
   std::ranges::copy(Ranks(second), std::back_inserter(ranks));
   const SortedScores both(label, ranks, weight, bins);

   const std::size_t events = label.size();
   Multiplicities one(2 * events), other(2 * events);
   Random random(0);
   double squares = 0;
   for (int replicate = 0; replicate < kReplicates; ++replicate) {
      for (std::size_t i = 0; i < events; ++i) {
         const bool swapped = (random.Bits() & 1) == 0;
         one[i] = !swapped;
         one[events + i] = swapped;
         other[i] = swapped;
         other[events + i] = !swapped;
      }
      squares += std::pow(both.ExpectedSignificance(one, total) - both.ExpectedSignificance(other, total), 2);
   }
   return std::sqrt(squares / kReplicates);
}

/// Draws a replicate of the double-or-nothing bootstrap, and returns its yields. Taking each event twice or not at all
/// varies a sum as much as a new sample would.
Yield DrawDoubleOrNothing(Values label, Values weight, Random &random, Multiplicities &copies)
{
   Yield drawn;
   for (std::size_t i = 0; i < copies.size(); ++i) {
      copies[i] = random.Bits() & 2; // 0 or 2
      const double s = label[i] > 0 ? WeightAt(weight, i) : 0;
      const double b = WeightAt(weight, i) - s;
      drawn.s += copies[i] * s;
      drawn.b += copies[i] * b;
      drawn.b2 += copies[i] * b * b;
   }
   return drawn;
}

} // namespace

Estimate ExpectedSignificance(Values label, Values score, Values weight, unsigned bins)
{
   const Yield total = RocCurve(label, score, weight).Total();
   const SortedScores sorted(label, score, weight, bins);
   Multiplicities copies(label.size(), 1);
   const double value = sorted.ExpectedSignificance(copies, total);

   Random random(0);
   double mean = 0, meanSquare = 0;
   for (int replicate = 0; replicate < kReplicates; ++replicate) {
      const Yield drawn = DrawDoubleOrNothing(label, weight, random, copies);
      const double shift = sorted.ExpectedSignificance(copies, drawn) - value;
      mean += shift / kReplicates;
      meanSquare += shift * shift / kReplicates;
   }
   return {value, std::sqrt(std::max(meanSquare - mean * mean, 0.0))};
}

Comparison CompareClassifiers(Values label, Values first, Values second, Values weight, unsigned bins)
{
   const Estimate one = ExpectedSignificance(label, first, weight, bins);
   const Estimate other = ExpectedSignificance(label, second, weight, bins);
   const Estimate difference{one.value - other.value, SpreadOfDifference(label, first, second, weight, bins)};
   const bool distinguishable = difference.error > 1e-9 * one.value; // false if both rank the events alike
   const double z = distinguishable ? difference.value / difference.error : 0;
   const double twoSidedPValue = std::erfc(std::abs(z) / std::numbers::sqrt2);
   return {one, other, difference, {z, twoSidedPValue}};
}

} // namespace HepMargin::Stats
