"""The stratified jackknife: training against validation as a model grows more complex."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.progress import progress_line
from hepmargin.stats.columns import Floats, whole_number
from hepmargin.validation.estimators import verbosity, with_params
from hepmargin.validation.results import Jackknife
from hepmargin.validation.task import SplitFit, Task


def jackknife(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    parameter: str,
    values: Iterable[Any],
    strata: int = 10,
    merit: str | None = None,
    event_id: str | ArrayLike | None = None,
    seed: int = 0,
    signal: object = None,
    n_jobs: int | None = None,
    client: Client = None,
) -> Jackknife:
    """Measure training and validation performance for each value of one of the estimator's parameters.

    The sample is halved, and each half cut into `strata`. Each replicate drops one stratum from both halves and fits
    anew. `merit` is AMS by default, at the cut that is best in training, or RMSE for a regressor.
    """
    task = Task(estimator, X, y, sample_weight, event_id, signal)
    figure = task.merit(merit or ("RMSE" if task.regression else "AMS"))
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not values:
        raise InputError(f"The jackknife has no values of {parameter} to try. Give at least one.")
    strata, seed = whole_number(strata, "strata"), whole_number(seed, "seed", bits=64)
    splits = core.Splits.jackknife(task.classes, strata, seed, task.ids, task.variables_to_compare())

    estimators = [with_params(estimator, {parameter: value}) for value in values]
    with connected(client) as workers, progress_line("Jackknife", verbosity(estimator)):
        fits_by_value = task.fit_splits(estimators, splits, n_jobs, workers, score_training=True)
        rows = [_figures(task, splits, fits, figure) for fits in fits_by_value]
    return Jackknife(parameter, values, figure.name, *np.transpose(rows))


def _figures(task: Task, splits: core.Splits, fits: Sequence[SplitFit], merit: core.Merit) -> Floats:
    """The six figures that `Jackknife` has for one value, in its order. Each is a mean over the outputs."""
    by_output = []
    for output, truth in enumerate(task.truths):
        scores = [
            core.SplitScores(fit.train_scores[:, output].copy(), fit.test_scores[:, output].copy()) for fit in fits
        ]
        point = core.jackknife(truth, task.weights, splits, scores, merit)
        by_output.append([(figure.value, figure.error) for figure in (point.train, point.validation, point.gap)])
    return np.mean(by_output, axis=0).ravel()
