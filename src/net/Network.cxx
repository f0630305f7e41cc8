#include "net/Network.h"

#include "net/Archive.h"

#include <algorithm>
#include <map>

namespace HepMargin::Net {

namespace {

constexpr std::size_t kSome = Archive::kSome, kMaxLayers = 32, kMeasures = 4;

/// Copies the columns of `kernel`, whose first index is the input, to the outputs `place(column)`.
template <class Weight, class Place>
void Fill(Dense<Weight> &dense, const Array &kernel, const std::vector<double> &bias, std::size_t columns, Place place)
{
   const std::size_t stored = kernel.values.size() / dense.inputs;
   for (std::size_t n = 0; n < columns; ++n) {
      const auto [from, to] = place(n);
      for (std::size_t in = 0; in < dense.inputs; ++in)
         dense.Set(in, to, kernel.values[in * stored + from]);
      dense.bias[to] = bias.empty() ? 0 : static_cast<float>(bias[from]);
   }
}

auto From(std::size_t first)
{
   return [first](std::size_t n) { return std::pair(n, first + n); };
}

template <class Weight>
Dense<Weight> MakeDense(const Array &kernel, const std::vector<double> &bias = {})
{
   Dense<Weight> dense(kernel.shape[0], kernel.shape[1]);
   Fill(dense, kernel, bias, dense.outputs, From(0));
   return dense;
}

SumsOfProducts Flatten(const std::vector<std::vector<SumsOfProducts::Product>> &rows)
{
   SumsOfProducts sums;
   for (const auto &row : rows) {
      sums.products.insert(sums.products.end(), row.begin(), row.end());
      sums.ends.push_back(sums.products.size());
   }
   return sums;
}

/// Each monomial is split into the two pairs that add the fewest new ones, with squares first.
Quartic MakeQuartic(const std::vector<std::uint32_t> &monomials, std::size_t fields)
{
   using Pair = std::pair<std::uint32_t, std::uint32_t>;
   Quartic quartic;
   std::map<Pair, std::uint32_t> known;
   std::vector<std::vector<SumsOfProducts::Product>> slopes, gradient(fields);
   const auto cost = [&](Pair pair) { return known.contains(pair) ? 0 : pair.first == pair.second ? 1 : 3; };
   const auto index = [&](Pair pair) {
      const auto [entry, added] = known.emplace(pair, known.size());
      if (added) {
         quartic.pairs.push_back({pair.first, pair.second});
         slopes.emplace_back();
         gradient[pair.first].push_back({entry->second, pair.second});
         gradient[pair.second].push_back({entry->second, pair.first});
      }
      return entry->second;
   };
   for (std::uint32_t m = 0; m < monomials.size() / 4; ++m) {
      const std::uint32_t *f = &monomials[4 * m];
      const auto split = [&](int b, int c, int d) {
         return std::pair<Pair, Pair>(std::minmax(f[0], f[b]), std::minmax(f[c], f[d]));
      };
      const auto [left, right] =
         std::ranges::min({split(1, 2, 3), split(2, 1, 3), split(3, 1, 2)}, {},
                          [&](const auto &both) { return cost(both.first) + cost(both.second); });
      const std::uint32_t first = index(left), second = index(right);
      slopes[first].push_back({m, second});
      slopes[second].push_back({m, first});
   }
   quartic.slopes = Flatten(slopes);
   quartic.gradient = Flatten(gradient);
   return quartic;
}

Heads ReadHeads(const Archive &archive, const Network &network)
{
   const std::size_t couplings = network.couplings.size(), width = network.layers.back().outputs;
   Heads heads;
   heads.unfixed = archive.Indices("unfixed", {kSome}, network.fields.size());
   if (std::ranges::adjacent_find(heads.unfixed, std::greater_equal()) != heads.unfixed.end())
      Xml::Damaged("the entry unfixed does not rise");
   const std::size_t fields = heads.unfixed.size();
   const std::vector<std::uint32_t> monomials = archive.Indices("monomials", {kSome, 4}, fields);
   heads.quartic = MakeQuartic(monomials, fields);
   heads.projection = MakeDense<float>(archive.Numbers("projection", {couplings, couplings}));
   heads.coefficients = MakeDense<float>(archive.Numbers("coefficients", {couplings, monomials.size() / 4}));
   const Array fixed = archive.Numbers("fixed_planes", {couplings, kSome});
   heads.fixed = Dense<float>(couplings, RoundUp(fixed.shape[1], kWidest));
   Fill(heads.fixed, fixed, {}, heads.fixed.outputs, [&](std::size_t n) { return std::pair(n % fixed.shape[1], n); });
   const Array steps = archive.Numbers("steps", {Archive::kAny});
   heads.steps.assign(steps.values.begin(), steps.values.end());

   const Array bias = archive.Numbers("field_bias", {fields, kSome}), excess = archive.Numbers("excess", {kSome});
   const std::size_t stored = bias.shape[1], features = excess.shape[0];
   heads.count = std::max(stored, kWidest);
   heads.features = features;
   heads.proposals = Layer(width, fields * heads.count + features);
   Fill(heads.proposals, archive.Halves("field_kernel", {width, fields, stored}), bias.values, fields * heads.count,
        [&](std::size_t n) { return std::pair(n / heads.count * stored + n % heads.count % stored, n); });
   Fill(heads.proposals, archive.Halves("feature_kernel", {width, features}),
        archive.Numbers("feature_bias", {features}).values, features, From(fields * heads.count));

   const Array deviations = archive.Numbers("deviation_kernel", {features, kSome});
   const std::size_t pairs = deviations.shape[1];
   heads.deviations = Dense<float>(features, pairs + 1);
   Fill(heads.deviations, deviations, archive.Numbers("deviation_bias", {pairs}).values, pairs, From(0));
   Fill(heads.deviations, excess, {}, 1, From(pairs));
   heads.excessIsPositive = std::ranges::min(excess.values) >= 0;
   return heads;
}

Passes ReadPasses(const Archive &archive, const std::vector<Layer> &layers)
{
   Passes passes;
   for (const Layer &layer : layers) {
      const Array mask =
         archive.Numbers(Text("mask", passes.masks.size()), {passes.count ? passes.count : kSome, layer.outputs});
      passes.count = mask.shape[0];
      auto &padded = passes.masks.emplace_back(RoundUp(passes.count, kBlock) * layer.Padded());
      for (std::size_t n = 0; n < mask.values.size(); ++n)
         padded[n / layer.outputs * layer.Padded() + n % layer.outputs] = static_cast<float>(mask.values[n]);
   }
   const Array output = archive.Numbers("output", {layers.back().outputs});
   passes.output.assign(output.values.begin(), output.values.end());
   passes.output.resize(layers.back().Padded());
   return passes;
}

} // namespace

Network::Network(const Archive &archive)
   : potential(archive.Text("potential")), couplings(archive.Names("couplings", kMaxCouplings)),
     fields(archive.Names("fields", kMaxFields))
{
   const std::string network = archive.Text("network");
   if (network != "fields" && network != "dropout")
      throw ModelFileError("The network is '", network,
                           "', and this version knows fields and dropout. Update hepmargin.");
   const std::size_t depth = archive.Count("layers", kMaxLayers);
   for (std::size_t k = 0, width = couplings.size(); k < depth; ++k) {
      const Array kernel = archive.Halves(Text("kernel", k), {width, kSome});
      width = kernel.shape[1];
      const Array bias = network == "fields" ? archive.Numbers(Text("bias", k), {width}) : Array();
      layers.push_back(MakeDense<hwy::float16_t>(kernel, bias.values));
      stride = std::max(stride, layers.back().Padded());
   }
   if (network == "fields")
      heads = ReadHeads(archive, *this);
   else
      passes = ReadPasses(archive, layers);
   stride = std::max({stride, heads.projection.Padded(), heads.proposals.Padded() + kWidest});

   quantiles = archive.Numbers("quantiles", {kMeasures, 2, kLevels + 1}).values;
   witnesses = archive.Numbers("witnesses", {Archive::kAny, fields.size()}).values;
   const std::size_t bank = witnesses.size() / fields.size();
   const Array normals = archive.Numbers("witness_planes", {bank, couplings.size()});
   planes = Dense<float>(couplings.size(), bank);
   for (std::size_t n = 0; n < normals.values.size(); ++n)
      planes.Set(n % couplings.size(), n / couplings.size(), normals.values[n]);
}

} // namespace HepMargin::Net
