"""Evaluates a compiled function on blocks of one fixed shape, so a point's result cannot depend on its batch."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax import Array

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.jax_settings import jax_settings

type Weights = dict[str, Any]  # arrays of NumPy or JAX

_ROWS = 8192  # of one call: a multiple of any block's columns


class Blockwise:
    """`function(weights, x)` takes and returns one column per point. This takes and returns one row per point."""

    def __init__(self, function: Callable[[Weights, Array], Array], columns: int) -> None:
        def run(weights: Weights, points: Array, count: Array) -> Array:
            def block(k: Array, results: Array) -> Array:
                x = jax.lax.dynamic_slice_in_dim(points, k * columns, columns).T
                return jax.lax.dynamic_update_slice_in_dim(results, function(weights, x).T, k * columns, 0)

            outputs = jax.eval_shape(function, weights, points[:columns].T).shape[0]
            return jax.lax.fori_loop(0, count, block, jax.numpy.zeros((len(points), outputs), "float32"))

        self._run, self._columns = jax.jit(run), columns

    @jax_settings()
    def __call__(self, weights: Weights, points: Floats) -> Floats:
        results = []
        for start in range(0, max(len(points), 1), _ROWS):
            part = points[start : start + _ROWS]
            padded = np.zeros((_ROWS, points.shape[1]), dtype=np.float32)
            padded[: len(part)] = part
            results.append(np.asarray(self._run(weights, padded, -(-len(part) // self._columns)))[: len(part)])
        return np.concatenate(results)
