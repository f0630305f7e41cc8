"""A network's weights by name, and their precision.

The layers' kernels are rounded to half precision, which nearly halves the time of one point in C++. The rounding is
part of the model, so that Python, Keras and C++ compute with the same numbers.
"""

import re
from typing import Any

import numpy as np

type Weights = dict[str, Any]  # arrays of NumPy or JAX, under their names in docs/bfb-files.md

_IN_HALF_PRECISION = re.compile(r"kernel\d+|field_kernel|feature_kernel")
_LARGEST_HALF = float(np.finfo(np.float16).max)


def count_layers(weights: Weights) -> int:
    """The hidden layers, whose kernels are kernel0, kernel1 and so on."""
    return sum(name.startswith("kernel") for name in weights)


def for_storing(weights: Weights) -> Weights:
    stored: Weights = {}
    for name, values in weights.items():
        if _IN_HALF_PRECISION.fullmatch(name):
            stored[name] = np.asarray(values).clip(-_LARGEST_HALF, _LARGEST_HALF).astype(np.float16)
        else:
            stored[name] = np.asarray(values, dtype=np.float32)
    return stored


def for_computing(weights: Weights) -> Weights:
    """The stored values, in single precision."""
    return {name: values.astype(np.float32) for name, values in for_storing(weights).items()}
