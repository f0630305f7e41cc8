"""Chooses the bins of a histogram."""

import numpy as np
from numpy.typing import NDArray

_BINS = 30


def bin_edges(values: NDArray[np.float64]) -> NDArray[np.float64]:
    distinct = np.unique(values[np.isfinite(values)])
    if not len(distinct):
        return np.array([0.0, 1.0])
    if distinct[-1] - distinct[0] <= _BINS and np.all(distinct == np.floor(distinct)) and abs(distinct[0]) < 1e9:
        return np.arange(distinct[0] - 0.5, distinct[-1] + 1)
    low, high = np.quantile(values[np.isfinite(values)], [0.002, 0.998])
    if low == high:
        low, high = distinct[0], distinct[-1]
    margin = 0 if high - low > 1e-9 * abs(high) else max(abs(high), 1) * 1e-3
    return np.linspace(low - margin, high + margin, _BINS + 1)
