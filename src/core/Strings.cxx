#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <ranges>

namespace HepMargin {

namespace {

bool IsSeparator(unsigned char c)
{
   return c == ',' || std::isspace(c);
}

/// The byte that a text starts with, if it starts with %XX.
std::optional<char> LeadingEscape(std::string_view text)
{
   if (text.size() < 3 || text[0] != '%')
      return std::nullopt;
   const char *digits = text.data() + 1;
   unsigned char byte = 0;
   if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2)
      return std::nullopt;
   return static_cast<char>(byte);
}

} // namespace

bool EqualIgnoringCase(std::string_view a, std::string_view b)
{
   return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

bool IsAnyOfIgnoringCase(std::string_view text, std::initializer_list<std::string_view> words)
{
   return std::ranges::any_of(words, [&](std::string_view word) { return EqualIgnoringCase(text, word); });
}

std::string AsIdentifier(std::string text)
{
   std::ranges::replace_if(text, [](unsigned char c) { return !std::isalnum(c); }, '_');
   return text;
}

std::vector<std::string> SplitText(std::string_view text, char separator)
{
   std::vector<std::string> parts;
   for (const auto part : std::views::split(text, separator))
      parts.emplace_back(part.begin(), part.end());
   return parts;
}

std::string Listed(const std::vector<std::string> &names)
{
   std::string list;
   for (std::size_t n = 0; n < names.size(); ++n) {
      if (n > 0)
         list += ", ";
      list += names[n];
   }
   return list;
}

std::string PercentDecoded(std::string_view text)
{
   std::string plain;
   while (!text.empty()) {
      if (const std::optional<char> byte = LeadingEscape(text)) {
         plain += *byte;
         text.remove_prefix(3);
      } else {
         plain += text.front();
         text.remove_prefix(1);
      }
   }
   return plain;
}

std::optional<std::vector<double>> ParseNumbers(std::string_view text)
{
   std::vector<double> numbers;
   const char *end = text.data() + text.size();
   const char *at = std::find_if_not(text.data(), end, IsSeparator);
   while (at != end) {
      if (*at == '+') // which from_chars does not take
         ++at;
      double number = 0;
      const auto [next, error] = std::from_chars(at, end, number);
      if (error != std::errc() || !std::isfinite(number))
         return std::nullopt;
      if (next != end && !IsSeparator(*next))
         return std::nullopt;
      numbers.push_back(number);
      at = std::find_if_not(next, end, IsSeparator);
   }
   return numbers;
}

std::optional<double> ParseNumber(std::string_view text)
{
   const auto numbers = ParseNumbers(text);
   if (!numbers || numbers->size() != 1)
      return std::nullopt;
   return numbers->front();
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
      if (whole)
         text.append(digits, std::to_chars(digits, std::end(digits), number, std::chars_format::fixed).ptr);
      else
         text.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
   }
   return text;
}

} // namespace HepMargin
