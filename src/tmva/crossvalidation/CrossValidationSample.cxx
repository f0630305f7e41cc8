#include "tmva/crossvalidation/CrossValidationSample.h"

#include "hepmargin/core/Error.h"

#include <TError.h>

#include <map>

namespace HepMargin {

using TMVA::Types;

CrossValidationSample::CrossValidationSample(TMVA::DataLoader &loader, const std::string &eventId)
   : LoadedEvents(loader, eventId), data(loader.GetDataSetInfo())
{
   if (data.GetNTargets() == 0 && data.GetNClasses() < 2)
      throw InputError("The loader ", loader.GetName(), " has one class and no target. Add a signal and a background.");
   const bool twoClasses = data.GetNClasses() == 2 && data.GetClassInfo("Signal");
   analysis = data.GetNTargets() > 0 ? Types::kRegression : twoClasses ? Types::kClassification : Types::kMulticlass;
   if (analysis == Types::kClassification)
      outputs = {""};
   for (const TMVA::VariableInfo &target : data.GetTargetInfos())
      outputs.push_back(data.GetNTargets() > 1 ? Text("_", target.GetInternalName()) : "");
   for (UInt_t number = 0; analysis == Types::kMulticlass && number < data.GetNClasses(); ++number)
      outputs.push_back(Text("_", data.GetClassInfo(number)->GetName()));

   truth.resize(outputs.size());
   for (const TMVA::Event &event : events) {
      weight.push_back(event.GetOriginalWeight());
      classes.push_back(analysis == Types::kClassification ? data.IsSignal(&event) : event.GetClass());
      for (std::size_t k = 0; k < outputs.size(); ++k)
         truth[k].push_back(IsRegression() ? event.GetTarget(k) : classes.back() == (twoClasses ? 1 : k));
   }
   Stats::CheckedWeights(weight, events.size());
}

Stats::Splits
CrossValidationSample::Split(const std::function<Stats::Splits(Stats::Values, Stats::EventIds)> &make) const
{
   if (!ids.empty())
      return make(classes, ids);
   std::map<std::vector<Float_t>, std::size_t> distinct;
   Stats::Indices leader;
   std::vector<double> leaderClasses;
   for (std::size_t i = 0; i < events.size(); ++i) {
      const auto [entry, isNew] = distinct.try_emplace(events[i].GetValues(), distinct.size());
      leader.push_back(entry->second);
      if (isNew)
         leaderClasses.push_back(classes[i]);
   }
   if (2 * distinct.size() < events.size())
      ::Warning("CrossValidation",
                "Only %zu of the %zu events differ in their variables, and equal ones share a fold. If they are "
                "different events, give the option EventId.",
                distinct.size(), events.size());
   return make(leaderClasses, Stats::EventIds()).Following(leader);
}

} // namespace HepMargin
