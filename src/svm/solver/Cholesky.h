#pragma once

#include <span>
#include <vector>

namespace HepMargin::Svm {

double Dot(std::span<const double> a, std::span<const double> b);

/// sum += factor × term.
void AddScaled(std::span<double> sum, double factor, std::span<const double> term);

/// The factor L of a positive definite matrix A = LLᵀ that grows by a row and a column at a time. The solver needs
/// that, and results that are the same on any number of threads, which a BLAS does not promise.
class Cholesky {
public:
   std::size_t Size() const { return fSize; }

   /// `row` is the new row of A, ending with its diagonal element. Unless the square of L's new diagonal element
   /// exceeds `least`, nothing is added, and the result is false.
   bool Append(std::span<const double> row, double least = 0);

   /// x ← L⁻¹x.
   void SolveLower(std::span<double> x) const;
   /// x ← L⁻ᵀx.
   void SolveUpper(std::span<double> x) const;
   /// x ← A⁻¹x.
   void Solve(std::span<double> x) const
   {
      SolveLower(x);
      SolveUpper(x);
   }

private:
   std::size_t fSize = 0;
   std::vector<double> fRows; ///< the lower triangle, row after row, with each diagonal element inverted
};

} // namespace HepMargin::Svm
