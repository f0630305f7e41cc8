"""Reports on scikit-learn estimators."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hepmargin import validation
from hepmargin.errors import InputError
from hepmargin.report.content import Material, Scores, Search, describe
from hepmargin.report.page import Report, write
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName
from hepmargin.stats.columns import Floats, column, signal_column
from hepmargin.svm.columns import named_columns
from hepmargin.validation.folds import Folds
from hepmargin.validation.space import Space


def _variables(X: Any) -> dict[str, Floats]:
    """The columns of a table, if they are numbers."""
    try:
        matrix, names = named_columns(X)
        matrix = np.asarray(matrix, np.float64)
    except (TypeError, ValueError):
        return {}
    if matrix.ndim != 2:
        return {}
    return dict(zip(names or [f"x{k}" for k in range(matrix.shape[1])], matrix.T, strict=True))


def _search(tuning: validation.Tuning) -> Search:
    return Search(tuning.merit_name, tuning.history, tuning.best)


def from_results(
    results: validation.CrossValidation | Mapping[str, validation.CrossValidation],
    path: PathName = "report.html",
    *,
    tuning: validation.Tuning | None = None,
    jackknife: validation.Jackknife | None = None,
    confidence: float = 0.95,
    title: str = "Validation report",
    notes: Sequence[str] = (),
) -> Report:
    """Report on one cross-validation, or compare several by name. The JSON is written beside the page."""
    if not isinstance(results, Mapping):
        results = {"model": results}
    if not results:
        raise InputError("There is no model to report on. Give at least one.")
    models, searches = {}, {"tuning": _search(tuning)} if tuning else {}
    for name, result in results.items():
        task = result.task
        weight = task.weights if len(task.weights) else np.ones(len(task.y))
        for k, label in enumerate(task.labels):
            truth, train, test = result.output(k)
            full_name = name if len(task.labels) == 1 else f"{name}, class {label}"
            # With repeats, an event has several folds, and its score here is their average.
            repeated = len(result.fold_merit) > len(np.unique(result.fold)) and len(task.labels) == 1
            summary = {"merit": result.merit, "spread": result.spread, "folds": []} if repeated else {}
            models[full_name] = Scores(truth, weight, train, test, result.fold, task.regression, summary)
        if not tuning and result.estimators and hasattr(result.estimators[0], "tuning_"):
            searches[f"{name}, within the first fold"] = _search(result.estimators[0].tuning_)

    if task.regression:
        classes = {"events": np.ones(len(task.y), bool)}
    elif len(task.labels) == 1:
        classes = {"signal": task.truths[0] > 0, "background": task.truths[0] == 0}
    else:
        classes = {label: truth > 0 for label, truth in zip(task.labels, task.truths, strict=True)}
    material = Material(title, models, _variables(task.X), classes, weight, searches, jackknife, notes)
    return write(describe(material, confidence), path)


def from_scores(
    y: ArrayLike,
    score: ArrayLike,
    is_test: ArrayLike,
    sample_weight: ArrayLike | None = None,
    path: PathName = "report.html",
    *,
    X: Any = None,
    name: str = "model",
    confidence: float = 0.95,
    title: str = "Validation report",
) -> Report:
    """Report on a classifier that is already trained, from its scores of its training events and of test events."""
    truth, scores, tested = signal_column(y), column(score, "scores"), column(is_test, "test flags") != 0
    weight = np.ones(len(truth)) if sample_weight is None else column(sample_weight, "weights")
    variables = {} if X is None else _variables(X)
    if any(len(one) != len(truth) for one in (scores, tested, weight, *variables.values())):
        raise InputError(
            f"The scores, test flags, weights and rows of X must each number {len(truth)}, as the labels do."
        )
    if np.isnan(scores).any() or not tested.any():
        raise InputError("A score is NaN, or no event is marked as a test event. Give finite scores of both samples.")
    model = Scores(truth, weight, np.where(tested, np.nan, scores), np.where(tested, scores, np.nan), tested - 1)
    classes = {"signal": truth > 0, "background": truth == 0}
    return write(describe(Material(title, {name: model}, variables, classes, weight), confidence), path)


def create(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    path: PathName = "report.html",
    *,
    folds: Folds = 5,
    event_id: ArrayLike | None = None,
    seed: int = 0,
    tune: bool | Space = False,
    jackknife: tuple[str, Iterable[Any]] | None = None,
    confidence: float = 0.95,
    title: str = "Validation report",
    client: Client = None,
) -> Report:
    """Cross-validate an estimator and report on it, in one call.

    Args:
        tune: True or a search space, to tune within each fold.
        jackknife: A parameter and its values, such as ("max_depth", range(2, 11)).
        client: A Dask cluster to fit on.
    """
    model = validation.Tuned(estimator, seed=seed, space=None if tune is True else tune) if tune else estimator
    scan = None
    with connected(client) as workers:
        if jackknife is not None:
            options: dict[str, Any] = {"parameter": jackknife[0], "values": jackknife[1], "event_id": event_id}
            scan = validation.jackknife(estimator, X, y, sample_weight, seed=seed, client=workers, **options)
        result = validation.cross_validate(model, X, y, sample_weight, folds, event_id, seed, client=workers)
    return from_results({type(estimator).__name__: result}, path, jackknife=scan, confidence=confidence, title=title)
