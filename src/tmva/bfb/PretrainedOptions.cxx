#include "tmva/bfb/PretrainedOptions.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "tmva/plugin/OptionString.h"

namespace HepMargin {

namespace {

std::string Stripped(const std::string &text)
{
   return TString(TString(text).Strip(TString::kBoth)).Data();
}

std::string Escaped(const std::string &path)
{
   return TString(path).ReplaceAll(" ", "%20").ReplaceAll("<", "%3C").ReplaceAll("&", "%26").Data();
}

} // namespace

TString WithEscapedModel(const TString &options)
{
   std::string escaped;
   for (const auto &[name, value] : OptionParts(options)) {
      OptionPart part{Stripped(name), Stripped(value)};
      if (EqualIgnoringCase(part.name, "Model"))
         part.value = Escaped(part.value);
      if (!escaped.empty())
         escaped += ':';
      escaped += part.AsText();
   }
   return escaped;
}

void RefuseVarTransform(const TString &options)
{
   for (const auto &[name, value] : ParsedOptionParts(options))
      if (EqualIgnoringCase(name, "VarTransform") && !EqualIgnoringCase(value, "None"))
         throw InputError("The model takes the couplings as they are. Leave out VarTransform=", value, '.');
}

} // namespace HepMargin
