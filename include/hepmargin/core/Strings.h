#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace HepMargin {

bool EqualIgnoringCase(std::string_view a, std::string_view b);
bool IsAnyOfIgnoringCase(std::string_view text, std::initializer_list<std::string_view> words);

/// The text with an underscore for each character that is neither a letter nor a digit.
std::string AsIdentifier(std::string text);

/// The parts between the separators, empty ones included. An empty text has none.
std::vector<std::string> SplitText(std::string_view text, char separator);

/// The names with commas between them, for a message.
std::string Listed(const std::vector<std::string> &names);

/// The text with each %XX replaced by that byte, as in a URL. Any other percent sign stays.
std::string PercentDecoded(std::string_view text);

/// The finite numbers in a text, separated by blanks or commas; nothing if it holds anything else.
std::optional<std::vector<double>> ParseNumbers(std::string_view text);

/// The one finite number in a text; nothing if it holds anything else.
std::optional<double> ParseNumber(std::string_view text);

/// The shortest text that reads back bit for bit, in any locale.
std::string FormatNumber(double number);
std::string FormatNumbers(std::span<const double> numbers, std::string_view separator = " ");

} // namespace HepMargin
