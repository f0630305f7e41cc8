#include "tmva/crossvalidation/FoldData.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Random.h"
#include "hepmargin/core/Strings.h"
#include "tmva/plugin/OptionString.h"
#include "tmva/workarounds/DataSets.h"

#include <TMVA/DataSet.h>

#include <algorithm>
#include <ranges>

namespace HepMargin {

using TMVA::Types;

namespace {

const char *NormMode(TString splitOptions)
{
   std::string mode = "EqualNumEvents";
   for (const auto &[name, value] : ParsedOptionParts(splitOptions.ReplaceAll(" ", "")))
      if (EqualIgnoringCase(name, "NormMode"))
         mode = value;
   for (const char *known : {"None", "NumEvents", "EqualNumEvents"})
      if (EqualIgnoringCase(mode, known))
         return known;
   throw InputError("The loader has NormMode=", mode, ". Give None, NumEvents or EqualNumEvents.");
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
   CreateDataSetWithoutTrees(*this);
   SetNormalization(NormMode(original.GetSplitOptions()));
   for (const TMVA::Event &event : events)
      fYields[event.GetClass()] += event.GetOriginalWeight();

   const std::vector<double> factors = NormalisingFactors(train);
   Stats::Indices shuffled = train;
   Random(0).Shuffle(shuffled);
   SetEvents(Types::kTraining, shuffled, factors);
   // Some methods stop by watching the test sample, so that too holds only training events.
   constexpr std::size_t kWatched = 1000;
   shuffled.resize(std::min(kWatched, shuffled.size()));
   SetEvents(Types::kTesting, shuffled, factors);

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
      if (GetNormalization() == "NumEvents")
         factors[number] = counts[number] / sums[number];
      else if (GetNormalization() == "EqualNumEvents")
         factors[number] = counts[0] / sums[number];
   }
   return factors;
}

void FoldData::SetEvents(Types::ETreeType type, const Stats::Indices &chosen, const std::vector<double> &factors)
{
   std::vector<TMVA::Event *> copies; // which the data set will own
   for (const std::size_t i : chosen) {
      auto *copy = new TMVA::Event(fEvents[i]);
      copy->SetWeight(fEvents[i].GetOriginalWeight() * factors[fEvents[i].GetClass()]);
      copies.push_back(copy);
   }
   GetDataSet()->SetEventCollection(&copies, type);
}

void FoldData::SetTestEvents(const Stats::Indices &chosen)
{
   SetEvents(Types::kTesting, chosen, std::vector<double>(GetNClasses(), 1));
}

} // namespace HepMargin
