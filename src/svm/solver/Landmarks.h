#pragma once

#include "svm/kernel/GramMatrix.h"

namespace HepMargin::Svm {

struct WeightedSubset {
   std::vector<int> indices;
   std::vector<double> weights; ///< what each stands for
};

/// About `size` indices, by systematic sampling in proportion to the weights. If no more than `size` have a weight, it
/// is those.
WeightedSubset SampleByWeight(std::span<const double> weights, std::size_t size);

/// Up to `count` events whose kernel functions span those of the others well, or fewer once they span them all.
///
/// This is Cholesky's factorisation with random pivots, on a pool of events drawn by `importance`: the next landmark is
/// drawn in proportion to how much of each event's kernel function is still unexplained.
///
/// With a `goal`, which holds a function's value at each event, each landmark is the best of several such draws: the
/// one that explains most of what is left of that function, in weighted least squares.
std::vector<int> ChooseLandmarks(const Embedding &embedding, GramMatrix<double> &gram, TableView features,
                                 std::span<const double> importance, std::span<const double> goal, std::size_t count,
                                 std::uint64_t seed, Executor &executor);

} // namespace HepMargin::Svm
