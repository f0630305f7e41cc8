// Defines the constants and arrays that Standalone.template.h uses.

#include "hepmargin/svm/files/Standalone.h"

#include "core/ClassSource.h"
#include "embedded/SvmClassTemplate.h"
#include "hepmargin/svm/RangeCheck.h"

namespace HepMargin::Svm {

namespace {

void DefineTransformations(const std::vector<Transformation> &steps, Definitions &out)
{
   std::vector<std::string> maps;
   std::vector<int> inputs;
   std::vector<double> factors, cumulatives;
   for (std::size_t step = 0; step < steps.size(); ++step)
      for (const ColumnMap &map : steps[step]) {
         maps.push_back(Record(step, map.output, map.gaussian, map.normalises, inputs.size(), map.inputs.size(),
                               cumulatives.size(), map.cumulative.size(), map.constant, map.origin, map.low, map.high));
         Append(inputs, map.inputs);
         Append(factors, map.factors);
         Append(cumulatives, map.cumulative);
      }
   out.Count("nMaps", maps.size());
   out.Records("Map", "maps", maps);
   out.Numbers("int", "mapInputs", inputs);
   out.Numbers("double", "mapFactors", factors);
   out.Numbers("double", "cumulatives", cumulatives);
}

void DefinePreprocessing(const Preprocessing &preprocessing, Definitions &out)
{
   std::vector<std::string> scalings;
   for (const Scaling &one : preprocessing.Scalings())
      scalings.push_back(Record(one.centre, one.factor, one.pivot, one.width, one.fill, one.flag, one.lowest,
                                one.highest, one.missingBelow, one.missingAbove));
   out.Count("eventsToJudge", RangeCounts::kEventsToJudge);
   out.Count("nFeatures", preprocessing.Sources().size());
   out.Count("hasPlaceholder", preprocessing.Missing().has_value());
   out.Number("placeholder", preprocessing.Missing().value_or(0));
   out.Records("Scaling", "scalings", scalings);
}

void DefineKernel(const Kernel &kernel, const std::vector<int> &sources, Definitions &out)
{
   std::vector<std::string> terms;
   for (const KernelTerm &term : ParseKernel(kernel.expression))
      terms.push_back(Record(term.linear, term.polynomial * kernel.order, term.rbf, term.multiGauss));
   out.Number("rbfGamma", kernel.gamma);
   out.Number("theta", kernel.theta);
   out.Numbers("double", "gammas", Select(kernel.gammas, sources));
   out.Count("nTerms", terms.size());
   out.Records("Term", "terms", terms);
}

void DefineMachines(const std::vector<Machine> &machines, Definitions &out)
{
   std::vector<std::string> records;
   std::vector<int> support;
   std::vector<double> coefficients;
   for (const Machine &machine : machines) {
      records.push_back(Record(support.size(), machine.support.size(), machine.intercept, machine.sigmoid.slope,
                               machine.sigmoid.offset));
      Append(support, machine.support);
      Append(coefficients, machine.coefficients);
   }
   out.Count("nMachines", records.size());
   out.Records("Machine", "machines", records);
   out.Numbers("int", "support", support);
   out.Numbers("double", "coefficients", coefficients);
}

} // namespace

std::string StandaloneClass(const Model &model, std::string name)
{
   const ModelData &data = model.Data();
   Definitions out;
   out.Count("nClasses", data.classes);
   out.Count("nVariables", data.variables.size());
   out.Texts("variables", data.variables);
   DefineTransformations(data.transformations, out);
   DefinePreprocessing(data.preprocessing, out);
   DefineKernel(data.kernel, data.preprocessing.Sources(), out);
   DefineMachines(data.machines, out);
   out.Numbers("double", "supportVectors", data.preprocessing.Apply(data.supportVectors).Values());
   return FillClassTemplate(Embedded::kSvmClassTemplate, name, out);
}

} // namespace HepMargin::Svm
