#include "tmva/plugin/FrameColumns.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "hepmargin/tmva/plugin/TypedColumns.h"

#include <TInterpreter.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

namespace HepMargin {

namespace {

bool IsDigit(unsigned char c)
{
   return std::isdigit(c);
}

bool IsInIdentifier(unsigned char c)
{
   return std::isalnum(c) || c == '_';
}

bool CanBeInName(unsigned char c)
{
   return IsInIdentifier(c) || c == '.' || c > 127;
}

/// Whether ROOT is sure to get this name right in an expression.
bool IsSafeName(std::string_view name)
{
   if (name.empty() || IsDigit(name.front()) || !std::ranges::all_of(name, IsInIdentifier))
      return false;
   const bool isLikeRootsOwn = name.starts_with("var") && std::ranges::all_of(name.substr(3), IsDigit);
   return !isLikeRootsOwn;
}

/// If the text starts like "[3]", takes that off and returns the number.
std::optional<std::size_t> TakeIndex(std::string_view &text)
{
   if (!text.starts_with('['))
      return std::nullopt;
   std::size_t index = 0;
   const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), index);
   const std::string_view rest = text.substr(end - text.data());
   if (error != std::errc() || !rest.starts_with(']'))
      return std::nullopt;
   text = rest.substr(1);
   return index;
}

/// Only these can give NaN for an absent element without a change to the meaning of an expression.
bool IsArrayOfReals(const std::string &type)
{
   const std::size_t open = type.find('<');
   return open != type.npos && IsAnyOfIgnoringCase(type.substr(open), {"<float>", "<double>", "<Float_t>", "<Double_t>",
                                                                       "<Float16_t>", "<Double32_t>"});
}

/// The length of the string literal that the text starts with.
std::size_t LiteralLength(std::string_view text)
{
   std::size_t at = 1;
   while (at < text.size() && text[at] != '"')
      at += text[at] == '\\' ? 2 : 1;
   return std::min(at + 1, text.size());
}

std::string AsDouble(const std::string &expression)
{
   return "1.0 * (" + expression + ')'; // with no word that could be the name of a column
}

} // namespace

FrameColumns::FrameColumns(ROOT::RDF::RNode &frame, const std::string &result)
   : fFrame(frame), fResult(result), fKnown(frame.GetColumnNames())
{
   std::ranges::sort(fKnown);
}

bool FrameColumns::Has(const std::string &column) const
{
   return std::ranges::binary_search(fKnown, column);
}

std::string FrameColumns::HiddenName()
{
   return Text("rdf_for_", fResult, '_', fHidden++, '_');
}

/// Calls one of TypedColumns, and returns the new column's name.
std::string FrameColumns::DefineTyped(const char *function, const std::string &column, std::size_t index)
{
   const std::string type = fFrame.GetColumnType(column);
   gInterpreter->Declare("#include \"hepmargin/tmva/plugin/TypedColumns.h\"");
   const std::string pointer =
      Text("(bool (*)(HepMargin::TypedColumns::Request &))&HepMargin::TypedColumns::", function, '<', type, '>');
   const auto define = reinterpret_cast<bool (*)(TypedColumns::Request &)>(gInterpreter->Calc(pointer.c_str()));
   TypedColumns::Request request{fFrame, HiddenName(), column, index};
   if (!define || !define(request))
      throw InputError("The column ", column, " has the type ", type,
                       ", which the model cannot read. It takes a number, or an element of an array of numbers.");
   return request.name;
}

/// For a column, or an element of one such as jet_pt[0]. It is empty for any other text.
std::string FrameColumns::PlainArgument(const std::string &text)
{
   if (Has(text)) {
      const bool isArray = fFrame.GetColumnType(text).ends_with('>');
      return IsSafeName(text) && !isArray ? AsDouble(text) : DefineTyped("Number", text);
   }
   const std::string array = text.substr(0, text.rfind('['));
   std::string_view rest = std::string_view(text).substr(array.size());
   const auto index = TakeIndex(rest);
   if (index && rest.empty() && Has(array))
      return DefineTyped("Element", array, *index);
   return "";
}

/// Takes a name or a number off the text, and returns what is to stand in its place.
std::string FrameColumns::RewrittenName(std::string_view &text)
{
   const std::string word(text.begin(), std::ranges::find_if_not(text, CanBeInName));
   std::string column = word; // which may go on with members, as in jets.size
   while (!Has(column) && column.find('.') != column.npos)
      column.resize(column.rfind('.'));
   if (!Has(column) || ParseNumber(word)) {
      text.remove_prefix(word.size());
      return word;
   }
   text.remove_prefix(column.size());
   if (IsArrayOfReals(fFrame.GetColumnType(column)))
      if (const auto index = TakeIndex(text))
         return DefineTyped("Element", column, *index);
   return IsSafeName(column) ? column : DefineTyped("Copy", column);
}

/// A user's expression, with hidden columns for those that ROOT would misread.
std::string FrameColumns::Rewritten(std::string_view expression)
{
   std::string rewritten;
   while (!expression.empty()) {
      if (CanBeInName(expression.front())) {
         rewritten += RewrittenName(expression);
      } else {
         const std::size_t length = expression.front() == '"' ? LiteralLength(expression) : 1;
         rewritten += expression.substr(0, length);
         expression.remove_prefix(length);
      }
   }
   return rewritten;
}

std::string FrameColumns::ArgumentList(const std::vector<std::string> &variables, const std::vector<std::string> &given)
{
   if (!given.empty() && given.size() != variables.size())
      throw InputError("There are ", given.size(), " columns, but the model has ", variables.size(), " variables.");
   std::vector<std::string> arguments;
   for (const std::string &text : given) {
      const std::string plain = PlainArgument(text);
      arguments.push_back(plain.empty() ? AsDouble(Rewritten(text)) : plain);
   }
   for (std::size_t k = arguments.size(); k < variables.size(); ++k) {
      const std::string &name = variables[k];
      // The elements of an array branch all have its name.
      const bool isElement = std::ranges::count(variables, name) > 1;
      const auto index = std::count(variables.begin(), variables.begin() + k, name);
      arguments.push_back(PlainArgument(isElement ? Text(name, '[', index, ']') : name));
      if (arguments.back().empty())
         throw InputError("The data frame has no column ", name, ". Pass a column or expression per variable.");
   }
   return Listed(arguments);
}

std::string FrameColumns::IdColumn(const std::string &ofModel, const std::string &given)
{
   if (given.empty() && !Has(ofModel))
      throw InputError("The data frame has no column ", ofModel, ", the event id that the model's folds go by. ",
                       "Pass its column or expression after the list of variables.");
   std::string column = given.empty() ? ofModel : given;
   if (!Has(column)) {
      const std::string expression = Rewritten(given);
      column = HiddenName();
      fFrame = fFrame.Define(column, expression);
   }
   return DefineTyped("Id", column);
}

} // namespace HepMargin
