"""The parameters to search, and their ranges."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from hepmargin.errors import InputError
from hepmargin.validation.estimators import require_params


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    steps: int = 7  # of a grid
    scale: Literal["log", "linear", "whole"] = "log"


type Space = Mapping[str, Range | tuple[float, float] | tuple[float, float, int]]

_DEFAULT_RANGES = {
    "C": Range(1e-2, 1e3, 6),
    "alpha": Range(1e-6, 1e2, 5),
    "learning_rate": Range(1e-2, 1, 5),
    "max_depth": Range(2, 10, 5, "whole"),
    "n_neighbors": Range(1, 65, 9, "whole"),
}
_REAL_PARAMS = ("C", "gamma", "alpha", "coef0", "epsilon")  # even if they are given as whole numbers


def short_name(name: str) -> str:
    """A parameter's name without that of its step in a pipeline: C for svc__C."""
    return name.rpartition("__")[2]


def as_ranges(space: Space, estimator: Any) -> dict[str, Range]:
    require_params(estimator, space)
    current = estimator.get_params()
    return {name: _as_range(name, given, current[name]) for name, given in space.items()}


def _as_range(name: str, given: Any, current: Any) -> Range:
    """A pair is searched on a logarithmic scale, unless it reaches 0 or the parameter only takes whole numbers."""
    if isinstance(given, Range) and given.scale in ("log", "linear", "whole"):
        return given
    if not isinstance(given, tuple) or len(given) not in (2, 3) or not all(isinstance(end, Real) for end in given):
        raise InputError(f"The range of {name} is {given!r}. Give (low, high), (low, high, steps) or a Range.")
    limits = Range(*given)
    is_real = isinstance(current, float) or short_name(name) in _REAL_PARAMS
    if isinstance(limits.low, Integral) and isinstance(limits.high, Integral) and not is_real:
        return replace(limits, scale="whole")
    return replace(limits, scale="log" if limits.low > 0 else "linear")


def default_space(estimator: Any, X: Any) -> dict[str, Range]:
    """Ranges for the parameters that scikit-learn's estimators most often have, also inside a pipeline."""
    params = estimator.get_params()
    space = {}
    for name in params:
        if limits := _default_range(name, params, X):
            space[name] = limits
    if not space:
        raise InputError(
            f"{type(estimator).__name__} has none of the parameters that are tuned by default. "
            "Name some, as in space={'max_leaf_nodes': (4, 64)}."
        )
    return space


def _default_range(name: str, params: Mapping[str, Any], X: Any) -> Range | None:
    short = short_name(name)
    step_prefix = name.removesuffix(short)
    kernel = params.get(f"{step_prefix}kernel")
    if short == "gamma" and kernel in ("rbf", "poly", "sigmoid"):
        gamma = _typical_gamma(X, is_standardised=bool(step_prefix))  # as a pipeline's variables usually are
        return Range(gamma / 100, gamma * 100)
    if short == "degree" and kernel == "poly":
        return Range(1, 4, 4, "whole")
    if short == "alpha" and f"{step_prefix}n_estimators" in params:  # in boosting it is a quantile, not a penalty
        return None
    if isinstance(params[name], str):  # such as learning_rate="constant"
        return None
    return _DEFAULT_RANGES.get(short)


def _typical_gamma(X: Any, is_standardised: bool) -> float:
    """1 / (variables × variance), as scikit-learn's gamma="scale"."""
    variance = 1.0
    if not is_standardised and hasattr(X, "__array__"):
        variance = float(np.nanvar(np.asarray(X, float)))
    if variance > 0 and math.isfinite(variance):
        return 1 / (X.shape[1] * variance)
    return 1
