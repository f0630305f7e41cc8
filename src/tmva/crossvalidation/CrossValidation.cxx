#include "hepmargin/tmva/CrossValidation.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "tmva/crossvalidation/CrossValidationOptions.h"
#include "tmva/crossvalidation/DraftFolder.h"
#include "tmva/crossvalidation/FoldTrainer.h"
#include "tmva/crossvalidation/MethodCrossValidated.h"
#include "tmva/crossvalidation/ResultTrees.h"

#include <TFile.h>
#include <TMVA/ClassifierFactory.h>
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
   if (std::ranges::count(TMVA::ClassifierFactory::Instance().List(), method) == 0)
      throw InputError("TMVA has no method \"", method, "\". Give a name such as KernelSVM, BDT or MLP.");
   if (method == "Cuts" || method == "Category" || method == "CrossValidation")
      throw InputError("The method ", method, " cannot be cross-validated: it needs more than an option string.");
}

} // namespace

struct CrossValidation::State {
   std::string job;
   TMVA::DataLoader &loader;
   TFile *output;
   CrossValidationOptions options;
   std::vector<Booking> bookings = {};
   std::vector<CrossValidationResult> results = {};

   TDirectory &Folder() const
   {
      TDirectory *folder = output->IsWritable() ? output->mkdir(loader.GetName(), "", true) : nullptr;
      if (!folder)
         throw OutputError("The output file ", output->GetName(), " is not open for writing.");
      return *folder;
   }

   std::string MainFile(const Booking &booking) const
   {
      const auto &names = TMVA::gConfig().GetIONames();
      return std::filesystem::path(names.fWeightFileDirPrefix.Data()) / loader.GetName() / names.fWeightFileDir.Data() /
             Text(job, "_", booking.title, ".", names.fWeightFileExtension, ".xml");
   }

   std::vector<CrossValidationResult> Run(const Booking &booking, const CrossValidationSample &sample,
                                          const Stats::Splits &splits);
};

std::vector<CrossValidationResult>
CrossValidation::State::Run(const Booking &booking, const CrossValidationSample &sample, const Stats::Splits &splits)
{
   const bool keep = !options.leaveOut, ensemble = keep && splits.Count() > 1;
   const std::filesystem::path mainFile = keep ? MainFile(booking) : "";
   std::optional<DraftFolder> draft;
   if (keep)
      draft.emplace(mainFile);
   // ROOT's Python methods write their models in place, and an earlier list of events must never meet those.
   if (std::error_code absent; booking.method.starts_with("Py"))
      std::filesystem::remove(mainFile, absent);

   const std::size_t outputs = sample.outputs.size();
   std::vector<std::vector<std::vector<double>>> testScores(outputs);
   std::vector<std::vector<double>> trainScores(outputs, std::vector<double>(splits.Events(), NAN));
   MethodCrossValidated::Ensemble models{"", {}, options.averageNew, {}};
   for (std::size_t index = 0; index < splits.Count(); ++index) {
      const Stats::Split split = splits.At(index);
      const Booking ofFold{booking.method, booking.title + (ensemble ? Text("_fold", index + 1) : ""), booking.options};
      FoldTrainer trained(job, sample, ofFold, split.train, draft ? draft->Path() : "");
      if (output && index == 0)
         trained.WriteTuning(Folder(), ofFold.title);
      const Stats::Indices revisited = splits.Revisited(index);
      const auto unseen = trained.Score(split.test), seen = trained.Score(revisited);
      for (std::size_t k = 0; k < outputs; ++k) {
         testScores[k].push_back(unseen[k]);
         for (std::size_t i = 0; i < revisited.size(); ++i)
            trainScores[k][revisited[i]] = seen[k][i];
      }
      if (ensemble) {
         models.type = trained.Type();
         models.files.push_back(std::filesystem::path(trained.WeightFile()).filename());
      }
      if (ensemble && index + 1 == splits.Count()) {
         models.seen = SeenEvents(sample.events, sample.ids, splits);
         MethodCrossValidated(job, booking.title, trained.Data())
            .Save(models, sample.analysis, draft->Path() / mainFile.filename());
      }
   }
   if (draft)
      draft->Publish();

   const Stats::Merit merit(sample.IsRegression() ? "RMSE" : "AUC");
   std::vector<CrossValidationResult> found;
   for (std::size_t k = 0; k < outputs; ++k) {
      const auto &truth = sample.truth[k];
      auto &result = found.emplace_back(Stats::Summarise(truth, sample.weight, splits, testScores[k], merit));
      result.title = booking.title + sample.outputs[k];
      result.meritName = merit.Name();
      result.weightFile = mainFile;
      result.truth = truth;
      result.weight = sample.weight;
      result.trainScore = trainScores[k];
      result.verdict = Stats::TestGeneralisation(truth, result.trainScore, result.score, result.weight,
                                                 options.confidence, sample.IsRegression());
      if (ensemble && !sample.IsRegression())
         result.ams =
            Stats::OutOfFoldCut(truth, result.score, result.weight, result.fold, Stats::Merit("AMS").AsSignificance());
   }
   return found;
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
      fState->Folder();
}

CrossValidation::~CrossValidation() = default;

void CrossValidation::BookMethod(const std::string &method, const std::string &title, const std::string &options)
{
   CheckMethod(method);
   if (title.empty() || title.find_first_of("/:[]") != title.npos ||
       std::ranges::count(fState->bookings, title, &Booking::title))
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
   const Stats::Splits splits =
      sample.Split([&](Stats::Values classes, Stats::EventIds ids) { return state.options.MakeSplits(classes, ids); });
   state.results.clear();
   for (const Booking &booking : state.bookings) {
      for (CrossValidationResult &result : state.Run(booking, sample, splits)) {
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
   const Stats::Splits splits = sample.Split([&](Stats::Values classes, Stats::EventIds ids) {
      return Stats::Splits::Jackknife(classes, strata, state.options.seed, ids);
   });

   std::vector<Stats::JackknifePoint> points;
   for (const double value : values) {
      const Booking booking{method, "jackknife", Text(options, ":", parameter, "=", FormatNumber(value))};
      std::vector<Stats::SplitScores> scores;
      for (std::size_t index = 0; index < splits.Count(); ++index) {
         const Stats::Split split = splits.At(index);
         FoldTrainer trained(state.job, sample, booking, split.train);
         scores.push_back({trained.Score(split.train)[0], trained.Score(split.test)[0]});
      }
      const auto &[train, validation, gap] =
         points.emplace_back(Stats::Jackknife(sample.truth[0], sample.weight, splits, scores, figure));
      if (!state.options.silent)
         std::printf("%s %s=%g: %s %.3f ± %.3f in training, %.3f ± %.3f in validation\n", method.c_str(),
                     parameter.c_str(), value, figure.Name().c_str(), train.value, train.error, validation.value,
                     validation.error);
   }
   if (state.output)
      WriteJackknife(state.Folder(), Text(figure.Name(), ":", method, " ", parameter), values, points);
   return points;
}

void CrossValidation::BindEventId(TMVA::Reader &reader, const std::string &tag, const ULong64_t *id)
{
   auto *method = dynamic_cast<MethodCrossValidated *>(reader.FindMVA(tag));
   if (!method)
      throw InputError("The Reader has no cross-validated method \"", tag, "\". Book its weight file first.");
   method->BindEventId(id);
}

void CrossValidation::BindEventId(TMVA::Reader &reader, const std::string &tag, const Long64_t *id)
{
   BindEventId(reader, tag, reinterpret_cast<const ULong64_t *>(id));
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
