#include "hepmargin/svm/kfold/Ensemble.h"

#include "hepmargin/core/Error.h"

#include <algorithm>

namespace HepMargin::Svm {

namespace {

/// Folds are evaluated on copies of this many of their events at a time.
constexpr std::size_t kEventsPerBatch = 1 << 16;

void CheckAlike(const std::vector<WeightFile> &folds, const Stats::SeenEvents &seen)
{
   if (folds.size() < 2 || folds.size() != seen.models)
      throw InputError("There are ", folds.size(), " models for ", seen.models, " folds, and at least 2 are needed.");
   const ModelData &first = folds.front().model.Data();
   CheckWidth(first, seen.variables);
   for (const WeightFile &fold : folds) {
      const ModelData &data = fold.model.Data();
      const bool sameOutputs = fold.classes == folds.front().classes && data.machines.size() == first.machines.size();
      if (data.variables != first.variables || data.classes != first.classes || !sameOutputs)
         throw InputError("The folds' models differ in their variables, classes or targets.");
   }
}

Model RangeOfAll(const std::vector<WeightFile> &folds, const Stats::SeenEvents &seen)
{
   CheckAlike(folds, seen);
   const Model &first = folds.front().model;
   if (!first.Data().transformations.empty()) // each fold then has its own coordinates
      return first;
   std::vector<Scaling> scalings = first.Data().preprocessing.Scalings();
   for (const WeightFile &fold : folds)
      for (std::size_t k = 0; k < scalings.size(); ++k) {
         const Scaling &own = fold.model.Data().preprocessing.Scalings()[k];
         scalings[k].lowest = std::min(scalings[k].lowest, own.lowest);
         scalings[k].highest = std::max(scalings[k].highest, own.highest);
         scalings[k].flag = std::max(scalings[k].flag, own.flag);
      }
   ModelData data = first.Data();
   data.preprocessing = {scalings, data.preprocessing.Missing()};
   data.machines.clear();
   return Model(std::move(data));
}

void RefuseId()
{
   throw InputError("The weight file holds a single model, which takes no event id.");
}

/// Here, and not in a fold's model, an event has the number that the user knows.
void RefuseInfinite(const ModelData &model, TableView events)
{
   CheckWidth(model, events.columns);
   for (std::size_t i = 0; i < events.rows; ++i)
      CheckFinite(model, events[i], i);
}

} // namespace

Ensemble::Ensemble(WeightFile single) : fFolds{std::move(single)}, fRangeModel(First().model) {}

Ensemble::Ensemble(std::vector<WeightFile> folds, Stats::FoldChoice choice)
   : fFolds(std::move(folds)), fChoice(std::move(choice)), fRangeModel(RangeOfAll(fFolds, fChoice->Seen()))
{
   fChoice->RequireModelForEach();
}

void Ensemble::AverageFolds(bool average)
{
   if (!fChoice)
      throw InputError("The weight file holds a single model, so there are no folds to average.");
   fChoice->SetAveragesNew(average);
}

void Ensemble::Response(std::span<const double> event, std::optional<std::uint64_t> id,
                        std::span<double> response) const
{
   if (!fChoice) {
      if (id)
         RefuseId();
      First().model.Response(event, response);
      return;
   }
   const std::span<const int> chosen = fChoice->ModelsFor(event, id);
   fFolds[chosen.front()].model.Response(event, response);
   thread_local std::vector<double> ofFold;
   ofFold.resize(response.size());
   for (const int fold : chosen.subspan(1)) {
      fFolds[fold].model.Response(event, ofFold);
      for (std::size_t k = 0; k < response.size(); ++k)
         response[k] += ofFold[k];
   }
   for (double &value : response)
      value /= chosen.size();
}

template <class Evaluate>
Table Ensemble::MeanOfChosen(TableView events, Stats::EventIds ids, const ProgressCallback &progress,
                             Evaluate evaluate) const
{
   if (!fChoice && !ids.empty())
      RefuseId();
   if (!fChoice || events.rows == 0)
      return evaluate(First().model, events, progress);
   RefuseInfinite(First().model.Data(), events);
   const std::vector<Stats::Indices> eventsOf = fChoice->EventsOfModels(events, ids);
   double done = 0, total = 0;
   for (const Stats::Indices &ofFold : eventsOf)
      total += ofFold.size();

   Table means;
   std::vector<int> counts(events.rows);
   for (std::size_t fold = 0; fold < fFolds.size(); ++fold)
      for (std::size_t begin = 0; begin < eventsOf[fold].size(); begin += kEventsPerBatch) {
         const std::size_t end = std::min(begin + kEventsPerBatch, eventsOf[fold].size());
         const std::vector<int> rows(eventsOf[fold].begin() + begin, eventsOf[fold].begin() + end);
         const auto progressOfAll = [&](Status status) {
            status.done = (done + status.done * rows.size()) / total;
            if (progress)
               progress(status);
         };
         const Table results = evaluate(fFolds[fold].model, SelectRows(events, rows), progressOfAll);
         if (means.Rows() == 0)
            means = Table(events.rows, results.Columns());
         for (std::size_t n = 0; n < rows.size(); ++n) {
            ++counts[rows[n]];
            for (std::size_t k = 0; k < results.Columns(); ++k)
               means[rows[n]][k] += results[n][k];
         }
         done += rows.size();
         progressOfAll({});
      }
   for (std::size_t i = 0; i < events.rows; ++i)
      for (double &value : means[i])
         value /= counts[i];
   return means;
}

Table Ensemble::Response(TableView events, Stats::EventIds ids, unsigned threads,
                         const ProgressCallback &progress) const
{
   return MeanOfChosen(events, ids, progress, [&](const Model &model, TableView some, const ProgressCallback &report) {
      return model.Response(some, threads, report);
   });
}

Table Ensemble::Decision(TableView events, Stats::EventIds ids, unsigned threads,
                         const ProgressCallback &progress) const
{
   return MeanOfChosen(events, ids, progress, [&](const Model &model, TableView some, const ProgressCallback &report) {
      return model.Decision(some, threads, report);
   });
}

} // namespace HepMargin::Svm
