// Defines the constants and arrays that Standalone.template.h uses.

#include "core/ClassSource.h"
#include "embedded/NetClassTemplate.h"
#include "hepmargin/core/Table.h"
#include "hepmargin/net/Classifier.h"
#include "net/Network.h"

#include <charconv>

namespace HepMargin::Net {

namespace {

/// The double nearest to a float's shortest decimal form. It prints as short, and reads back as the same float.
double ShortestDouble(float number)
{
   char text[32];
   const char *end = std::to_chars(text, std::end(text), number).ptr;
   double shortest = 0;
   std::from_chars(text, end, shortest);
   return shortest;
}

template <class Range>
void DefineFloats(const char *name, const Range &numbers, Definitions &out)
{
   std::vector<double> shortest;
   for (const auto number : numbers)
      shortest.push_back(ShortestDouble(static_cast<float>(number)));
   out.Numbers("float", name, shortest);
}

/// Appends a layer's kernel and bias to `weights`, and returns the record that finds them there.
template <class Weight>
std::string Store(const Dense<Weight> &dense, std::vector<float> &weights)
{
   const std::size_t first = weights.size();
   for (std::size_t input = 0; input < dense.inputs; ++input)
      for (std::size_t output = 0; output < dense.outputs; ++output)
         weights.push_back(dense.Get(input, output));
   Append(weights, std::span(dense.bias).first(dense.outputs));
   return Record(first, dense.inputs, dense.outputs);
}

void DefineDenseLayers(const Network &network, Definitions &out)
{
   std::vector<float> weights;
   std::vector<std::string> layers;
   for (const Layer &layer : network.layers)
      layers.push_back(Store(layer, weights));
   out.Count("nLayers", layers.size());
   out.Records("Dense", "layers", layers);
   out.Records("Dense", "projection", {Store(network.heads.projection, weights)});
   out.Records("Dense", "coefficients", {Store(network.heads.coefficients, weights)});
   out.Records("Dense", "fixedFields", {Store(network.heads.fixed, weights)});
   out.Records("Dense", "proposals", {Store(network.heads.proposals, weights)});
   out.Records("Dense", "deviations", {Store(network.heads.deviations, weights)});
   out.Records("Dense", "planes", {Store(network.planes, weights)});
   DefineFloats("weights", weights, out);
}

void DefineHeads(const Heads &heads, Definitions &out)
{
   const Quartic &quartic = heads.quartic;
   std::vector<int> pairs;
   std::vector<std::string> terms;
   for (std::size_t pair = 0; pair < quartic.pairs.size(); ++pair) {
      pairs.push_back(quartic.pairs[pair].first);
      pairs.push_back(quartic.pairs[pair].second);
      for (const auto [monomial, other] : quartic.slopes[pair])
         terms.push_back(Record(pair, monomial, other));
   }
   out.Count("nHeads", heads.count);
   out.Count("nUnfixed", heads.unfixed.size());
   out.Count("nSteps", heads.steps.size());
   out.Count("nTerms", terms.size());
   DefineFloats("steps", heads.steps, out);
   out.Numbers("int", "unfixed", heads.unfixed);
   out.Numbers("int", "pairs", pairs);
   out.Records("Term", "terms", terms);
}

void DefinePasses(const Network &network, Definitions &out)
{
   std::vector<float> masks;
   for (std::size_t pass = 0; pass < network.passes.count; ++pass)
      for (std::size_t k = 0; k < network.layers.size(); ++k) {
         const Layer &layer = network.layers[k];
         Append(masks, std::span(network.passes.masks[k]).subspan(pass * layer.Padded(), layer.outputs));
      }
   out.Count("nPasses", network.passes.count);
   DefineFloats("masks", masks, out);
   DefineFloats("output", network.passes.output, out);
}

} // namespace

std::string Classifier::StandaloneClass(std::string name) const
{
   Definitions out;
   out.Count("nCouplings", fColumns.size());
   out.Count("nFields", Fields().size());
   out.Number("leeway", kLeeway);
   out.Number("clearLogit", kClearLogit);
   out.Number("clearProduct", kClearProduct);
   out.Texts("variables", Select(fVariables, fColumns));
   out.Texts("fields", Fields());
   DefineHeads(fNetwork->heads, out);
   DefinePasses(*fNetwork, out);
   DefineDenseLayers(*fNetwork, out);
   DefineFloats("witnesses", fNetwork->witnesses, out);
   return FillClassTemplate(Embedded::kNetClassTemplate, name, out);
}

} // namespace HepMargin::Net
