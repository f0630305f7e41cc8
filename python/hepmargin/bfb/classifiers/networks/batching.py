"""Evaluates a network in batches of one fixed size, so that a point's rounding cannot depend on the other points."""

from collections.abc import Callable
from math import ceil

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.classifiers.networks.weights import Weights
from hepmargin.bfb.jax_settings import jax_settings

ROWS_PER_CALL = 8192  # a multiple of every batch size


class BatchedFunction:
    """`function(weights, x)` takes and returns one column per point. This takes and returns one row per point.

    Each compiled call gets an array of the same shape, and loops over only as many batches as hold points.
    """

    def __init__(self, function: Callable[[Weights, Array], Array], batch_size: int) -> None:
        self._function = function
        self._batch_size = batch_size
        self._compiled = jax.jit(self._run_batches)

    @jax_settings()
    def __call__(self, weights: Weights, points: Floats) -> Floats:
        results = []
        for start in range(0, max(len(points), 1), ROWS_PER_CALL):  # with no points, one call gives the shape
            part = points[start : start + ROWS_PER_CALL]
            padded = np.zeros((ROWS_PER_CALL, points.shape[1]), dtype=np.float32)
            padded[: len(part)] = part
            n_batches = ceil(len(part) / self._batch_size)
            outputs = np.asarray(self._compiled(weights, padded, n_batches))
            results.append(outputs[: len(part)])
        return np.concatenate(results)

    def _run_batches(self, weights: Weights, points: Array, n_batches: Array) -> Array:
        def run_batch(index: Array, results: Array) -> Array:
            start = index * self._batch_size
            batch = jax.lax.dynamic_slice_in_dim(points, start, self._batch_size)
            outputs = self._function(weights, batch.T).T
            return jax.lax.dynamic_update_slice_in_dim(results, outputs, start, axis=0)

        n_outputs = jax.eval_shape(self._function, weights, points[: self._batch_size].T).shape[0]
        return jax.lax.fori_loop(0, n_batches, run_batch, jnp.zeros((len(points), n_outputs), "float32"))
