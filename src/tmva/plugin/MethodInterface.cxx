#include "tmva/plugin/MethodInterface.h"

#include "core/Xml.h"
#include "hepmargin/core/Files.h"

#include <TMVA/Tools.h>

#include <algorithm>
#include <ranges>

namespace HepMargin {

std::vector<std::pair<std::string, std::string>> OptionParts(const TString &options)
{
   std::vector<std::pair<std::string, std::string>> parts;
   for (const auto range : std::views::split(options.View(), ':'))
      if (const std::string part(range.begin(), range.end()); !part.empty()) {
         const std::size_t equals = std::min(part.find('='), part.size());
         parts.emplace_back(part.substr(0, equals), part.substr(std::min(equals + 1, part.size())));
      }
   return parts;
}

std::vector<std::string> Expressions(const std::vector<TMVA::VariableInfo> &columns)
{
   std::vector<std::string> names;
   for (const TMVA::VariableInfo &column : columns)
      names.emplace_back(column.GetExpression().View());
   return names;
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

void CheckWritten(const std::string &weightFile)
{
   try {
      CheckXmlFile(weightFile);
   } catch (const ModelFileError &error) {
      throw OutputError("TMVA could not write a weight file; the disk may be full. ", error.what());
   }
}

std::string XmlText(void *node)
{
   TString text;
   TMVA::gTools().xmlengine().SaveSingleNode(node, &text, 0);
   return text.Data();
}

void AppendXml(void *parent, const std::string &xml)
{
   TXMLEngine &engine = TMVA::gTools().xmlengine();
   engine.AddChild(parent, engine.ReadSingleNode(xml.c_str()));
}

} // namespace HepMargin
