#include "hepmargin/svm/sample/Sample.h"

#include "hepmargin/core/Error.h"

#include <algorithm>
#include <cmath>

namespace HepMargin::Svm {

namespace {

void CheckShape(const Sample &sample)
{
   const std::size_t size = sample.events.rows, variables = sample.events.columns;
   if (size == 0 || variables == 0)
      throw InputError("The training sample is empty: it has ", size, " events and ", variables, " variables.");
   if (size > kMaxEvents || variables > kMaxVariables || sample.classes.size() > kMaxClasses)
      throw InputError("The sample has ", size, " events, ", variables, " variables and ", sample.classes.size(),
                       " classes. The limits are ", kMaxEvents, ", ", kMaxVariables, " and ", kMaxClasses, '.');
   if (sample.classes.size() == 1)
      throw InputError("The sample has only one class (", sample.classes[0], "). Give signal and background events.");
   if (sample.variables.size() != variables)
      throw InputError("There are ", variables, " variables, but ", sample.variables.size(), " names for them.");
   if (!sample.weights.empty() && sample.weights.size() != size)
      throw InputError("There are ", size, " events, but ", sample.weights.size(), " weights.");
   const bool hasTargets = sample.targets.rows == size && sample.targets.columns > 0;
   const bool hasLabels = sample.labels.size() == size;
   if (sample.IsRegression() ? !hasTargets : !hasLabels)
      throw InputError("There are ", size, " events, but not as many labels or targets.");
}

void CheckEvent(const Sample &sample, int event)
{
   const double weight = sample.WeightOf(event);
   if (!std::isfinite(weight))
      throw InputError("Event ", event, " has the weight ", weight, ". Weights must be finite.");
   if (weight == 0)
      return;
   for (std::size_t k = 0; k < sample.events.columns; ++k)
      if (std::isinf(sample.events[event][k]))
         throw InputError("Variable ", sample.variables[k], " is infinite in event ", event,
                          ". Cut such events, or mark the value as missing.");
   if (sample.IsRegression()) {
      if (!std::ranges::all_of(sample.targets[event], [](double target) { return std::isfinite(target); }))
         throw InputError("A target is infinite or NaN in event ", event, ". Cut such events.");
   } else if (sample.labels[event] < 0 || sample.labels[event] >= std::ssize(sample.classes)) {
      throw InputError("Event ", event, " has the label ", sample.labels[event], ", which names no class.");
   }
}

} // namespace

void CheckSample(const Sample &sample)
{
   CheckShape(sample);
   for (std::size_t event = 0; event < sample.events.rows; ++event)
      CheckEvent(sample, event);
}

} // namespace HepMargin::Svm
