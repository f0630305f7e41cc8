#include "hepmargin/svm/RangeCheck.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"

namespace HepMargin::Svm {

namespace {

/// Adds one event to counters of either kind, and returns whether it lies outside.
template <class Counter>
bool Count(const ModelData &model, std::span<const double> event, std::vector<Counter> &outside,
           std::vector<Counter> &newlyMissing)
{
   const std::span<const double> values = Transformed(model, event);
   bool isOutside = false;
   for (std::size_t k = 0; k < values.size(); ++k) {
      const Scaling &scaling = model.preprocessing.Scalings()[k];
      if (scaling.factor == 0) // the model ignores it
         continue;
      if (model.preprocessing.IsMissing(k, values[k])) {
         if (scaling.flag == 0)
            ++newlyMissing[k];
      } else if (scaling.IsOutside(values[k])) {
         ++outside[k];
         isOutside = true;
      }
   }
   return isOutside;
}

/// As in "mass in 3, pt in 1".
std::string ListCounts(const std::vector<std::string> &variables, const std::vector<std::int64_t> &counts)
{
   std::vector<std::string> entries;
   for (std::size_t k = 0; k < counts.size(); ++k)
      if (counts[k] > 0)
         entries.push_back(Text(variables[k], " in ", counts[k]));
   return Listed(entries);
}

} // namespace

void RangeCounts::RequireMostInside(const ModelData &model, std::int64_t eventsToJudge) const
{
   if (events < eventsToJudge)
      return;
   for (std::size_t k = 0; k < outside.size(); ++k) {
      if (2 * outside[k] <= events)
         continue;
      const Scaling &scaling = model.preprocessing.Scalings()[k];
      throw InputError("In ", outside[k], " of ", events, " events, ", model.variables[k],
                       " lies outside the range of the training, ", scaling.lowest, " to ", scaling.highest,
                       model.transformations.empty() ? "" : " after VarTransform",
                       ". Check its unit. To score such events at the edge of the range, set AllowOutside "
                       "(allow_outside in Python, --allow-outside in svm apply).");
   }
}

std::vector<std::string> RangeCounts::Describe(const ModelData &model) const
{
   std::vector<std::string> sentences;
   const std::string beyond = ListCounts(model.variables, outside);
   if (!beyond.empty())
      sentences.push_back(
         Text("Outside the range of the training, and scored as at its edge: ", beyond, " of ", events, " events."));
   const std::string missing = ListCounts(model.variables, newlyMissing);
   if (!missing.empty())
      sentences.push_back(
         Text("Missing, as it never was in training, and taken as the mean: ", missing, " of ", events, " events."));
   return sentences;
}

RangeCounts CountUnlikeTraining(const ModelData &model, TableView events)
{
   CheckWidth(model, events.columns);
   RangeCounts counts;
   counts.events = events.rows;
   counts.outside.resize(events.columns);
   counts.newlyMissing.resize(events.columns);
   for (std::size_t i = 0; i < events.rows; ++i)
      Count(model, events[i], counts.outside, counts.newlyMissing);
   return counts;
}

RangeMonitor::RangeMonitor(Model model, bool refuse)
   : fModel(std::move(model)), fRefuse(refuse), fOutside(fModel.Data().variables.size()),
     fNewlyMissing(fModel.Data().variables.size())
{
}

void RangeMonitor::Add(std::span<const double> event)
{
   CheckWidth(fModel.Data(), event.size());
   ++fEvents;
   const bool isOutside = Count(fModel.Data(), event, fOutside, fNewlyMissing);
   if (isOutside && fRefuse)
      Counts().RequireMostInside(fModel.Data());
}

RangeCounts RangeMonitor::Counts() const
{
   RangeCounts counts;
   counts.outside.assign(fOutside.begin(), fOutside.end());
   counts.newlyMissing.assign(fNewlyMissing.begin(), fNewlyMissing.end());
   counts.events = fEvents; // read last, so that other threads cannot make a count exceed it
   return counts;
}

} // namespace HepMargin::Svm
