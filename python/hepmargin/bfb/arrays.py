"""Names for the kinds of array that the package passes around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Integers = NDArray[np.integer[Any]]
type Booleans = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Each row at length one."""
    return vectors / np.sqrt(dot(vectors, vectors))[..., None]


def dot(a: Floats, b: Floats) -> Floats:
    """The scalar product of each row of `a` with the same row of `b`."""
    return np.einsum("...i,...i->...", a, b)
