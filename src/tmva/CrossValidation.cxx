#include "hepmargin/tmva/CrossValidation.h"

#include "hepmargin/core/Error.h"
#include "hepmargin/core/Strings.h"
#include "tmva/CrossValidationOptions.h"
#include "tmva/FoldTrainer.h"
#include "tmva/LoadedEvents.h"
#include "tmva/MethodCrossValidated.h"
#include "tmva/ResultTrees.h"

#include <TFile.h>
#include <TMVA/ClassifierFactory.h>
#include <TMVA/Config.h>
#include <TMVA/DataSetInfo.h>
#include <TMVA/Reader.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>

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

/// The loader's events, and what each output of a method is to predict.
struct Problem : LoadedEvents {
   Problem(TMVA::DataLoader &loader, const std::string &eventId) : LoadedEvents(loader, eventId)
   {
      TMVA::DataSetInfo &data = loader.GetDataSetInfo();
      if (data.GetNTargets() == 0 && data.GetNClasses() < 2)
         throw InputError("The loader ", loader.GetName(),
                          " has one class and no target. Add a signal and a background.");
      const bool twoClasses = data.GetNClasses() == 2 && data.GetClassInfo("Signal");
      analysis = data.GetNTargets() > 0 ? Types::kRegression : twoClasses ? Types::kClassification : Types::kMulticlass;
      if (analysis == Types::kClassification)
         outputs = {""};
      for (const TMVA::VariableInfo &target : data.GetTargetInfos())
         outputs.push_back(data.GetNTargets() > 1 ? Text("_", target.GetInternalName()) : "");
      for (UInt_t number = 0; analysis == Types::kMulticlass && number < data.GetNClasses(); ++number)
         outputs.push_back(Text("_", data.GetClassInfo(number)->GetName()));

      truth.resize(outputs.size());
      for (const TMVA::Event &event : events) {
         weight.push_back(event.GetOriginalWeight());
         classes.push_back(analysis == Types::kClassification ? data.IsSignal(&event) : event.GetClass());
         for (std::size_t k = 0; k < outputs.size(); ++k)
            truth[k].push_back(IsRegression() ? event.GetTarget(k) : classes.back() == (twoClasses ? 1 : k));
      }
      Stats::CheckedWeights(weight, events.size());
   }

   bool IsRegression() const { return analysis == Types::kRegression; }

   /// Without ids, events with equal variables stay together: a Reader could not tell them apart.
   template <class Make>
   Stats::Splits Split(Make make) const
   {
      if (!ids.empty())
         return make(classes, ids);
      std::map<std::vector<Float_t>, std::size_t> distinct;
      Stats::Indices leader;
      std::vector<double> leaderClasses;
      for (std::size_t i = 0; i < events.size(); ++i) {
         const auto [entry, isNew] = distinct.try_emplace(events[i].GetValues(), distinct.size());
         leader.push_back(entry->second);
         if (isNew)
            leaderClasses.push_back(classes[i]);
      }
      if (2 * distinct.size() < events.size())
         ::Warning("CrossValidation",
                   "Only %zu of the %zu events differ in their variables, and equal ones share a fold. If they are "
                   "different events, give the option EventId.",
                   distinct.size(), events.size());
      return make(leaderClasses, Stats::EventIds()).Following(leader);
   }

   Types::EAnalysisType analysis;
   std::vector<std::string> outputs; ///< what each adds to the method's title
   std::vector<std::vector<double>> truth;
   std::vector<double> classes, weight;
};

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
         throw InputError("The output file ", output->GetName(), " is not open for writing.");
      return *folder;
   }

   std::string MainFile(const Booking &booking) const
   {
      const auto &names = TMVA::gConfig().GetIONames();
      return std::filesystem::path(names.fWeightFileDirPrefix.Data()) / loader.GetName() / names.fWeightFileDir.Data() /
             Text(job, "_", booking.title, ".", names.fWeightFileExtension, ".xml");
   }

   std::vector<CrossValidationResult> Run(const Booking &booking, const Problem &problem, const Stats::Splits &splits);
};

