"""The paper's way of choosing the number of restarts (its Algorithm 2), for any oracle."""

from collections.abc import Callable

import numpy as np

from hepmargin.bfb.arguments import require_whole
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.oracles.labelling import OracleLike, label_function
from hepmargin.errors import InputError


def calibrate_restarts(
    make_oracle: Callable[[int], OracleLike],
    points: Floats,
    start: int = 50,
    step: int = 50,
    repeats: int = 5,
    limit: int = 2000,
) -> int:
    """The fewest restarts whose labels stay the same through `repeats` further rises of `step`."""
    require_whole("step", step, 1)
    require_whole("start", start, 1)
    require_whole("repeats", repeats, 1)
    require_whole("limit", limit, 1)

    def labels_with(restarts: int) -> Booleans:
        label = label_function(make_oracle(restarts))
        return label(points)

    last_change = start
    labels = labels_with(start)
    for restarts in range(start + step, limit + 1, step):
        new_labels = labels_with(restarts)
        if not np.array_equal(new_labels, labels):
            last_change = restarts
            labels = new_labels
        elif restarts == last_change + repeats * step:
            return last_change
    raise InputError(
        f"The labels did not settle within {limit} restarts; they last changed at {last_change}. Raise limit."
    )
