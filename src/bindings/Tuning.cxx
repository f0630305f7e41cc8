#include "Bindings.h"
#include "hepmargin/tuning/SvmTuning.h"

#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace HepMargin {

using namespace Tuning;

namespace {

using Numbers = std::vector<double>;
using ValueAndError = std::pair<double, double>;

/// Returns the trials, and the index of the best.
std::pair<std::vector<Trial>, std::size_t> RunSearch(const std::vector<Parameter> &space,
                                                     const std::function<ValueAndError(const Numbers &)> &objective,
                                                     bool higherIsBetter, const std::string &method,
                                                     const Minimiser &minimiser)
{
   const auto estimate = [&](const Numbers &values) {
      const auto [value, error] = objective(values);
      return Stats::Estimate{value, error};
   };
   Search search(space, estimate, higherIsBetter);
   search.Run(method, minimiser);
   return {search.History(), search.BestIndex()};
}

TunedSvm TuneOnArrays(TableView events, const Names &variables, Stats::Values weights, const Names &classes,
                      std::span<const int> labels, TableView targets, const OptionTexts &options,
                      const Stats::Splits &splits, Stats::Values meritWeights, const Minimiser &minimiser,
                      const Svm::ProgressCallback &progress)
{
   const nb::gil_scoped_release release;
   const Svm::Sample sample{events, variables, weights, classes, labels, targets};
   return TuneSvm(sample, ToOptions(options), {minimiser, &splits, meritWeights, progress});
}

void BindSearch(nb::module_ &module)
{
   nb::enum_<Scale>(module, "Scale")
      .value("log", Scale::kLogarithmic)
      .value("linear", Scale::kLinear)
      .value("whole", Scale::kWhole);
   nb::class_<Parameter>(module, "Parameter")
      .def(nb::init<std::string, double, double, double, Scale, unsigned, bool>(), "name"_a, "low"_a, "high"_a,
           "start"_a, "scale"_a, "steps"_a, "explore"_a);
   nb::class_<Trial>(module, "Trial").def_ro("values", &Trial::values).def_ro("merit", &Trial::merit);
   nb::class_<Minimisation>(module, "Minimisation")
      .def(
         "__call__", [](const Minimisation &self, const Numbers &units) { return self.function(units); }, "units"_a)
      .def_ro("variables", &Minimisation::variables)
      .def_ro("precision", &Minimisation::precision)
      .def_ro("tolerance", &Minimisation::tolerance)
      .def_ro("max_calls", &Minimisation::maxCalls);
   module.def("expected_trials", &ExpectedTrials, "space"_a, "method"_a);
   module.def("search", &RunSearch, "space"_a, "objective"_a, "higher_is_better"_a, "method"_a, "minimiser"_a);
}

void BindSvmTuning(nb::module_ &module)
{
   nb::class_<TunedSvm>(module, "TunedSvm")
      .def_ro("names", &TunedSvm::names)
      .def_ro("history", &TunedSvm::history)
      .def_ro("best", &TunedSvm::best)
      .def_prop_ro("widths", [](const TunedSvm &tuned) { return tuned.options.gammaList; });
   module.def("tune_svm", &TuneOnArrays, "events"_a, "variables"_a, "weights"_a, "classes"_a, "labels"_a, "targets"_a,
              "options"_a, "splits"_a, "merit_weights"_a, "minimiser"_a, "progress"_a);
}

} // namespace

void BindTuning(nb::module_ module)
{
   BindSearch(module);
   BindSvmTuning(module);
}

} // namespace HepMargin
