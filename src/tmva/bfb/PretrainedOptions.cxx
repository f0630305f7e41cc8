#include "tmva/bfb/PretrainedOptions.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "tmva/plugin/MethodInterface.h"

namespace HepMargin {

TString WithEscapedModel(const TString &options)
{
   TString escaped;
   for (const auto &[name, value] : OptionParts(options)) {
      const TString key = TString(name).Strip(TString::kBoth), text = TString(value).Strip(TString::kBoth);
      escaped += (escaped.IsNull() ? "" : ":") + key + (text.IsNull() ? "" : "=");
      escaped += EqualIgnoringCase(key.View(), "Model")
                    ? TString(text).ReplaceAll(" ", "%20").ReplaceAll("<", "%3C").ReplaceAll("&", "%26")
                    : text;
   }
   return escaped;
}

std::vector<std::string> VariableLabels(const TMVA::DataSetInfo &data)
{
   std::vector<std::string> labels;
   for (const TMVA::VariableInfo &variable : data.GetVariableInfos())
      labels.emplace_back(variable.GetLabel().View());
   return labels;
}

void RefuseVarTransform(const TString &options)
{
   for (const auto &[name, value] : OptionParts(TString(options).ReplaceAll("~", "")))
      if (EqualIgnoringCase(name, "VarTransform") && !EqualIgnoringCase(value, "None"))
         throw InputError("The model takes the couplings as they are. Leave out VarTransform=", value, '.');
}

} // namespace HepMargin
