#include "tmva/svm/SvmOptionSlots.h"

#include "hepmargin/core/Strings.h"
#include "tmva/plugin/OptionString.h"

namespace HepMargin {

SvmOptionSlots::SvmOptionSlots()
{
   for (const Svm::OptionInfo &option : Svm::OptionTable())
      fSlots.push_back({option});
}

TString SvmOptionSlots::Checked(TString options)
{
   for (const char *blank : {" ", "\t", "\n"})
      options.ReplaceAll(blank, "");
   for (const auto &[name, value] : OptionParts(options))
      for (const Svm::OptionInfo &option : Svm::OptionTable())
         if (option.IsFlag() && !value.empty() && EqualIgnoringCase(name, option.name))
            Svm::Options().Set(name, value); // throws unless it is true or false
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
   for (const Slot &slot : fSlots)
      if (name.empty() || name == slot.option.name)
         options.Set(slot.option.name, slot.Value());
}

} // namespace HepMargin
