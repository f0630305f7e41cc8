"""Works out every number of a validation report. The page draws what is here and nothing else."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

import hepmargin
from hepmargin import stats
from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.report.bins import bin_edges
from hepmargin.report.material import Material, Scores
from hepmargin.runtime.json_types import Json, to_json
from hepmargin.stats.columns import Floats, Integers

FORMAT_VERSION = 1

_MAX_VARIABLES = 60
_MAX_FOLD_CURVES = 20
_ROC_POINTS = 200
_MISSING = -999
_PARTS_OF_A_HOLD_OUT = 5


class _Weighted(NamedTuple):
    values: Floats
    weight: Floats


def describe(material: Material, confidence: float) -> Json:
    """The content of the report's JSON file."""
    if not 0 < confidence < 1:
        raise InputError(f"The confidence level is {confidence}. Give a fraction between 0 and 1, such as 0.95.")
    if not material.models:
        raise InputError("There is no model to report on. Give at least one.")
    for name, scores in material.models.items():
        if not scores.is_tested.any():
            raise InputError(f"Every test score of {name} is NaN, so there is nothing to report on it.")
    notes = list(material.notes)
    if len(material.variables) > _MAX_VARIABLES:
        notes.append(f"Only the first {_MAX_VARIABLES} of {len(material.variables)} variables are drawn.")
    content = {
        "format": "hepmargin-report",
        "format_version": FORMAT_VERSION,
        "hepmargin": hepmargin.__version__,
        "title": material.title,
        "confidence": confidence,
        "notes": notes,
        "models": [_model(name, scores, confidence) for name, scores in material.models.items()],
        "comparisons": _comparisons(material.models),
        "tuning": [{"name": name, **asdict(tuning)} for name, tuning in material.tunings.items()],
        "jackknife": material.jackknife,
        "inputs": [_input(name, material) for name in list(material.variables)[:_MAX_VARIABLES]],
    }
    return to_json(content)


def _model(name: str, scores: Scores, confidence: float) -> Json:
    tested = scores.is_tested
    truth, score = scores.truth[tested], scores.test[tested]
    _, fold = np.unique(scores.fold[tested], return_inverse=True)  # numbered from 0, with none left out
    entry = {"name": name} | _merit(truth, score, scores.weight[tested], fold, scores.regression)
    if not scores.regression:
        entry |= _selection_figures(truth, score, _weights_at_full_yield(scores), fold)
    entry["effective_events"] = _effective_events(scores)
    entry |= scores.known_figures
    entry["overlay"] = _overlay(scores)
    entry["verdict"] = _verdict(scores, confidence)
    return entry


def _effective_events(scores: Scores) -> Json:
    """Kish's effective sample size of the test events, for each class."""
    if scores.regression:
        return {"all": stats.effective_size(scores.weight[scores.is_tested])}
    return {
        "signal": stats.effective_size(scores.weight[scores.is_tested & (scores.truth > 0)]),
        "background": stats.effective_size(scores.weight[scores.is_tested & (scores.truth == 0)]),
    }


def _merit(truth: Floats, score: Floats, weight: Floats, fold: Integers, regression: bool) -> Json:
    """The AUC or the RMSE, of all test events and of each fold."""
    merit = core.Merit("RMSE" if regression else "AUC")
    entry: Json = {"merit_name": merit.name, "events": len(truth), "folds": []}
    if fold.max() == 0:
        entry["merit"] = stats.Estimate.of(merit(truth, score, weight))
        return entry

    splits = core.Splits.given(np.zeros(len(fold)), fold.astype(np.int32))
    scores_by_fold = [score[fold == number].tolist() for number in range(len(splits))]
    summary = core.summarise(truth, weight, splits, scores_by_fold, merit)
    entry["merit"] = stats.Estimate.of(summary.merit)
    entry["spread"] = summary.spread
    draws_folds = not regression and len(splits) <= _MAX_FOLD_CURVES
    for number, estimate in enumerate(summary.fold_merit):
        fold_entry: Json = {"merit": stats.Estimate.of(estimate)}
        if draws_folds and math.isfinite(estimate.value):
            in_fold = fold == number
            fold_entry["roc"] = _roc(truth[in_fold], score[in_fold], weight[in_fold])
        entry["folds"].append(fold_entry)
    return entry


