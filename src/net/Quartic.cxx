#include "net/Quartic.h"

#include "hepmargin/core/Table.h"

#include <algorithm>
#include <map>

namespace HepMargin::Net {

namespace {

using FieldPair = std::pair<std::uint32_t, std::uint32_t>;
using TwoPairs = std::pair<FieldPair, FieldPair>;

SumsOfProducts Flatten(const std::vector<std::vector<Product>> &sums)
{
   SumsOfProducts flat;
   for (const std::vector<Product> &sum : sums) {
      Append(flat.products, sum);
      flat.limits.push_back(flat.products.size());
   }
   return flat;
}

class QuarticBuilder {
public:
   explicit QuarticBuilder(std::size_t fields) : fGradient(fields) {}

   /// Writes the monomial abcd as a product of two pairs, in the way that adds the fewest new pairs.
   void AddMonomial(std::uint32_t monomial, std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d)
   {
      const TwoPairs ways[] = {{std::minmax(a, b), std::minmax(c, d)},
                               {std::minmax(a, c), std::minmax(b, d)},
                               {std::minmax(a, d), std::minmax(b, c)}};
      const auto costOf = [&](const TwoPairs &way) { return Cost(way.first) + Cost(way.second); };
      const TwoPairs best = std::ranges::min(ways, {}, costOf);
      const std::uint32_t left = IndexOf(best.first);
      const std::uint32_t right = IndexOf(best.second);
      fSlopes[left].push_back({monomial, right});
      fSlopes[right].push_back({monomial, left});
   }

   Quartic Finish() const { return {fPairs, Flatten(fSlopes), Flatten(fGradient)}; }

private:
   /// A new square counts as cheap, since other monomials are likely to need it too.
   int Cost(FieldPair pair) const
   {
      if (fIndices.contains(pair))
         return 0;
      return pair.first == pair.second ? 1 : 3;
   }

   /// Adds the pair if it is new.
   std::uint32_t IndexOf(FieldPair pair)
   {
      const auto [entry, isNew] = fIndices.try_emplace(pair, fPairs.size());
      const std::uint32_t index = entry->second;
      if (isNew) {
         const auto [a, b] = pair;
         fPairs.push_back({a, b});
         fSlopes.emplace_back();
         fGradient[a].push_back({index, b});
         fGradient[b].push_back({index, a});
      }
      return index;
   }

   std::map<FieldPair, std::uint32_t> fIndices;
   std::vector<Product> fPairs;
   std::vector<std::vector<Product>> fSlopes, fGradient;
};

} // namespace

Quartic MakeQuartic(const std::vector<std::uint32_t> &monomials, std::size_t fields)
{
   QuarticBuilder builder(fields);
   for (std::uint32_t monomial = 0; monomial < monomials.size() / 4; ++monomial) {
      const std::uint32_t *factors = &monomials[4 * monomial];
      builder.AddMonomial(monomial, factors[0], factors[1], factors[2], factors[3]);
   }
   return builder.Finish();
}

} // namespace HepMargin::Net
