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

/// The same for a string that TMVA has parsed. It puts '~' before each option that it understood, which is left out
/// here.
std::vector<OptionPart> ParsedOptionParts(const TString &options);

/// The first option that TMVA did not understand, in a string that it has parsed. Its own error says only "FATAL
/// error".
std::optional<OptionPart> FirstUnknownOption(const TString &options);

} // namespace HepMargin
