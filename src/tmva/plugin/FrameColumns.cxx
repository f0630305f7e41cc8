#include "tmva/plugin/FrameColumns.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <cctype>

namespace HepMargin {

std::string ArgumentList(const std::vector<std::string> &variables, std::vector<std::string> columns,
                         const std::vector<std::string> &known)
{
   if (columns.empty())
      for (auto variable = variables.begin(); variable != variables.end(); ++variable) {
         if (std::ranges::find(known, *variable) == known.end())
            throw InputError("The data frame has no column ", *variable, ". Pass a column or expression per variable.");
         if (!std::ranges::all_of(*variable,
                                  [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.' || c > 127; }))
            throw InputError("The column ", *variable,
                             " would be read as an expression. Give it an Alias, and pass that.");
         // The elements of an array branch all have its name.
         const bool element = std::ranges::count(variables, *variable) > 1;
         columns.push_back(element ? Text(*variable, ".at(", std::count(variables.begin(), variable, *variable), ')')
                                   : *variable);
      }
   if (columns.size() != variables.size())
      throw InputError("There are ", columns.size(), " columns, but the model has ", variables.size(), " variables.");
   std::string list;
   for (const std::string &column : columns)
      list += Text(list.empty() ? "" : ", ", "static_cast<double>(", column, ')');
   return list;
}

} // namespace HepMargin
