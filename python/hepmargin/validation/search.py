"""Tuning by cross-validation."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from iminuit import Minuit
from numpy.typing import ArrayLike

from hepmargin._core import stats as core
from hepmargin._core import tuning as tuning_core
from hepmargin.runtime.cluster import Client, Workers, connected
from hepmargin.stats.columns import count
from hepmargin.svm.estimator import KernelMachine
from hepmargin.validation.folds import Folds, make_splits
from hepmargin.validation.records import Trial
from hepmargin.validation.space import Range, Space, as_range, usual_space
from hepmargin.validation.svm_search import search_svm
from hepmargin.validation.task import Fit, Task, check_params, with_params


@dataclass(frozen=True)
class Tuning:
    """The outcome of a search.

    It has no AUC of its own: the best of many trials is too good by selection. Use `nested_cross_validate` for that.
    """

    params: dict[str, Any]
    estimator: Any  # fitted to all events with these parameters
    merit_name: str
    history: list[Trial]
    best: int  # the place in the history of the trial that was chosen


def _migrad(job: tuning_core.Minimisation) -> None:
    minuit = Minuit(lambda units: job(units.tolist()), np.zeros(job.variables))
    minuit.errordef, minuit.strategy, minuit.errors = 1, 0, 1
    minuit.precision, minuit.tol = job.precision, job.tolerance
    minuit.migrad(job.max_calls, iterate=1)


def _search_any(
    estimator: Any,
    task: Task,
    splits: core.Splits,
    merit: core.Merit,
    method: str,
    space: dict[str, Range],
    n_jobs: int | None,
    workers: Workers,
) -> tuple[list[Trial], int]:
    def named(values: list[float]) -> dict[str, float]:
        return {name: round(v) if space[name].scale == "whole" else v for name, v in zip(space, values, strict=True)}

    def measured(fits: list[Fit]) -> tuple[float, float]:
        found = [
            core.smooth_merit(truth, task.weights, splits, [unseen[:, k].tolist() for _, unseen, _ in fits], merit)
            for k, truth in enumerate(task.truths)
        ]
        return float(np.mean([one.value for one in found])), float(np.mean([one.error for one in found]))

    known: dict[tuple[float, ...], tuple[float, float]] = {}

    def measure(trials: list[list[float]]) -> None:
        fits = task.run([with_params(estimator, named(values)) for values in trials], splits, None, n_jobs, workers)
        known.update(zip(map(tuple, trials), map(measured, fits), strict=True))

    def objective(values: Sequence[float]) -> tuple[float, float]:
        if tuple(values) not in known:
            measure([list(values)])
        return known[tuple(values)]

    parameters = []
    for name, limits in space.items():
        current = estimator.get_params()[name]
        start = float(current) if isinstance(current, Real) else math.nan
        explore = name.rpartition("__")[2] != "C"  # a large C is slow, and seldom the way out of a flat region
        scale, steps = tuning_core.Scale[limits.scale], count(limits.steps, f"The number of steps of {name}")
        parameters.append(tuning_core.Parameter(name, limits.low, limits.high, start, scale, steps, explore))
    if method.lower() == "grid":  # a dry run lists its points, so that a cluster gets them all at once
        measure([trial.values for trial in tuning_core.search(parameters, lambda _: (0, 1), True, method, _migrad)[0]])
    history, best = tuning_core.search(parameters, objective, merit.higher_is_better, method, _migrad)
    return [Trial(named(trial.values), trial.merit) for trial in history], best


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
    event_id: ArrayLike | None = None,
    n_jobs: int | None = None,
    client: Client = None,
) -> Tuning:
    """Find the parameters with the best cross-validated figure of merit, and fit a copy of the estimator with them.

    Args:
        method: "minuit", or "grid" for a logarithmic grid.
        space: Each parameter to search, with its (low, high) or (low, high, steps). By default, hepmargin's SVMs have
            C and every parameter of their kernel searched, and other estimators the usual ones, such as max_depth.
        merit: "AUC", "AMS", "Significance" or "Efficiency@R"; "RMSE" for a regressor.
        n_jobs: How many folds to fit at once. hepmargin's SVMs go by their own `n_jobs`.
        client: A Dask cluster to fit on. A search of hepmargin's SVMs stays on one worker, since each of its fits
            starts from the one before.
    """
    if client is not None and isinstance(estimator, KernelMachine):
        arguments = (estimator, X, y, sample_weight, method, folds, seed)
        with connected(client) as workers:
            return workers.call(partial(tune, *arguments, space=space, merit=merit, event_id=event_id))
    task = Task(estimator, X, y, sample_weight, event_id)
    figure = task.merit(merit)
    splits = make_splits(folds, task.classes, seed, task.ids, inner=True)
    ranges = None
    if space is not None:
        check_params(estimator, space)
        current = estimator.get_params()
        ranges = {name: as_range(name, given, current[name]) for name, given in space.items()}

    found = None
    if isinstance(estimator, KernelMachine):
        found = search_svm(estimator, task, splits, figure.name, str(method), ranges, _migrad)
    with connected(client) as workers:
        if found:
            params, trials, best = found
            history = [Trial(*trial) for trial in trials]
        else:
            ranges = usual_space(estimator, task.X) if ranges is None else ranges
            history, best = _search_any(estimator, task, splits, figure, str(method), ranges, n_jobs, workers)
            params = dict(history[best].params)
        fitted = workers.call(partial(task.fit, with_params(estimator, params)))
    return Tuning(params, fitted, figure.name, history, best)
