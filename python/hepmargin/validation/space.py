"""The parameters to search, and their ranges."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np

from hepmargin.errors import InputError


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    steps: int = 7  # of a grid
    scale: Literal["log", "linear", "whole"] = "log"


type Space = Mapping[str, Range | tuple[float, float] | tuple[float, float, int]]

_USUAL = {
    "C": Range(1e-2, 1e3, 6),
    "alpha": Range(1e-6, 1e2, 5),
    "learning_rate": Range(1e-2, 1, 5),
    "max_depth": Range(2, 10, 5, "whole"),
    "n_neighbors": Range(1, 65, 9, "whole"),
}


def as_range(name: str, given: Any, current: Any) -> Range:
    """A pair is searched on a logarithmic scale, unless it reaches 0 or the parameter only takes whole numbers."""
    if isinstance(given, Range) and given.scale in ("log", "linear", "whole"):
        return given
    if not isinstance(given, tuple) or len(given) not in (2, 3) or not all(isinstance(end, Real) for end in given):
        raise InputError(f"The range of {name} is {given!r}. Give (low, high), (low, high, steps) or a Range.")
    low, high, steps = (*given, 7)[:3]
    real = isinstance(current, float) or name.rpartition("__")[2] in ("C", "gamma", "alpha", "coef0", "epsilon")
    whole = isinstance(low, Integral) and isinstance(high, Integral) and not real
    return Range(low, high, steps, "whole" if whole else "log" if low > 0 else "linear")


def usual_space(estimator: Any, X: Any) -> dict[str, Range]:
    """Ranges for the parameters that scikit-learn's estimators most often have, also inside a pipeline."""
    params = estimator.get_params()
    space = {}
    for name, value in params.items():
        owner, separator, short = name.rpartition("__")
        kernel = params.get(f"{owner}{separator}kernel")
        if short == "gamma" and kernel in ("rbf", "poly", "sigmoid"):
            # A pipeline is taken to standardise its variables.
            spread = 1.0 if owner or not hasattr(X, "__array__") else float(np.nanvar(np.asarray(X, float)))
            width = 1 / (X.shape[1] * spread) if spread > 0 and math.isfinite(spread) else 1
            space[name] = Range(width / 100, width * 100)
        elif short == "degree" and kernel == "poly":
            space[name] = Range(1, 4, 4, "whole")
        elif (
            short in _USUAL
            and not isinstance(value, str)
            and not (short == "alpha" and f"{owner}{separator}n_estimators" in params)
        ):
            space[name] = _USUAL[short]
    if not space:
        raise InputError(
            f"{type(estimator).__name__} has none of the parameters that are tuned by default. "
            "Name some, as in space={'max_leaf_nodes': (4, 64)}."
        )
    return space
