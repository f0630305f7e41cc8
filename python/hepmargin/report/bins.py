"""Chooses the bins of a histogram."""

import numpy as np
from numpy.typing import NDArray

_BINS = 30


def bin_edges(values: NDArray[np.float64]) -> NDArray[np.float64]:
    if not len(values := values[np.isfinite(values)]):
        return np.array([0.0, 1.0])
    least, most = values.min(), values.max()
    if most - least <= _BINS and abs(least) < 1e9 and np.all(values == np.floor(values)):
        return np.arange(least - 0.5, most + 1)
    low, high = np.quantile(values, [0.002, 0.998], overwrite_input=True)
    if low == high:
        low, high = least, most
    margin = 0 if high - low > 1e-9 * abs(high) else max(abs(high), 1) * 1e-3
    return np.linspace(low - margin, high + margin, _BINS + 1)
