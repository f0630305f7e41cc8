#include "tmva/MethodInterface.h"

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
