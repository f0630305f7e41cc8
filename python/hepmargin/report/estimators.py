"""Reports on scikit-learn estimators."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hepmargin import validation
from hepmargin.errors import InputError
from hepmargin.report.content import describe
from hepmargin.report.material import Material, Scores, TuningHistory
from hepmargin.report.validation_page import Report, write_report
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName
from hepmargin.stats.columns import Floats, column
from hepmargin.stats.labels import signal_column
from hepmargin.svm.tables import default_names, named_columns
from hepmargin.validation.folds import Folds
from hepmargin.validation.space import Space
from hepmargin.validation.task import Task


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
    models: dict[str, Scores] = {}
    tunings = {"tuning": _history(tuning)} if tuning else {}
    for name, result in results.items():
        models |= _scores_by_output(name, result)
        if not tuning and result.estimators and hasattr(result.estimators[0], "tuning_"):
            tunings[f"{name}, within the first fold"] = _history(result.estimators[0].tuning_)

    task = list(results.values())[-1].task
    variables = _variables(task.X)
    material = Material(title, models, variables, _classes(task), task.weights_or_ones, tunings, jackknife, notes)
    return write_report(describe(material, confidence), path)


def from_scores(
    y: ArrayLike,
    score: ArrayLike,
    is_test: ArrayLike,
    sample_weight: ArrayLike | None = None,
    path: PathName = "report.html",
    *,
    X: Any = None,
    name: str = "model",
    signal: object = None,
    confidence: float = 0.95,
    title: str = "Validation report",
) -> Report:
    """Report on a classifier that is already trained, from its scores of its training events and of test events."""
    truth = signal_column(y, signal)
    scores = column(score, "scores")
    tested = column(is_test, "test flags") != 0
    weight = np.ones(len(truth)) if sample_weight is None else column(sample_weight, "weights")
    variables = {} if X is None else _variables(X)
    if any(len(values) != len(truth) for values in (scores, tested, weight, *variables.values())):
        raise InputError(
            f"The scores, test flags, weights and rows of X must each number {len(truth)}, as the labels do."
        )
    if np.isnan(scores).any() or not tested.any():
        raise InputError("A score is NaN, or no event is marked as a test event. Give finite scores of both samples.")
    model = Scores(
        truth,
        weight,
        train=np.where(tested, np.nan, scores),
        test=np.where(tested, scores, np.nan),
        fold=np.where(tested, 0, -1),
    )
    material = Material(title, {name: model}, variables, _signal_and_background(truth), weight)
    return write_report(describe(material, confidence), path)


def create(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    path: PathName = "report.html",
    *,
    folds: Folds = 5,
    event_id: str | ArrayLike | None = None,
    seed: int = 0,
    signal: object = None,
    tune: bool | Space = False,
    jackknife: tuple[str, Iterable[Any]] | None = None,
    confidence: float = 0.95,
    title: str = "Validation report",
    client: Client = None,
) -> Report:
    """Cross-validate an estimator and report on it, in one call.

    Args:
        signal: The signal's label, where neither the labels nor the estimator tell.
        tune: True or a search space, to tune within each fold.
        jackknife: A parameter and its values, such as ("max_depth", range(2, 11)).
        client: A Dask cluster to fit on.
    """
    Task(estimator, X, y, None, event_id, signal).require_signal()  # before any time goes into fitting
    model = estimator
    if tune:
        model = validation.Tuned(estimator, seed=seed, space=None if tune is True else tune, signal=signal)
    jackknife_result = None
    with connected(client) as workers:
        if jackknife is not None:
            parameter, values = jackknife
            jackknife_result = validation.jackknife(
                estimator,
                X,
                y,
                sample_weight,
                parameter=parameter,
                values=values,
                event_id=event_id,
                seed=seed,
                signal=signal,
                client=workers,
            )
        result = validation.cross_validate(
            model, X, y, sample_weight, folds, event_id, seed, signal=signal, client=workers
        )
    results = {type(estimator).__name__: result}
    return from_results(results, path, jackknife=jackknife_result, confidence=confidence, title=title)


def _scores_by_output(name: str, result: validation.CrossValidation) -> dict[str, Scores]:
    """With more than two classes, the report shows each against the rest, as a model of its own."""
    task = result.task
    has_one_output = len(task.labels) == 1
    # With repeats, an event has several folds, and its score here is their average.
    has_repeats = len(result.fold_merit) > len(np.unique(result.fold))
    known_figures = {}
    if has_repeats and has_one_output:
        known_figures = {"merit": result.merit, "spread": result.spread, "folds": []}

    models = {}
    for output, label in enumerate(task.labels):
        truth, train, test = result.output(output)
        full_name = name if has_one_output else f"{name}, class {label}"
        models[full_name] = Scores(
            truth, task.weights_or_ones, train, test, result.fold, task.regression, known_figures
        )
    return models


def _history(tuning: validation.Tuning) -> TuningHistory:
    return TuningHistory(tuning.merit_name, tuning.history, tuning.best)


def _classes(task: Task) -> dict[str, NDArray[np.bool_]]:
    if task.regression:
        return {"events": np.ones(len(task.y), bool)}
    if len(task.labels) == 1:
        return _signal_and_background(task.truths[0])
    return {label: truth > 0 for label, truth in zip(task.labels, task.truths, strict=True)}


def _signal_and_background(truth: Floats) -> dict[str, NDArray[np.bool_]]:
    return {"signal": truth > 0, "background": truth == 0}


def _variables(X: Any) -> dict[str, Floats]:
    """The columns of a table, if they are numbers."""
    try:
        matrix, names = named_columns(X)
        matrix = np.asarray(matrix, np.float64)
    except (TypeError, ValueError):
        return {}
    if matrix.ndim != 2:
        return {}
    return dict(zip(names or default_names(matrix.shape[1]), matrix.T, strict=True))
