#include "tmva/crossvalidation/CrossValidationOptions.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace HepMargin {

namespace {

struct Option {
   std::string name, value;

   bool Is(std::string_view other) const { return EqualIgnoringCase(name, other); }

   unsigned Whole() const
   {
      const auto number = ParseNumber(value);
      if (!number || *number < 0 || *number >= 0x1p32 || *number != std::floor(*number))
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

   bool IsFirstOf(std::string_view first, std::string_view second) const
   {
      if (!EqualIgnoringCase(value, first) && !EqualIgnoringCase(value, second))
         throw InputError(name, " is \"", value, "\". Give ", first, " or ", second, ".");
      return EqualIgnoringCase(value, first);
   }
};

Option Parse(std::string text)
{
   std::erase_if(text, [](unsigned char letter) { return std::isspace(letter); });
   if (const std::size_t equals = text.find('='); equals != text.npos)
      return {text.substr(0, equals), text.substr(equals + 1)};
   return text.starts_with('!') ? Option{text.substr(1), "False"} : Option{text, "True"};
}

/// Options of TMVA::CrossValidation that change nothing here, so that its option strings carry over.
constexpr std::array kIdle = {"", "V", "Color", "DrawProgressBar", "ModelPersistence", "AnalysisType", "SplitType"};

} // namespace

CrossValidationOptions::CrossValidationOptions(const std::string &text)
{
   int schemes = 0;
   bool foldsGiven = false;
   for (const auto part : std::views::split(text, ':')) {
      const Option option = Parse({part.begin(), part.end()});
      if (option.Is("NumFolds") || option.Is("Repeats")) {
         (option.Is("Repeats") ? repeats : folds) = option.Whole();
         foldsGiven = true;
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
      } else if (std::ranges::none_of(kIdle, [&](const char *name) { return option.Is(name); })) {
         throw InputError("HepMargin::CrossValidation has no option ", option.name,
                          ". It has NumFolds, Repeats, HoldOut, LeaveOut, EventId (in place of SplitExpr), Seed, "
                          "NewEvents (in place of OutputEnsembling), Confidence and Silent.");
      }
   }
   if (schemes + foldsGiven > 1)
      throw InputError("The options \"", text,
                       "\" name two ways to split. Give one of NumFolds, HoldOut and LeaveOut.");
}

Stats::Splits CrossValidationOptions::MakeSplits(Stats::Values classes, Stats::EventIds ids) const
{
   if (holdOut)
      return Stats::Splits::HoldOut(classes, *holdOut, seed, ids);
   if (leaveOut)
      return Stats::Splits::LeaveOut(classes, *leaveOut, ids);
   return Stats::Splits::KFold(classes, folds, seed, ids, repeats);
}

} // namespace HepMargin
