#pragma once

// TMVA's option strings, such as "C=10:!Scale".

#include <TString.h>

#include <optional>
#include <string>
#include <vector>

namespace HepMargin {

struct OptionPart {
   std::string name;
   std::string value; ///< empty for a bare name

   std::string AsText() const { return value.empty() ? name : name + '=' + value; }
};

std::vector<OptionPart> OptionParts(const TString &options);

/// The same for a string that TMVA has parsed, without the '~' that it puts before each option that it understood.
std::vector<OptionPart> ParsedOptionParts(const TString &options);

/// The first option in a parsed string that TMVA did not understand. Its own error says only "FATAL error".
std::optional<OptionPart> FirstUnknownOption(const TString &options);

} // namespace HepMargin
