#include "tmva/ReadyModel.h"

#include "core/Xml.h"
#include "tmva/MethodInterface.h"

#include <algorithm>

namespace HepMargin {

TString WithEscapedModel(const TString &options)
{
   TString escaped;
   for (const auto &[name, value] : OptionParts(options)) {
      const TString key = TString(name).Strip(TString::kBoth), text = TString(value).Strip(TString::kBoth);
      escaped += (escaped.IsNull() ? "" : ":") + key + (text.IsNull() ? "" : "=");
      escaped += EqualIgnoringCase(key.View(), "Model")
                    ? TString(text).ReplaceAll(" ", "%20").ReplaceAll("<", "%3C").ReplaceAll("&", "%26")
                    : text;
   }
   return escaped;
}

std::vector<std::string> Labels(const TMVA::DataSetInfo &data)
{
   std::vector<std::string> labels;
   for (const TMVA::VariableInfo &variable : data.GetVariableInfos())
      labels.emplace_back(variable.GetLabel().View());
   return labels;
}

void CheckReadersVariables(const std::string &weightFile, const TMVA::DataSetInfo &data)
{
   if (!weightFile.ends_with(".xml")) // XML in memory, or a part of another method's file
      return;
   const auto wanted = Xml::WithFile(weightFile, [](Xml::Node root) {
      return Xml::AttributeOfEach(Xml::Child(root, "Variables"), "Variable", "Expression");
   });
   const std::vector<std::string> given = Expressions(data.GetVariableInfos());
   if (given == wanted)
      return;
   const auto missing =
      std::ranges::find_if(wanted, [&](const auto &name) { return !std::ranges::count(given, name); });
   throw InputError(missing != wanted.end()         ? "The Reader lacks the variable " + *missing
                    : given.size() != wanted.size() ? "The Reader has too many variables"
                                                    : "The Reader's variables are in the wrong order",
                    ". It has ", Listed(given), ", but ", weightFile, " needs ", Listed(wanted), '.');
}

void RefuseVarTransform(const TString &options)
{
   for (const auto &[name, value] : OptionParts(TString(options).ReplaceAll("~", "")))
      if (EqualIgnoringCase(name, "VarTransform") && !EqualIgnoringCase(value, "None"))
         throw InputError("The model takes the couplings as they are. Leave out VarTransform=", value, '.');
}

} // namespace HepMargin
