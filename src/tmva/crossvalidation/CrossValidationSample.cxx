#include "tmva/crossvalidation/CrossValidationSample.h"

#include "hepmargin/core/Error.h"

#include <TError.h>

#include <algorithm>

namespace HepMargin {

using TMVA::Types;

namespace {

Types::EAnalysisType AnalysisOf(const TMVA::DataSetInfo &data)
{
   if (data.GetNTargets() > 0)
      return Types::kRegression;
   if (data.GetNClasses() == 2 && data.GetClassInfo("Signal"))
      return Types::kClassification;
   return Types::kMulticlass;
}

std::vector<std::string> OutputSuffixes(const TMVA::DataSetInfo &data, Types::EAnalysisType analysis)
{
   if (analysis == Types::kClassification || data.GetNTargets() == 1)
      return {""};
   std::vector<std::string> suffixes;
   if (analysis == Types::kRegression) {
      for (const TMVA::VariableInfo &target : data.GetTargetInfos())
         suffixes.push_back(Text("_", target.GetInternalName()));
   } else {
      for (UInt_t number = 0; number < data.GetNClasses(); ++number)
         suffixes.push_back(Text("_", data.GetClassInfo(number)->GetName()));
   }
   return suffixes;
}

double ClassOf(const TMVA::Event &event, const TMVA::DataSetInfo &data, Types::EAnalysisType analysis)
{
   if (analysis == Types::kClassification)
      return data.IsSignal(&event) ? 1 : 0;
   return event.GetClass();
}

double TruthOf(const TMVA::Event &event, std::size_t output, const TMVA::DataSetInfo &data,
               Types::EAnalysisType analysis)
{
   if (analysis == Types::kRegression)
      return event.GetTarget(output);
   if (analysis == Types::kMulticlass)
      return event.GetClass() == output ? 1 : 0;
   return ClassOf(event, data, analysis);
}

void WarnOfEqualEvents(TableView variables)
{
   const std::size_t distinct = Stats::CountDistinct(variables);
   if (2 * distinct < variables.rows)
      ::Warning("CrossValidation",
                "Only %zu of the %zu events differ in their variables. If they are different events, give the "
                "option EventId, so that the folds can tell them apart.",
                distinct, variables.rows);
}

} // namespace

CrossValidationSample::CrossValidationSample(TMVA::DataLoader &loader, const std::string &eventId)
   : LoadedEvents(loader, eventId), data(loader.GetDataSetInfo())
{
   if (data.GetNTargets() == 0 && data.GetNClasses() < 2)
      throw InputError("The loader ", loader.GetName(), " has one class and no target. Add a signal and a background.");
   analysis = AnalysisOf(data);
   outputs = OutputSuffixes(data, analysis);
   truth.resize(outputs.size());
   for (const TMVA::Event &event : events) {
      weight.push_back(event.GetOriginalWeight());
      classes.push_back(ClassOf(event, data, analysis));
      for (std::size_t k = 0; k < outputs.size(); ++k)
         truth[k].push_back(TruthOf(event, k, data, analysis));
   }
   Stats::CheckedWeights(weight, events.size());
   variables = Table(events.size(), data.GetNVariables());
   for (std::size_t i = 0; i < events.size(); ++i)
      std::ranges::copy(events[i].GetValues(), variables[i].begin());
   if (ids.empty())
      WarnOfEqualEvents(variables);
}

} // namespace HepMargin
