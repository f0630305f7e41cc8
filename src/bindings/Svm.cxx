#include "Svm.h"

#include "hepmargin/core/SimdTarget.h"
#include "hepmargin/svm/Standalone.h"
#include "hepmargin/svm/WeightFile.h"

#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace nb::literals;

namespace HepMargin {

using namespace Svm;

namespace {

using Names = std::vector<std::string>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

nb::object ToNumPy(Table table)
{
   auto *held = new Table(std::move(table));
   const nb::capsule owner(held, [](void *pointer) noexcept { delete static_cast<Table *>(pointer); });
   return nb::ndarray<nb::numpy, double>(held->Values().data(), {held->Rows(), held->Columns()}, owner).cast();
}

void BindModel(nb::module_ &module)
{
   nb::class_<Status>(module, "Status")
      .def_ro("converged", &Status::converged)
      .def_ro("gap", &Status::gap)
      .def_ro("steps", &Status::steps)
      .def("describe_unconverged", &DescribeUnconverged);

   nb::class_<Machine>(module, "Machine")
      .def_prop_ro("support", [](const Machine &machine) { return HepMargin::ToNumPy(machine.support); })
      .def_prop_ro("coefficients", [](const Machine &machine) { return HepMargin::ToNumPy(machine.coefficients); })
      .def_ro("intercept", &Machine::intercept);

   nb::class_<Model>(module, "Model")
      .def_prop_ro("variables", [](const Model &model) { return model.Data().variables; })
      .def_prop_ro(
         "machines", [](const Model &model) { return model.Data().machines; }, nb::rv_policy::copy)
      .def_prop_ro("support_vectors", [](const Model &model) { return ToNumPy(model.Data().supportVectors); })
      .def_prop_ro("support_classes",
                   [](const Model &model) { return HepMargin::ToNumPy(model.Data().supportClasses); })
      .def_prop_ro("status", &Model::FitStatus)
      .def("rank_variables", &RankVariables, WithoutGil())
      .def("compress", &Compress, WithoutGil())
      .def("standalone_class", &StandaloneClass)
      .def("evaluate", [](const Model &model, const Matrix &events, bool decisions, unsigned threads,
                          const ProgressCallback &progress) {
         Table result;
         {
            const nb::gil_scoped_release release;
            result = decisions ? model.Decision(View(events), threads, progress)
                               : model.Response(View(events), threads, progress);
         }
         return ToNumPy(std::move(result));
      });
}

void BindWeightFile(nb::module_ &module)
{
   nb::class_<WeightFile>(module, "WeightFile")
      .def(
         "__init__",
         [](WeightFile *file, const Model &model, const OptionTexts &options, const Names &classes,
            const Names &targets, const std::string &labels, const std::string &frame) {
            new (file) WeightFile{model, ToOptions(options), classes, targets, labels, frame, {}};
         },
         "model"_a, "options"_a, "classes"_a, "targets"_a, "labels"_a = "", "frame"_a = "")
      .def_static("read", &WeightFile::Read)
      .def_static("parse", &WeightFile::Parse)
      .def("write", &WeightFile::Write)
      .def("xml", &WeightFile::Xml)
      .def_ro("model", &WeightFile::model)
      .def_ro("classes", &WeightFile::classes)
      .def_ro("targets", &WeightFile::targets)
      .def_ro("labels", &WeightFile::labels)
      .def_ro("frame", &WeightFile::frame)
      .def_ro("from_tmva", &WeightFile::fromTmva)
      .def_ro("warnings", &WeightFile::warnings)
      .def_prop_ro("options",
                   [](const WeightFile &file) {
                      OptionTexts texts;
                      for (const OptionInfo &option : OptionTable())
                         texts[option.name] = option.get(file.options);
                      return texts;
                   })
      .def("with_model",
           [](WeightFile file, const Model &model) {
              file.model = model;
              return file;
           })
      .def("renamed", [](WeightFile file, const Names &variables) {
         ModelData data = file.model.Data();
         data.variables = variables;
         file.model = Model(std::move(data));
         return file;
      });
}

} // namespace

Options ToOptions(const OptionTexts &texts)
{
   Options options;
   for (const auto &[name, value] : texts)
      options.Set(name, value);
   return options;
}

void BindSvm(nb::module_ &module)
{
   BindModel(module);
   BindWeightFile(module);
   module.def("simd_target", &SimdTarget);

   nb::class_<OptionInfo>(module, "OptionInfo")
      .def_ro("name", &OptionInfo::name)
      .def_ro("help", &OptionInfo::help)
      .def_ro("accepted", &OptionInfo::accepted)
      .def_prop_ro("default", [](const OptionInfo &option) { return option.get({}); });
   module.def("option_table", &OptionTable, nb::rv_policy::copy);

   nb::class_<Fit>(module, "Fit")
      .def_ro("model", &Fit::model)
      .def_ro("notes", &Fit::notes)
      .def_prop_ro("support_events", [](const Fit &fit) { return HepMargin::ToNumPy(fit.supportEvents); });

   module.def(
      "train",
      [](const Matrix &events, const Names &variables, std::span<const double> weights, const Names &classes,
         std::span<const int> labels, const Matrix &targets, const OptionTexts &options,
         const ProgressCallback &progress) {
         const nb::gil_scoped_release release;
         return Train(Sample{View(events), variables, weights, classes, labels, View(targets)}, ToOptions(options),
                      {true, nullptr, progress});
      },
      "events"_a, "variables"_a, "weights"_a, "classes"_a, "labels"_a, "targets"_a, "options"_a, "progress"_a);
}

} // namespace HepMargin
