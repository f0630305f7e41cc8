#include "Svm.h"
#include "hepmargin/tuning/SvmTuning.h"

#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace HepMargin;
using namespace HepMargin::Tuning;

namespace {

using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

void BindSearch(nb::module_ &module)
{
   nb::enum_<Scale>(module, "Scale")
      .value("log", Scale::kLogarithmic)
      .value("linear", Scale::kLinear)
      .value("whole", Scale::kWhole);
   nb::class_<Parameter>(module, "Parameter")
      .def(nb::init<std::string, double, double, double, Scale, unsigned, bool>());
   nb::class_<Trial>(module, "Trial").def_ro("values", &Trial::values).def_ro("merit", &Trial::merit);
   nb::class_<Minimisation>(module, "Minimisation")
      .def("__call__", [](const Minimisation &job, const Numbers &units) { return job.function(units); })
      .def_ro("variables", &Minimisation::variables)
      .def_ro("precision", &Minimisation::precision)
      .def_ro("tolerance", &Minimisation::tolerance)
      .def_ro("max_calls", &Minimisation::maxCalls);
   module.def("search", [](const std::vector<Parameter> &space,
                           const std::function<std::pair<double, double>(const Numbers &)> &objective,
                           bool higherIsBetter, const std::string &method, const Minimiser &minimiser) {
      const auto estimate = [&](const Numbers &values) {
         const auto [value, error] = objective(values);
         return Stats::Estimate{value, error};
      };
      Search search(space, estimate, higherIsBetter);
      if (IsGrid(method))
         search.Grid();
      else
         search.Minimise(minimiser);
      return std::pair(search.History(), &search.Best() - search.History().data());
   });
}

void BindSvmTuning(nb::module_ &module)
{
   nb::class_<TunedSvm>(module, "TunedSvm")
      .def_ro("names", &TunedSvm::names)
      .def_ro("history", &TunedSvm::history)
      .def_ro("best", &TunedSvm::best)
      .def_prop_ro("widths", [](const TunedSvm &tuned) { return tuned.options.gammaList; });
   module.def("tune_svm", [](const Matrix &events, const Names &variables, Stats::Values weights, const Names &classes,
                             std::span<const int> labels, const Matrix &targets, const OptionTexts &options,
                             const Stats::Splits &splits, Stats::Values meritWeights, const Minimiser &minimiser,
                             const Svm::ProgressCallback &progress) {
      const nb::gil_scoped_release release;
      return TuneSvm({View(events), variables, weights, classes, labels, View(targets)}, ToOptions(options),
                     {minimiser, &splits, meritWeights, progress});
   });
}

} // namespace

void BindTuning(nb::module_ module)
{
   BindSearch(module);
   BindSvmTuning(module);
}
