#include "svm/sample/NegativeWeights.h"

#include "svm/kernel/GramMatrix.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace HepMargin::Svm {

namespace {

constexpr std::size_t kCellSize = 4096;

/// Where the `count` smallest distances are, the nearest last.
std::vector<int> Nearest(const std::vector<float> &distances, std::size_t count)
{
   std::vector<int> nearest(count);
   const auto key = [&](int n) { return std::pair(distances[n], n); };
   std::ranges::partial_sort_copy(std::views::iota(0, static_cast<int>(distances.size())), nearest, {}, key, key);
   std::ranges::reverse(nearest);
   return nearest;
}

void CancelInCell(TableView positions, std::span<double> weights, std::span<const int> cell)
{
   if (std::ranges::none_of(cell, [&](int i) { return weights[i] < 0; }))
      return;
   std::vector<int> donors;
   std::ranges::copy_if(cell, std::back_inserter(donors), [&](int i) { return weights[i] > 0; });
   const std::size_t count = donors.size();
   std::vector<float> columns(count * positions.columns), distances(count), spent(count);
   for (std::size_t n = 0; n < count; ++n)
      for (std::size_t k = 0; k < positions.columns; ++k)
         columns[k * count + n] = static_cast<float>(positions[donors[n]][k]);

   constexpr float kFar = std::numeric_limits<float>::infinity();
   std::size_t left = count;
   for (const int debtor : cell) {
      if (weights[debtor] >= 0 || left == 0)
         continue;
      std::vector<int> nearest;
      distances = spent;
      for (std::size_t k = 0; k < positions.columns; ++k) {
         const float x = static_cast<float>(positions[debtor][k]), *column = &columns[k * count];
         for (std::size_t n = 0; n < count; ++n)
            distances[n] += (column[n] - x) * (column[n] - x);
      }
      for (std::size_t batch = 4; weights[debtor] < 0 && left > 0; nearest.pop_back()) {
         if (nearest.empty())
            nearest = Nearest(distances, std::min(std::exchange(batch, 8 * batch), left));
         const std::size_t n = nearest.back();
         double &donor = weights[donors[n]];
         const double net = donor + weights[debtor], trace = kCancelled * donor;
         weights[debtor] = net < -trace ? net : 0;
         donor = net > trace ? net : 0;
         if (donor == 0) {
            distances[n] = spent[n] = kFar;
            --left;
         }
      }
   }
}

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

void Cancel(TableView positions, std::span<double> weights, std::span<int> cell)
{
   if (cell.size() > kCellSize) {
      const std::size_t column = WidestColumn(positions, cell), half = cell.size() / 2;
      std::ranges::nth_element(cell, cell.begin() + half, {},
                               [&](int i) { return std::pair(positions[i][column], i); });
      Cancel(positions, weights, cell.first(half));
      Cancel(positions, weights, cell.subspan(half));
   }
   CancelInCell(positions, weights, cell);
}

} // namespace

void CancelNegativeWeights(TableView positions, std::span<double> weights)
{
   std::vector<int> all = AllIndices(positions.rows);
   Cancel(positions, weights, all);
}

} // namespace HepMargin::Svm
