#pragma once

#include <ROOT/RDataFrame.hxx>

#include <string>
#include <vector>

namespace HepMargin {

/// Gets a model's inputs from a data frame, whatever the names of its columns.
///
/// ROOT renames the columns in an expression to var0, var1, ... one after another, which mixes up columns that have
/// such names already, and it finds only names that C++ allows. Such columns are first copied to hidden ones.
class FrameColumns {
public:
   /// Hidden columns are added to `frame`, for its future column `result`.
   FrameColumns(ROOT::RDF::RNode &frame, const std::string &result);

   /// C++ that lists a model's variables as doubles, for RDataFrame to compile. `given` holds the user's column or
   /// expression for each. If it is empty, each variable must be a column or an element of one, so that no text from
   /// a file is run.
   std::string ArgumentList(const std::vector<std::string> &variables, const std::vector<std::string> &given);

   /// A column with the event id as ULong64_t: from the user's column or expression, or else from the model's column.
   std::string IdColumn(const std::string &ofModel, const std::string &given);

   /// An unused name. RDataFrame lists and saves no column named like this.
   std::string HiddenName();

private:
   bool Has(const std::string &column) const;
   std::string DefineTyped(const char *function, const std::string &column, std::size_t index = 0);
   std::string PlainArgument(const std::string &text);
   std::string Rewritten(std::string_view expression);
   std::string RewrittenName(std::string_view &text);

   ROOT::RDF::RNode &fFrame;
   std::string fResult;
   std::vector<std::string> fKnown;
   int fHidden = 0;
};

} // namespace HepMargin
