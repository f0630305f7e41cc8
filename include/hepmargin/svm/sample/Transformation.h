#pragma once

#include <span>
#include <vector>

namespace HepMargin::Svm {

/// One output of a step of TMVA's VarTransform: a linear form of the inputs, then perhaps a cumulative distribution,
/// then perhaps the inverse of the Gaussian one. Columns count the variables first, then the targets.
struct ColumnMap {
   int output = 0;
   std::vector<int> inputs;
   std::vector<double> factors;
   double constant = 0;
   /// Normalisation has one input, from which it first subtracts `origin`. TMVA does that in single precision, and with
   /// −999 in the range the rounding shows in the response, so it is followed here.
   bool normalises = false;
   double origin = 0;

   std::vector<double> cumulative; ///< at the centres of equal bins from low to high
   double low = 0;
   double high = 0;
   bool gaussian = false;

   double Apply(std::span<const double> columns) const;
   /// The input that gives `value`, for a map with one input.
   double Invert(double value) const;

private:
   double LinearForm(std::span<const double> columns) const;
   double Cumulative(double x) const;
   double Quantile(double share) const;
};

/// A step of VarTransform, for use outside TMVA. Its maps all read the columns as they were before the step.
using Transformation = std::vector<ColumnMap>;

} // namespace HepMargin::Svm
