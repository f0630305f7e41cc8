#include "hepmargin/svm/WeightFile.h"
#include "hepmargin/svm/sample/Sample.h"
#include "svm/files/XmlElements.h"

#include <algorithm>

namespace HepMargin::Svm {

namespace Xml {

namespace {

constexpr int kFormat = 1;

constexpr std::pair<const char *, double Scaling::*> kScalingFields[] = {
   {"Centre", &Scaling::centre}, {"Factor", &Scaling::factor}, {"Pivot", &Scaling::pivot},
   {"Width", &Scaling::width},   {"Fill", &Scaling::fill},     {"Flag", &Scaling::flag}};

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
   }
   if (scalings.size() != variables)
      Damaged("it scales ", scalings.size(), " variables, but names ", variables);
   return {scalings, node.attribute("Missing") ? std::optional(Number(node, "Missing")) : std::nullopt};
}

Machine ReadMachine(Node node, std::size_t supportVectors)
{
   const std::size_t count = Whole(node, "Count", 0, supportVectors);
   return {ReadIndices(Child(node, "Support"), count, supportVectors),
           Numbers(Child(node, "Coefficients"), count),
           Number(node, "Intercept"),
           {Number(node, "Slope"), Number(node, "Offset")},
           {Whole(node, "Converged", 0, 1) == 1, Number(node, "Gap"), Whole(node, "Steps", 0, 1ll << 62)}};
}

} // namespace

ModelData ReadWeights(Node weights, std::vector<std::string> variables)
{
   if (const auto format = Whole(weights, "Format", 1, 1'000'000); format > kFormat)
      throw ModelFileError("The weight file has format version ", format, ", which is newer than version ", kFormat,
                           " that this hepmargin reads. Upgrade hepmargin.");
   if (variables.empty() || variables.size() > kMaxVariables)
      Damaged("it has ", variables.size(), " variables");
   ModelData model;
   model.variables = std::move(variables);
   model.classes = Whole(weights, "Classes", 0, kMaxClasses);
   model.kernel = ReadKernel(Child(weights, "Kernel"), model.variables);
   model.preprocessing = ReadPreprocessing(Child(weights, "Preprocessing"), model.variables.size());

   const Node support = Child(weights, "SupportVectors");
   const std::size_t count = Whole(support, "Count", 0, kMaxEvents), columns = model.variables.size();
   std::vector<double> values = Numbers(Child(support, "Values"), count * columns);
   const Node missing = Child(support, "NaN");
   for (const int at : ReadIndices(missing, Whole(missing, "Count", 0, values.size()), values.size()))
      values[at] = std::nan("");
   model.supportVectors = Table({values.data(), count, columns});
   model.supportClasses = ReadIndices(Child(support, "Classes"), count, std::max<std::size_t>(model.classes, 1));

   for (const Node machine : weights.children("Machine"))
      model.machines.push_back(ReadMachine(machine, count));
   if (model.machines.empty() || (model.classes && model.machines.size() != model.classes * (model.classes - 1) / 2))
      Damaged("it has ", model.machines.size(), " machines for ", model.classes, " classes");
   return model;
}

void AppendWeights(Node parent, const ModelData &model)
{
   Node weights = parent.append_child("Weights");
   Set(weights, "Format", kFormat);
   Set(weights, "Classes", model.classes);

   const Node kernel = weights.append_child("Kernel");
   Set(kernel, "Expression", model.kernel.expression);
   Set(kernel, "Gamma", model.kernel.gamma);
   Set(kernel, "GammaList", FormatNumbers(model.kernel.gammas, ","));
   Set(kernel, "Order", model.kernel.order);
   Set(kernel, "Theta", model.kernel.theta);

   Node preprocessing = weights.append_child("Preprocessing");
   if (model.preprocessing.Missing())
      Set(preprocessing, "Missing", *model.preprocessing.Missing());
   for (const Scaling &scaling : model.preprocessing.Scalings()) {
      const Node node = preprocessing.append_child("Scaling");
      for (const auto &[name, field] : kScalingFields)
         Set(node, name, scaling.*field);
   }

   // NaN is listed apart, so that any other text than a finite number means damage.
   std::vector<double> values(model.supportVectors.Values().begin(), model.supportVectors.Values().end()), missing;
   for (std::size_t at = 0; at < values.size(); ++at)
      if (std::isnan(values[at])) {
         missing.push_back(at);
         values[at] = 0;
      }
   const Node support = weights.append_child("SupportVectors");
   Set(support, "Count", model.supportVectors.Rows());
   AppendNumbers(support, "Values", values);
   AppendNumbers(support, "NaN", missing);
   Set(support.child("NaN"), "Count", missing.size());
   AppendNumbers(support, "Classes", model.supportClasses);

   for (const Machine &machine : model.machines) {
      const Node node = weights.append_child("Machine");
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
