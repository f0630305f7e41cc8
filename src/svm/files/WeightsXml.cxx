#include "hepmargin/svm/WeightFile.h"
#include "hepmargin/svm/sample/Sample.h"
#include "svm/files/XmlElements.h"

#include <algorithm>

namespace HepMargin::Svm {

namespace Xml {

namespace {

constexpr std::pair<const char *, double Scaling::*> kScalingFields[] = {
   {"Centre", &Scaling::centre}, {"Factor", &Scaling::factor}, {"Pivot", &Scaling::pivot},
   {"Width", &Scaling::width},   {"Fill", &Scaling::fill},     {"Flag", &Scaling::flag}};

/// These are left out where there is no limit, as there never is in format 1.
constexpr std::pair<const char *, double Scaling::*> kScalingLimits[] = {{"Lowest", &Scaling::lowest},
                                                                         {"Highest", &Scaling::highest},
                                                                         {"MissingBelow", &Scaling::missingBelow},
                                                                         {"MissingAbove", &Scaling::missingAbove}};

template <class T>
void AppendNumbers(Node parent, const char *name, const std::vector<T> &numbers)
{
   parent.append_child(name).text() = FormatNumbers(std::vector<double>(numbers.begin(), numbers.end())).c_str();
}

std::vector<int> ReadIndices(Node node, std::size_t count, std::size_t limit)
{
   const std::vector<double> numbers = Numbers(node, count);
   for (const double number : numbers)
      if (number != std::floor(number) || number < 0 || number >= limit)
         Damaged('<', node.name(), "> holds ", number, ", which is not an index below ", limit);
   return {numbers.begin(), numbers.end()};
}

/// The options' own checks guard the kernel's parameters.
Kernel ReadKernel(Node node, const std::vector<std::string> &variables)
{
   try {
      Options options;
      options.Set("Kernel", Attribute(node, "Expression"));
      for (const char *name : {"Gamma", "GammaList", "Order", "Theta"})
         options.Set(name, Attribute(node, name));
      return options.MakeKernel(variables);
   } catch (const InputError &error) {
      throw ModelFileError("The weight file is damaged: ", error.what());
   }
}

Preprocessing ReadPreprocessing(Node node, std::size_t variables)
{
   std::vector<Scaling> scalings;
   for (const Node child : node.children("Scaling")) {
      Scaling &scaling = scalings.emplace_back();
      for (const auto &[name, field] : kScalingFields)
         scaling.*field = Number(child, name);
      for (const auto &[name, limit] : kScalingLimits)
         if (child.attribute(name))
            scaling.*limit = Number(child, name);
      if (scaling.lowest > scaling.highest)
         Damaged("a variable's Lowest is above its Highest");
   }
   if (scalings.size() != variables)
      Damaged("it scales ", scalings.size(), " variables, but names ", variables);
   std::optional<double> missing;
   if (node.attribute("Missing"))
      missing = Number(node, "Missing");
   return {scalings, missing};
}

Machine ReadMachine(Node node, std::size_t supportVectors)
{
   const std::size_t count = Whole(node, "Count", 0, supportVectors);
   Machine machine;
   machine.support = ReadIndices(Child(node, "Support"), count, supportVectors);
   machine.coefficients = Numbers(Child(node, "Coefficients"), count);
   machine.intercept = Number(node, "Intercept");
   machine.sigmoid.slope = Number(node, "Slope");
   machine.sigmoid.offset = Number(node, "Offset");
   machine.status.converged = Whole(node, "Converged", 0, 1) == 1;
   machine.status.gap = Number(node, "Gap");
   machine.status.steps = Whole(node, "Steps", 0, 1ll << 62);
   return machine;
}

void ReadSupportVectors(Node node, ModelData &model)
{
   const std::size_t count = Whole(node, "Count", 0, kMaxEvents);
   const std::size_t columns = model.variables.size();
   std::vector<double> values = Numbers(Child(node, "Values"), count * columns);
   const Node nans = Child(node, "NaN");
   const std::size_t nanCount = Whole(nans, "Count", 0, values.size());
   for (const int at : ReadIndices(nans, nanCount, values.size()))
      values[at] = std::nan("");
   model.supportVectors = Table({values.data(), count, columns});
   model.supportClasses = ReadIndices(Child(node, "Classes"), count, std::max<std::size_t>(model.classes, 1));
}

void WriteKernel(Node node, const Kernel &kernel)
{
   Set(node, "Expression", kernel.expression);
   Set(node, "Gamma", kernel.gamma);
   Set(node, "GammaList", FormatNumbers(kernel.gammas, ","));
   Set(node, "Order", kernel.order);
   Set(node, "Theta", kernel.theta);
}

void WritePreprocessing(Node node, const Preprocessing &preprocessing)
{
   if (preprocessing.Missing())
      Set(node, "Missing", *preprocessing.Missing());
   for (const Scaling &scaling : preprocessing.Scalings()) {
      const Node child = node.append_child("Scaling");
      for (const auto &[name, field] : kScalingFields)
         Set(child, name, scaling.*field);
      for (const auto &[name, limit] : kScalingLimits)
         if (std::abs(scaling.*limit) < Scaling::kNoLimit)
            Set(child, name, scaling.*limit);
   }
}

/// The places of NaN are listed apart, so that any other text than a finite number means damage.
void WriteSupportVectors(Node node, const ModelData &model)
{
   std::vector<double> values(model.supportVectors.Values().begin(), model.supportVectors.Values().end());
   std::vector<std::size_t> nans;
   for (std::size_t at = 0; at < values.size(); ++at)
      if (std::isnan(values[at])) {
         nans.push_back(at);
         values[at] = 0;
      }
   Set(node, "Count", model.supportVectors.Rows());
   AppendNumbers(node, "Values", values);
   AppendNumbers(node, "NaN", nans);
   Set(node.child("NaN"), "Count", nans.size());
   AppendNumbers(node, "Classes", model.supportClasses);
}

void WriteMachine(Node node, const Machine &machine)
{
   Set(node, "Count", machine.support.size());
   Set(node, "Intercept", machine.intercept);
   Set(node, "Slope", machine.sigmoid.slope);
   Set(node, "Offset", machine.sigmoid.offset);
   Set(node, "Converged", machine.status.converged);
   Set(node, "Gap", machine.status.gap);
   Set(node, "Steps", machine.status.steps);
   AppendNumbers(node, "Support", machine.support);
   AppendNumbers(node, "Coefficients", machine.coefficients);
}

} // namespace

void CheckFormat(Node weights, const char *attribute)
{
   const auto format = Whole(weights, attribute, 1, 1'000'000);
   if (format > kFormat)
      throw ModelFileError("The weight file has format version ", format, ", which is newer than version ", kFormat,
                           " that this hepmargin reads. Upgrade hepmargin.");
}

ModelData ReadWeights(Node weights, std::vector<std::string> variables)
{
   CheckFormat(weights, "Format");
   if (HoldsFolds(weights))
      throw ModelFileError("The weight file holds k folds where a single model is expected. Svm::Ensemble reads it.");
   if (variables.empty() || variables.size() > kMaxVariables)
      Damaged("it has ", variables.size(), " variables");
   ModelData model;
   model.variables = std::move(variables);
   model.classes = Whole(weights, "Classes", 0, kMaxClasses);
   model.kernel = ReadKernel(Child(weights, "Kernel"), model.variables);
   model.preprocessing = ReadPreprocessing(Child(weights, "Preprocessing"), model.variables.size());
   ReadSupportVectors(Child(weights, "SupportVectors"), model);
   for (const Node machine : weights.children("Machine"))
      model.machines.push_back(ReadMachine(machine, model.supportVectors.Rows()));
   const bool onePerPair = model.machines.size() == PairsOf(model.classes);
   if (model.machines.empty() || (!model.IsRegression() && !onePerPair))
      Damaged("it has ", model.machines.size(), " machines for ", model.classes, " classes");
   return model;
}

void AppendWeights(Node parent, const ModelData &model)
{
   Node weights = parent.append_child("Weights");
   Set(weights, "Format", kFormat);
   Set(weights, "Classes", model.classes);
   WriteKernel(weights.append_child("Kernel"), model.kernel);
   WritePreprocessing(weights.append_child("Preprocessing"), model.preprocessing);
   WriteSupportVectors(weights.append_child("SupportVectors"), model);
   for (const Machine &machine : model.machines)
      WriteMachine(weights.append_child("Machine"), machine);
}

} // namespace Xml

std::string WriteWeights(const ModelData &model)
{
   pugi::xml_document document;
   Xml::AppendWeights(document, model);
   return Xml::Print(document);
}

ModelData ReadWeights(std::string_view xml, std::vector<std::string> variables)
{
   pugi::xml_document document;
   return Xml::ReadWeights(Xml::Parse(document, xml), std::move(variables));
}

} // namespace HepMargin::Svm
