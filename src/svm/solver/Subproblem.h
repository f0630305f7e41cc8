#pragma once

#include "core/Simd.h"

#include <cstdint>
#include <vector>

namespace HepMargin::Svm {

/// A few coefficients with their whole kernel matrix, all others held fixed:
///    minimise ½ δᵀKδ + gradientᵀδ,  with Σδ = 0 and low ≤ beta + δ ≤ high.
template <class T>
struct Subproblem {
   static constexpr std::size_t kMaxSize = 4096;

   std::size_t stride = 0;
   AlignedVector<T> matrix;
   std::vector<double> beta, low, high;
   std::vector<double> gradient; ///< should be centred near 0, to keep its digits in T
};

/// Sequential minimal optimisation, with the second-order choice of pairs of Fan, Chen and Lin (JMLR 6, 2005). Moves
/// `beta` until no pair violates optimality by `gap`, or for `maxSteps`. Returns the steps taken.
template <class T>
std::int64_t RunSmo(Subproblem<T> &problem, double gap, std::int64_t maxSteps);

/// The same, with Newton steps on the free coefficients in between. SMO crawls along the flat valleys of a wide kernel
/// or a large C, which those cross at once. One is taken whenever SMO has used up the time that it costs, and counts as
/// that many steps.
template <class T>
std::int64_t SolveSubproblem(Subproblem<T> &problem, double gap, std::int64_t maxSteps);

} // namespace HepMargin::Svm
