#include "tmva/svm/VarTransform.h"

#include <TMVA/VariableTransformBase.h>

#include <cmath>
#include <ranges>

namespace HepMargin {

using Step = TMVA::VariableTransformBase;

void ReadVariables(const TMVA::Event &original, const TMVA::Event &transformed, const Svm::Preprocessing &preprocessing,
                   std::span<double> values)
{
   for (std::size_t k = 0; k < values.size(); ++k) {
      values[k] = original.GetValue(k);
      if (&transformed != &original && !preprocessing.IsMissing(values[k]) && !std::isinf(values[k]))
         values[k] = transformed.GetValue(k);
   }
}

bool MixesVariables(const TMVA::TransformationHandler &handler)
{
   for (const TObject *step : handler.GetTransformationList())
      if (const auto kind = static_cast<const Step *>(step)->GetVariableTransform();
          kind == TMVA::Types::kDecorrelated || kind == TMVA::Types::kPCA)
         return true;
   return false;
}

const TMVA::Event *RestoreTargets(const TMVA::TransformationHandler &handler, const TMVA::Event *event)
{
   std::vector<const Step *> steps;
   for (const TObject *object : handler.GetTransformationList()) {
      const auto *step = static_cast<const Step *>(object);
      UInt_t variables = 0, targets = 0, spectators = 0;
      step->CountVariableTypes(variables, targets, spectators);
      if (targets > 0)
         steps.push_back(step);
   }
   if (steps.size() < 2) // only the handler knows a step's class, as in N_Signal
      return handler.InverseTransform(event);
   constexpr int kAllClasses = -1;
   for (const Step *step : steps | std::views::reverse)
      event = step->InverseTransform(event, kAllClasses);
   return event;
}

} // namespace HepMargin
