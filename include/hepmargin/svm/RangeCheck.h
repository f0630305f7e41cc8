#pragma once

#include "hepmargin/svm/Model.h"

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace HepMargin::Svm {

/// For each variable, how many events were unlike all the training events.
struct RangeCounts {
   /// A model is not refused on fewer events than this, so that it can be probed at a few points of any value.
   static constexpr std::int64_t kEventsToJudge = 100;

   std::int64_t events = 0;
   std::vector<std::int64_t> outside;      ///< beyond the range of the training, and so scored as if at its edge
   std::vector<std::int64_t> newlyMissing; ///< missing, in a variable that never was in training

   /// Throws an InputError if most events lie outside in one variable, as they do if it has another unit.
   void RequireMostInside(const ModelData &model, std::int64_t eventsToJudge = kEventsToJudge) const;

   /// A sentence for each kind of count that is not zero.
   std::vector<std::string> Describe(const ModelData &model) const;
};

/// Counts for a table of events. A model without Scale, or of format 1, has no range, and nothing lies outside it.
RangeCounts CountUnlikeTraining(const ModelData &model, TableView events);

/// The same for events that come one at a time, from any number of threads.
class RangeMonitor {
public:
   /// With `refuse`, Add throws once RangeCounts::RequireMostInside would.
   RangeMonitor(Model model, bool refuse);

   void Add(std::span<const double> event);
   RangeCounts Counts() const;
   std::vector<std::string> Describe() const { return Counts().Describe(fModel.Data()); }

private:
   Model fModel;
   bool fRefuse;
   std::atomic<std::int64_t> fEvents = 0;
   std::vector<std::atomic<std::int64_t>> fOutside, fNewlyMissing;
};

} // namespace HepMargin::Svm
