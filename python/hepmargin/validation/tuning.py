"""Tuning by cross-validation."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.progress import part_of_work, progress_line
from hepmargin.svm.estimator import KernelMachine
from hepmargin.validation.estimators import verbosity, with_params
from hepmargin.validation.folds import Folds, make_splits
from hepmargin.validation.general_tuning import GeneralSearch
from hepmargin.validation.results import Trial
from hepmargin.validation.space import Space, as_ranges, default_space
from hepmargin.validation.svm_tuning import search_svm
from hepmargin.validation.task import Task

_SHARE_OF_SEARCH = 0.9  # of the time; the rest is the last fit


@dataclass(frozen=True)
class Tuning:
    """The outcome of a search.

    It has no AUC of its own: the best of many trials is biased upwards. Use `nested_cross_validate` for that.
    """

    params: dict[str, Any]
    estimator: Any  # fitted to all events with these parameters
    merit_name: str
    history: list[Trial]
    best: int  # the index of the trial that was chosen


def tune(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    method: str = "minuit",
    folds: Folds = 5,
    seed: int = 0,
    *,
    space: Space | None = None,
    merit: str | None = None,
    event_id: str | ArrayLike | None = None,
    signal: object = None,
    n_jobs: int | None = None,
    client: Client = None,
) -> Tuning:
    """Find the parameters with the best cross-validated figure of merit, and fit a copy of the estimator with them.

    Args:
        method: "minuit", or "grid" for a logarithmic grid.
        space: Each parameter to search, with its (low, high) or (low, high, steps). By default, hepmargin's SVMs have
            C and every parameter of their kernel searched, and other estimators the usual ones, such as max_depth.
        merit: "AUC", "AMS", "Significance" or "Efficiency@R"; "RMSE" for a regressor.
        signal: The signal's label, where the merit needs it and neither the labels nor the estimator tell.
        n_jobs: How many folds to fit at once. hepmargin's SVMs go by their own `n_jobs`.
        client: A Dask cluster to fit on. A search of hepmargin's SVMs stays on one worker, since each of its fits
            starts from the one before.
    """
    is_svm = isinstance(estimator, KernelMachine)
    if is_svm and client is not None:
        whole_search = partial(
            tune,
            estimator,
            X,
            y,
            sample_weight,
            method,
            folds,
            seed,
            space=space,
            merit=merit,
            event_id=event_id,
            signal=signal,
        )
        with connected(client) as workers:
            return workers.call(whole_search)

    task = Task(estimator, X, y, sample_weight, event_id, signal)
    figure = task.merit(merit)
    splits = make_splits(folds, task, seed, inner=True)
    ranges = None if space is None else as_ranges(space, estimator)
    with connected(client) as workers, progress_line("Tuning", verbosity(estimator)):
        with part_of_work(0, _SHARE_OF_SEARCH):
            result = search_svm(estimator, task, splits, figure.name, str(method), ranges) if is_svm else None
            if result is None:
                if ranges is None:
                    ranges = default_space(estimator, task.X)
                result = GeneralSearch(estimator, task, splits, figure, ranges, n_jobs, workers).run(str(method))
        with part_of_work(_SHARE_OF_SEARCH, 1):
            fitted = workers.call(partial(task.fit, with_params(estimator, result.params)))
    return Tuning(result.params, fitted, figure.name, result.history, result.best)
