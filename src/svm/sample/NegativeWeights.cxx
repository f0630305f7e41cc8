#include "svm/sample/NegativeWeights.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace HepMargin::Svm {

namespace {

constexpr std::size_t kCellSize = 4096;

/// The events of positive weight in one cell, from which those of negative weight take theirs.
class Donors {
public:
   Donors(TableView positions, std::span<double> weights, std::span<const int> cell)
      : fPositions(positions), fWeights(weights)
   {
      std::ranges::copy_if(cell, std::back_inserter(fEvents), [&](int event) { return weights[event] > 0; });
      fLeft = fEvents.size();
      fPenalties.resize(fEvents.size());
      fColumns.resize(fEvents.size() * positions.columns);
      for (std::size_t n = 0; n < fEvents.size(); ++n)
         for (std::size_t k = 0; k < positions.columns; ++k)
            fColumns[k * fEvents.size() + n] = static_cast<float>(positions[fEvents[n]][k]);
   }

   bool AreUsedUp() const { return fLeft == 0; }

   /// Cancels an event's negative weight against the nearest donors, as far as they go.
   void Cancel(int event)
   {
      MeasureFrom(event);
      // A few donors nearly always suffice, so only a few are sorted at first.
      for (std::size_t batch = 4; fWeights[event] < 0 && !AreUsedUp(); batch *= 8)
         for (const int donor : Nearest(std::min(batch, fLeft))) {
            Transfer(donor, event);
            if (fWeights[event] == 0)
               break;
         }
   }

private:
   static constexpr float kFar = std::numeric_limits<float>::infinity();

   void MeasureFrom(int event)
   {
      const std::size_t count = fEvents.size();
      fDistances = fPenalties;
      for (std::size_t k = 0; k < fPositions.columns; ++k) {
         const auto x = static_cast<float>(fPositions[event][k]);
         const float *column = &fColumns[k * count];
         for (std::size_t n = 0; n < count; ++n)
            fDistances[n] += (column[n] - x) * (column[n] - x);
      }
   }

   /// The `count` nearest donors, the nearest first.
   std::vector<int> Nearest(std::size_t count) const
   {
      std::vector<int> nearest(count);
      const auto all = std::views::iota(0, static_cast<int>(fDistances.size()));
      const auto key = [&](int n) { return std::pair(fDistances[n], n); };
      std::ranges::partial_sort_copy(all, nearest, {}, key, key);
      return nearest;
   }

   /// Leaves the sum of the two weights with the larger one. A rest within rounding counts as nothing.
   void Transfer(int donor, int event)
   {
      double &positive = fWeights[fEvents[donor]];
      double &negative = fWeights[event];
      const double sum = positive + negative;
      const double rounding = kCancelled * positive;
      negative = sum < -rounding ? sum : 0;
      positive = sum > rounding ? sum : 0;
      if (positive == 0) {
         fPenalties[donor] = kFar;
         fDistances[donor] = kFar;
         --fLeft;
      }
   }

   TableView fPositions;
   std::span<double> fWeights;
   std::vector<int> fEvents;
   std::size_t fLeft = 0;       ///< the donors that still have weight
   std::vector<float> fColumns; ///< their positions, coordinate after coordinate, so that the loop over them vectorises
   std::vector<float> fPenalties; ///< 0, or kFar for a donor that is used up
   std::vector<float> fDistances; ///< squared, from the current event, with the penalties
};

void CancelInCell(TableView positions, std::span<double> weights, std::span<const int> cell)
{
   if (std::ranges::none_of(cell, [&](int event) { return weights[event] < 0; }))
      return;
   Donors donors(positions, weights, cell);
   for (const int event : cell)
      if (weights[event] < 0 && !donors.AreUsedUp())
         donors.Cancel(event);
}

/// The coordinate with the largest variance.
std::size_t WidestColumn(TableView positions, std::span<const int> cell)
{
   std::vector<double> sums(positions.columns), spreads(positions.columns);
   for (const int i : cell)
      for (std::size_t k = 0; k < positions.columns; ++k) {
         sums[k] += positions[i][k];
         spreads[k] += positions[i][k] * positions[i][k];
      }
   for (std::size_t k = 0; k < positions.columns; ++k)
      spreads[k] -= sums[k] * sums[k] / cell.size();
   return std::ranges::max_element(spreads) - spreads.begin();
}

/// Halves a large cell at the median, as a k-d tree does. What its halves cannot cancel is cancelled in the whole.
void CancelRecursively(TableView positions, std::span<double> weights, std::span<int> cell)
{
   if (cell.size() > kCellSize) {
      const std::size_t column = WidestColumn(positions, cell);
      const std::size_t half = cell.size() / 2;
      std::ranges::nth_element(cell, cell.begin() + half, {},
                               [&](int i) { return std::pair(positions[i][column], i); });
      CancelRecursively(positions, weights, cell.first(half));
      CancelRecursively(positions, weights, cell.subspan(half));
   }
   CancelInCell(positions, weights, cell);
}

} // namespace

void CancelNegativeWeights(TableView positions, std::span<double> weights)
{
   std::vector<int> all = AllIndices(positions.rows);
   CancelRecursively(positions, weights, all);
}

} // namespace HepMargin::Svm
