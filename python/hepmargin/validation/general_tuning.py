"""Searches the parameters of any scikit-learn estimator, by fitting it anew to every fold of every trial."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from hepmargin._core import stats, tuning
from hepmargin.runtime.cluster import Workers
from hepmargin.runtime.progress import part_of_work
from hepmargin.stats.columns import whole_number
from hepmargin.validation.estimators import with_params
from hepmargin.validation.minuit import migrad
from hepmargin.validation.results import SearchResult, Trial
from hepmargin.validation.space import Range, short_name
from hepmargin.validation.task import SplitFit, Task, scores_by_split

type Values = Sequence[float]  # of the parameters, in the order of the space
type MeritAndError = tuple[float, float]


class GeneralSearch:
    def __init__(
        self,
        estimator: Any,
        task: Task,
        splits: stats.Splits,
        merit: stats.Merit,
        space: dict[str, Range],
        n_jobs: int | None,
        workers: Workers,
    ) -> None:
        self._estimator = estimator
        self._task = task
        self._splits = splits
        self._merit = merit
        self._space = space
        self._n_jobs = n_jobs
        self._workers = workers
        self._expected_trials = 1.0
        self._measured: dict[tuple[float, ...], MeritAndError] = {}

    def run(self, method: str) -> SearchResult:
        parameters = [self._core_parameter(name, limits) for name, limits in self._space.items()]
        self._expected_trials = tuning.expected_trials(parameters, method)
        if method.lower() == "grid":  # a dry run lists its points, so that a cluster gets them all at once
            grid, _ = tuning.search(parameters, lambda _: (0, 1), True, method, migrad)
            self._measure([trial.values for trial in grid])
        trials, best = tuning.search(parameters, self._objective, self._merit.higher_is_better, method, migrad)
        history = [Trial(self._params(trial.values), trial.merit) for trial in trials]
        return SearchResult(dict(history[best].params), history, best)

    def _core_parameter(self, name: str, limits: Range) -> tuning.Parameter:
        current = self._estimator.get_params()[name]
        start = float(current) if isinstance(current, Real) else math.nan
        steps = whole_number(limits.steps, f"The number of steps of {name}")
        explore = short_name(name) != "C"  # a large C is slow, and seldom the way out of a flat region
        return tuning.Parameter(name, limits.low, limits.high, start, tuning.Scale[limits.scale], steps, explore)

    def _params(self, values: Values) -> dict[str, float]:
        params = {}
        for (name, limits), value in zip(self._space.items(), values, strict=True):
            params[name] = round(value) if limits.scale == "whole" else value
        return params

    def _objective(self, values: Values) -> MeritAndError:
        if tuple(values) not in self._measured:
            self._measure([values])
        return self._measured[tuple(values)]

    def _measure(self, trials: Sequence[Values]) -> None:
        estimators = [with_params(self._estimator, self._params(values)) for values in trials]
        before = len(self._measured)
        after = before + len(trials)
        expected = max(self._expected_trials, after)
        with part_of_work(before / expected, after / expected):
            fits_by_trial = self._task.fit_splits(estimators, self._splits, self._n_jobs, self._workers)
            for values, fits in zip(trials, fits_by_trial, strict=True):
                self._measured[tuple(values)] = self._mean_merit(fits)

    def _mean_merit(self, fits: Sequence[SplitFit]) -> MeritAndError:
        """Over the outputs."""
        merits = [
            stats.smooth_merit(truth, self._task.weights, self._splits, scores_by_split(fits, output), self._merit)
            for output, truth in enumerate(self._task.truths)
        ]
        return float(np.mean([merit.value for merit in merits])), float(np.mean([merit.error for merit in merits]))
