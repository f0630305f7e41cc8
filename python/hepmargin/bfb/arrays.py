"""The kinds of array that the package passes around, and operations on their rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Booleans = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Each row, normalised to length one."""
    return vectors / np.sqrt(dot(vectors, vectors))[..., None]


def dot(a: Floats, b: Floats) -> Floats:
    """The scalar product of each row of `a` with the same row of `b`."""
    return np.einsum("...i,...i->...", a, b)


def largest_entries(rows: Floats) -> Floats:
    """The largest absolute value in each row. A row of zeros gets 1, so that it is safe to divide by the result."""
    sizes = np.abs(rows).max(axis=1, initial=0.0)
    return np.where(sizes > 0, sizes, 1.0)
