#include "hepmargin/svm/WeightFile.h"

#include "hepmargin/core/Files.h"
#include "svm/files/XmlElements.h"

#include <algorithm>
#include <cctype>

namespace HepMargin::Svm {

namespace {

using namespace Xml;

std::string Info(Node root, const char *name)
{
   return root.child("GeneralInfo").find_child_by_attribute("Info", "name", name).attribute("value").value();
}

bool MadeHere(Node root)
{
   return Info(root, "Creator") == "hepmargin";
}

void AppendInfo(Node root, const char *name, const std::string &value)
{
   const Node info = root.child("GeneralInfo").append_child("Info");
   Set(info, "name", name);
   Set(info, "value", value);
}

/// Options that are not KernelSVM's are TMVA's own, and a file's options only tell how its model was trained.
Options ReadOptions(Node node)
{
   Options options;
   for (const OptionInfo &option : OptionTable())
      if (const Node found = node.find_child_by_attribute("Option", "name", option.name.c_str()))
         option.set(options, found.text().get());
   return options;
}

void WriteOptions(Node node, const Options &options)
{
   for (const OptionInfo &option : OptionTable()) {
      node.remove_child(node.find_child_by_attribute("Option", "name", option.name.c_str()));
      Node child = node.append_child("Option");
      Set(child, "name", option.name);
      Set(child, "modified", option.get(options) == option.get({}) ? "No" : "Yes");
      child.text() = option.get(options).c_str();
   }
}

/// What TMVA::Reader::AddVariable makes of a name, and must find in the file: no "label :=", and no blanks.
std::string AsExpression(std::string name)
{
   std::erase_if(name, [](unsigned char c) { return c <= ' '; });
   const std::size_t sign = name.find(":=");
   return sign == name.npos ? name : name.substr(sign + 2);
}

/// A column's name keeps its blanks in the title, if the file was made here.
std::vector<std::string> ColumnNames(Node root, const std::string &kind)
{
   const bool ours = MadeHere(root);
   std::vector<std::string> names;
   for (const Node node : root.child((kind + 's').c_str()).children(kind.c_str())) {
      const std::string expression = Attribute(node, "Expression"), title = node.attribute("Title").value();
      names.push_back(ours && title.find(":=") == title.npos && AsExpression(title) == expression ? title : expression);
   }
   return names;
}

/// `kind` is Variable or Target, and `count` and `index` are TMVA's attribute names for it.
void AppendColumns(Node root, const std::string &kind, const char *count, const char *index,
                   const std::vector<std::string> &names)
{
   Node list = root.append_child((kind + 's').c_str());
   Set(list, count, names.size());
   for (std::size_t k = 0; k < names.size(); ++k) {
      const Node node = list.append_child(kind.c_str());
      Set(node, index, k);
      Set(node, "Expression", AsExpression(names[k]));
      Set(node, "Label", AsExpression(names[k]));
      Set(node, "Title", names[k]);
      std::string internal = names[k];
      std::ranges::replace_if(internal, [](unsigned char c) { return !std::isalnum(c); }, '_');
      Set(node, "Unit", "");
      Set(node, "Internal", internal);
      Set(node, "Type", "F");
      Set(node, "Min", 0);
      Set(node, "Max", 0);
   }
}

void MakeFrame(const WeightFile &file, pugi::xml_document &document)
{
   const ModelData &model = file.model.Data();
   Node root = document.append_child("MethodSetup");
   Set(root, "Method", "KernelSVM::KernelSVM");
   root.append_child("GeneralInfo");
   // TMVA reads the layout of a file from these two. This is the layout that they name.
   AppendInfo(root, "TMVA Release", "4.2.1 [262657]");
   AppendInfo(root, "ROOT Release", "6.32/00 [401408]");
   AppendInfo(root, "Creator", "hepmargin");
   AppendInfo(root, "AnalysisType",
              model.classes == 0 ? "Regression" : (model.classes == 2 ? "Classification" : "Multiclass"));
   if (!file.labels.empty())
      AppendInfo(root, "Labels", file.labels);
   root.append_child("Options");
   AppendColumns(root, "Variable", "NVar", "VarIndex", model.variables);
   Set(root.append_child("Spectators"), "NSpec", 0);

   using Names = std::vector<std::string>;
   const Names names = model.classes == 0   ? Names{"Regression"}
                       : model.classes == 2 ? Names{"Signal", "Background"}
                                            : file.classes;
   Node classes = root.append_child("Classes");
   Set(classes, "NClass", names.size());
   for (std::size_t index = 0; index < names.size(); ++index) {
      const Node node = classes.append_child("Class");
      Set(node, "Name", names[index]);
      Set(node, "Index", index);
   }
   if (model.classes == 0)
      AppendColumns(root, "Target", "NTrgt", "TargetIndex", file.targets);
   Set(root.append_child("Transformations"), "NTransformations", 0);
   root.append_child("MVAPdfs");
}

WeightFile FromRoot(Node root)
{
   if (std::string_view(root.name()) != "MethodSetup")
      throw ModelFileError("This is not a TMVA weight file: it starts with <", root.name(), ">, not <MethodSetup>.");
   const std::string method = Attribute(root, "Method"), type = method.substr(0, method.find("::"));
   if (type != "KernelSVM" && type != "SVM")
      throw ModelFileError("The weight file holds the method ", type, ", not KernelSVM or SVM.");

   const auto variables = ColumnNames(root, "Variable"), targets = ColumnNames(root, "Target");
   auto classes = AttributeOfEach(root.child("Classes"), "Class", "Name");
   Options options = ReadOptions(Child(root, "Options"));
   std::vector<std::string> warnings;
   ModelData model;
   if (type == "KernelSVM")
      model = ReadWeights(Child(root, "Weights"), variables);
   else {
      if (variables.empty())
         Damaged("it has no variables");
      model = ReadStockWeights(Child(root, "Weights"), variables, options, Info(root, "AnalysisType") == "Regression");
      if (options.kernel == "Prod")
         warnings.push_back("TMVA's SVM trains a product kernel but applies it as a sum. Here it is applied as it was "
                            "trained, so the response differs from TMVA's: derive cuts and efficiencies anew.");
      root.attribute("Method") = ("Kernel" + method).c_str();
      for (const char *retired : {"NSubSets", "Sigma", "Kappa"})
         root.child("Options").remove_child(root.child("Options").find_child_by_attribute("Option", "name", retired));
   }
   if (model.classes == 0 ? targets.size() != model.machines.size() : classes.size() != model.classes)
      Damaged("its classes or targets do not match its model");
   if (model.classes == 0)
      classes.clear();
   else if (model.classes == 2 && classes[1] != "Signal")
      std::swap(classes[0], classes[1]);
   model.transformations = ReadTransformations(root.child("Transformations"), variables, targets);

   root.remove_child("Weights");
   return {Model(std::move(model)), options,     classes,  targets,
           Info(root, "Labels"),    Print(root), warnings, !MadeHere(root)};
}

} // namespace

WeightFile WeightFile::Read(const std::string &path)
{
   return WithFile(path, FromRoot);
}

WeightFile WeightFile::Parse(std::string_view xml)
{
   pugi::xml_document document;
   return FromRoot(Xml::Parse(document, xml));
}

std::string WeightFile::Xml() const
{
   pugi::xml_document document;
   if (frame.empty())
      MakeFrame(*this, document);
   else
      Xml::Parse(document, frame);
   WriteOptions(document.document_element().child("Options"), options);
   AppendWeights(document.document_element(), model.Data());
   return "<?xml version=\"1.0\"?>\n" + Print(document);
}

void WeightFile::Write(const std::string &path) const
{
   if (!path.ends_with(".xml"))
      throw InputError("The name of a weight file must end in .xml, or TMVA::Reader hangs on it: ", path);
   WriteAtomically(path, Xml());
}

} // namespace HepMargin::Svm
