"""Hands the tuning of hepmargin's own SVMs to the C++ core, which prepares each fold once and starts warm."""

from typing import Any

from hepmargin._core import stats, tuning
from hepmargin.svm.estimator import CoreSample, KernelMachine
from hepmargin.svm.progress import solver_progress
from hepmargin.validation.estimators import with_signal
from hepmargin.validation.minuit import migrad
from hepmargin.validation.results import SearchResult, Trial
from hepmargin.validation.space import Range
from hepmargin.validation.task import Task

_OPTION_OF_PARAM = {"C": "C", "gamma": "Gamma", "degree": "Order", "coef0": "Theta", "epsilon": "Epsilon"}
_PARAM_OF_OPTION = {option: param for param, option in _OPTION_OF_PARAM.items()}


def search_svm(
    estimator: KernelMachine,
    task: Task,
    splits: stats.Splits,
    merit: str,
    method: str,
    space: dict[str, Range] | None,
) -> SearchResult | None:
    """None if the core cannot search this space."""
    estimator = with_signal(estimator, task.signal)
    options = estimator._options()
    kernel = options["kernel"].lower()
    tune = _default_tune_option(kernel) if space is None else _tune_option(space, kernel)
    if tune is None:
        return None
    if "GammaList" in tune:  # beside a list of widths, an estimator's RBF factor has the default width
        options.pop("gamma", None)
    options |= {"Tune": tune, "Tuner": method, "FigureOfMerit": merit}
    sample: CoreSample = estimator._sample(task.X, task.y, task.weights_or_none)
    with solver_progress("Tuning", estimator.verbose) as progress:
        tuned = tuning.tune_svm(*sample, options, splits, task.weights_or_ones, migrad, progress)

    names = [_name_in_history(option) for option in tuned.names]
    history = [Trial(dict(zip(names, trial.values, strict=True)), trial.merit) for trial in tuned.history]
    best = history[tuned.best].params
    params: dict[str, Any] = {name: value for name, value in best.items() if name in _OPTION_OF_PARAM}
    if "degree" in params:
        params["degree"] = round(params["degree"])
    if "GammaList" in tuned.names:
        params["gamma"] = list(tuned.widths)
    return SearchResult(params, history, tuned.best)


def _default_tune_option(kernel: str) -> str:
    """Every parameter that the estimator can hold. Its one `gamma` cannot be both RBF's width and MultiGauss's."""
    if "rbf" not in kernel or "multigauss" not in kernel:
        return "All"
    if "poly" in kernel:
        return "C,GammaList,Theta,Order"
    return "C,GammaList"


def _tune_option(space: dict[str, Range], kernel: str) -> str | None:
    """The space as the option Tune, if that can express it. Where there is a MultiGauss, gamma means its widths."""
    entries = []
    for name, limits in space.items():
        if name not in _OPTION_OF_PARAM or (limits.scale == "linear" and limits.low > 0):
            return None
        option = "GammaList" if name == "gamma" and "multigauss" in kernel else _OPTION_OF_PARAM[name]
        entries.append(f"{option}[{limits.low};{limits.high};{limits.steps}]")
    return ",".join(entries) if entries else None


def _name_in_history(option: str) -> str:
    if option in _PARAM_OF_OPTION:
        return _PARAM_OF_OPTION[option]
    return option.lower().replace("gammalist", "mean gamma")
