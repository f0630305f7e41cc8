#pragma once

#include "core/Simd.h"
#include "svm/kernel/Embedding.h"

#include <span>

namespace HepMargin::Svm {

/// Weighted points, laid out so that one vector instruction meets many of them. Every kernel value, in training and
/// in application, is computed here. T is float or double. No kernel value is cached: computing one costs less than
/// fetching it from memory.
template <class T>
class Panel {
public:
   /// Points are stored in groups of this many: [group][column][point], with the weights as the last column.
   static constexpr std::size_t kGroup = 64;

   /// Takes the points `chosen` from the rows `points`. With `weights`, it serves AddSums; without, FillMatrix.
   void Assign(const Embedding &embedding, const T *points, std::span<const int> chosen,
               std::span<const double> weights = {});

   std::size_t Size() const { return fSize; }
   const T *Data() const { return fData.data(); }

   /// sums[n] += Σ_j weight_j K(point_j, queries[rows[n]]). A row's sum does not depend on the others.
   void AddSums(const Embedding &embedding, const T *queries, std::span<const int> rows, double *sums) const;

   /// matrix[n × stride + j] = K(point_j, queries[rows[n]]). Rows are padded: stride is a multiple of kGroup.
   void FillMatrix(const Embedding &embedding, const T *queries, std::span<const int> rows, T *matrix,
                   std::size_t stride) const;

   /// Where point j starts in Data(), for points of this width. Its columns lie kGroup apart.
   static constexpr std::size_t Offset(std::size_t j, std::size_t width)
   {
      return j / kGroup * kGroup * (width + 1) + j % kGroup;
   }

private:
   void Resize(std::size_t size, std::size_t width);
   void AssignWeightedSum(const T *points, std::size_t width, std::span<const int> chosen,
                          std::span<const double> weights);

   std::size_t fSize = 0;
   AlignedVector<T> fData;
};

} // namespace HepMargin::Svm
