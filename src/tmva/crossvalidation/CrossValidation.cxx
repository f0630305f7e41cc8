#include "hepmargin/tmva/CrossValidation.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "hepmargin/core/TimeLeft.h"
#include "tmva/crossvalidation/CrossValidationOptions.h"
#include "tmva/crossvalidation/DraftFolder.h"
#include "tmva/crossvalidation/FoldTrainer.h"
#include "tmva/crossvalidation/MethodCrossValidated.h"
#include "tmva/crossvalidation/ResultTrees.h"

#include <TFile.h>
#include <TMVA/Config.h>
#include <TMVA/Reader.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>

namespace HepMargin {

using TMVA::Types;

namespace {

void CheckMethod(const std::string &method)
{
   if (!IsKnownMethod(method))
      throw InputError("TMVA has no method \"", method, "\". Give a name such as KernelSVM, BDT or MLP.");
   if (method == "Cuts" || method == "Category" || method == "CrossValidation")
      throw InputError("The method ", method, " cannot be cross-validated: it needs more than an option string.");
}

/// What the folds' models give for one of a method's outputs.
struct OutputScores {
   std::vector<std::vector<double>> test; ///< for each split, of its test events
   std::vector<double> train;             ///< for each event, from a model that trained on it; NaN if there is none
};

void AddScores(FoldTrainer &trained, const Stats::Splits &splits, std::size_t index, std::vector<OutputScores> &scores)
{
   const Stats::Indices revisited = splits.Revisited(index);
   const auto test = trained.Score(splits.At(index).test);
   const auto train = trained.Score(revisited);
   for (std::size_t k = 0; k < scores.size(); ++k) {
      scores[k].test.push_back(test[k]);
      for (std::size_t n = 0; n < revisited.size(); ++n)
         scores[k].train[revisited[n]] = train[k][n];
   }
}

void PrintJackknifePoint(const std::string &method, const std::string &parameter, double value,
                         const std::string &merit, const Stats::JackknifePoint &point)
{
   std::printf("%s %s=%g: %s %.3f ± %.3f in training, %.3f ± %.3f in validation\n", method.c_str(), parameter.c_str(),
               value, merit.c_str(), point.train.value, point.train.error, point.validation.value,
               point.validation.error);
}

/// Tells now and then how long the remaining fits will take.
class FitCounter {
public:
   FitCounter(std::size_t fits, bool silent) : fFits(fits), fSilent(silent) {}

   void CountOne()
   {
      ++fDone;
      const auto line = fTimeLeft.Line(static_cast<double>(fDone) / fFits);
      if (fSilent || !line || fDone == fFits)
         return;
      std::printf("Cross-validating: %zu of %zu fits, %s\n", fDone, fFits, line->c_str());
      std::fflush(stdout);
   }

private:
   std::size_t fFits, fDone = 0;
   bool fSilent;
   TimeLeft fTimeLeft;
};

PluginMethod &KFoldMethod(TMVA::Reader &reader, const std::string &tag)
{
   auto *method = dynamic_cast<PluginMethod *>(reader.FindMVA(tag));
   if (!method)
      throw InputError("The Reader has no cross-validated method \"", tag, "\". Book its weight file first.");
   return *method;
}

/// A negative id counts modulo 2⁶⁴, as it does in training.
template <class Integer>
void Bind(TMVA::Reader &reader, const std::string &tag, const Integer *id)
{
   if (!id)
      throw InputError("BindEventId needs the address of the event id, but got a null pointer.");
   KFoldMethod(reader, tag).BindEventId([id] { return static_cast<std::uint64_t>(*id); });
}

} // namespace

struct CrossValidation::State {
   std::string job;
   TMVA::DataLoader &loader;
   TFile *output;
   CrossValidationOptions options;
   std::vector<Booking> bookings = {};
   std::vector<CrossValidationResult> results = {};
   FitCounter counter = {0, true};

   TDirectory &Folder() const
   {
      TDirectory *folder = output->IsWritable() ? output->mkdir(loader.GetName(), "", true) : nullptr;
      if (!folder)
         throw OutputError("The output file ", output->GetName(), " is not open for writing.");
      return *folder;
   }

   /// The weight file that a Reader books. Leave-p-out has too many models to keep, and so has none.
   std::string MainFile(const Booking &booking) const
   {
      if (options.leaveOut)
         return "";
      const auto &names = TMVA::gConfig().GetIONames();
      return std::filesystem::path(names.fWeightFileDirPrefix.Data()) / loader.GetName() / names.fWeightFileDir.Data() /
             Text(job, "_", booking.title, ".", names.fWeightFileExtension, ".xml");
   }

   /// Whether each fold has a weight file, which the main one names. A hold-out's one model is itself the main file.
   bool KeepsFolds(const Stats::Splits &splits) const { return !options.leaveOut && splits.Count() > 1; }

