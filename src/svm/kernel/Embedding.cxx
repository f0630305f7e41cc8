#include "svm/kernel/Embedding.h"

#include "hepmargin/core/SimdTarget.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace HepMargin::Svm {

Embedding::Embedding(const Kernel &kernel, std::span<const int> sources, TableView typical)
   : fTheta(kernel.theta), fCentre(sources.size())
{
   SimdTarget();
   const std::vector<KernelTerm> terms = ParseKernel(kernel.expression);
   if (std::ranges::any_of(terms, [](const KernelTerm &term) { return term.linear || term.polynomial; }))
      fDotWidth = sources.size();
   for (const KernelTerm &term : terms) {
      fTerms.push_back({-1, term.linear, term.polynomial * kernel.order});
      if (!term.rbf && !term.multiGauss)
         continue;
      fTerms.back().gaussian = Width();
      for (const int variable : sources) {
         const double gamma = term.rbf * kernel.gamma + term.multiGauss * kernel.gammas.at(variable);
         fStretch.push_back(std::sqrt(gamma * std::numbers::log2e));
      }
   }
   // A median, since one wild event would drag a mean away from all the others.
   std::vector<double> column(std::min<std::size_t>(typical.rows, 101));
   for (std::size_t k = 0; k < Features() && !column.empty(); ++k) {
      for (std::size_t i = 0; i < column.size(); ++i)
         column[i] = typical[i * typical.rows / column.size()][k];
      std::ranges::nth_element(column, column.begin() + column.size() / 2);
      fCentre[k] = column[column.size() / 2];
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
   return fTerms.size() == 1 && fTerms[0].gaussian < 0 && fTerms[0].linear == 1 && fTerms[0].polynomial == 0;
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
