#pragma once

#include <numeric>
#include <vector>

namespace HepMargin::Svm {

/// 0, 1, ..., count − 1.
inline std::vector<int> Indices(std::size_t count)
{
   std::vector<int> indices(count);
   std::iota(indices.begin(), indices.end(), 0);
   return indices;
}

/// The values at these positions.
template <class T, class Positions>
std::vector<T> Select(const std::vector<T> &values, const Positions &positions)
{
   std::vector<T> selected(positions.size());
   for (std::size_t n = 0; n < positions.size(); ++n)
      selected[n] = values[positions[n]];
   return selected;
}

} // namespace HepMargin::Svm
