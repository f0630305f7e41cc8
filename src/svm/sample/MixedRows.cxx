#include "svm/sample/MixedRows.h"

#include <algorithm>
#include <numeric>

namespace HepMargin::Svm {

bool HasManyMixedRows(TableView features, std::span<const int> sizes)
{
   constexpr double kManyShare = 0.2;
   const double events = std::accumulate(sizes.begin(), sizes.end(), 0.0);
   if (events == features.rows) // no event repeats, so the variables are not discrete
      return false;

   std::vector<int> order = AllIndices(features.rows);
   std::ranges::sort(order,
                     [&](int a, int b) { return std::ranges::lexicographical_compare(features[a], features[b]); });
   double mixed = 0;
   for (std::size_t n = 1; n < order.size(); ++n)
      if (std::ranges::equal(features[order[n - 1]], features[order[n]]))
         mixed += sizes[order[n - 1]] + sizes[order[n]];
   return mixed > kManyShare * events;
}

} // namespace HepMargin::Svm
