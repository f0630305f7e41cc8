#pragma once

#include <string>
#include <vector>

namespace HepMargin {

/// C++ that lists a model's variables as doubles, for RDataFrame to compile. `columns` holds the user's column or
/// expression for each. If it is empty, each variable must be a `known` column, so that no text from a file is run.
std::string ArgumentList(const std::vector<std::string> &variables, std::vector<std::string> columns,
                         const std::vector<std::string> &known);

/// The name of a column that only the column `name` reads. RDataFrame lists and saves no column named like this.
inline std::string HiddenColumn(const std::string &name)
{
   return "rdf_for_" + name + '_';
}

} // namespace HepMargin
