#pragma once

#include "hepmargin/core/Table.h"
#include "hepmargin/svm/kernel/Kernel.h"

#include <span>
#include <vector>

namespace HepMargin::Svm {

/// A kernel in the form that is evaluated. Features become a point: a row of slices, each as long as the features.
/// The first slice, if any term needs it, holds them unchanged. Every Gaussian has a slice of its own, stretched by its
/// widths, so that a term is  2^(−|u − v|²) × (x·y)^linear × (x·y + theta)^polynomial.
class Embedding {
public:
   struct Term {
      static constexpr int kNoGaussian = -1;

      int gaussian = kNoGaussian; ///< where the term's slice starts in a point
      int linear = 0;
      int polynomial = 0;

      bool HasGaussian() const { return gaussian != kNoGaussian; }
   };

   /// `sources` names the variable behind each feature. The Gaussian slices are centred on `typical` features, which
   /// changes no kernel value, but keeps single precision safe from a common offset.
   Embedding(const Kernel &kernel, std::span<const int> sources, TableView typical);

   /// The kernel x·y, which makes the kernel routines a matrix product.
   static Embedding DotProduct(std::size_t features);

   std::size_t Features() const { return fCentre.size(); }
   std::size_t Width() const { return fDotWidth + fStretch.size(); }
   const std::vector<Term> &Terms() const { return fTerms; }
   double Theta() const { return fTheta; }
   bool HasDot() const { return fDotWidth > 0; }
   bool IsLinear() const;

   /// Roughly the multiplications in one point's kernel values with `points` others, which come in whole vectors.
   std::size_t Cost(std::size_t points) const;

   template <class T>
   void Embed(std::span<const double> features, T *point) const
   {
      for (std::size_t k = 0; k < fDotWidth; ++k)
         point[k] = static_cast<T>(features[k]);
      T *gaussians = point + fDotWidth;
      for (std::size_t start = 0; start < fStretch.size(); start += Features())
         for (std::size_t k = 0; k < Features(); ++k)
            gaussians[start + k] = static_cast<T>((features[k] - fCentre[k]) * fStretch[start + k]);
   }

   template <class T>
   std::vector<T> Embed(TableView features) const
   {
      std::vector<T> points(features.rows * Width());
      for (std::size_t i = 0; i < features.rows; ++i)
         Embed(features[i], &points[i * Width()]);
      return points;
   }

   /// A bound on the kernel: |K(x, y)| ≤ Norm(x) Norm(y).
   double Norm(std::span<const double> features) const;

private:
   std::vector<Term> fTerms;
   double fTheta;
   std::size_t fDotWidth = 0;    ///< of the first slice; 0 if there is none
   std::vector<double> fCentre;  ///< for each feature
   std::vector<double> fStretch; ///< for each Gaussian slice and feature
};

} // namespace HepMargin::Svm
