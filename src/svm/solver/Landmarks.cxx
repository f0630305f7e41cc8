#include "svm/solver/Landmarks.h"

#include "hepmargin/core/Random.h"
#include "svm/solver/Cholesky.h"

#include <cmath>
#include <functional>
#include <optional>

namespace HepMargin::Svm {

namespace {

/// An event adds nothing once less than this share of its kernel function is unexplained.
constexpr double kExplained = 1e-7;

/// A weighted least-squares fit that starts with a constant, and takes one column at a time, by Gram–Schmidt.
class GrowingFit {
public:
   GrowingFit(std::vector<double> goal, std::span<const double> weights) : fResidual(std::move(goal))
   {
      for (std::size_t n = 0; n < fResidual.size(); ++n) {
         fRootWeights.push_back(std::sqrt(weights[n]));
         fResidual[n] *= fRootWeights[n];
      }
      Add(Orthonormalised(std::vector<double>(fResidual.size(), 1)));
   }

   /// The unit vector along the part of a column that is orthogonal to those taken.
   std::vector<double> Orthonormalised(std::span<const double> column) const
   {
      std::vector<double> direction(fRootWeights.size());
      std::ranges::transform(fRootWeights, column, direction.begin(), std::multiplies());
      for (const std::vector<double> &taken : fBasis)
         AddScaled(direction, -Dot(direction, taken), taken);
      const double length = std::sqrt(Dot(direction, direction));
      for (double &component : direction)
         component = length > 0 ? component / length : 0;
      return direction;
   }

   double Gain(std::span<const double> direction) const { return std::abs(Dot(direction, fResidual)); }

   void Add(std::vector<double> direction)
   {
      AddScaled(fResidual, -Dot(direction, fResidual), direction);
      fBasis.push_back(std::move(direction));
   }

private:
   std::vector<double> fResidual, fRootWeights;
   std::vector<std::vector<double>> fBasis;
};

/// Cholesky's factorisation of a pool's Gram matrix, one pivot at a time. Pivots are positions in the pool.
class PivotedCholesky {
public:
   PivotedCholesky(const Embedding &embedding, GramMatrix<double> &gram, TableView features, const WeightedSubset &pool,
                   std::size_t maxRank)
      : fGram(gram), fPool(pool), fFactor(pool.indices.size(), std::min(maxRank, pool.indices.size()))
   {
      for (const int event : pool.indices)
         fDiagonal.push_back(std::pow(embedding.Norm(features[event]), 2));
      fUnexplained = fDiagonal;
   }

   bool IsComplete() const { return fRank == fFactor.Columns(); }

   /// Draws by weight times unexplained share. It gives nothing once all events are explained.
   std::vector<std::size_t> DrawPivots(std::size_t count, Random &random) const
   {
      std::vector<double> cumulative(fDiagonal.size());
      double total = 0;
      for (std::size_t n = 0; n < fDiagonal.size(); ++n) {
         if (fUnexplained[n] > kExplained * fDiagonal[n])
            total += fPool.weights[n] * fUnexplained[n] / fDiagonal[n];
         cumulative[n] = total;
      }
      if (total == 0)
         return {};
      std::vector<std::size_t> pivots(count);
      for (std::size_t &pivot : pivots)
         pivot = std::ranges::upper_bound(cumulative, random.Uniform() * total) - cumulative.begin();
      return pivots;
   }

   /// A column of the Gram matrix. It is valid until the next call.
   std::span<const double> Column(std::size_t pivot)
   {
      fGram.FillMatrix({&fPool.indices[pivot], 1}, fPool.indices, fColumn);
      return fColumn;
   }

