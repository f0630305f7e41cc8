"""Chooses the bins of a histogram."""

import numpy as np
from numpy.typing import NDArray

_BINS = 30
_TAIL = 0.002  # the share of values on each side that may lie beyond the bins


def bin_edges(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """A bin for each of a few whole numbers, or else equal bins over all but the extreme values."""
    values = values[np.isfinite(values)]
    if not len(values):
        return np.array([0.0, 1.0])
    smallest, largest = values.min(), values.max()
    if largest - smallest <= _BINS and abs(smallest) < 1e9 and np.all(values == np.floor(values)):
        return np.arange(smallest - 0.5, largest + 1)

    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], overwrite_input=True)
    if low == high:
        low, high = smallest, largest
    if high - low <= 1e-9 * abs(high):  # constant, up to rounding
        margin = max(abs(high), 1) * 1e-3
        low, high = low - margin, high + margin
    return np.linspace(low, high, _BINS + 1)
