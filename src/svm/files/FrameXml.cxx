// TMVA's part of a weight file: general information, variables, classes and targets.

#include "svm/files/XmlElements.h"

namespace HepMargin::Svm::Xml {

namespace {

constexpr const char *kCreator = "hepmargin";

void AppendInfo(Node root, const char *name, const std::string &value)
{
   const Node info = root.child("GeneralInfo").append_child("Info");
   Set(info, "name", name);
   Set(info, "value", value);
}

const char *AnalysisType(const ModelData &model)
{
   if (model.IsRegression())
      return "Regression";
   return model.classes == 2 ? "Classification" : "Multiclass";
}

/// What TMVA::Reader::AddVariable makes of a name, and must find in the file: no "label :=", and no blanks.
std::string AsExpression(std::string name)
{
   std::erase_if(name, [](unsigned char c) { return c <= ' '; });
   const std::size_t sign = name.find(":=");
   return sign == name.npos ? name : name.substr(sign + 2);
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
      Set(node, "Unit", "");
      Set(node, "Internal", AsIdentifier(names[k]));
      Set(node, "Type", "F");
      Set(node, "Min", 0);
      Set(node, "Max", 0);
   }
}

std::vector<std::string> ClassNamesForTmva(const WeightFile &file)
{
   if (file.model.Data().IsRegression())
      return {"Regression"};
   if (file.model.Data().classes == 2)
      return {"Signal", "Background"};
   return file.classes;
}

void AppendClasses(Node root, const std::vector<std::string> &names)
{
   Node classes = root.append_child("Classes");
   Set(classes, "NClass", names.size());
   for (std::size_t index = 0; index < names.size(); ++index) {
      const Node node = classes.append_child("Class");
      Set(node, "Name", names[index]);
      Set(node, "Index", index);
   }
}

} // namespace

void AppendFrame(Node document, const WeightFile &file)
{
   const ModelData &model = file.model.Data();
   Node root = document.append_child("MethodSetup");
   Set(root, "Method", "KernelSVM::KernelSVM");

   root.append_child("GeneralInfo");
   // TMVA reads the layout of a file from these two. This is the layout that they name.
   AppendInfo(root, "TMVA Release", "4.2.1 [262657]");
   AppendInfo(root, "ROOT Release", "6.32/00 [401408]");
   AppendInfo(root, "Creator", kCreator);
   AppendInfo(root, "AnalysisType", AnalysisType(model));
   if (!file.labels.empty())
      AppendInfo(root, "Labels", file.labels);

   root.append_child("Options");
   AppendColumns(root, "Variable", "NVar", "VarIndex", model.variables);
   Set(root.append_child("Spectators"), "NSpec", 0);
   AppendClasses(root, ClassNamesForTmva(file));
   if (model.IsRegression())
      AppendColumns(root, "Target", "NTrgt", "TargetIndex", file.targets);
   Set(root.append_child("Transformations"), "NTransformations", 0);
   root.append_child("MVAPdfs");
}

bool IsFrameOfHepMargin(Node root)
{
   return ReadInfo(root, "Creator") == kCreator;
}

std::string ReadInfo(Node root, const char *name)
{
   return NamedChild(root.child("GeneralInfo"), "Info", name).attribute("value").value();
}

std::vector<std::string> ReadColumnNames(Node root, const std::string &kind)
{
   const bool ownFrame = IsFrameOfHepMargin(root);
   std::vector<std::string> names;
   for (const Node node : root.child((kind + 's').c_str()).children(kind.c_str())) {
      const std::string expression = Attribute(node, "Expression");
      const std::string title = node.attribute("Title").value();
      // AppendColumns keeps a name's blanks in the title.
      const bool titleIsName = ownFrame && title.find(":=") == title.npos && AsExpression(title) == expression;
      names.push_back(titleIsName ? title : expression);
   }
   return names;
}

} // namespace HepMargin::Svm::Xml
