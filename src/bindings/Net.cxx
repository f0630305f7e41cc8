#include "Bindings.h"
#include "hepmargin/net/Classifier.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace HepMargin {

using namespace Net;

namespace {

auto Evaluate(const Classifier &classifier, TableView points, std::string_view output, unsigned threads)
{
   if (points.columns != classifier.Variables().size())
      throw InputError("There are ", points.columns, " columns for ", classifier.Variables().size(), " variables.");
   std::vector<double> results(points.rows);
   classifier.EvaluateMany(points.data, results.size(), results.data(), ParseOutput(output), threads);
   return ToNumPy(results);
}

auto Witness(const Classifier &classifier, std::span<const double> point)
{
   return classifier.Witness(point);
}

} // namespace

void BindNet(nb::module_ module)
{
   nb::class_<Classifier>(module, "Classifier")
      .def(nb::init<const std::string &>(), "path"_a)
      .def("standalone_class", &Classifier::StandaloneClass, "name"_a)
      .def("witness", &Witness, "point"_a)
      .def("evaluate", &Evaluate, "points"_a, "output"_a, "threads"_a);
}

} // namespace HepMargin
