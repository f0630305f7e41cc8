#include "core/ClassSource.h"

#include "embedded/ReaderInterface.h"

#include <algorithm>
#include <cctype>
#include <cstdio>

namespace HepMargin {

namespace {

std::string Quoted(const std::string &text)
{
   std::string literal = "\"";
   for (const unsigned char c : text) {
      if (std::isalnum(c) || c == '_') {
         literal += c;
      } else {
         char octal[8];
         std::snprintf(octal, sizeof octal, "\\%03o", c);
         literal += octal;
      }
   }
   return literal + '"';
}

std::string Replaced(std::string_view text, std::string_view mark, std::string_view replacement)
{
   std::string result;
   for (std::size_t at = text.find(mark); at != text.npos; at = text.find(mark)) {
      result += text.substr(0, at);
      result += replacement;
      text.remove_prefix(at + mark.size());
   }
   result += text;
   return result;
}

} // namespace

void Definitions::Count(const char *name, std::size_t count)
{
   fSource += Text("const std::size_t ", name, " = ", count, ";\n");
}

void Definitions::Number(const char *name, double number)
{
   fSource += Text("const double ", name, " = ", FormatNumber(number), ";\n");
}

void Definitions::Texts(const char *name, const std::vector<std::string> &texts)
{
   std::vector<std::string> literals;
   for (const std::string &text : texts)
      literals.push_back(Quoted(text));
   AddArray("char *const", name, literals);
}

void Definitions::Records(const char *type, const char *name, const std::vector<std::string> &records)
{
   AddArray(type, name, records);
}

void Definitions::AddNumbers(const char *type, const char *name, const std::vector<double> &numbers)
{
   constexpr std::size_t kPerLine = 8;
   std::vector<std::string> lines;
   for (std::size_t first = 0; first < numbers.size(); first += kPerLine) {
      const std::size_t count = std::min(kPerLine, numbers.size() - first);
      lines.push_back(FormatNumbers(std::span(numbers).subspan(first, count), ", "));
   }
   AddArray(type, name, lines);
}

void Definitions::AddArray(const char *type, const char *name, const std::vector<std::string> &lines)
{
   fSource += Text("const ", type, ' ', name, "[] = {\n");
   for (const std::string &line : lines)
      fSource += "   " + line + ",\n";
   fSource += "   {}};\n";
}

std::string FillClassTemplate(std::string_view classTemplate, const std::string &name, const Definitions &definitions)
{
   // The definitions hold a user's text, so they go in last, when no mark is looked for any more.
   std::string source = Replaced(classTemplate, "ReadNAME", "Read" + AsIdentifier(name));
   source = Replaced(source, "#include \"core/IClassifierReader.h\"\n", Embedded::kReaderInterface);
   return Replaced(source, "// DEFINITIONS\n", definitions.Source());
}

} // namespace HepMargin
