#pragma once

#include "hepmargin/svm/Options.h"

#include <TMVA/Configurable.h>

#include <string_view>
#include <vector>

namespace HepMargin {

/// Where TMVA keeps the SVM's options. It parses into these, prints them, and writes them to the weight file.
class SvmOptionSlots {
public:
   SvmOptionSlots();

   /// Readies an option string for TMVA's parser. That ends a value at the first blank, which would turn "RBF + Linear"
   /// into "RBF" without a word, and answers a flag that is neither true nor false with "FATAL error" alone.
   static TString Checked(TString options);

   void DeclareTo(TMVA::Configurable &method);
   void Store(const Svm::Options &options);
   /// Sets the option of this name, or all.
   void CopyTo(Svm::Options &options, std::string_view name = {}) const;

private:
   /// Flags need TMVA's own type, for "!Scale"; the rest is text, which the core checks.
   struct Slot {
      const Svm::OptionInfo &option;
      TString text = {};
      Bool_t flag = false;

      std::string_view Value() const
      {
         if (!option.IsFlag())
            return text.View();
         return flag ? "True" : "False";
      }
   };

   std::vector<Slot> fSlots;
};

} // namespace HepMargin
