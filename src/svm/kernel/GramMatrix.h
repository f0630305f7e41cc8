#pragma once

#include "svm/Executor.h"
#include "svm/kernel/Panel.h"

namespace HepMargin::Svm {

/// A sample's points in precision T, and kernel sums and matrices among them, on a executor's threads.
template <class T>
class GramMatrix {
public:
   GramMatrix(const Embedding &embedding, TableView features, Executor &executor)
      : fEmbedding(embedding), fRows(embedding.Embed<T>(features)), fExecutor(executor)
   {
   }

   /// sums[m] += Σ_n weights[n] K(sources[n], rows[m]).
   void AddSums(std::span<const int> sources, std::span<const double> weights, std::span<const int> rows, double *sums)
   {
      if (sources.empty() || rows.empty())
         return;
      fPanel.Assign(fEmbedding, fRows.data(), sources, weights);
      fExecutor.ForRanges(rows.size(), RowCost(), [&](std::size_t begin, std::size_t end) {
         fPanel.AddSums(fEmbedding, fRows.data(), rows.subspan(begin, end - begin), sums + begin);
      });
   }

   /// matrix[m × stride + n] = K(rows[m], columns[n]). Returns the stride.
   std::size_t FillMatrix(std::span<const int> rows, std::span<const int> columns, AlignedVector<T> &matrix)
   {
      const std::size_t stride = RoundUp(columns.size(), Panel<T>::kGroup);
      if (matrix.size() < rows.size() * stride) {
         matrix = {};
         matrix.resize(rows.size() * stride);
      }
      fPanel.Assign(fEmbedding, fRows.data(), columns);
      fExecutor.ForRanges(rows.size(), RowCost(), [&](std::size_t begin, std::size_t end) {
         fPanel.FillMatrix(fEmbedding, fRows.data(), rows.subspan(begin, end - begin), &matrix[begin * stride], stride);
      });
      return stride;
   }

private:
   std::size_t RowCost() const { return RoundUp(fPanel.Size(), 32) * (fEmbedding.Width() + 8); }

   const Embedding &fEmbedding;
   std::vector<T> fRows;
   Panel<T> fPanel;
   Executor &fExecutor;
};

} // namespace HepMargin::Svm
