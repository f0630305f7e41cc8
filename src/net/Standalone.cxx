#include "core/ClassSource.h"
#include "hepmargin/net/Classifier.h"
#include "net/Network.h"

#include <charconv>

namespace HepMargin::Net {

namespace {

constexpr std::string_view kTemplate =
   R"(// A classifier of points as bounded from below, from hepmargin. It needs the C++11 standard library and nothing else.
//
//    std::vector<std::string> variables = {...};      // your names: the couplings, in any order
//    @CLASS@ reader(variables);
//    double probability = reader.GetMvaValue(values); // or GetMvaError, IsBounded, GetWitness

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

@BASE@
namespace @CLASS@Model {

typedef std::vector<double> Row;

struct Dense { // where its rows of weights start; the last is the bias
   std::size_t first, inputs, outputs;
};
struct Term { // of a pair's slope
   std::size_t pair, monomial, other;
};

// Every array ends with a spare element, so that none is empty.
@DATA@
inline Row Apply(const Dense &dense, const double *x)
{
   const float *row = weights + dense.first;
   Row y(row + dense.inputs * dense.outputs, row + (dense.inputs + 1) * dense.outputs);
   for (std::size_t k = 0; k < dense.inputs; ++k, row += dense.outputs)
      for (std::size_t j = 0; j < dense.outputs; ++j)
         y[j] += x[k] * row[j];
   return y;
}

inline Row Unit(Row x)
{
   double square = 0;
   for (double value : x)
      square += value * value;
   for (double &value : x)
      value /= std::sqrt(std::max(square, 1e-12));
   return x;
}

inline Row LogitsOfPasses(const Row &x)
{
   Row logits(nPasses);
   const float *mask = masks;
   for (double &logit : logits) {
      Row h = x;
      for (const Dense *layer = layers; layer != layers + nLayers; ++layer) {
         h = Apply(*layer, h.data());
         for (double &value : h)
            value = std::max(value, 0.0) * *mask++;
      }
      for (std::size_t j = 0; j < h.size(); ++j)
         logit += h[j] * output[j];
   }
   return logits;
}

// The network proposes fields, and steps downhill from each. V is a quadratic form in pairs of fields.
inline Row LogitsOfHeads(const Row &x, Row &witness)
{
   Row h = Unit(Apply(projection[0], x.data()));
   for (const Dense *layer = layers; layer != layers + nLayers; ++layer) {
      h = Apply(*layer, h.data());
      for (double &value : h)
         value /= 1 + std::exp(-value);
   }
   h = Apply(proposals[0], h.data());
   const Row factors = Apply(coefficients[0], x.data());
   const Row values = Apply(fixedFields[0], x.data());
   const double fixed = *std::min_element(values.begin(), values.end());
   double lowest = HUGE_VAL;
   for (std::size_t head = 0; head != nHeads; ++head) {
      Row f(nUnfixed);
      for (std::size_t i = 0; i != nUnfixed; ++i)
         f[i] = h[i * nHeads + head];
      for (std::size_t step = 0; step != nSteps + 1; ++step) {
         const Row field = f = Unit(f);
         double value = 0;
         for (const Term *term = terms; term != terms + nTerms; ++term) {
            const int *pair = pairs + 2 * term->pair, *other = pairs + 2 * term->other;
            const double slope = factors[term->monomial] * field[other[0]] * field[other[1]];
            value += slope * field[pair[0]] * field[pair[1]] / 2;
            f[pair[0]] -= steps[step] * slope * field[pair[1]];
            f[pair[1]] -= steps[step] * slope * field[pair[0]];
         }
         if (value < std::min(lowest, clearLogit)) {
            witness.assign(nFields, 0.0);
            for (std::size_t i = 0; i != nUnfixed; ++i)
               witness[unfixed[i]] = field[i];
         }
         lowest = std::min(lowest, value);
      }
   }
   for (std::size_t j = nUnfixed * nHeads; j < h.size(); ++j)
      h[j] = std::max(h[j], 0.0) + std::log1p(std::exp(-std::abs(h[j])));
   const Row offsets = Apply(deviations[0], h.data() + nUnfixed * nHeads);
   const double centre = std::min(lowest, fixed) - offsets.back();
   Row logits;
   for (std::size_t t = 0; t + 1 < offsets.size(); ++t) {
      logits.push_back(std::min(centre + offsets[t], fixed + leeway));
      logits.push_back(std::min(centre - offsets[t], fixed + leeway));
   }
   return logits;
}

} // namespace @CLASS@Model

class @CLASS@ : public IClassifierReader {
public:
   // The status is clean if each coupling's variable is named once.
   @CLASS@(const std::vector<std::string> &names) : fSize(names.size())
   {
      using namespace @CLASS@Model;
      for (std::size_t k = 0; k < nCouplings; ++k) {
         fColumns.push_back(std::find(names.begin(), names.end(), variables[k]) - names.begin());
         if (std::count(names.begin(), names.end(), variables[k]) != 1) {
            fStatusIsClean = false;
            fAmiss = variables[k];
         }
      }
   }

   // The probability that the point is bounded: the mean over the members of the posterior.
   double GetMvaValue(const std::vector<double> &point) const override { return Mean(GetMembers(point)); }

   // The members' standard deviation.
   double GetMvaError(const std::vector<double> &point) const
   {
      std::vector<double> members = GetMembers(point);
      const double mean = Mean(members);
      for (double &member : members)
         member = (member - mean) * (member - mean);
      return std::sqrt(Mean(members));
   }

   bool IsBounded(const std::vector<double> &point) const { return GetMvaValue(point) > 0.5; }

