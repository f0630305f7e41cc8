"""Hands the tuning of hepmargin's own SVMs to the C++ core, which prepares each fold once and starts warm."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone

from hepmargin._core import stats as core
from hepmargin._core import tuning as tuning_core
from hepmargin.svm.estimator import CoreSample
from hepmargin.svm.progress import solver_progress
from hepmargin.validation.space import Range
from hepmargin.validation.task import Task

_OPTIONS = {"C": "C", "gamma": "Gamma", "degree": "Order", "coef0": "Theta", "epsilon": "Epsilon"}
_PARAMS = {option: name for name, option in _OPTIONS.items()}


def _tune_option(space: dict[str, Range] | None, kernel: str) -> str | None:
    """The space as the option Tune, if that can express it. Where there is a MultiGauss, gamma means its widths."""
    if space is None:
        both = "rbf" in kernel and "multigauss" in kernel
        return "C,GammaList" + ",Theta,Order" * ("poly" in kernel) if both else "All"
    entries = []
    for name, limits in space.items():
        if name not in _OPTIONS or (limits.scale == "linear" and limits.low > 0):
            return None
        option = "GammaList" if name == "gamma" and "multigauss" in kernel else _OPTIONS[name]
        entries.append(f"{option}[{limits.low};{limits.high};{limits.steps}]")
    return ",".join(entries) or None


def search_svm(
    estimator: Any,
    task: Task,
    splits: core.Splits,
    merit: str,
    method: str,
    space: dict[str, Range] | None,
    minimiser: Callable[[tuning_core.Minimisation], None],
) -> tuple[dict[str, Any], list[tuple[dict[str, float], float]], int] | None:
    """The best parameters, the trials and the place of the best. None if the space is beyond the core."""
    probe = clone(estimator)
    options = probe._options()
    if (tune := _tune_option(space, options["kernel"].lower())) is None:
        return None
    if "GammaList" in tune:  # beside a list of widths, an estimator's RBF factor has the default width
        options.pop("gamma", None)
    sample: CoreSample = probe._sample(task.X, task.y, task.weights if len(task.weights) else None)
    options |= {"Tune": tune, "Tuner": method, "FigureOfMerit": merit}
    merit_weights = task.weights if len(task.weights) else np.ones(len(task.y))
    with solver_progress("Tuning", probe.verbose) as progress:
        tuned = tuning_core.tune_svm(*sample, options, splits, merit_weights, minimiser, progress)

    names = [_PARAMS.get(name, name.lower().replace("gammalist", "mean gamma")) for name in tuned.names]
    trials = [(dict(zip(names, trial.values, strict=True)), trial.merit) for trial in tuned.history]
    params: dict[str, Any] = {name: value for name, value in trials[tuned.best][0].items() if name in _OPTIONS}
    if "degree" in params:
        params["degree"] = round(params["degree"])
    if "GammaList" in tuned.names:
        params["gamma"] = list(tuned.widths)
    return params, trials, tuned.best
