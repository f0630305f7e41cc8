#pragma once

#include <string>
#include <vector>

namespace HepMargin::Svm {

/// A product of the four basic kernels, each to a power.
struct KernelTerm {
   int linear = 0;     ///< x·y
   int polynomial = 0; ///< (x·y + theta)^order
   int rbf = 0;        ///< exp(−gamma |x − y|²)
   int multiGauss = 0; ///< exp(−Σ gammas[k] (x[k] − y[k])²)
};

/// Multiplies out an expression such as "RBF*(Polynomial+Linear)" into a sum of terms. Letter case is free, and
/// "poly" stands for "Polynomial".
std::vector<KernelTerm> ParseKernel(const std::string &expression);

/// A kernel with every parameter settled. All the factors of an expression share these parameters.
struct Kernel {
   std::string expression = "RBF";
   double gamma = 1;
   std::vector<double> gammas; ///< one per variable
   int order = 3;
   double theta = 1;
};

} // namespace HepMargin::Svm
