#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace HepMargin::Net {

/// The indices of two factors.
struct Product {
   std::uint32_t first, second;
};

/// A list of sums of products, stored one after the other.
struct SumsOfProducts {
   std::vector<Product> products;
   std::vector<std::uint32_t> limits{0}; ///< where each sum starts, and where the last ends

   std::span<const Product> operator[](std::size_t sum) const
   {
      return {products.data() + limits[sum], products.data() + limits[sum + 1]};
   }
};

/// V as a quadratic form in the pairs p = φ_a φ_b. With the slopes s = ∂V/∂p, V is ½ s·p, and ∂V/∂φ_a sums s φ_b.
struct Quartic {
   std::vector<Product> pairs; ///< (a, b)
   SumsOfProducts slopes;      ///< for each pair: (monomial, its other pair)
   SumsOfProducts gradient;    ///< for each field: (pair, its other field)
};

/// `monomials` holds the four fields of each monomial of V.
Quartic MakeQuartic(const std::vector<std::uint32_t> &monomials, std::size_t fields);

} // namespace HepMargin::Net
