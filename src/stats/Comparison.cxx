#include "hepmargin/stats/Comparison.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "hepmargin/stats/Significance.h"

#include <cmath>
#include <numbers>

namespace HepMargin::Stats {

namespace {

/// A bin's background is then known to 20%.
constexpr double kFewestInBin = 25;
constexpr int kReplicates = 200;

/// One classifier's events from the highest score to the lowest, to be binned under many sets of weights.
class Ranking {
public:
   Ranking(Values label, Values score, Values weight)
   {
      RocCurve{label, score, weight}; // checks the input
      const Indices rising = SortedOrder(score);
      for (std::size_t i = rising.size(); i-- > 0;) {
         const std::size_t event = rising[i];
         const double w = weight.empty() ? 1 : weight[event];
         fEntries.push_back({event, label[event] > 0 ? w : 0, label[event] > 0 ? 0 : w,
                             i == 0 || score[rising[i - 1]] != score[event]});
      }
   }

   /// The expected significance when each event is taken `copies[event]` times.
   double Significance(const std::vector<unsigned char> &copies, unsigned bins) const
   {
      Yield total;
      for (const Entry &entry : fEntries)
         Add(total, entry, copies[entry.event]);
      const auto term = [](const Yield &bin) { return bin.s > 0 && bin.b > 0 ? std::pow(Ams(bin.s, bin.b, 0), 2) : 0; };

      double q = 0;
      Yield passed, binned;
      for (const Entry &entry : fEntries) {
         Add(passed, entry, copies[entry.event]);
         if (!entry.endsTie || (passed.s - binned.s) * bins < total.s)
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
      std::size_t event;
      double s, b;
      bool endsTie;
   };

   static void Add(Yield &yield, const Entry &entry, double copies)
   {
      yield.s += copies * entry.s;
      yield.b += copies * entry.b;
      yield.b2 += copies * entry.b * entry.b;
   }

   std::vector<Entry> fEntries;
};

/// The expected significance of each classifier: for the sample itself, and then for replicates that they share.
/// A replicate takes each event twice or not at all, which varies a sum as much as a new sample would.
std::vector<std::vector<double>> Replicates(Values label, std::vector<Values> scores, Values weight, unsigned bins)
{
   if (bins < 1)
      throw InputError("The number of bins is 0. Give at least 1.");
   std::vector<std::vector<double>> results;
   for (const Values score : scores) {
      const Ranking ranking(label, score, weight);
      std::vector<unsigned char> copies(label.size(), 1);
      Random random(0);
      auto &values = results.emplace_back();
      for (int replicate = 0; replicate <= kReplicates; ++replicate) {
         values.push_back(ranking.Significance(copies, bins));
         for (auto &count : copies)
            count = random.Bits() & 2;
      }
   }
   return results;
}

Estimate Summary(const std::vector<double> &replicates)
{
   double mean = 0, squares = 0;
   for (int i = 1; i <= kReplicates; ++i)
      mean += replicates[i] / kReplicates;
   for (int i = 1; i <= kReplicates; ++i)
      squares += std::pow(replicates[i] - mean, 2);
   return {replicates[0], std::sqrt(squares / (kReplicates - 1))};
}

} // namespace

Estimate ExpectedSignificance(Values label, Values score, Values weight, unsigned bins)
{
   return Summary(Replicates(label, {score}, weight, bins)[0]);
}

Comparison CompareClassifiers(Values label, Values first, Values second, Values weight, unsigned bins)
{
   const auto both = Replicates(label, {first, second}, weight, bins);
   std::vector<double> differences(kReplicates + 1);
   for (int i = 0; i <= kReplicates; ++i)
      differences[i] = both[0][i] - both[1][i];
   const Estimate difference = Summary(differences);
   const double z = difference.error > 0 ? difference.value / difference.error : 0;
   return {Summary(both[0]), Summary(both[1]), difference, {z, std::erfc(std::abs(z) / std::numbers::sqrt2)}};
}

} // namespace HepMargin::Stats
