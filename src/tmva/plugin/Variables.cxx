#include "tmva/plugin/Variables.h"

#include "core/Xml.h"

#include <algorithm>

namespace HepMargin {

namespace {

std::string DescribeMismatch(const std::vector<std::string> &given, const std::vector<std::string> &wanted)
{
   for (const std::string &name : wanted)
      if (std::ranges::count(given, name) == 0)
         return "The Reader lacks the variable " + name;
   if (given.size() != wanted.size())
      return "The Reader has too many variables";
   return "The Reader's variables are in the wrong order";
}

} // namespace

std::vector<std::string> Expressions(const std::vector<TMVA::VariableInfo> &columns)
{
   std::vector<std::string> names;
   for (const TMVA::VariableInfo &column : columns)
      names.emplace_back(column.GetExpression().View());
   return names;
}

std::vector<std::string> VariableLabels(const TMVA::DataSetInfo &data)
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
   if (given != wanted)
      throw InputError(DescribeMismatch(given, wanted), ". It has ", Listed(given), ", but ", weightFile, " needs ",
                       Listed(wanted), '.');
}

} // namespace HepMargin
