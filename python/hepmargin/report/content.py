"""Works out every number of a report. The page draws what is here and nothing else."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

import hepmargin
from hepmargin import stats
from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.report.bins import bin_edges
from hepmargin.runtime.json_types import Json, plain
from hepmargin.stats.columns import Floats, Integers
from hepmargin.validation import Jackknife, Trial

FORMAT_VERSION = 1
MOST_VARIABLES = 60
MOST_CURVES = 20
_ROC_POINTS = 200


@dataclass(frozen=True)
class Scores:
    """One model's scores of some events, whose truth is 1 for signal and 0 for background, or a target."""

    truth: Floats
    weight: Floats
    train: Floats  # NaN where the event has no training score
    test: Floats  # NaN where it has no test score
    fold: Integers  # -1 where it was not held out
    regression: bool = False
    summary: Json = field(default_factory=dict)  # figures that are known already, and that these columns cannot give
    doubt: str = ""  # why the training and test scores cannot be compared, if so


@dataclass(frozen=True)
class Search:
    merit_name: str
    history: Sequence[Trial]
    best: int


@dataclass(frozen=True)
class Material:
    """What a report is made from."""

    title: str
    models: Mapping[str, Scores]
    variables: Mapping[str, Floats] = field(default_factory=dict)
    classes: Mapping[str, Any] = field(default_factory=dict)  # a mask over the events of `variables` for each class
    weight: Floats = field(default_factory=lambda: np.empty(0))
    searches: Mapping[str, Search] = field(default_factory=dict)
    jackknife: Jackknife | None = None
    notes: Sequence[str] = ()


def _shapes(samples: Mapping[str, tuple[Floats, Floats]]) -> Json:
    """Histograms on common bins, each as fractions of its own total."""
    edges = bin_edges(np.concatenate([values for values, _ in samples.values()]))
    shapes = {}
    for name, (values, weight) in samples.items():
        if len(values) and weight.sum() > 0:
            counts = stats.histogram(values, edges, weight / weight.sum())
            shapes[name] = {"fraction": counts.sumw, "error": np.sqrt(counts.sumw2)}
    return {"edges": edges, "shapes": shapes}


def _input(name: str, values: Floats, material: Material) -> Json:
    measured = np.isfinite(values) & (values != -999)
    rows = {label: np.flatnonzero(mask & measured) for label, mask in material.classes.items()}
    samples = {label: (values[chosen], material.weight[chosen]) for label, chosen in rows.items()}
    return {"name": name, "missing": 1 - measured.mean(), **_shapes(samples)}