   std::vector<OutputScores> TrainFolds(const Booking &booking, const CrossValidationSample &sample,
                                        const Stats::Splits &splits, const std::filesystem::path &folder);
   std::vector<OutputScores> TrainAndSave(const Booking &booking, const CrossValidationSample &sample,
                                          const Stats::Splits &splits);
   CrossValidationResult Summarise(const CrossValidationSample &sample, const Stats::Splits &splits, std::size_t k,
                                   const OutputScores &scores) const;
};

/// The weight files go to `folder`, unless that is empty.
std::vector<OutputScores> CrossValidation::State::TrainFolds(const Booking &booking,
                                                             const CrossValidationSample &sample,
                                                             const Stats::Splits &splits,
                                                             const std::filesystem::path &folder)
{
   std::vector<OutputScores> scores(sample.outputs.size(), {{}, std::vector<double>(splits.Events(), NAN)});
   MethodCrossValidated::Ensemble ensemble;
   if (KeepsFolds(splits)) {
      ensemble.choice.emplace(sample.variables, sample.ids, options.eventId, splits.HeldOutBy(), splits.Count());
      ensemble.choice->SetAveragesNew(options.averageNew);
      ensemble.choice->RequireModelForEach();
   }
   for (std::size_t index = 0; index < splits.Count(); ++index) {
      Booking ofFold = booking;
      if (KeepsFolds(splits))
         ofFold.title += Text("_fold", index + 1);
      FoldTrainer trained(job, sample, ofFold, splits.At(index).train, folder);
      if (output && index == 0)
         trained.WriteTuning(Folder(), ofFold.title);
      AddScores(trained, splits, index, scores);
      counter.CountOne();
      if (!KeepsFolds(splits))
         continue;

      ensemble.type = trained.Type();
      ensemble.files.push_back(std::filesystem::path(trained.WeightFile()).filename());
      if (index + 1 == splits.Count()) { // the main file describes its variables by the last fold's data set
         MethodCrossValidated method(job, booking.title, trained.Data());
         method.Save(ensemble, sample.analysis, folder / std::filesystem::path(MainFile(booking)).filename());
      }
   }
   return scores;
}

std::vector<OutputScores> CrossValidation::State::TrainAndSave(const Booking &booking,
                                                               const CrossValidationSample &sample,
                                                               const Stats::Splits &splits)
{
   const std::string mainFile = MainFile(booking);
   if (mainFile.empty())
      return TrainFolds(booking, sample, splits, "");

   DraftFolder draft(mainFile);
   // ROOT's Python methods write their models in place, and an earlier list of events must never meet those.
   std::error_code absent;
   if (IsPythonMethod(booking.method))
      std::filesystem::remove(mainFile, absent);
   std::vector<OutputScores> scores = TrainFolds(booking, sample, splits, draft.Path());
   draft.Publish();
   return scores;
}

/// The figures of output k.
CrossValidationResult CrossValidation::State::Summarise(const CrossValidationSample &sample,
                                                        const Stats::Splits &splits, std::size_t k,
                                                        const OutputScores &scores) const
{
   const Stats::Merit merit(sample.IsRegression() ? "RMSE" : "AUC");
   CrossValidationResult result(Stats::Summarise(sample.truth[k], sample.weight, splits, scores.test, merit));
   result.meritName = merit.Name();
   result.truth = sample.truth[k];
   result.weight = sample.weight;
   result.trainScore = scores.train;
   result.verdict = Stats::TestGeneralisation(result.truth, result.trainScore, result.score, result.weight,
                                              options.confidence, sample.IsRegression());
   if (KeepsFolds(splits) && !sample.IsRegression()) {
      const Stats::Significance ams = Stats::Merit("AMS").AsSignificance();
      result.ams = Stats::OutOfFoldCut(result.truth, result.score, result.weight, result.fold, ams);
   }
   return result;
}

CrossValidation::CrossValidation(const std::string &job, TMVA::DataLoader *loader, const std::string &options)
   : CrossValidation(job, loader, nullptr, options)
{
}

CrossValidation::CrossValidation(const std::string &job, TMVA::DataLoader *loader, TFile *output,
                                 const std::string &options)
{
   if (!loader)
      throw InputError("HepMargin::CrossValidation needs a DataLoader, but got a null pointer.");
   fState = std::make_unique<State>(job, *loader, output, CrossValidationOptions(options));
   if (output)
      fState->Folder(); // so that a file that cannot be written is found before any training
}

CrossValidation::~CrossValidation() = default;

void CrossValidation::BookMethod(const std::string &method, const std::string &title, const std::string &options)
{
   CheckMethod(method);
   const bool usable = !title.empty() && title.find_first_of("/:[]") == title.npos;
   const bool taken = std::ranges::count(fState->bookings, title, &Booking::title) > 0;
   if (!usable || taken)
      throw InputError("The title \"", title,
                       "\" cannot name a file and a branch. Give each method its own, without any of /:[].");
   fState->bookings.push_back({method, title, options});
}

void CrossValidation::BookMethod(Types::EMVA method, const std::string &title, const std::string &options)
{
   BookMethod(Types::Instance().GetMethodName(method).Data(), title, options);
}

void CrossValidation::Evaluate()
{
   State &state = *fState;
   if (state.bookings.empty())
      throw InputError("No method is booked, so there is nothing to cross-validate. Call BookMethod first.");
   if (state.output)
      RefuseToReplaceFactoryTrees(state.Folder());
   const CrossValidationSample sample(state.loader, state.options.eventId);
   const Stats::Splits splits = state.options.MakeSplits(sample.classes, sample.ids, sample.variables);
   state.counter = FitCounter(state.bookings.size() * splits.Count(), state.options.silent);
   state.results.clear();
   for (const Booking &booking : state.bookings) {
      const std::vector<OutputScores> scores = state.TrainAndSave(booking, sample, splits);
      for (std::size_t k = 0; k < scores.size(); ++k) {
         CrossValidationResult result = state.Summarise(sample, splits, k, scores[k]);
         result.title = booking.title + sample.outputs[k];
         result.weightFile = state.MainFile(booking);
         if (!state.options.silent)
            result.Print();
         state.results.push_back(std::move(result));
      }
   }
   if (state.output)
      WriteResultTrees(state.Folder(), sample.data, sample.events, state.results);
}

const std::vector<CrossValidationResult> &CrossValidation::GetResults() const
{
   if (fState->results.empty())
      throw InputError("There are no results yet. Book a method and call Evaluate first.");
   return fState->results;
}

std::vector<Stats::JackknifePoint> CrossValidation::Jackknife(const std::string &method, const std::string &options,
                                                              const std::string &parameter,
                                                              const std::vector<double> &values, unsigned strata,
                                                              const std::string &merit)
{
   State &state = *fState;
   CheckMethod(method);
   const Stats::Merit figure(merit);
   const CrossValidationSample sample(state.loader, state.options.eventId);
   if (values.empty())
      throw InputError("The jackknife has no values of ", parameter, " to try. Give at least one.");
   if (sample.outputs.size() > 1 || figure.IsRegression() != sample.IsRegression())
      throw InputError("The jackknife cannot use ", figure.Name(),
                       " here. It takes two classes, or one regression target with RMSE.");
   const Stats::Splits splits =
      Stats::Splits::Jackknife(sample.classes, strata, state.options.seed, sample.ids, sample.variables);
   FitCounter counter(values.size() * splits.Count(), state.options.silent);

   std::vector<Stats::JackknifePoint> points;
   for (const double value : values) {
      const Booking booking{method, "jackknife", Text(options, ":", parameter, "=", FormatNumber(value))};
      std::vector<Stats::SplitScores> scores;
      for (std::size_t index = 0; index < splits.Count(); ++index) {
         const Stats::Split split = splits.At(index);
         FoldTrainer trained(state.job, sample, booking, split.train);
         scores.push_back({trained.Score(split.train)[0], trained.Score(split.test)[0]});
         counter.CountOne();
      }
      points.push_back(Stats::Jackknife(sample.truth[0], sample.weight, splits, scores, figure));
      if (!state.options.silent)
         PrintJackknifePoint(method, parameter, value, figure.Name(), points.back());
   }
   if (state.output)
      WriteJackknife(state.Folder(), Text(figure.Name(), ":", method, " ", parameter), values, points);
   return points;
}

void CrossValidation::BindEventId(TMVA::Reader &reader, const std::string &tag, const unsigned long long *id)
{
   Bind(reader, tag, id);
}

void CrossValidation::BindEventId(TMVA::Reader &reader, const std::string &tag, const long long *id)
{
   Bind(reader, tag, id);
}

void CrossValidation::BindEventId(TMVA::Reader &reader, const std::string &tag, const unsigned long *id)
{
   Bind(reader, tag, id);
}

void CrossValidation::BindEventId(TMVA::Reader &reader, const std::string &tag, const long *id)
{
   Bind(reader, tag, id);
}

void CrossValidation::BindEventId(TMVA::Reader &reader, const std::string &tag, const unsigned *id)
{
   Bind(reader, tag, id);
}

void CrossValidation::BindEventId(TMVA::Reader &reader, const std::string &tag, const int *id)
{
   Bind(reader, tag, id);
}

void CrossValidation::AverageFolds(TMVA::Reader &reader, const std::string &tag)
{
   KFoldMethod(reader, tag).AverageFolds();
}

void CrossValidationResult::Print() const
{
   std::printf("%s: %s = %.4f ± %.4f\n", title.c_str(), meritName.c_str(), merit.value, merit.error);
   if (foldMerit.size() > 1) {
      constexpr std::size_t kMostShown = 20;
      std::printf("   folds:");
      for (std::size_t i = 0; i < std::min(foldMerit.size(), kMostShown); ++i)
         std::printf(" %.4f", foldMerit[i].value);
      std::printf("%s (spread %.4f)\n", foldMerit.size() > kMostShown ? " ..." : "", spread);
   }
   if (ams)
      std::printf("   AMS = %.3f ± %.3f, with the cut chosen out of fold\n", ams->significance.value,
                  ams->significance.error);
   std::printf("   %s\n", verdict.text.c_str());
   std::fflush(stdout);
}

} // namespace HepMargin
