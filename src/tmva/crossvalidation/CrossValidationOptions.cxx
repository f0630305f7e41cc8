#include "tmva/crossvalidation/CrossValidationOptions.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace HepMargin {

namespace {

struct Option {
   std::string name, value;

   bool Is(std::string_view other) const { return EqualIgnoringCase(name, other); }

   unsigned Whole() const
   {
      const auto number = ParseNumber(value);
      if (!number || *number < 0 || *number > std::numeric_limits<unsigned>::max() || *number != std::floor(*number))
         throw InputError(name, " is \"", value, "\". Give a whole number.");
      return *number;
   }

   double Fraction() const
   {
      const auto number = ParseNumber(value);
      if (!number || !(*number > 0 && *number < 1))
         throw InputError(name, " is \"", value, "\". Give a number between 0 and 1.");
      return *number;
   }

   /// Of two words that the value may be, whether it is the first.
   bool IsFirstOf(std::string_view first, std::string_view second) const
   {
      if (!IsAnyOfIgnoringCase(value, {first, second}))
         throw InputError(name, " is \"", value, "\". Give ", first, " or ", second, ".");
      return EqualIgnoringCase(value, first);
   }
};

Option Parse(std::string text)
{
   std::erase_if(text, [](unsigned char letter) { return std::isspace(letter); });
   const std::size_t equals = text.find('=');
   if (equals != text.npos)
      return {text.substr(0, equals), text.substr(equals + 1)};
   if (text.starts_with('!'))
      return {text.substr(1), "False"};
   return {text, "True"};
}

/// Options of TMVA::CrossValidation that change nothing here, so that its option strings carry over.
bool IsIgnored(const Option &option)
{
   return IsAnyOfIgnoringCase(option.name,
                              {"", "V", "Color", "DrawProgressBar", "ModelPersistence", "AnalysisType", "SplitType"});
}

} // namespace

CrossValidationOptions::CrossValidationOptions(const std::string &text)
{
   int schemes = 0; // ways to split that are named
   bool kFold = false;
   for (const std::string &part : SplitText(text, ':')) {
      const Option option = Parse(part);
      if (option.Is("NumFolds")) {
         folds = option.Whole();
         kFold = true;
      } else if (option.Is("Repeats")) {
         repeats = option.Whole();
         kFold = true;
      } else if (option.Is("HoldOut")) {
         holdOut = option.Fraction();
         ++schemes;
      } else if (option.Is("LeaveOut")) {
         leaveOut = option.Whole();
         ++schemes;
      } else if (option.Is("EventId")) {
         eventId = option.value;
      } else if (option.Is("Seed")) {
         seed = option.Whole();
      } else if (option.Is("NewEvents")) {
         averageNew = option.IsFirstOf("Average", "Fold");
      } else if (option.Is("Confidence")) {
         confidence = option.Fraction();
      } else if (option.Is("Silent")) {
         silent = option.IsFirstOf("True", "False");
      } else if (!IsIgnored(option)) {
         throw InputError("HepMargin::CrossValidation has no option ", option.name,
                          ". It has NumFolds, Repeats, HoldOut, LeaveOut, EventId (in place of SplitExpr), Seed, "
                          "NewEvents (in place of OutputEnsembling), Confidence and Silent.");
      }
   }
   if (kFold)
      ++schemes;
   if (schemes > 1)
      throw InputError("The options \"", text,
                       "\" name two ways to split. Give one of NumFolds, HoldOut and LeaveOut.");
}

Stats::Splits CrossValidationOptions::MakeSplits(Stats::Values classes, Stats::EventIds ids, TableView variables) const
{
   if (holdOut)
      return Stats::Splits::HoldOut(classes, *holdOut, seed, ids, 0, variables);
   if (leaveOut)
      return Stats::Splits::LeaveOut(classes, *leaveOut, ids, variables);
   return Stats::Splits::KFold(classes, folds, seed, ids, repeats, 0, variables);
}

} // namespace HepMargin