   /// Returns false, and adds nothing, if the pivot turns out to be explained already.
   bool AddPivot(std::size_t pivot, Executor &executor)
   {
      const std::span<const double> column = Column(pivot);
      const std::span<const double> known = fFactor[pivot].first(fRank);
      const double square = column[pivot] - Dot(known, known);
      fUnexplained[pivot] = 0;
      if (!(square > kExplained * fDiagonal[pivot]))
         return false;
      const std::size_t costOfRow = 16 * fRank; // it waits for memory
      executor.ForRanges(fFactor.Rows(), costOfRow, [&](std::size_t begin, std::size_t end) {
         for (std::size_t n = begin; n < end; ++n) {
            const double entry = (column[n] - Dot(known, fFactor[n])) / std::sqrt(square);
            fFactor[n][fRank] = entry;
            fUnexplained[n] -= entry * entry;
         }
      });
      ++fRank;
      return true;
   }

private:
   GramMatrix<double> &fGram;
   const WeightedSubset &fPool;
   Table fFactor;
   std::size_t fRank = 0;
   std::vector<double> fDiagonal, fUnexplained;
   AlignedVector<double> fColumn;
};

struct Choice {
   std::size_t pivot;
   std::vector<double> direction; ///< what its column adds to the fit
};

/// The candidate whose column explains most of the fit's residual.
Choice BestFitting(const std::vector<std::size_t> &candidates, PivotedCholesky &factor, const GrowingFit &fit)
{
   std::optional<Choice> best;
   for (const std::size_t pivot : candidates) {
      std::vector<double> direction = fit.Orthonormalised(factor.Column(pivot));
      if (!best || fit.Gain(direction) > fit.Gain(best->direction))
         best = Choice{pivot, std::move(direction)};
   }
   return *best;
}

/// Each draw costs as much as a landmark, and the choice matters most where landmarks are few.
std::size_t DrawsPerLandmark(std::size_t landmarks)
{
   constexpr std::size_t kMostDraws = 32, kAffordable = 4'000'000; // draws × landmarks²
   return std::clamp<std::size_t>(kAffordable / (landmarks * landmarks), 1, kMostDraws);
}

} // namespace

WeightedSubset SampleByWeight(std::span<const double> weights, std::size_t size)
{
   const std::size_t weighted = std::ranges::count_if(weights, [](double weight) { return weight > 0; });
   const double quota = weighted > size ? std::accumulate(weights.begin(), weights.end(), 0.0) / size : 0;
   WeightedSubset subset;
   double gathered = 0;
   for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] <= 0)
         continue;
      // A heavy event stands for itself. Light ones are gathered, and the one that fills the quota stands for them.
      if (weights[i] < quota) {
         gathered += weights[i];
         if (gathered < quota)
            continue;
         gathered -= quota;
      }
      subset.indices.push_back(i);
      subset.weights.push_back(std::max(weights[i], quota));
   }
   return subset;
}

std::vector<int> ChooseLandmarks(const Embedding &embedding, GramMatrix<double> &gram, TableView features,
                                 std::span<const double> importance, std::span<const double> goal, std::size_t count,
                                 std::uint64_t seed, Executor &executor)
{
   constexpr std::size_t kSmallestPool = 2000, kPoolPerLandmark = 3;
   const WeightedSubset pool = SampleByWeight(importance, std::max(kPoolPerLandmark * count, kSmallestPool));
   PivotedCholesky factor(embedding, gram, features, pool, count);

   const std::size_t draws = goal.empty() ? 1 : DrawsPerLandmark(count);
   std::optional<GrowingFit> fit;
   if (draws > 1)
      fit.emplace(Select(goal, pool.indices), pool.weights);

   Random random(seed);
   std::vector<int> landmarks;
   while (!factor.IsComplete()) {
      const std::vector<std::size_t> candidates = factor.DrawPivots(draws, random);
      if (candidates.empty())
         break;
      Choice choice{candidates.front(), {}};
      if (fit)
         choice = BestFitting(candidates, factor, *fit);
      if (!factor.AddPivot(choice.pivot, executor))
         continue;
      landmarks.push_back(pool.indices[choice.pivot]);
      if (fit)
         fit->Add(std::move(choice.direction));
   }
   return landmarks;
}

} // namespace HepMargin::Svm
