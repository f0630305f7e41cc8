#include "hepmargin/svm/WeightFile.h"

#include "hepmargin/core/Files.h"
#include "svm/files/XmlElements.h"

#include <utility>

namespace HepMargin::Svm {

namespace {

using namespace Xml;

/// Options that are not KernelSVM's are TMVA's own, and a file's options only tell how its model was trained.
Options ReadOptions(Node node)
{
   Options options;
   for (const OptionInfo &option : OptionTable())
      if (const Node found = NamedChild(node, "Option", option.name))
         option.set(options, found.text().get());
   return options;
}

void WriteOptions(Node node, const Options &options)
{
   for (const OptionInfo &option : OptionTable()) {
      node.remove_child(NamedChild(node, "Option", option.name));
      Node child = node.append_child("Option");
      Set(child, "name", option.name);
      Set(child, "modified", option.get(options) == option.get({}) ? "No" : "Yes");
      child.text() = option.get(options).c_str();
   }
}

/// KernelSVM or SVM.
std::string MethodType(Node root)
{
   if (!HasName(root, "MethodSetup"))
      throw ModelFileError("This is not a TMVA weight file: it starts with <", root.name(), ">, not <MethodSetup>.");
   const std::string method = Attribute(root, "Method");
   const std::string type = method.substr(0, method.find("::"));
   if (type != "KernelSVM" && type != "SVM")
      throw ModelFileError("The weight file holds the method ", type, ", not KernelSVM or SVM.");
   return type;
}

/// Reads the model of TMVA's own SVM, and turns the file's frame into one of KernelSVM.
ModelData ConvertStockFile(Node root, const std::vector<std::string> &variables, Options &options,
                           std::vector<std::string> &warnings)
{
   if (variables.empty())
      Damaged("it has no variables");
   const bool regression = ReadInfo(root, "AnalysisType") == "Regression";
   ModelData model = ReadStockWeights(Child(root, "Weights"), variables, options, regression);
   if (options.kernel == "Prod")
      warnings.push_back("TMVA's SVM trains a product kernel but applies it as a sum. Here it is applied as it was "
                         "trained, so the response differs from TMVA's: derive cuts and efficiencies anew.");

   root.attribute("Method") = Text("Kernel", Attribute(root, "Method")).c_str();
   Node optionList = root.child("Options");
   for (const char *retired : {"NSubSets", "Sigma", "Kappa"})
      optionList.remove_child(NamedChild(optionList, "Option", retired));
   return model;
}

/// The names of the classes in the model's order.
std::vector<std::string> OrderedClasses(std::vector<std::string> classes, const ModelData &model)
{
   if (model.IsRegression())
      return {};
   if (model.classes == 2 && classes[1] != "Signal")
      std::swap(classes[0], classes[1]);
   return classes;
}

} // namespace

WeightFile Xml::ReadMethodSetup(Node root)
{
   const bool stock = MethodType(root) == "SVM";
   const auto variables = ReadColumnNames(root, "Variable");
   const auto targets = ReadColumnNames(root, "Target");
   const auto classes = AttributeOfEach(root.child("Classes"), "Class", "Name");
   Options options = ReadOptions(Child(root, "Options"));

   std::vector<std::string> warnings;
   ModelData model =
      stock ? ConvertStockFile(root, variables, options, warnings) : ReadWeights(Child(root, "Weights"), variables);
   const bool matches =
      model.IsRegression() ? targets.size() == model.machines.size() : classes.size() == model.classes;
   if (!matches)
      Damaged("its classes or targets do not match its model");
   model.transformations = ReadTransformations(root.child("Transformations"), variables, targets);
   const auto orderedClasses = OrderedClasses(classes, model);

   root.remove_child("Weights"); // which leaves the frame
   return {.model = Model(std::move(model)),
           .options = options,
           .classes = orderedClasses,
           .targets = targets,
           .labels = ReadInfo(root, "Labels"),
           .frame = Print(root),
           .warnings = warnings,
           .fromTmva = !IsFrameOfHepMargin(root)};
}

void Xml::AppendMethodSetup(Node parent, const WeightFile &file)
{
   if (file.frame.empty()) {
      AppendFrame(parent, file);
   } else {
      pugi::xml_document frame;
      parent.append_copy(Parse(frame, file.frame));
   }
   WriteOptions(parent.last_child().child("Options"), file.options);
   AppendWeights(parent.last_child(), file.model.Data());
}

std::string Xml::PrintDocument(Node document)
{
   return "<?xml version=\"1.0\"?>\n" + Print(document);
}

void Xml::WriteWeightFile(const std::string &path, const std::string &xml)
{
   if (!path.ends_with(".xml"))
      throw InputError("The name of a weight file must end in .xml, or TMVA::Reader hangs on it: ", path);
   WriteAtomically(path, xml);
}

WeightFile WeightFile::Read(const std::string &path)
{
   return WithFile(path, ReadMethodSetup);
}

WeightFile WeightFile::Parse(std::string_view xml)
{
   pugi::xml_document document;
   return ReadMethodSetup(Xml::Parse(document, xml));
}

std::string WeightFile::Xml() const
{
   pugi::xml_document document;
   AppendMethodSetup(document, *this);
   return PrintDocument(document);
}

void WeightFile::Write(const std::string &path) const
{
   WriteWeightFile(path, Xml());
}

} // namespace HepMargin::Svm