   // Each member's probability.
   std::vector<double> GetMembers(const std::vector<double> &point) const
   {
      using namespace @CLASS@Model;
      Row witness, members = nHeads ? LogitsOfHeads(Scaled(point), witness) : LogitsOfPasses(Scaled(point));
      for (double &member : members)
         member = 1 / (1 + std::exp(-member));
      return members;
   }

   // A field at which V is negative, so that the point is certainly not bounded. It is empty if none is found.
   std::vector<double> GetWitness(const std::vector<double> &point) const
   {
      using namespace @CLASS@Model;
      const Row x = Scaled(point), products = Apply(planes[0], x.data());
      for (std::size_t n = 0; n < products.size(); ++n)
         if (products[n] < clearProduct)
            return Row(witnesses + n * nFields, witnesses + (n + 1) * nFields);
      Row witness;
      if (nHeads)
         LogitsOfHeads(x, witness);
      return witness;
   }

private:
   static double Mean(const std::vector<double> &values)
   {
      double sum = 0;
      for (double value : values)
         sum += value;
      return sum / values.size();
   }

   std::vector<double> Scaled(const std::vector<double> &point) const
   {
      if (!fStatusIsClean)
         throw std::invalid_argument("@CLASS@: the variable " + fAmiss + " must be named once");
      if (point.size() != fSize)
         throw std::invalid_argument("@CLASS@: the point has the wrong number of values");
      std::vector<double> x;
      double largest = 0;
      for (std::size_t column : fColumns) {
         if (!std::isfinite(point[column]))
            throw std::invalid_argument(std::string("@CLASS@: ") + @CLASS@Model::variables[x.size()] + " is not finite");
         x.push_back(point[column]);
         largest = std::max(largest, std::abs(x.back()));
      }
      if (largest == 0)
         throw std::invalid_argument("@CLASS@: all couplings are zero");
      for (double &value : x)
         value /= largest;
      return @CLASS@Model::Unit(x);
   }

   std::size_t fSize;
   std::vector<std::size_t> fColumns;
   std::string fAmiss;
};
)";

/// Each number becomes the double nearest to its shortest decimal form, which prints short and reads back the same.
template <class Range>
void DefineFloats(Definitions &out, const char *name, const Range &range)
{
   std::vector<double> numbers;
   for (const auto number : range) {
      char text[32];
      const char *end = std::to_chars(text, std::end(text), static_cast<float>(number)).ptr;
      std::from_chars(text, end, numbers.emplace_back());
   }
   out.Array("float", name);
   out.Elements(numbers);
   out.End();
}

void DefineDenses(Definitions &out, const Network &network)
{
   std::vector<float> weights;
   const auto add = [&](const auto &dense) {
      out.Element(Text('{', weights.size(), ", ", dense.inputs, ", ", dense.outputs, '}'));
      for (std::size_t in = 0; in < dense.inputs; ++in)
         for (std::size_t j = 0; j < dense.outputs; ++j)
            weights.push_back(dense.Get(in, j));
      weights.insert(weights.end(), dense.bias.begin(), dense.bias.begin() + dense.outputs);
   };
   const auto addOne = [&](const char *name, const auto &dense) {
      out.ArrayOf("Dense", name, std::span(&dense, 1), add);
   };
   out.Count("nLayers", network.layers.size());
   out.ArrayOf("Dense", "layers", network.layers, add);
   addOne("projection", network.heads.projection);
   addOne("coefficients", network.heads.coefficients);
   addOne("fixedFields", network.heads.fixed);
   addOne("proposals", network.heads.proposals);
   addOne("deviations", network.heads.deviations);
   addOne("planes", network.planes);
   DefineFloats(out, "weights", weights);
}

void DefineHeads(Definitions &out, const Heads &heads)
{
   const SumsOfProducts &slopes = heads.quartic.slopes;
   out.Count("nHeads", heads.count);
   out.Count("nUnfixed", heads.unfixed.size());
   out.Count("nSteps", heads.steps.size());
   out.Count("nTerms", slopes.products.size());
   DefineFloats(out, "steps", heads.steps);
   out.ArrayOf("int", "unfixed", heads.unfixed, [&](auto index) { out.Element(Text(index)); });
   out.ArrayOf("int", "pairs", heads.quartic.pairs,
               [&](auto pair) { out.Element(Text(pair.first, ", ", pair.second)); });
   out.Array("Term", "terms");
   for (std::size_t pair = 0, n = 0; pair < slopes.ends.size(); ++pair)
      for (; n < slopes.ends[pair]; ++n)
         out.Element(Text('{', pair, ", ", slopes.products[n].first, ", ", slopes.products[n].second, '}'));
   out.End();
}

void DefinePasses(Definitions &out, const Network &network)
{
   std::vector<float> masks;
   for (std::size_t t = 0; t < network.passes.count; ++t)
      for (std::size_t k = 0; k < network.layers.size(); ++k) {
         const auto row = network.passes.masks[k].begin() + t * network.layers[k].Padded();
         masks.insert(masks.end(), row, row + network.layers[k].outputs);
      }
   out.Count("nPasses", network.passes.count);
   DefineFloats(out, "masks", masks);
   DefineFloats(out, "output", network.passes.output);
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
   out.ArrayOf("char *const", "variables", fColumns, [&](auto column) { out.Element(Quoted(fVariables[column])); });
   out.ArrayOf("char *const", "fields", Fields(), [&](const auto &field) { out.Element(Quoted(field)); });
   DefineHeads(out, fNetwork->heads);
   DefinePasses(out, *fNetwork);
   DefineDenses(out, *fNetwork);
   DefineFloats(out, "witnesses", fNetwork->witnesses);
   return FillClassTemplate(kTemplate, std::move(name), out.Source());
}

} // namespace HepMargin::Net
