#include "Svm.h"
#include "hepmargin/net/Classifier.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace HepMargin;
using namespace HepMargin::Net;

void BindNet(nb::module_ module)
{
   nb::class_<Classifier>(module, "Classifier")
      .def(nb::init<const std::string &>())
      .def("standalone_class", &Classifier::StandaloneClass)
      .def("witness",
           [](const Classifier &classifier, std::span<const double> point) { return classifier.Witness(point); })
      .def("evaluate",
           [](const Classifier &classifier, const Matrix &points, std::string_view output, unsigned threads) {
              if (points.shape(1) != classifier.Variables().size())
                 throw InputError("There are ", points.shape(1), " columns for ", classifier.Variables().size(),
                                  " variables.");
              std::vector<double> results(points.shape(0));
              classifier.EvaluateMany(points.data(), results.size(), results.data(), ParseOutput(output), threads);
              return ToNumPy(results);
           });
}
