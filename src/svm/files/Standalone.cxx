#include "hepmargin/svm/files/Standalone.h"

#include "core/ClassSource.h"

namespace HepMargin::Svm {

namespace {

/// Each @WORD@ is filled in. The model's numbers are plain arrays, which compile fast at any size.
constexpr std::string_view kTemplate =
   R"(// A support vector machine from hepmargin. It needs the C++11 standard library and nothing else.
//
//    std::vector<std::string> variables = {...};    // as in the training, in order
//    @CLASS@ reader(variables);
//    double response = reader.GetMvaValue(values);  // or GetMulticlassValues, GetRegressionValues

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

@BASE@
namespace @CLASS@Model {

struct Map { // one output of a step of VarTransform
   int step, output, gaussian, normalises;
   std::size_t firstTerm, terms, firstBin, bins;
   double constant, origin, low, high;
};
struct Scaling {
   double centre, factor, pivot, width, fill, flag;
};
struct Term { // powers of the four basic kernels
   int linear, polynomial, rbf, multiGauss;
};
struct Machine {
   std::size_t first, count;
   double intercept, slope, offset;
};

// Every array ends with a spare element, so that none is empty.
@DATA@
inline bool IsMissing(double x)
{
   return x != x || (hasPlaceholder && (x == placeholder || x == static_cast<float>(placeholder)));
}

inline double Share(const Map &map, double x)
{
   const double position = (x - map.low) / (map.high - map.low) * map.bins - 0.5;
   const std::size_t bin = static_cast<std::size_t>(std::min(std::max(0.0, position), map.bins - 2.0));
   const double *bins = cumulatives + map.firstBin + bin;
   return bins[0] + (position - bin) * (bins[1] - bins[0]);
}

inline double Shape(const Map &map, double x)
{
   if (map.bins == 0)
      return x;
   const double share = Share(map, x);
   if (!map.gaussian)
      return std::min(std::max(share, 1e-9), 1 - 1e-9);
   const double goal = std::min(std::max(2 * share - 1, -0.99999999), 0.99999999);
   double z = 0;
   for (double step = 4; step > 1e-12; step /= 2)
      z += std::erf(z) < goal ? step : -step;
   return std::sqrt(2.0) * z;
}

inline std::vector<double> Features(const std::vector<double> &event)
{
   if (event.size() != nVariables)
      throw std::invalid_argument("@CLASS@: the event has the wrong number of variables");
   std::vector<double> x = event, before, flags;
   for (std::size_t k = 0; k < nVariables; ++k) {
      if (std::isinf(x[k]))
         throw std::invalid_argument(std::string("@CLASS@: infinite value of ") + variables[k]);
      x[k] = x[k] != x[k] ? placeholder : x[k];
   }
   for (const Map *map = maps; map != maps + nMaps; ++map) {
      if (map == maps || map->step != map[-1].step)
         before = x;
      if (map->output >= static_cast<int>(nVariables))
         continue;
      double sum = map->constant;
      for (std::size_t n = map->firstTerm; n < map->firstTerm + map->terms; ++n)
         sum += map->normalises ? float(mapFactors[n] * float(before[mapInputs[n]] - map->origin))
                                : mapFactors[n] * before[mapInputs[n]];
      x[map->output] = static_cast<float>(Shape(*map, sum));
   }
   for (std::size_t k = 0; k < nVariables; ++k) {
      const Scaling &s = scalings[k];
      const bool missing = IsMissing(event[k]) || IsMissing(x[k]);
      x[k] = missing ? s.fill : ((s.width > 0 ? std::asinh((x[k] - s.pivot) / s.width) : x[k]) - s.centre) * s.factor;
      if (s.flag > 0)
         flags.push_back(missing ? s.flag : 0);
   }
   x.insert(x.end(), flags.begin(), flags.end());
   return x;
}

inline double Kernel(const double *x, const double *y)
{
   double dot = 0, square = 0, weighted = 0, kernel = 0;
   for (std::size_t k = 0; k < nFeatures; ++k) {
      dot += x[k] * y[k];
      square += (x[k] - y[k]) * (x[k] - y[k]);
      weighted += gammas[k] * (x[k] - y[k]) * (x[k] - y[k]);
   }
   for (const Term *term = terms; term != terms + nTerms; ++term) {
      double value = term->rbf || term->multiGauss ? std::exp(-term->rbf * rbfGamma * square - term->multiGauss * weighted) : 1;
      for (int n = 0; n < term->linear; ++n)
         value *= dot;
      for (int n = 0; n < term->polynomial; ++n)
         value *= dot + theta;
      kernel += value;
   }
   return kernel;
}

// Each machine's log-odds, or its target before VarTransform is undone.
inline std::vector<double> Outputs(const std::vector<double> &event)
{
   const std::vector<double> x = Features(event);
   std::vector<double> outputs;
   for (const Machine *machine = machines; machine != machines + nMachines; ++machine) {
      double sum = machine->intercept;
      for (std::size_t n = machine->first; n < machine->first + machine->count; ++n)
         sum += coefficients[n] * Kernel(x.data(), supportVectors + support[n] * nFeatures);
      outputs.push_back(machine->slope * sum + machine->offset);
   }
   return outputs;
}

} // namespace @CLASS@Model

class @CLASS@ : public IClassifierReader {
public:
   @CLASS@(const std::vector<std::string> &names)
   {
      using namespace @CLASS@Model;
      fStatusIsClean = names == std::vector<std::string>(variables, variables + nVariables);
   }

