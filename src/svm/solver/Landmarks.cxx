#include "svm/solver/Landmarks.h"

#include "hepmargin/core/Random.h"
#include "svm/solver/Cholesky.h"

#include <cmath>
#include <functional>

namespace HepMargin::Svm {

namespace {

/// An event adds nothing once less than this share of its kernel function is unexplained.
constexpr double kExplained = 1e-7;

/// A weighted least-squares fit that takes one column at a time.
class GrowingFit {
public:
   GrowingFit(std::vector<double> goal, std::span<const double> weights) : fLeft(std::move(goal))
   {
      for (std::size_t n = 0; n < fLeft.size(); ++n) {
         fRoots.push_back(std::sqrt(weights[n]));
         fLeft[n] *= fRoots[n];
      }
      Add(Novelty(std::vector<double>(fLeft.size(), 1)));
   }

   /// The unit vector of what a column adds to those taken.
   std::vector<double> Novelty(std::span<const double> column) const
   {
      std::vector<double> novelty(fRoots.size());
      std::ranges::transform(fRoots, column, novelty.begin(), std::multiplies());
      for (const std::vector<double> &taken : fBasis)
         AddScaled(novelty, -Dot(novelty, taken), taken);
      const double length = std::sqrt(Dot(novelty, novelty));
      for (double &component : novelty)
         component = length > 0 ? component / length : 0;
      return novelty;
   }

   double Gain(std::span<const double> novelty) const { return std::abs(Dot(novelty, fLeft)); }

   void Add(std::vector<double> novelty)
   {
      AddScaled(fLeft, -Dot(novelty, fLeft), novelty);
      fBasis.push_back(std::move(novelty));
   }

private:
   std::vector<double> fLeft, fRoots;
   std::vector<std::vector<double>> fBasis;
};

} // namespace

std::pair<std::vector<int>, std::vector<double>> SampleByWeight(std::span<const double> weights, std::size_t size)
{
   const std::size_t weighted = std::ranges::count_if(weights, [](double weight) { return weight > 0; });
   const double quota = weighted > size ? std::accumulate(weights.begin(), weights.end(), 0.0) / size : 0;
   std::pair<std::vector<int>, std::vector<double>> sample;
   double gathered = 0;
   for (std::size_t i = 0; i < weights.size(); ++i) {
      const bool heavy = weights[i] >= quota;
      if (weights[i] <= 0 || (!heavy && (gathered += weights[i]) < quota))
         continue;
      gathered -= heavy ? 0 : quota;
      sample.first.push_back(i);
      sample.second.push_back(std::max(weights[i], quota));
   }
   return sample;
}

std::vector<int> ChooseLandmarks(const Embedding &embedding, GramMatrix<double> &points, TableView features,
                                 std::span<const double> importance, std::span<const double> goal, std::size_t count,
                                 std::uint64_t seed, Executor &executor)
{
   const auto [pool, weights] = SampleByWeight(importance, std::max<std::size_t>(3 * count, 2000));
   std::vector<double> whole, unexplained;
   for (const int i : pool)
      whole.push_back(std::pow(embedding.Norm(features[i]), 2));
   unexplained = whole;

   std::vector<double> values;
   for (const int i : pool)
      values.push_back(goal.empty() ? 0 : goal[i]);
   GrowingFit fit(values, weights);
   // Each draw costs as much as a landmark, and the choice matters most where landmarks are few.
   const std::size_t draws = goal.empty() ? 1 : std::clamp<std::size_t>(4'000'000 / (count * count), 1, 32);

   Random random(seed);
   Table factor(pool.size(), std::min(count, pool.size()));
   std::vector<int> landmarks;
   std::vector<double> chances(pool.size());
   AlignedVector<double> column;
   while (landmarks.size() < factor.Columns()) {
      double total = 0;
      for (std::size_t n = 0; n < pool.size(); ++n)
         chances[n] = total += unexplained[n] > kExplained * whole[n] ? weights[n] * unexplained[n] / whole[n] : 0;
      if (total == 0)
         break;
      std::size_t pivot = 0;
      std::vector<double> best;
      for (std::size_t draw = 0; draw < draws; ++draw) {
         const std::size_t drawn = std::ranges::upper_bound(chances, random.Uniform() * total) - chances.begin();
         points.FillMatrix({&pool[drawn], 1}, pool, column);
         std::vector<double> novelty = draws > 1 ? fit.Novelty(column) : best;
         if (draw == 0 || fit.Gain(novelty) > fit.Gain(best)) {
            pivot = drawn;
            best = std::move(novelty);
         }
      }
      const std::size_t rank = landmarks.size();
      points.FillMatrix({&pool[pivot], 1}, pool, column);
      const auto known = factor[pivot].first(rank);
      const double square = column[pivot] - Dot(known, known);
      unexplained[pivot] = 0;
      if (!(square > kExplained * whole[pivot]))
         continue;
      executor.ForRanges(pool.size(), 16 * rank, [&](std::size_t begin, std::size_t end) {
         for (std::size_t n = begin; n < end; ++n) {
            factor[n][rank] = (column[n] - Dot(known, factor[n])) / std::sqrt(square);
            unexplained[n] -= factor[n][rank] * factor[n][rank];
         }
      });
      landmarks.push_back(pool[pivot]);
      if (draws > 1)
         fit.Add(std::move(best));
   }
   return landmarks;
}

} // namespace HepMargin::Svm
