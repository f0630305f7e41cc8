#include "hepmargin/stats/Comparison.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "hepmargin/stats/Significance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace HepMargin::Stats {

namespace {

/// A bin's background is then known to 20%.
constexpr double kFewestInBin = 25;
constexpr int kReplicates = 200;

/// Scored events from the highest score to the lowest, to be binned again and again with some left out or doubled.
class Ranking {
public:
   /// `score` may go through the events several times over.
   Ranking(Values label, Values score, Values weight, unsigned bins) : fBins(bins)
   {
      if (bins < 1)
         throw InputError("The number of bins is 0. Give at least 1.");
      const Indices rising = SortedOrder(score);
      for (std::size_t i = rising.size(); i-- > 0;) {
         const std::size_t event = rising[i] % label.size();
         const double w = weight.empty() ? 1 : weight[event];
         fEntries.push_back({rising[i], label[event] > 0 ? w : 0, label[event] > 0 ? 0 : w,
                             i == 0 || score[rising[i - 1]] != score[rising[i]]});
      }
   }

   /// The expected significance when each score is taken `copies` times.
   double Significance(const std::vector<unsigned char> &copies, const Yield &total) const
   {
      const auto term = [](const Yield &bin) { return bin.s > 0 && bin.b > 0 ? std::pow(Ams(bin.s, bin.b, 0), 2) : 0; };
      double q = 0;
      Yield passed, binned;
      for (const Entry &entry : fEntries) {
         const double times = copies[entry.place];
         passed.s += times * entry.s;
         passed.b += times * entry.b;
         passed.b2 += times * entry.b * entry.b;
         if ((passed.s - binned.s) * fBins < total.s * (1 - 1e-9) || !entry.endsTie)
            continue;
         if ((passed - binned).BackgroundEvents() < kFewestInBin || (total - passed).BackgroundEvents() < kFewestInBin)
            continue;
         q += term(passed - binned);
         binned = passed;
      }
      return std::sqrt(q + term(total - binned));
   }

private:
   struct Entry {
      std::size_t place;
      double s, b;
      bool endsTie;
   };

   std::vector<Entry> fEntries;
   unsigned fBins;
};

/// Each score's place among all, with ties at the middle of theirs.
std::vector<double> Ranks(Values score)
{
   const Indices rising = SortedOrder(score);
   std::vector<double> ranks(score.size());
   for (std::size_t begin = 0, end = 0; begin < rising.size(); begin = end) {
      while (end < rising.size() && score[rising[end]] == score[rising[begin]])
         ++end;
      for (std::size_t i = begin; i < end; ++i)
         ranks[rising[i]] = begin + end;
   }
   return ranks;
}

/// The spread of the difference between two equally good classifiers. Each replicate lets them trade the ranks of a
/// random half of the events. Resampling the events would not do: it counts the noise within a bin up to three times.
double SpreadOfDifference(Values label, Values first, Values second, Values weight, unsigned bins)
{
   const Yield total = RocCurve(label, first, weight).Total();
   std::vector<double> ranks = Ranks(first);
   std::ranges::copy(Ranks(second), std::back_inserter(ranks));
   const Ranking both(label, ranks, weight, bins);
   const std::size_t events = label.size();
   std::vector<unsigned char> one(2 * events), other(2 * events);
   Random random(0);
   double squares = 0;
   for (int replicate = 0; replicate < kReplicates; ++replicate) {
      for (std::size_t i = 0; i < events; ++i) {
         one[i] = other[events + i] = random.Bits() & 1;
         other[i] = one[events + i] = !one[i];
      }
      squares += std::pow(both.Significance(one, total) - both.Significance(other, total), 2);
   }
   return std::sqrt(squares / kReplicates);
}

} // namespace

Estimate ExpectedSignificance(Values label, Values score, Values weight, unsigned bins)
{
   const Yield total = RocCurve(label, score, weight).Total();
   const Ranking ranking(label, score, weight, bins);
   std::vector<unsigned char> copies(label.size(), 1);
   const double value = ranking.Significance(copies, total);

   // A replicate takes each event twice or not at all, which varies a sum as much as a new sample would.
   Random random(0);
   double mean = 0, meanSquare = 0;
   for (int replicate = 0; replicate < kReplicates; ++replicate) {
      Yield taken;
      for (std::size_t i = 0; i < copies.size(); ++i) {
         copies[i] = random.Bits() & 2;
         const double w = weight.empty() ? 1 : weight[i], s = w * (label[i] > 0), b = w - s;
         taken = {taken.s + copies[i] * s, taken.b + copies[i] * b, 0, taken.b2 + copies[i] * b * b};
      }
      const double shift = ranking.Significance(copies, taken) - value;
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
   const double z = difference.error > 1e-9 * one.value ? difference.value / difference.error : 0;
   return {one, other, difference, {z, std::erfc(std::abs(z) / std::numbers::sqrt2)}};
}

} // namespace HepMargin::Stats
