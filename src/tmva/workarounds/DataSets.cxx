#include "tmva/workarounds/DataSets.h"

#include <TMVA/Event.h>

namespace HepMargin {

void CreateDataSetWithoutTrees(TMVA::DataSetInfo &data)
{
   // With no trees TMVA makes a data set as for a Reader, and then each variable needs an address.
   static Float_t unused = 0;
   for (TMVA::VariableInfo &variable : data.GetVariableInfos())
      variable.SetExternalLink(&unused);
   data.GetDataSet();
   for (TMVA::VariableInfo &variable : data.GetVariableInfos())
      variable.SetExternalLink(nullptr);
}

std::unique_ptr<TMVA::DataSet> DataSetOfZeros(const TMVA::DataSetInfo &data)
{
   const std::vector<Float_t> variables(data.GetNVariables()), targets(data.GetNTargets()),
      spectators(data.GetNSpectators());
   auto zeros = std::make_unique<TMVA::DataSet>(data);
   zeros->AddEvent(new TMVA::Event(variables, targets, spectators), TMVA::Types::kTraining);
   return zeros;
}

} // namespace HepMargin
