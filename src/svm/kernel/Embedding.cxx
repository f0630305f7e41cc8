#include "svm/kernel/Embedding.h"

#include "core/Simd.h"
#include "hepmargin/core/SimdTarget.h"
#include "hepmargin/core/Sorting.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace HepMargin::Svm {

namespace {

/// The median of a column, from some of its rows. One wild event would drag a mean away from all the others.
double TypicalValue(TableView table, std::size_t column)
{
   constexpr std::size_t kMostRows = 101;
   if (table.rows == 0)
      return 0;
   std::vector<double> values(std::min(table.rows, kMostRows));
   for (std::size_t n = 0; n < values.size(); ++n)
      values[n] = table[n * table.rows / values.size()][column];
   return Median(std::move(values));
}

} // namespace

Embedding::Embedding(const Kernel &kernel, std::span<const int> sources, TableView typical) : fTheta(kernel.theta)
{
   SimdTarget();
   for (std::size_t k = 0; k < sources.size(); ++k)
      fCentre.push_back(TypicalValue(typical, k));

   const std::vector<KernelTerm> terms = ParseKernel(kernel.expression);
   if (std::ranges::any_of(terms, [](const KernelTerm &term) { return term.linear > 0 || term.polynomial > 0; }))
      fDotWidth = sources.size();
   for (const KernelTerm &term : terms) {
      fTerms.push_back({Term::kNoGaussian, term.linear, term.polynomial * kernel.order});
      if (term.rbf == 0 && term.multiGauss == 0)
         continue;
      fTerms.back().gaussian = Width();
      for (const int variable : sources) {
         const double gamma = term.rbf * kernel.gamma + term.multiGauss * kernel.gammas.at(variable);
         fStretch.push_back(std::sqrt(gamma * std::numbers::log2e));
      }
   }
}

Embedding Embedding::DotProduct(std::size_t features)
{
   Kernel linear;
   linear.expression = "Linear";
   return {linear, std::vector<int>(features), {}};
}

bool Embedding::IsLinear() const
{
   return fTerms.size() == 1 && !fTerms[0].HasGaussian() && fTerms[0].linear == 1 && fTerms[0].polynomial == 0;
}

std::size_t Embedding::Cost(std::size_t points) const
{
   constexpr std::size_t kPointsPerTile = 32, kCostOfExponential = 8;
   return RoundUp(points, kPointsPerTile) * (Width() + kCostOfExponential);
}

double Embedding::Norm(std::span<const double> features) const
{
   if (!HasDot())
      return std::sqrt(fTerms.size());
   const double dot = std::inner_product(features.begin(), features.end(), features.begin(), 0.0);
   double square = 0;
   for (const Term &term : fTerms)
      square += std::pow(dot, term.linear) * std::pow(dot + std::abs(fTheta), term.polynomial);
   return std::sqrt(square);
}

} // namespace HepMargin::Svm
