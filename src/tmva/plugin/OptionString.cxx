#include "tmva/plugin/OptionString.h"

#include "hepmargin/core/Strings.h"

namespace HepMargin {

std::vector<OptionPart> OptionParts(const TString &options)
{
   std::vector<OptionPart> parts;
   for (const std::string &part : SplitText(options.View(), ':')) {
      if (part.empty())
         continue;
      const std::size_t equals = part.find('=');
      if (equals == part.npos)
         parts.push_back({part, ""});
      else
         parts.push_back({part.substr(0, equals), part.substr(equals + 1)});
   }
   return parts;
}

std::vector<OptionPart> ParsedOptionParts(const TString &options)
{
   return OptionParts(TString(options).ReplaceAll("~", ""));
}

std::optional<OptionPart> FirstUnknownOption(const TString &options)
{
   for (const OptionPart &part : OptionParts(options))
      if (!part.name.starts_with('~'))
         return part;
   return std::nullopt;
}

} // namespace HepMargin
