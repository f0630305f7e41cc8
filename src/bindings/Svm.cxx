#include "Bindings.h"
#include "hepmargin/core/Error.h"
#include "hepmargin/svm/RangeCheck.h"
#include "hepmargin/svm/Training.h"
#include "hepmargin/svm/WeightFile.h"
#include "hepmargin/svm/files/Standalone.h"
#include "hepmargin/svm/kfold/Ensemble.h"

#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace HepMargin {

using namespace Svm;

namespace {

auto Evaluate(const Ensemble &model, TableView events, Stats::EventIds ids, bool decisions, unsigned threads,
              const ProgressCallback &progress)
{
   Table result;
   {
      const nb::gil_scoped_release release;
      if (decisions)
         result = model.Decision(events, ids, threads, progress);
      else
         result = model.Response(events, ids, threads, progress);
   }
   return ToNumPy(std::move(result));
}

Fit TrainOnArrays(TableView events, const Names &variables, std::span<const double> weights, const Names &classes,
                  std::span<const int> labels, TableView targets, const OptionTexts &options,
                  const ProgressCallback &progress)
{
   const nb::gil_scoped_release release;
   const Sample sample{events, variables, weights, classes, labels, targets};
   return Train(sample, ToOptions(options), {.progress = progress});
}

Names NotesOnSample(TableView events, const Names &variables, std::span<const double> weights, const Names &classes,
                    std::span<const int> labels, TableView targets, const OptionTexts &options)
{
   return Prepare({events, variables, weights, classes, labels, targets}, ToOptions(options)).notes;
}

void InitWeightFile(WeightFile *self, const Model &model, const OptionTexts &options, const Names &classes,
                    const Names &targets, const std::string &labels, const std::string &frame)
{
   new (self) WeightFile{model, ToOptions(options), classes, targets, labels, frame, {}};
}

OptionTexts OptionsOf(const WeightFile &file)
{
   OptionTexts texts;
   for (const OptionInfo &option : OptionTable())
      texts[option.name] = option.get(file.options);
   return texts;
}

WeightFile WithModel(WeightFile file, const Model &model)
{
   file.model = model;
   return file;
}

WeightFile WithVariables(WeightFile file, const Names &variables)
{
   ModelData data = file.model.Data();
   data.variables = variables;
   file.model = Model(std::move(data));
   return file;
}

void BindModel(nb::module_ &module)
{
   nb::class_<Status>(module, "Status")
      .def_ro("converged", &Status::converged)
      .def_ro("gap", &Status::gap)
      .def_ro("steps", &Status::steps)
      .def_ro("done", &Status::done)
      .def("describe_unconverged", &DescribeUnconverged);

   nb::class_<Machine>(module, "Machine")
      .def_prop_ro("support", [](const Machine &machine) { return ToNumPy(machine.support); })
      .def_prop_ro("coefficients", [](const Machine &machine) { return ToNumPy(machine.coefficients); })
      .def_ro("intercept", &Machine::intercept);

   nb::class_<Model>(module, "Model")
      .def_prop_ro("variables", [](const Model &model) { return model.Data().variables; })
      .def_prop_ro(
         "machines", [](const Model &model) { return model.Data().machines; }, nb::rv_policy::copy)
      .def_prop_ro("support_vectors", [](const Model &model) { return ToNumPy(model.Data().supportVectors); })
      .def_prop_ro("support_classes", [](const Model &model) { return ToNumPy(model.Data().supportClasses); })
      .def_prop_ro("status", &Model::FitStatus)
      .def("rank_variables", &RankVariables, "threads"_a, WithoutGil())
      .def("compress", &Compress, "max_support_vectors"_a, "threads"_a, "progress"_a, WithoutGil());
}

void BindRangeCounts(nb::module_ &module)
{
   using Counts = std::vector<std::int64_t>;
   nb::class_<RangeCounts>(module, "RangeCounts")
      .def(nb::init<std::int64_t, Counts, Counts>(), "events"_a, "outside"_a, "newly_missing"_a)
      .def_static(
         "of", [](const Model &model, TableView events) { return CountUnlikeTraining(model.Data(), events); },
         "model"_a, "events"_a, WithoutGil())
      .def_ro("events", &RangeCounts::events)
      .def_ro("outside", &RangeCounts::outside)
      .def_ro("newly_missing", &RangeCounts::newlyMissing)
      .def(
         "require_most_inside",
         [](const RangeCounts &counts, const Model &model, std::int64_t eventsToJudge) {
            counts.RequireMostInside(model.Data(), eventsToJudge);
         },
         "model"_a, "events_to_judge"_a = RangeCounts::kEventsToJudge)
      .def(
         "describe", [](const RangeCounts &counts, const Model &model) { return counts.Describe(model.Data()); },
         "model"_a);
}

void BindWeightFile(nb::module_ &module)
{
   nb::class_<WeightFile>(module, "WeightFile")
      .def("__init__", &InitWeightFile, "model"_a, "options"_a, "classes"_a, "targets"_a, "labels"_a = "",
           "frame"_a = "")
      .def_static("read", &WeightFile::Read, "path"_a)
      .def_static("parse", &WeightFile::Parse, "xml"_a)
      .def("write", &WeightFile::Write, "path"_a)
      .def("xml", &WeightFile::Xml)
      .def_ro("model", &WeightFile::model)
      .def_ro("classes", &WeightFile::classes)
      .def_ro("targets", &WeightFile::targets)
      .def_ro("labels", &WeightFile::labels)
      .def_ro("frame", &WeightFile::frame)
      .def_ro("from_tmva", &WeightFile::fromTmva)
      .def_ro("warnings", &WeightFile::warnings)
      .def_prop_ro("options", &OptionsOf)
      .def("with_model", &WithModel, "model"_a)
      .def("renamed", &WithVariables, "variables"_a);
}

const Stats::FoldChoice &ChoiceOf(const Ensemble &model)
{
   if (!model.Choice())
      throw InputError("The weight file holds a single model, and no folds.");
   return *model.Choice();
}

Ensemble WithAverage(Ensemble model, bool average)
{
   model.AverageFolds(average);
   return model;
}

Ensemble WithFolds(const Ensemble &model, std::vector<WeightFile> folds)
{
   return {std::move(folds), ChoiceOf(model)};
}

/// A model is pickled as the text of its weight file.
void Unpickle(Ensemble *self, std::string_view xml)
{
   new (self) Ensemble(Ensemble::Parse(xml));
}

void BindEnsemble(nb::module_ &module)
{
   nb::class_<Ensemble>(module, "Ensemble")
      .def(nb::init<WeightFile>(), "single"_a)
      .def(nb::init<std::vector<WeightFile>, Stats::FoldChoice>(), "folds"_a, "choice"_a)
      .def_static("read", &Ensemble::Read, "path"_a)
      .def("write", &Ensemble::Write, "path"_a)
      .def("__getstate__", &Ensemble::Xml)
      .def("__setstate__", &Unpickle)
      .def_prop_ro("folds", &Ensemble::Folds, nb::rv_policy::copy)
      .def_prop_ro("first", &Ensemble::First, nb::rv_policy::copy)
      .def_prop_ro("averages_new", [](const Ensemble &model) { return ChoiceOf(model).AveragesNew(); })
      .def_prop_ro("id_name", &Ensemble::IdName)
      .def_prop_ro("range_model", &Ensemble::RangeModel, nb::rv_policy::copy)
      .def("with_average", &WithAverage, "average"_a)
      .def("with_folds", &WithFolds, "folds"_a)
      .def("standalone_class", nb::overload_cast<const Ensemble &, const std::string &>(&StandaloneClass), "name"_a)
      .def("evaluate", &Evaluate, "events"_a, "ids"_a, "decisions"_a, "threads"_a, "progress"_a);
}

void BindTraining(nb::module_ &module)
{
   nb::class_<OptionInfo>(module, "OptionInfo")
      .def_ro("name", &OptionInfo::name)
      .def_ro("help", &OptionInfo::help)
      .def_ro("accepted", &OptionInfo::accepted)
      .def_prop_ro("default", [](const OptionInfo &option) { return option.get({}); });
   module.def("option_table", &OptionTable, nb::rv_policy::copy);

   nb::class_<Fit>(module, "Fit")
      .def_ro("model", &Fit::model)
      .def_ro("notes", &Fit::notes)
      .def_prop_ro("support_events", [](const Fit &fit) { return ToNumPy(fit.supportEvents); });
   module.def("train", &TrainOnArrays, "events"_a, "variables"_a, "weights"_a, "classes"_a, "labels"_a, "targets"_a,
              "options"_a, "progress"_a);
   module.def("notes_on_sample", &NotesOnSample, "events"_a, "variables"_a, "weights"_a, "classes"_a, "labels"_a,
              "targets"_a, "options"_a, WithoutGil());
}

} // namespace

Options ToOptions(const OptionTexts &texts)
{
   Options options;
   for (const auto &[name, value] : texts)
      options.Set(name, value);
   return options;
}

void BindSvm(nb::module_ module)
{
   BindModel(module);
   BindRangeCounts(module);
   BindWeightFile(module);
   BindEnsemble(module);
   BindTraining(module);
}

} // namespace HepMargin
