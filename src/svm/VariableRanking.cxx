// The permutation importance of a model's variables.

#include "hepmargin/svm/Model.h"
#include "svm/SupportVectors.h"

#include <cmath>
#include <numeric>

namespace HepMargin::Svm {

namespace {

constexpr std::size_t kMostEvents = 256;

/// The model as it applies to its own support vectors, which have been through VarTransform already.
Model WithoutTransformations(const Model &model)
{
   if (model.Data().transformations.empty())
      return model;
   ModelData data = model.Data();
   data.transformations.clear();
   return Model(std::move(data));
}

/// The events, each with one variable taken from the next event.
Table WithPermutedColumn(const Table &events, std::size_t column)
{
   Table permuted = events;
   for (std::size_t i = 0; i < events.Rows(); ++i)
      permuted[i][column] = events[(i + 1) % events.Rows()][column];
   return permuted;
}

} // namespace

std::vector<double> RankVariables(const Model &model, unsigned threads)
{
   const Model bare = WithoutTransformations(model);
   std::vector<int> rows = InterleavedOrder(model.Data().supportVectors.Rows());
   rows.resize(std::min(rows.size(), kMostEvents));
   const Table events = SelectRows(model.Data().supportVectors, rows);
   const Table before = bare.Decision(events, threads);

   std::vector<double> changes(events.Columns());
   for (std::size_t k = 0; k < events.Columns(); ++k) {
      const Table after = bare.Decision(WithPermutedColumn(events, k), threads);
      for (std::size_t n = 0; n < after.Values().size(); ++n)
         changes[k] += std::pow(after.Values()[n] - before.Values()[n], 2);
   }
   const double total = std::accumulate(changes.begin(), changes.end(), 0.0);
   for (double &change : changes)
      change = total > 0 ? change / total : 1.0 / changes.size();
   return changes;
}

} // namespace HepMargin::Svm
