#include "net/Network.h"

#include "net/Archive.h"

#include <algorithm>

namespace HepMargin::Net {

namespace {

constexpr std::size_t kAtLeastOne = Archive::kAtLeastOne, kAnyLength = Archive::kAnyLength;
constexpr std::size_t kMaxLayers = 32;
constexpr std::size_t kMeasuresOfDoubt = 4;

/// Copies one column of a kernel, whose first index is the input, and its bias if there is one, to one output.
template <class Weight>
void CopyColumn(const Array &kernel, const std::vector<double> &bias, std::size_t column, Dense<Weight> &dense,
                std::size_t output)
{
   const std::size_t columns = kernel.values.size() / dense.inputs;
   for (std::size_t input = 0; input < dense.inputs; ++input)
      dense.Set(input, output, kernel.values[input * columns + column]);
   if (!bias.empty())
      dense.bias[output] = static_cast<float>(bias[column]);
}

template <class Weight>
Dense<Weight> MakeDense(const Array &kernel, const std::vector<double> &bias = {})
{
   Dense<Weight> dense(kernel.shape[0], kernel.shape[1]);
   for (std::size_t column = 0; column < dense.outputs; ++column)
      CopyColumn(kernel, bias, column, dense, column);
   return dense;
}

/// The padding repeats the planes, so that it cannot change their minimum.
Dense<float> ReadFixedPlanes(const Archive &archive, std::size_t couplings)
{
   const Array planes = archive.Numbers("fixed_planes", {couplings, kAtLeastOne});
   const std::size_t count = planes.shape[1];
   Dense<float> dense(couplings, RoundUp(count, kWidest));
   for (std::size_t output = 0; output < dense.outputs; ++output)
      CopyColumn(planes, {}, output % count, dense, output);
   return dense;
}

/// Joins the layers that propose fields and that give the features into one. `width` is that of the last hidden layer.
void ReadProposals(const Archive &archive, std::size_t width, Heads &heads)
{
   const std::size_t fields = heads.unfixed.size();
   const Array fieldBias = archive.Numbers("field_bias", {fields, kAtLeastOne});
   const std::size_t storedHeads = fieldBias.shape[1];
   const Array fieldKernel = archive.Halves("field_kernel", {width, fields, storedHeads});
   const Array featureKernel = archive.Halves("feature_kernel", {width, heads.features});
   const Array featureBias = archive.Numbers("feature_bias", {heads.features});

   heads.count = std::max(storedHeads, kWidest);
   const std::size_t firstFeature = fields * heads.count;
   heads.proposals = Layer(width, firstFeature + heads.features);
   for (std::size_t field = 0; field < fields; ++field)
      for (std::size_t head = 0; head < heads.count; ++head) {
         const std::size_t column = field * storedHeads + head % storedHeads;
         CopyColumn(fieldKernel, fieldBias.values, column, heads.proposals, field * heads.count + head);
      }
   for (std::size_t feature = 0; feature < heads.features; ++feature)
      CopyColumn(featureKernel, featureBias.values, feature, heads.proposals, firstFeature + feature);
}

/// Joins the members' deviations and the excess into one layer.
Dense<float> ReadDeviations(const Archive &archive, const Array &excess)
{
   const std::size_t features = excess.shape[0];
   const Array kernel = archive.Numbers("deviation_kernel", {features, kAtLeastOne});
   const std::size_t pairs = kernel.shape[1];
   const Array bias = archive.Numbers("deviation_bias", {pairs});
   Dense<float> dense(features, pairs + 1);
   for (std::size_t pair = 0; pair < pairs; ++pair)
      CopyColumn(kernel, bias.values, pair, dense, pair);
   CopyColumn(excess, {}, 0, dense, pairs);
   return dense;
}

Heads ReadHeads(const Archive &archive, const Network &network)
{
   const std::size_t couplings = network.couplings.size();
   Heads heads;
   heads.unfixed = archive.Indices("unfixed", {kAtLeastOne}, network.fields.size());
   if (std::ranges::adjacent_find(heads.unfixed, std::greater_equal()) != heads.unfixed.end())
      Xml::Damaged("the entry unfixed does not rise");

   const std::vector<std::uint32_t> monomials = archive.Indices("monomials", {kAtLeastOne, 4}, heads.unfixed.size());
   heads.quartic = MakeQuartic(monomials, heads.unfixed.size());
   heads.projection = MakeDense<float>(archive.Numbers("projection", {couplings, couplings}));
   heads.coefficients = MakeDense<float>(archive.Numbers("coefficients", {couplings, monomials.size() / 4}));
   heads.fixed = ReadFixedPlanes(archive, couplings);
   const Array steps = archive.Numbers("steps", {kAnyLength});
   heads.steps.assign(steps.values.begin(), steps.values.end());

   const Array excess = archive.Numbers("excess", {kAtLeastOne});
   heads.features = excess.shape[0];
   heads.excessIsPositive = std::ranges::min(excess.values) >= 0;
   ReadProposals(archive, network.layers.back().outputs, heads);
   heads.deviations = ReadDeviations(archive, excess);
   return heads;
}

Passes ReadPasses(const Archive &archive, const std::vector<Layer> &layers)
{
   Passes passes;
   for (std::size_t k = 0; k < layers.size(); ++k) {
      const std::size_t width = layers[k].outputs, paddedWidth = layers[k].Padded();
      const std::size_t wantedPasses = k == 0 ? kAtLeastOne : passes.count;
      const Array mask = archive.Numbers(Text("mask", k), {wantedPasses, width});
      passes.count = mask.shape[0];
      AlignedVector<float> &padded = passes.masks.emplace_back(RoundUp(passes.count, kBlock) * paddedWidth);
      for (std::size_t pass = 0; pass < passes.count; ++pass)
         std::copy_n(&mask.values[pass * width], width, &padded[pass * paddedWidth]);
   }
   const Array output = archive.Numbers("output", {layers.back().outputs});
   passes.output.assign(output.values.begin(), output.values.end());
   passes.output.resize(layers.back().Padded());
   return passes;
}

std::vector<Layer> ReadLayers(const Archive &archive, std::size_t inputs, bool withBias)
{
   std::vector<Layer> layers;
   const std::size_t depth = archive.Count("layers", kMaxLayers);
   for (std::size_t k = 0; k < depth; ++k) {
      const Array kernel = archive.Halves(Text("kernel", k), {inputs, kAtLeastOne});
      const std::size_t outputs = kernel.shape[1];
      const Array bias = withBias ? archive.Numbers(Text("bias", k), {outputs}) : Array();
      layers.push_back(MakeDense<hwy::float16_t>(kernel, bias.values));
      inputs = outputs;
   }
   return layers;
}

Dense<float> ReadWitnessPlanes(const Archive &archive, std::size_t witnesses, std::size_t couplings)
{
   const Array normals = archive.Numbers("witness_planes", {witnesses, couplings});
   Dense<float> planes(couplings, witnesses);
   for (std::size_t witness = 0; witness < witnesses; ++witness)
      for (std::size_t coupling = 0; coupling < couplings; ++coupling)
         planes.Set(coupling, witness, normals.values[witness * couplings + coupling]);
   return planes;
}

} // namespace

Network::Network(const Archive &archive)
   : potential(archive.Text("potential")), couplings(archive.Names("couplings", kMaxCouplings)),
     fields(archive.Names("fields", kMaxFields))
{
   const std::string kind = archive.Text("network");
   if (kind != "fields" && kind != "dropout")
      throw ModelFileError("The network is '", kind, "', and this version knows fields and dropout. Update hepmargin.");
   layers = ReadLayers(archive, couplings.size(), kind == "fields");
   if (kind == "fields")
      heads = ReadHeads(archive, *this);
   else
      passes = ReadPasses(archive, layers);

   // The features do not start on a whole vector, so their last vector may reach beyond the proposals' padding.
   stride = std::max(heads.projection.Padded(), heads.proposals.Padded() + kWidest);
   for (const Layer &layer : layers)
      stride = std::max(stride, layer.Padded());

   quantiles = archive.Numbers("quantiles", {kMeasuresOfDoubt, 2, kLevels + 1}).values;
   witnesses = archive.Numbers("witnesses", {kAnyLength, fields.size()}).values;
   planes = ReadWitnessPlanes(archive, witnesses.size() / fields.size(), couplings.size());
}

} // namespace HepMargin::Net
