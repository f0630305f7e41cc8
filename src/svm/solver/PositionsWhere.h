#pragma once

#include <vector>

namespace HepMargin::Svm {

/// The positions below `size` at which a condition holds, in rising order.
///
/// In a solver's loops the condition is as good as random, and a branch on it would be mispredicted half the time. So
/// every position is written, and one that is not wanted is overwritten by the next.
template <class Condition>
std::vector<int> PositionsWhere(std::size_t size, Condition holds)
{
   std::vector<int> positions(size);
   std::size_t count = 0;
   for (std::size_t i = 0; i < size; ++i) {
      positions[count] = i;
      count += holds(i) ? 1 : 0;
   }
   positions.resize(count);
   return positions;
}

} // namespace HepMargin::Svm