std::vector<CrossValidationResult> CrossValidation::State::Run(const Booking &booking, const Problem &problem,
                                                               const Stats::Splits &splits)
{
   const bool keep = !options.leaveOut, ensemble = keep && splits.Count() > 1;
   const std::string mainFile = keep ? MainFile(booking) : "";
   // An earlier run's list of events must never meet this run's folds.
   std::error_code absent;
   std::filesystem::remove(mainFile, absent);

   const std::size_t outputs = problem.outputs.size();
   std::vector<std::vector<std::vector<double>>> testScores(outputs);
   std::vector<std::vector<double>> trainScores(outputs, std::vector<double>(splits.Events(), NAN));
   MethodCrossValidated::Ensemble models{"", {}, options.averageNew, {}};
   for (std::size_t index = 0; index < splits.Count(); ++index) {
      const Stats::Split split = splits.At(index);
      const Booking ofFold{booking.method, booking.title + (ensemble ? Text("_fold", index + 1) : ""), booking.options};
      FoldTrainer trained(job, loader, problem.analysis, ofFold, problem.events, split.train, keep);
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
         models.seen = SeenEvents(problem.events, problem.ids, splits);
         MethodCrossValidated(job, booking.title, loader.GetDataSetInfo()).Save(models, problem.analysis, mainFile);
      }
   }

   const Stats::Merit merit(problem.IsRegression() ? "RMSE" : "AUC");
   std::vector<CrossValidationResult> found;
   for (std::size_t k = 0; k < outputs; ++k) {
      const auto &truth = problem.truth[k];
      auto &result = found.emplace_back(Stats::Summarise(truth, problem.weight, splits, testScores[k], merit));
      result.title = booking.title + problem.outputs[k];
      result.meritName = merit.Name();
      result.weightFile = mainFile;
      result.truth = truth;
      result.weight = problem.weight;
      result.trainScore = trainScores[k];
      result.verdict = Stats::TestGeneralisation(truth, result.trainScore, result.score, result.weight,
                                                 options.confidence, problem.IsRegression());
      if (ensemble && !problem.IsRegression())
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
   if (title.empty() || title.find('/') != title.npos || std::ranges::count(fState->bookings, title, &Booking::title))
      throw InputError("The title \"", title, "\" cannot name a weight file. Give each method its own, without '/'.");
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
   const Problem problem(state.loader, state.options.eventId);
   const Stats::Splits splits =
      problem.Split([&](Stats::Values classes, Stats::EventIds ids) { return state.options.MakeSplits(classes, ids); });
   state.results.clear();
   for (const Booking &booking : state.bookings) {
      for (CrossValidationResult &result : state.Run(booking, problem, splits)) {
         if (!state.options.silent)
            result.Print();
         state.results.push_back(std::move(result));
      }
   }
   if (state.output)
      WriteResultTrees(state.Folder(), state.loader.GetDataSetInfo(), problem.events, state.results);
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
   const Problem problem(state.loader, state.options.eventId);
   if (values.empty())
      throw InputError("The jackknife has no values of ", parameter, " to try. Give at least one.");
   if (problem.outputs.size() > 1 || figure.IsRegression() != problem.IsRegression())
      throw InputError("The jackknife cannot use ", figure.Name(),
                       " here. It takes two classes, or one regression target with RMSE.");
   const Stats::Splits splits = problem.Split([&](Stats::Values classes, Stats::EventIds ids) {
      return Stats::Splits::Jackknife(classes, strata, state.options.seed, ids);
   });

   std::vector<Stats::JackknifePoint> points;
   NamedColumns table{{"value", values},        {"train", {}}, {"train_error", {}}, {"validation", {}},
                      {"validation_error", {}}, {"gap", {}},   {"gap_error", {}}};
   for (const double value : values) {
      const Booking booking{method, "jackknife", Text(options, ":", parameter, "=", FormatNumber(value))};
      std::vector<Stats::SplitScores> scores;
      for (std::size_t index = 0; index < splits.Count(); ++index) {
         const Stats::Split split = splits.At(index);
         FoldTrainer trained(state.job, state.loader, problem.analysis, booking, problem.events, split.train, false);
         scores.push_back({trained.Score(split.train)[0], trained.Score(split.test)[0]});
      }
      const auto &[train, validation, gap] =
         points.emplace_back(Stats::Jackknife(problem.truth[0], problem.weight, splits, scores, figure));
      std::size_t column = 1;
      for (const Stats::Estimate &estimate : {train, validation, gap}) {
         table[column++].second.push_back(estimate.value);
         table[column++].second.push_back(estimate.error);
      }
      if (!state.options.silent)
         std::printf("%s %s=%g: %s %.3f ± %.3f in training, %.3f ± %.3f in validation\n", method.c_str(),
                     parameter.c_str(), value, figure.Name().c_str(), train.value, train.error, validation.value,
                     validation.error);
   }
   if (state.output)
      WriteTable(state.Folder(), "Jackknife", Text(figure.Name(), ":", method, " ", parameter), table);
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