def _roc(truth: Floats, score: Floats, weight: Floats) -> Json:
    _, signal, background = stats.roc_curve(truth, score, weight)
    path = np.cumsum(np.abs(np.diff(signal, prepend=0)) + np.abs(np.diff(background, prepend=0)))
    # Points spread evenly along the curve, and more of them at the tight cuts.
    tight = np.geomspace(1, len(path), _ROC_POINTS // 4).astype(int) - 1
    keep = np.unique(np.r_[np.searchsorted(path, np.linspace(0, path[-1], _ROC_POINTS)), tight, len(path) - 1])
    keep = keep[keep < len(path)]
    return {"signal_efficiency": signal[keep], "background_efficiency": background[keep]}


def _at_full_yield(scores: Scores) -> Floats:
    """The weights of the test events, scaled so that they have the yields of all events."""
    return core.at_full_yield(scores.truth, scores.weight, np.flatnonzero(~np.isnan(scores.test)).tolist())


def _performance(scores: Scores) -> Json:
    tested = ~np.isnan(scores.test)
    truth, score, weight = scores.truth[tested], scores.test[tested], scores.weight[tested]
    merit = core.Merit("RMSE" if scores.regression else "AUC")
    fold = np.unique(scores.fold[tested], return_inverse=True)[1]
    found: Json = {"merit_name": merit.name, "events": len(truth), "folds": []}
    if fold.max() == 0:
        found["merit"] = stats.Estimate.of(merit(truth, score, weight))
    else:
        splits = core.Splits.given(np.zeros(len(fold)), fold.astype(np.int32))
        by_fold = [score[fold == number].tolist() for number in range(len(splits))]
        summary = core.summarise(truth, weight, splits, by_fold, merit)
        found |= {"merit": stats.Estimate.of(summary.merit), "spread": summary.spread}
        for number, estimate in enumerate(summary.fold_merit):
            found["folds"].append({"merit": stats.Estimate.of(estimate)})
            if not scores.regression and len(splits) <= MOST_CURVES and math.isfinite(estimate.value):
                found["folds"][-1]["roc"] = _roc(*(one[fold == number] for one in (truth, score, weight)))
    if scores.regression:
        return found

    weight = _at_full_yield(scores)
    found |= {
        "roc": _roc(truth, score, weight),
        "yields": {"signal": weight @ truth, "background": weight @ (1 - truth)},
    }
    found["efficiency_at_90"] = stats.figure_of_merit("Efficiency@0.9", truth, score, weight)
    found["expected_significance"] = stats.expected_significance(truth, score, weight)
    try:
        parts = fold if fold.max() else np.argsort(np.argsort(truth, kind="stable")) % 5
        selection = stats.out_of_fold_cut(truth, score, parts, weight)
        found["ams"] = {"significance": selection.significance, "cut": selection.cut}
    except InputError:  # too few events to choose a cut on a part of them
        pass
    return found


def _generalisation(scores: Scores, confidence: float) -> Json:
    samples = {}
    for part, score in ("train", scores.train), ("test", scores.test):
        has = ~np.isnan(score)
        if scores.regression:
            samples[f"residual, {part}"] = ((score - scores.truth)[has], scores.weight[has])
        else:
            for name, mask in ("signal", has & (scores.truth > 0)), ("background", has & (scores.truth == 0)):
                samples[f"{name}, {part}"] = (score[mask], scores.weight[mask])
    doubt = scores.doubt
    if not doubt:
        try:
            columns = (scores.truth, scores.train, scores.test, scores.weight)
            verdict = stats.Verdict.of(core.test_generalisation(*columns, confidence, scores.regression), confidence)
        except InputError as error:
            doubt = f"there are too few training or test events. {error}"
    if doubt:
        return {
            "overlay": _shapes(samples),
            "verdict": {"generalised": None, "text": f"No verdict: {doubt}", "tests": {}},
        }
    tests = {name: test._asdict() for name, test in verdict.tests.items()}
    return {"overlay": _shapes(samples), "verdict": asdict(verdict) | {"tests": tests}}


def _comparisons(models: Mapping[str, Scores]) -> list[Json]:
    """The first classifier against each other one that scored the same events."""
    (name, first), *others = models.items()
    tested = ~np.isnan(first.test)
    found = []
    for other, second in others:
        same = all(np.array_equal(getattr(first, part), getattr(second, part)) for part in ("truth", "weight"))
        if same and not first.regression and np.array_equal(tested, ~np.isnan(second.test)):
            weight = _at_full_yield(first)
            result = stats.compare_classifiers(first.truth[tested], first.test[tested], second.test[tested], weight)
            found.append({"first": name, "second": other, "difference": result.difference, "pvalue": result.pvalue})
    return found


def describe(material: Material, confidence: float) -> Json:
    if not 0 < confidence < 1:
        raise InputError(f"The confidence level is {confidence}. Give a fraction between 0 and 1, such as 0.95.")
    if not material.models:
        raise InputError("There is no model to report on. Give at least one.")
    for name, scores in material.models.items():
        if np.isnan(scores.test).all():
            raise InputError(f"Every test score of {name} is NaN, so there is nothing to report on it.")
    notes = list(material.notes)
    if len(material.variables) > MOST_VARIABLES:
        notes.append(f"Only the first {MOST_VARIABLES} of {len(material.variables)} variables are drawn.")
    return plain(
        {
            "format": "hepmargin-report",
            "format_version": FORMAT_VERSION,
            "hepmargin": hepmargin.__version__,
            "title": material.title,
            "confidence": confidence,
            "notes": notes,
            "models": [
                {"name": name, **_performance(scores), **scores.summary, **_generalisation(scores, confidence)}
                for name, scores in material.models.items()
            ],
            "comparisons": _comparisons(material.models),
            "tuning": [{"name": name, **asdict(search)} for name, search in material.searches.items()],
            "jackknife": material.jackknife,
            "inputs": [_input(*variable, material) for variable in list(material.variables.items())[:MOST_VARIABLES]],
        }
    )
