#pragma once

// Writes the C++ source of standalone classes: a template file, filled with a model's numbers.

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

namespace HepMargin {

/// Collects constants and arrays, and prints their definitions. Plain arrays compile fast at any size. Each ends with a
/// spare element, so that none is empty.
class Definitions {
public:
   void Count(const char *name, std::size_t count);
   void Number(const char *name, double number);

   /// Each text becomes a string literal in which nothing but letters and digits stands unescaped.
   void Texts(const char *name, const std::vector<std::string> &texts);

   /// An array of numbers of this C++ type.
   template <class Range>
   void Numbers(const char *type, const char *name, const Range &numbers)
   {
      AddNumbers(type, name, {numbers.begin(), numbers.end()});
   }

   /// An array of structs, each from Record.
   void Records(const char *type, const char *name, const std::vector<std::string> &records);

   const std::string &Source() const { return fSource; }

private:
   void AddNumbers(const char *type, const char *name, const std::vector<double> &numbers);
   void AddArray(const char *type, const char *name, const std::vector<std::string> &lines);

   std::string fSource;
};

/// The initialiser of a struct whose members are these numbers.
template <class... Members>
std::string Record(Members... members)
{
   const double numbers[] = {static_cast<double>(members)...};
   return '{' + FormatNumbers(numbers, ", ") + '}';
}

/// Fills in a template, which is ordinary C++ but for these three marks:
///
///    ReadNAME                              becomes Read<name>, as an identifier
///    #include "core/IClassifierReader.h"   becomes that file's text
///    // DEFINITIONS                        becomes the model's numbers
std::string FillClassTemplate(std::string_view classTemplate, const std::string &name, const Definitions &definitions);

} // namespace HepMargin
