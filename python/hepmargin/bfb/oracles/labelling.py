"""Lets a user's own function stand in for an oracle, and checks the labels that users give."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.errors import InputError

type OracleLike = Any  # an object with `label(points)`, or a function from an array of points to one bool for each


def label_function(oracle: OracleLike, potential: Potential | None = None) -> Callable[[Floats], Booleans]:
    """The oracle as a function from points to checked labels. If it has a potential, that must be this one."""
    function = getattr(oracle, "label", oracle)
    if not callable(function):
        raise InputError(f"The oracle must be an Oracle, a RestartOracle or a function of points, not {oracle!r}.")
    if potential is not None and getattr(oracle, "potential", potential) != potential:
        raise InputError(f"The oracle is for {oracle.potential.name}, which is not the potential {potential.name}.")

    def label(points: Floats) -> Booleans:
        if len(points) == 0:
            return np.zeros(0, dtype=bool)
        answer = function(np.array(points, dtype=np.float64))  # a copy, which the function may change
        labels = getattr(answer, "bounded", answer)
        return as_labels(labels, len(points), "The oracle's labels")

    return label


def as_labels(values: Any, count: int, what: str) -> Booleans:
    """`count` booleans. A message calls them `what`."""
    labels = np.asarray(values)
    if labels.shape != (count,):
        raise InputError(f"{what} have shape {labels.shape}, but there must be one for each of {count} points.")
    invalid = np.flatnonzero((labels != 0) & (labels != 1))
    if len(invalid):
        row = invalid[0]
        raise InputError(f"{what} must be True or False, or 1 or 0, but row {row} has {labels[row]}.")
    return labels.astype(bool)
