#include "Bindings.h"
#include "hepmargin/stats/Comparison.h"
#include "hepmargin/stats/Counts.h"
#include "hepmargin/stats/FoldChoice.h"
#include "hepmargin/stats/Jackknife.h"
#include "hepmargin/stats/OutOfFold.h"
#include "hepmargin/stats/Overtraining.h"
#include "hepmargin/stats/TwoSample.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

namespace HepMargin {

using namespace Stats;

namespace {

std::vector<double> Copy(Values values)
{
   return {values.begin(), values.end()};
}

/// The cuts, and the efficiencies of signal and background at each.
auto RocCurveArrays(Values label, Values score, Values weight)
{
   const RocCurve curve(label, score, weight);
   std::vector<double> signal, background;
   for (const Yield &passed : curve.Passed()) {
      signal.push_back(passed.s / curve.Total().s);
      background.push_back(passed.b / curve.Total().b);
   }
   return std::tuple(ToNumPy(curve.Cuts()), ToNumPy(signal), ToNumPy(background));
}

Selection OutOfFoldCutFor(Values label, Values score, Values weight, std::span<const int> fold, const Merit &merit)
{
   return OutOfFoldCut(label, score, weight, fold, merit.AsSignificance());
}

auto WeightsAtFullYield(Values label, Values weight, const Indices &events)
{
   return ToNumPy(AtFullYield(label, weight, events));
}

auto TrainAndTestEvents(const Splits &splits, std::size_t index)
{
   const Split split = splits.At(index);
   return std::pair(ToNumPy(split.train), ToNumPy(split.test));
}

auto RevisitedEvents(const Splits &splits, std::size_t index)
{
   return ToNumPy(splits.Revisited(index));
}

auto EventsOfModels(const FoldChoice &choice, TableView events, EventIds ids)
{
   std::vector<decltype(ToNumPy(Indices()))> arrays;
   for (const Indices &ofModel : choice.EventsOfModels(events, ids))
      arrays.push_back(ToNumPy(ofModel));
   return arrays;
}

void InitCounts(Counts *self, Values sumW, Values sumW2, std::size_t rows)
{
   new (self) Counts{Copy(sumW), Copy(sumW2), rows};
}

void InitScoredEvents(ScoredEvents *self, Values truth, Values score, Values weight)
{
   new (self) ScoredEvents{Copy(truth), Copy(score), Copy(weight)};
}

void InitSplitScores(SplitScores *self, Values train, Values test)
{
   new (self) SplitScores{Copy(train), Copy(test)};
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
      .def(nb::init<std::string>(), "name"_a)
      .def_prop_ro("name", &Merit::Name)
      .def_prop_ro("higher_is_better", &Merit::HigherIsBetter)
      .def_prop_ro("is_regression", &Merit::IsRegression)
      .def("__call__", &Merit::operator(), "truth"_a, "score"_a, "weight"_a, WithoutGil());
   module.def("effective_size", &EffectiveSize, "weights"_a);
   module.def("ams", &Ams, "s"_a, "b"_a, "regulariser"_a);
   module.def("roc_curve", &RocCurveArrays, "label"_a, "score"_a, "weight"_a);
   module.def("out_of_fold_cut", &OutOfFoldCutFor, "label"_a, "score"_a, "weight"_a, "fold"_a, "merit"_a);
   module.def("at_full_yield", &WeightsAtFullYield, "label"_a, "weight"_a, "events"_a);
   module.def("expected_significance", &ExpectedSignificance, "label"_a, "score"_a, "weight"_a, "bins"_a, WithoutGil());
   module.def("compare_classifiers", &CompareClassifiers, "label"_a, "first"_a, "second"_a, "weight"_a, "bins"_a,
              WithoutGil());
}

void BindTests(nb::module_ &module)
{
   nb::class_<Counts>(module, "Counts")
      .def("__init__", &InitCounts, "sumw"_a, "sumw2"_a, "rows"_a)
      .def_prop_ro("sumw", [](const Counts &self) { return ToNumPy(self.sumW); })
      .def_prop_ro("sumw2", [](const Counts &self) { return ToNumPy(self.sumW2); });
   nb::class_<ScoredEvents>(module, "ScoredEvents")
      .def("__init__", &InitScoredEvents, "truth"_a, "score"_a, "weight"_a);
   module.def("ks_test", &KsTest, "a"_a, "b"_a, "weight_a"_a, "weight_b"_a, WithoutGil());
   module.def("tail_test", &TailTest, "a"_a, "b"_a, "weight_a"_a, "weight_b"_a, WithoutGil());
   module.def("confusion_matrix", &ConfusionMatrix, "truth"_a, "predicted"_a, "classes"_a, "weight"_a);
   module.def("histogram", &Histogram, "values"_a, "edges"_a, "weight"_a);
   module.def("confusion_test", &ConfusionTest, "train"_a, "test"_a);
   module.def("histogram_test", &HistogramTest, "train"_a, "test"_a);
   module.def("test_generalisation",
              nb::overload_cast<const ScoredEvents &, const ScoredEvents &, double, bool>(&TestGeneralisation),
              "train"_a, "test"_a, "confidence"_a, "regression"_a, WithoutGil());
   module.def("test_generalisation",
              nb::overload_cast<Values, Values, Values, Values, double, bool>(&TestGeneralisation), "truth"_a,
              "train_score"_a, "test_score"_a, "weight"_a, "confidence"_a, "regression"_a, WithoutGil());
}

void BindFolds(nb::module_ &module)
{
   nb::class_<Splits>(module, "Splits")
      .def_static("k_fold", &Splits::KFold, "classes"_a, "folds"_a, "seed"_a, "ids"_a, "repeats"_a, "first_salt"_a,
                  "variables"_a)
      .def_static("hold_out", &Splits::HoldOut, "classes"_a, "test_fraction"_a, "seed"_a, "ids"_a, "salt"_a,
                  "variables"_a)
      .def_static("leave_out", &Splits::LeaveOut, "classes"_a, "p"_a, "ids"_a, "variables"_a)
      .def_static("given", &Splits::Given, "classes"_a, "fold"_a)
      .def_static("jackknife", &Splits::Jackknife, "classes"_a, "strata"_a, "seed"_a, "ids"_a, "variables"_a)
      .def("held_out_by", [](const Splits &splits) { return ToNumPy(splits.HeldOutBy()); })
      .def("__len__", &Splits::Count)
      .def("revisited", &RevisitedEvents, "index"_a)
      .def("at", &TrainAndTestEvents, "index"_a);
   module.def("count_distinct", &CountDistinct, "variables"_a);
   nb::class_<FoldChoice>(module, "FoldChoice")
      .def(nb::init<TableView, EventIds, const std::string &, std::span<const int>, std::size_t>(), "events"_a, "ids"_a,
           "id_name"_a, "held_out_by"_a, "models"_a)
      .def_prop_rw("averages_new", &FoldChoice::AveragesNew, &FoldChoice::SetAveragesNew)
      .def("events_of_models", &EventsOfModels, "events"_a, "ids"_a);
   nb::class_<SplitScores>(module, "SplitScores").def("__init__", &InitSplitScores, "train"_a, "test"_a);
   module.def("summarise", &Summarise, "truth"_a, "weight"_a, "splits"_a, "test_scores"_a, "merit"_a);
   module.def("smooth_merit", &SmoothMerit, "truth"_a, "weight"_a, "splits"_a, "test_scores"_a, "merit"_a);
   module.def("jackknife", &Jackknife, "truth"_a, "weight"_a, "splits"_a, "scores"_a, "merit"_a);
}

} // namespace

void BindStats(nb::module_ module)
{
   BindResults(module);
   BindFigures(module);
   BindTests(module);
   BindFolds(module);
}

} // namespace HepMargin
