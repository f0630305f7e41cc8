#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

namespace HepMargin {

bool EqualIgnoringCase(std::string_view a, std::string_view b)
{
   return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

std::string Listed(const std::vector<std::string> &names)
{
   std::string list;
   for (const std::string &name : names)
      list.append(&name == names.data() ? "" : ", ").append(name);
   return list;
}

std::string PercentDecoded(std::string_view text)
{
   std::string plain;
   for (const char *at = text.data(), *end = at + text.size(); at != end;) {
      unsigned char byte = 0;
      const bool escape = *at == '%' && end - at >= 3 && std::from_chars(at + 1, at + 3, byte, 16).ptr == at + 3;
      plain += escape ? static_cast<char>(byte) : *at;
      at += escape ? 3 : 1;
   }
   return plain;
}

std::optional<std::vector<double>> ParseNumbers(std::string_view text)
{
   const auto separates = [](unsigned char c) { return c == ',' || std::isspace(c); };
   std::vector<double> numbers;
   const char *end = text.data() + text.size();
   for (const char *at = text.data(); (at = std::find_if_not(at, end, separates)) != end;) {
      double number = 0;
      const auto [next, error] = std::from_chars(at + (*at == '+'), end, number);
      if (error != std::errc() || !std::isfinite(number) || (next != end && !separates(*next)))
         return std::nullopt;
      numbers.push_back(number);
      at = next;
   }
   return numbers;
}

std::optional<double> ParseNumber(std::string_view text)
{
   const auto numbers = ParseNumbers(text);
   return numbers && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
}

std::string FormatNumber(double number)
{
   return FormatNumbers({&number, 1});
}

std::string FormatNumbers(std::span<const double> numbers, std::string_view separator)
{
   std::string text;
   char digits[32];
   for (const double number : numbers) {
      if (!text.empty())
         text += separator;
      // Counts and indices stay in plain digits, where the shortest form would be 1e+05.
      const bool whole = number == std::trunc(number) && std::abs(number) < 1e15;
      char *end = digits + sizeof digits;
      text.append(digits, whole ? std::to_chars(digits, end, number, std::chars_format::fixed).ptr
                                : std::to_chars(digits, end, number).ptr);
   }
   return text;
}

} // namespace HepMargin
