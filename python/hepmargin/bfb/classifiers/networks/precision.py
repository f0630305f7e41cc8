"""The layers' kernels are rounded to half precision, which nearly halves the time of one point in C++.

The rounding is part of the model, so that Python, Keras and C++ compute with the same numbers.
"""

import re

import numpy as np

from hepmargin.bfb.classifiers.networks.blocks import Weights

_HALVED = re.compile(r"kernel\d+|field_kernel|feature_kernel")
_LARGEST = float(np.finfo(np.float16).max)


def for_storing(weights: Weights) -> Weights:
    return {
        name: np.asarray(value).clip(-_LARGEST, _LARGEST).astype(np.float16)
        if _HALVED.fullmatch(name)
        else np.asarray(value, dtype=np.float32)
        for name, value in weights.items()
    }


def for_computing(weights: Weights) -> Weights:
    return {name: value.astype(np.float32) for name, value in for_storing(weights).items()}
