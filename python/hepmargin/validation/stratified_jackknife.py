"""The stratified jackknife: training against validation as a model grows more complex."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.runtime.cluster import Client, connected
from hepmargin.stats.columns import Floats, count
from hepmargin.validation.records import Jackknife
from hepmargin.validation.task import Fit, Task, with_params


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
    event_id: ArrayLike | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    client: Client = None,
) -> Jackknife:
    """Measure training and validation performance for each value of one of the estimator's parameters.

    The sample is halved, and each half cut into `strata`. Each replicate drops one stratum from both halves and fits
    anew. `merit` is AMS by default, at the cut that is best in training, or RMSE for a regressor.
    """
    task = Task(estimator, X, y, sample_weight, event_id)
    figure = task.merit(merit or (None if task.regression else "AMS"))
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not values:
        raise InputError(f"The jackknife has no values of {parameter} to try. Give at least one.")
    splits = core.Splits.jackknife(task.classes, count(strata, "strata"), count(seed, "seed", bits=64), task.ids)

    def summary(fits: list[Fit]) -> Floats:
        outputs = []
        for k, truth in enumerate(task.truths):
            scores = [core.SplitScores(seen[:, k].copy(), unseen[:, k].copy()) for _, unseen, seen in fits]
            point = core.jackknife(truth, task.weights, splits, scores, figure)
            outputs.append([(one.value, one.error) for one in (point.train, point.validation, point.gap)])
        return np.mean(outputs, axis=0).ravel()

    estimators = [with_params(estimator, {parameter: value}) for value in values]
    with connected(client) as workers:
        rows = list(map(summary, task.run(estimators, splits, splits.revisited, n_jobs, workers)))
    return Jackknife(parameter, values, figure.name, *np.transpose(rows))