def _selection_figures(truth: Floats, score: Floats, weight: Floats, fold: Integers) -> Json:
    entry: Json = {
        "roc": _roc(truth, score, weight),
        "yields": {"signal": weight @ truth, "background": weight @ (1 - truth)},
        "efficiency_at_90": stats.figure_of_merit("Efficiency@0.9", truth, score, weight),
        "expected_significance": stats.expected_significance(truth, score, weight),
    }
    if fold.max() == 0:  # the cut must be chosen on other events, so each class is divided into equal parts
        rank_by_class = np.argsort(np.argsort(truth, kind="stable"))
        fold = rank_by_class % _PARTS_OF_A_HOLD_OUT
    with suppress(InputError):  # too few events to choose a cut on a part of them
        selection = stats.out_of_fold_cut(truth, score, fold, weight)
        passed_weight = np.where(score >= selection.cut, weight, 0)
        entry["ams"] = {
            "significance": selection.significance,
            "cut": selection.cut,
            "signal_efficiency": passed_weight @ truth / (weight @ truth),
            "background_efficiency": passed_weight @ (1 - truth) / (weight @ (1 - truth)),
        }
    return entry


def _weights_at_full_yield(scores: Scores) -> Floats:
    """The weights of the test events, scaled so that they have the yields of all events."""
    return core.at_full_yield(scores.truth, scores.weight, np.flatnonzero(scores.is_tested).tolist())


def _roc(truth: Floats, score: Floats, weight: Floats) -> Json:
    """Points spread evenly along the curve, and more of them at the tight cuts."""
    _, signal, background = stats.roc_curve(truth, score, weight)
    length_along = np.cumsum(np.abs(np.diff(signal, prepend=0)) + np.abs(np.diff(background, prepend=0)))
    last = len(signal) - 1
    even = np.searchsorted(length_along, np.linspace(0, length_along[last], _ROC_POINTS))
    tight = np.geomspace(1, len(signal), _ROC_POINTS // 4).astype(int) - 1
    kept = np.unique(np.concatenate([even[even <= last], tight, [last]]))
    return {"signal_efficiency": signal[kept], "background_efficiency": background[kept]}


def _overlay(scores: Scores) -> Json:
    """The shapes of the training and test scores for each class, or of the residuals."""
    samples = {}
    for part, score in ("train", scores.train), ("test", scores.test):
        is_scored = ~np.isnan(score)
        if scores.regression:
            residual = score - scores.truth
            samples[f"residual, {part}"] = _Weighted(residual[is_scored], scores.weight[is_scored])
        else:
            for name, in_class in ("signal", scores.truth > 0), ("background", scores.truth == 0):
                chosen = is_scored & in_class
                samples[f"{name}, {part}"] = _Weighted(score[chosen], scores.weight[chosen])
    return _shapes(samples)


def _verdict(scores: Scores, confidence: float) -> Json:
    if scores.why_no_verdict:
        return _no_verdict(scores.why_no_verdict)
    try:
        found = core.test_generalisation(
            scores.truth, scores.train, scores.test, scores.weight, confidence, scores.regression
        )
    except InputError as error:
        return _no_verdict(f"there are too few training or test events. {error}")
    verdict = stats.Verdict.of(found, confidence)
    tests = {name: test._asdict() for name, test in verdict.tests.items()}
    return asdict(verdict) | {"tests": tests}


def _no_verdict(reason: str) -> Json:
    return {"generalised": None, "text": f"No verdict: {reason}", "tests": {}}


def _comparisons(models: Mapping[str, Scores]) -> list[Json]:
    """The first classifier against each other one that scored the same events."""
    (first_name, first), *others = models.items()
    if first.regression:
        return []
    tested = first.is_tested
    comparisons = []
    for name, second in others:
        if _have_same_test_events(first, second):
            weight = _weights_at_full_yield(first)
            result = stats.compare_classifiers(first.truth[tested], first.test[tested], second.test[tested], weight)
            comparisons.append(
                {"first": first_name, "second": name, "difference": result.difference, "pvalue": result.pvalue}
            )
    return comparisons


def _have_same_test_events(a: Scores, b: Scores) -> bool:
    return (
        np.array_equal(a.truth, b.truth)
        and np.array_equal(a.weight, b.weight)
        and np.array_equal(a.is_tested, b.is_tested)
    )


def _input(name: str, material: Material) -> Json:
    values = material.variables[name]
    is_measured = np.isfinite(values) & (values != _MISSING)
    samples = {}
    for label, in_class in material.classes.items():
        rows = np.flatnonzero(in_class & is_measured)
        samples[label] = _Weighted(values[rows], material.weight[rows])
    return {"name": name, "missing": 1 - is_measured.mean(), **_shapes(samples)}


def _shapes(samples: Mapping[str, _Weighted]) -> Json:
    """Histograms on common bins, each as fractions of its own total."""
    edges = bin_edges(np.concatenate([sample.values for sample in samples.values()]))
    shapes = {}
    for name, (values, weight) in samples.items():
        if len(values) and weight.sum() > 0:
            counts = stats.histogram(values, edges, weight / weight.sum())
            shapes[name] = {"fraction": counts.sumw, "error": np.sqrt(counts.sumw2)}
    return {"edges": edges, "shapes": shapes}
