#include "tmva/workarounds/InverseTransform.h"

#include <TMVA/VariableTransformBase.h>

#include <ranges>

namespace HepMargin {

namespace {

using Step = TMVA::VariableTransformBase;

std::vector<const Step *> StepsOnTargets(const TMVA::TransformationHandler &handler)
{
   std::vector<const Step *> steps;
   for (const TObject *object : handler.GetTransformationList()) {
      const auto *step = static_cast<const Step *>(object);
      UInt_t variables = 0, targets = 0, spectators = 0;
      step->CountVariableTypes(variables, targets, spectators);
      if (targets > 0)
         steps.push_back(step);
   }
   return steps;
}

} // namespace

const TMVA::Event *RestoreTargets(const TMVA::TransformationHandler &handler, const TMVA::Event *event)
{
   const std::vector<const Step *> steps = StepsOnTargets(handler);
   if (steps.size() < 2) // only the handler knows a step's class, as in N_Signal
      return handler.InverseTransform(event);
   constexpr int kAllClasses = -1;
   for (const Step *step : std::views::reverse(steps))
      event = step->InverseTransform(event, kAllClasses);
   return event;
}

} // namespace HepMargin
