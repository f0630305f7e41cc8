#include "Spans.h"
#include "hepmargin/stats/Comparison.h"
#include "hepmargin/stats/Counts.h"
#include "hepmargin/stats/Jackknife.h"
#include "hepmargin/stats/OutOfFold.h"
#include "hepmargin/stats/Overtraining.h"
#include "hepmargin/stats/TwoSample.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace nb = nanobind;
using namespace HepMargin;
using namespace HepMargin::Stats;

namespace {

using Unlocked = nb::call_guard<nb::gil_scoped_release>;

std::vector<double> Copy(Values values)
{
   return {values.begin(), values.end()};
}

void BindResults(nb::module_ &module)
{
   nb::class_<Estimate>(module, "Estimate").def_ro("value", &Estimate::value).def_ro("error", &Estimate::error);
   nb::class_<TestResult>(module, "TestResult")
      .def_ro("statistic", &TestResult::statistic)
      .def_ro("pvalue", &TestResult::pValue);
   nb::class_<Selection>(module, "Selection")
      .def_ro("cut", &Selection::cut)
      .def_prop_ro("signal", [](const Selection &self) { return self.passed.s; })
      .def_prop_ro("background", [](const Selection &self) { return self.passed.b; })
      .def_ro("significance", &Selection::significance);
   nb::class_<Comparison>(module, "Comparison")
      .def_ro("first", &Comparison::first)
      .def_ro("second", &Comparison::second)
      .def_ro("difference", &Comparison::difference)
      .def_ro("test", &Comparison::test);
   nb::class_<NamedTest>(module, "NamedTest").def_ro("name", &NamedTest::name).def_ro("result", &NamedTest::result);
   nb::class_<Verdict>(module, "Verdict")
      .def_ro("tests", &Verdict::tests)
      .def_ro("pvalue", &Verdict::pValue)
      .def_ro("generalised", &Verdict::generalised)
      .def_ro("text", &Verdict::text);
   nb::class_<OutOfFold>(module, "OutOfFold")
      .def_prop_ro("score", [](const OutOfFold &self) { return ToNumPy(self.score); })
      .def_prop_ro("fold", [](const OutOfFold &self) { return ToNumPy(self.fold); })
      .def_ro("fold_merit", &OutOfFold::foldMerit)
      .def_ro("merit", &OutOfFold::merit)
      .def_ro("spread", &OutOfFold::spread)
      .def_ro("pooled", &OutOfFold::pooled);
   nb::class_<JackknifePoint>(module, "JackknifePoint")
      .def_ro("train", &JackknifePoint::train)
      .def_ro("validation", &JackknifePoint::validation)
      .def_ro("gap", &JackknifePoint::gap);
}

void BindFigures(nb::module_ &module)
{
   nb::class_<Merit>(module, "Merit")
      .def(nb::init<std::string>())
      .def_prop_ro("name", &Merit::Name)
      .def_prop_ro("higher_is_better", &Merit::HigherIsBetter)
      .def_prop_ro("is_regression", &Merit::IsRegression)
      .def("__call__", &Merit::operator(), Unlocked());
   module.def("effective_size", &EffectiveSize);
   module.def("ams", &Ams);
   module.def("roc_curve", [](Values label, Values score, Values weight) {
      const RocCurve curve(label, score, weight);
      std::vector<double> signal, background;
      for (const Yield &passed : curve.Passed()) {
         signal.push_back(passed.s / curve.Total().s);
         background.push_back(passed.b / curve.Total().b);
      }
      return nb::make_tuple(ToNumPy(curve.Cuts()), ToNumPy(signal), ToNumPy(background));
   });
   module.def("out_of_fold_cut",
              [](Values label, Values score, Values weight, std::span<const int> fold, const Merit &merit) {
                 return OutOfFoldCut(label, score, weight, fold, merit.AsSignificance());
              });
   module.def("at_full_yield", [](Values label, Values weight, const Indices &events) {
      return ToNumPy(AtFullYield(label, weight, events));
   });
   module.def("expected_significance", &ExpectedSignificance, Unlocked());
   module.def("compare_classifiers", &CompareClassifiers, Unlocked());
}

void BindTests(nb::module_ &module)
{
   nb::class_<Counts>(module, "Counts")
      .def("__init__", [](Counts *self, Values sumW, Values sumW2,
                          std::size_t rows) { new (self) Counts{Copy(sumW), Copy(sumW2), rows}; })
      .def_prop_ro("sumw", [](const Counts &self) { return ToNumPy(self.sumW); })
      .def_prop_ro("sumw2", [](const Counts &self) { return ToNumPy(self.sumW2); });
   nb::class_<ScoredEvents>(module, "ScoredEvents")
      .def("__init__", [](ScoredEvents *self, Values truth, Values score, Values weight) {
         new (self) ScoredEvents{Copy(truth), Copy(score), Copy(weight)};
      });
   module.def("ks_test", &KsTest, Unlocked());
   module.def("tail_test", &TailTest, Unlocked());
   module.def("confusion_matrix", &ConfusionMatrix);
   module.def("histogram", &Histogram);
   module.def("confusion_test", &ConfusionTest);
   module.def("histogram_test", &HistogramTest);
   module.def("test_generalisation",
              nb::overload_cast<const ScoredEvents &, const ScoredEvents &, double, bool>(&TestGeneralisation),
              Unlocked());
   module.def("test_generalisation",
              nb::overload_cast<Values, Values, Values, Values, double, bool>(&TestGeneralisation), Unlocked());
}

void BindFolds(nb::module_ &module)
{
   nb::class_<Splits>(module, "Splits")
      .def_static("k_fold", &Splits::KFold)
      .def_static("hold_out", &Splits::HoldOut)
      .def_static("leave_out", &Splits::LeaveOut)
      .def_static("given", &Splits::Given)
      .def_static("jackknife", &Splits::Jackknife)
      .def("__len__", &Splits::Count)
      .def("revisited", [](const Splits &self, std::size_t index) { return ToNumPy(self.Revisited(index)); })
      .def("at", [](const Splits &self, std::size_t index) {
         const Split split = self.At(index);
         return nb::make_tuple(ToNumPy(split.train), ToNumPy(split.test));
      });
   nb::class_<SplitScores>(module, "SplitScores").def("__init__", [](SplitScores *self, Values train, Values test) {
      new (self) SplitScores{Copy(train), Copy(test)};
   });
   module.def("summarise", &Summarise);
   module.def("smooth_merit", &SmoothMerit);
   module.def("jackknife", &Jackknife);
}

} // namespace

void BindStats(nb::module_ module)
{
   BindResults(module);
   BindFigures(module);
   BindTests(module);
   BindFolds(module);
}
