#include "tmva/plugin/FrameColumns.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cctype>

namespace HepMargin {

namespace {

bool CanBeInName(unsigned char c)
{
   return std::isalnum(c) || c == '_' || c == '.' || c > 127;
}

/// The column for each variable, where the user has named none.
std::vector<std::string> OwnColumns(const std::vector<std::string> &variables, const std::vector<std::string> &known)
{
   std::vector<std::string> columns;
   for (std::size_t k = 0; k < variables.size(); ++k) {
      const std::string &name = variables[k];
      if (std::ranges::count(known, name) == 0)
         throw InputError("The data frame has no column ", name, ". Pass a column or expression per variable.");
      if (!std::ranges::all_of(name, CanBeInName))
         throw InputError("The column ", name, " would be read as an expression. Give it an Alias, and pass that.");
      // The elements of an array branch all have its name.
      const bool isElement = std::ranges::count(variables, name) > 1;
      const auto index = std::count(variables.begin(), variables.begin() + k, name);
      columns.push_back(isElement ? Text(name, ".at(", index, ')') : name);
   }
   return columns;
}

} // namespace

std::string ArgumentList(const std::vector<std::string> &variables, std::vector<std::string> columns,
                         const std::vector<std::string> &known)
{
   if (columns.empty())
      columns = OwnColumns(variables, known);
   if (columns.size() != variables.size())
      throw InputError("There are ", columns.size(), " columns, but the model has ", variables.size(), " variables.");
   for (std::string &column : columns)
      column = "static_cast<double>(" + column + ')';
   return Listed(columns);
}

} // namespace HepMargin
