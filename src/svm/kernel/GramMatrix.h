#pragma once

#include "svm/Executor.h"
#include "svm/kernel/Panel.h"

namespace HepMargin::Svm {

/// The Gram matrix K of a sample, in precision T. It is never stored: its blocks, and its products with vectors, are
/// computed when they are asked for, on the executor's threads.
template <class T>
class GramMatrix {
public:
   GramMatrix(const Embedding &embedding, TableView features, Executor &executor)
      : fEmbedding(embedding), fPoints(embedding.Embed<T>(features)), fExecutor(executor)
   {
   }

   /// sums[m] += Σ_n weights[n] K(sources[n], rows[m]).
   void AddSums(std::span<const int> sources, std::span<const double> weights, std::span<const int> rows, double *sums)
   {
      if (sources.empty() || rows.empty())
         return;
      fPanel.Assign(fEmbedding, fPoints.data(), sources, weights);
      fExecutor.ForRanges(rows.size(), fEmbedding.Cost(fPanel.Size()), [&](std::size_t begin, std::size_t end) {
         fPanel.AddSums(fEmbedding, fPoints.data(), rows.subspan(begin, end - begin), sums + begin);
      });
   }

   /// matrix[m × stride + n] = K(rows[m], columns[n]). Returns the stride.
   std::size_t FillMatrix(std::span<const int> rows, std::span<const int> columns, AlignedVector<T> &matrix)
   {
      const std::size_t stride = RoundUp(columns.size(), Panel<T>::kGroup);
      if (matrix.size() < rows.size() * stride) {
         matrix = {}; // so that growing it copies nothing
         matrix.resize(rows.size() * stride);
      }
      fPanel.Assign(fEmbedding, fPoints.data(), columns);
      fExecutor.ForRanges(rows.size(), fEmbedding.Cost(fPanel.Size()), [&](std::size_t begin, std::size_t end) {
         fPanel.FillMatrix(fEmbedding, fPoints.data(), rows.subspan(begin, end - begin), &matrix[begin * stride],
                           stride);
      });
      return stride;
   }

private:
   const Embedding &fEmbedding;
   std::vector<T> fPoints;
   Panel<T> fPanel;
   Executor &fExecutor;
};

} // namespace HepMargin::Svm
