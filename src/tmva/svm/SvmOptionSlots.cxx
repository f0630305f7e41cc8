#include "tmva/svm/SvmOptionSlots.h"

#include "hepmargin/core/Strings.h"
#include "tmva/plugin/MethodInterface.h"

namespace HepMargin {

SvmOptionSlots::SvmOptionSlots()
{
   for (const Svm::OptionInfo &option : Svm::OptionTable())
      fSlots.push_back({option});
}

TString SvmOptionSlots::Vetted(TString options)
{
   for (const char *blank : {" ", "\t", "\n"})
      options.ReplaceAll(blank, "");
   for (const auto &[name, value] : OptionParts(options))
      for (const Svm::OptionInfo &option : Svm::OptionTable())
         if (option.IsFlag() && !value.empty() && EqualIgnoringCase(name, option.name))
            Svm::Options().Set(name, value);
   return options;
}

void SvmOptionSlots::DeclareTo(TMVA::Configurable &method)
{
   for (auto &[option, text, flag] : fSlots) {
      if (option.IsFlag())
         method.DeclareOptionRef(flag, option.name, option.help);
      else
         method.DeclareOptionRef(text, option.name, option.help);
   }
}

void SvmOptionSlots::Store(const Svm::Options &options)
{
   for (auto &[option, text, flag] : fSlots) {
      text = option.get(options);
      flag = text == "True";
   }
}

void SvmOptionSlots::CopyTo(Svm::Options &options, std::string_view name) const
{
   for (const auto &[option, text, flag] : fSlots)
      if (name.empty() || name == option.name)
         options.Set(option.name, option.IsFlag() ? (flag ? "True" : "False") : text.View());
}

} // namespace HepMargin
