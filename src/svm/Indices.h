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

} // namespace HepMargin::Svm
