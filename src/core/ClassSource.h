#pragma once

// Writes the C++ source of standalone classes.

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>

namespace HepMargin {

/// A string literal in which nothing but letters and digits stands unescaped.
std::string Quoted(const std::string &text);

/// Collects constants and arrays, and prints their definitions.
class Definitions {
public:
   void Count(const char *name, std::size_t count) { fText += Text("const std::size_t ", name, " = ", count, ";\n"); }
   void Number(const char *name, double x) { fText += Text("const double ", name, " = ", FormatNumber(x), ";\n"); }

   /// Starts an array, to which the next calls add elements.
   void Array(const char *type, const char *name) { fText += Text("const ", type, ' ', name, "[] = {\n"); }
   void Element(const std::string &text) { fText += "   " + text + ",\n"; }
   void Record(std::initializer_list<double> fields) { Element('{' + FormatNumbers(fields, ", ") + '}'); }
   template <class Range>
   void Elements(const Range &range)
   {
      const std::vector<double> numbers(range.begin(), range.end());
      for (std::size_t n = 0; n < numbers.size(); n += 8)
         Element(FormatNumbers(std::span(numbers).subspan(n, std::min<std::size_t>(8, numbers.size() - n)), ", "));
   }
   void End() { fText += "   {}};\n"; }

   template <class Items, class Add>
   void ArrayOf(const char *type, const char *name, const Items &items, Add add)
   {
      Array(type, name);
      for (const auto &item : items)
         add(item);
      End();
   }

   const std::string &Source() const { return fText; }

private:
   std::string fText;
};

/// Replaces @CLASS@ by Read<name> as an identifier, @BASE@ by TMVA's interface and @DATA@ by `data`.
std::string FillClassTemplate(std::string_view pattern, std::string name, const std::string &data);

} // namespace HepMargin