   // The probability of signal, or the first of several responses.
   double GetMvaValue(const std::vector<double> &event) const override
   {
      using namespace @CLASS@Model;
      return nClasses == 0 ? GetRegressionValues(event)[0] : GetMulticlassValues(event)[nClasses == 2];
   }

   std::vector<double> GetMulticlassValues(const std::vector<double> &event) const
   {
      using namespace @CLASS@Model;
      const std::vector<double> logits = CheckedOutputs(event);
      std::vector<double> probabilities(nClasses, 1.0);
      for (std::size_t a = 0, m = 0; a != nClasses; ++a)
         for (std::size_t b = a + 1; b != nClasses; ++b, ++m) {
            const double odds = std::exp(std::min(std::max(logits[m], -80.0), 80.0));
            probabilities[a] += odds;
            probabilities[b] += 1 / odds;
         }
      double total = 0;
      for (double &probability : probabilities)
         total += probability = 1 / probability;
      for (double &probability : probabilities)
         probability /= total;
      return probabilities;
   }

   std::vector<double> GetRegressionValues(const std::vector<double> &event) const
   {
      using namespace @CLASS@Model;
      std::vector<double> targets = CheckedOutputs(event);
      for (const Map *map = maps + nMaps; map != maps;) {
         if ((--map)->output < static_cast<int>(nVariables))
            continue;
         double &target = targets[map->output - nVariables], below = map->low, above = map->high;
         const double share = map->gaussian ? std::erfc(-target / std::sqrt(2.0)) / 2 : target;
         for (int halving = 0; map->bins && halving < 40; ++halving)
            (Share(*map, (below + above) / 2) < share ? below : above) = (below + above) / 2;
         const double factor = mapFactors[map->firstTerm];
         target = map->origin + (factor != 0 ? ((map->bins ? below : target) - map->constant) / factor : 0);
      }
      return targets;
   }

private:
   std::vector<double> CheckedOutputs(const std::vector<double> &event) const
   {
      if (!fStatusIsClean)
         throw std::invalid_argument("@CLASS@: the variables are not those of the training, in their order");
      return @CLASS@Model::Outputs(event);
   }
};
)";

void DefineTransformations(const std::vector<Transformation> &steps, Definitions &out)
{
   std::vector<ColumnMap> maps;
   double terms = 0, bins = 0;
   out.Array("Map", "maps");
   for (std::size_t step = 0; step < steps.size(); ++step)
      for (const ColumnMap &map : steps[step]) {
         out.Record({1. * step, 1. * map.output, 1. * map.gaussian, 1. * map.normalises, terms, 1. * map.inputs.size(),
                     bins, 1. * map.cumulative.size(), map.constant, map.origin, map.low, map.high});
         terms += map.inputs.size();
         bins += map.cumulative.size();
         maps.push_back(map);
      }
   out.End();
   out.Count("nMaps", maps.size());
   out.ArrayOf("int", "mapInputs", maps, [&](const ColumnMap &map) { out.Elements(map.inputs); });
   out.ArrayOf("double", "mapFactors", maps, [&](const ColumnMap &map) { out.Elements(map.factors); });
   out.ArrayOf("double", "cumulatives", maps, [&](const ColumnMap &map) { out.Elements(map.cumulative); });
}

std::string Define(const ModelData &model)
{
   const std::vector<KernelTerm> terms = ParseKernel(model.kernel.expression);
   const Preprocessing &preprocessing = model.preprocessing;
   Definitions out;
   out.Count("nVariables", model.variables.size());
   out.Count("nFeatures", preprocessing.Sources().size());
   out.Count("nClasses", model.classes);
   out.Count("nTerms", terms.size());
   out.Count("nMachines", model.machines.size());
   out.Count("hasPlaceholder", preprocessing.Missing().has_value());
   out.Number("placeholder", preprocessing.Missing().value_or(0));
   out.Number("rbfGamma", model.kernel.gamma);
   out.Number("theta", model.kernel.theta);
   out.ArrayOf("char *const", "variables", model.variables, [&](const auto &name) { out.Element(Quoted(name)); });
   DefineTransformations(model.transformations, out);
   out.ArrayOf("Scaling", "scalings", preprocessing.Scalings(),
               [&](const Scaling &s) { out.Record({s.centre, s.factor, s.pivot, s.width, s.fill, s.flag}); });
   out.ArrayOf("double", "gammas", preprocessing.Sources(),
               [&](int variable) { out.Element(FormatNumber(model.kernel.gammas[variable])); });
   out.ArrayOf("Term", "terms", terms, [&](const KernelTerm &term) {
      out.Record({1. * term.linear, 1. * term.polynomial * model.kernel.order, 1. * term.rbf, 1. * term.multiGauss});
   });
   double first = 0;
   out.ArrayOf("Machine", "machines", model.machines, [&](const Machine &machine) {
      out.Record(
         {first, 1. * machine.support.size(), machine.intercept, machine.sigmoid.slope, machine.sigmoid.offset});
      first += machine.support.size();
   });
   out.ArrayOf("int", "support", model.machines, [&](const Machine &machine) { out.Elements(machine.support); });
   out.ArrayOf("double", "coefficients", model.machines,
               [&](const Machine &machine) { out.Elements(machine.coefficients); });
   out.Array("double", "supportVectors");
   out.Elements(preprocessing.Apply(model.supportVectors).Values());
   out.End();
   return out.Source();
}

} // namespace

std::string StandaloneClass(const Model &model, std::string name)
{
   return FillClassTemplate(kTemplate, std::move(name), Define(model.Data()));
}

} // namespace HepMargin::Svm
