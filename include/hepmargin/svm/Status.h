#pragma once

#include <cstdint>
#include <functional>

namespace HepMargin::Svm {

/// How a fit ended, or how far it has come.
struct Status {
   bool converged = true;
   double gap = 0; ///< the largest violation of optimality, which Tol bounds
   std::int64_t steps = 0;
   double done = 0; ///< in a report of progress, an estimate of the share of the work that is done
};

/// Is called about ten times a second on the thread that started the work. To stop the work, it throws.
using ProgressCallback = std::function<void(const Status &)>;

} // namespace HepMargin::Svm
