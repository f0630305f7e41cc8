#include "tmva/crossvalidation/FoldData.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "hepmargin/core/Strings.h"
#include "tmva/plugin/MethodInterface.h"

#include <TMVA/DataSet.h>

#include <algorithm>
#include <ranges>

namespace HepMargin {

using TMVA::Types;

namespace {

const char *NormMode(TString splitOptions)
{
   std::string mode = "EqualNumEvents";
   // TMVA marks the options that it has read with '~'.
   for (const auto &[name, value] : OptionParts(splitOptions.ReplaceAll(" ", "").ReplaceAll("~", "")))
      if (EqualIgnoringCase(name, "NormMode"))
         mode = value;
   for (const char *known : {"None", "NumEvents", "EqualNumEvents"})
      if (EqualIgnoringCase(mode, known))
         return known;
   throw InputError("The loader has NormMode=", mode, ". Give None, NumEvents or EqualNumEvents.");
}

/// With no trees TMVA makes a data set as for a Reader, and then each variable needs an address.
void MakeDataSet(TMVA::DataSetInfo &data)
{
   static Float_t unused = 0;
   for (TMVA::VariableInfo &variable : data.GetVariableInfos())
      variable.SetExternalLink(&unused);
   data.GetDataSet();
   for (TMVA::VariableInfo &variable : data.GetVariableInfos())
      variable.SetExternalLink(nullptr);
}

void SetRange(TMVA::VariableInfo &column, const std::ranges::range auto &values)
{
   const auto [low, high] = std::ranges::minmax(values);
   column.SetMin(low);
   column.SetMax(high);
}

} // namespace

FoldData::FoldData(const TMVA::DataSetInfo &original, const std::vector<TMVA::Event> &events,
                   const Stats::Indices &train)
   : DataSetInfo(original.GetName()), fLoader(original.GetName()), fEvents(events), fYields(original.GetNClasses())
{
   fLoader.AddDataSet(*this);
   GetVariableInfos() = original.GetVariableInfos();
   GetTargetInfos() = original.GetTargetInfos();
   GetSpectatorInfos() = original.GetSpectatorInfos();
   for (UInt_t number = 0; number < original.GetNClasses(); ++number)
      AddClass(original.GetClassInfo(number)->GetName());
   MakeDataSet(*this);
   SetNormalization(NormMode(original.GetSplitOptions()));
   for (const TMVA::Event &event : events)
      fYields[event.GetClass()] += event.GetOriginalWeight();

   const std::vector<double> factors = NormalisingFactors(train);
   Stats::Indices mixed = train;
   Random(0).Shuffle(mixed);
   SetEvents(Types::kTraining, mixed, factors);
   // Some methods stop by watching the test sample, so that too holds only training events.
   constexpr std::size_t kWatched = 1000;
   mixed.resize(std::min(kWatched, mixed.size()));
   SetEvents(Types::kTesting, mixed, factors);

   using std::views::transform;
   for (UInt_t k = 0; k < GetNVariables(); ++k)
      SetRange(GetVariableInfo(k), train | transform([&](std::size_t i) { return events[i].GetValue(k); }));
   for (UInt_t k = 0; k < GetNTargets(); ++k)
      SetRange(GetTargetInfo(k), train | transform([&](std::size_t i) { return events[i].GetTarget(k); }));
}

/// What NormMode multiplies each class's weights by.
std::vector<double> FoldData::NormalisingFactors(const Stats::Indices &train) const
{
   std::vector<double> counts(GetNClasses()), sums(GetNClasses()), factors(GetNClasses(), 1);
   for (const std::size_t i : train) {
      ++counts[fEvents[i].GetClass()];
      sums[fEvents[i].GetClass()] += fEvents[i].GetOriginalWeight();
   }
   for (std::size_t number = 0; number < sums.size(); ++number) {
      Stats::CheckTotal(sums[number], Text("the class ", GetClassInfo(number)->GetName(), " in one fold"));
      if (GetNormalization() != "None")
         factors[number] = counts[GetNormalization() == "EqualNumEvents" ? 0 : number] / sums[number];
   }
   return factors;
}

void FoldData::SetEvents(Types::ETreeType type, const Stats::Indices &chosen, const std::vector<double> &factors)
{
   std::vector<TMVA::Event *> copies; // which the data set will own
   for (const std::size_t i : chosen)
      copies.emplace_back(new TMVA::Event(fEvents[i]))
         ->SetWeight(fEvents[i].GetOriginalWeight() * factors[fEvents[i].GetClass()]);
   GetDataSet()->SetEventCollection(&copies, type);
}

void FoldData::SetTestEvents(const Stats::Indices &chosen)
{
   SetEvents(Types::kTesting, chosen, std::vector<double>(GetNClasses(), 1));
}

} // namespace HepMargin
