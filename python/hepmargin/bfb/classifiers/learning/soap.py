"""SOAP: Adam in the eigenbasis of each weight matrix's gradient covariance."""

from math import prod
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

_MOMENTUM, _SQUARES, _COVARIANCE = 0.95, 0.99, 0.98
_REFRESH = 50


class _Matrix(NamedTuple):
    mean: Array
    squares: Array  # in the eigenbasis
    covariances: tuple[Array, Array]  # of rows and of columns
    bases: tuple[Array, Array]


def scale_by_soap() -> optax.GradientTransformation:
    """For a dict of weights. Matrices are preconditioned, and vectors get plain Adam."""

    def init(weights: Any) -> Any:
        def start(value: Array) -> _Matrix:
            zeros = jnp.zeros_like(value).reshape(len(value), prod(value.shape[1:]))
            rows, columns = (jnp.eye(n if zeros.shape[1] > 1 else 0, dtype=zeros.dtype) for n in zeros.shape)
            return _Matrix(zeros, zeros, (0 * rows, 0 * columns), (rows, columns))

        return jnp.zeros((), "int32"), {name: start(value) for name, value in weights.items()}

    def update(gradients: Any, state: Any, _: Any = None) -> Any:
        count, matrices = state
        moved = {name: _step(gradients[name].reshape(m.mean.shape), m, count) for name, m in matrices.items()}
        directions = {name: direction.reshape(gradients[name].shape) for name, (direction, _) in moved.items()}
        return directions, (count + 1, {name: matrix for name, (_, matrix) in moved.items()})

    return optax.GradientTransformation(init, update)


def _step(g: Array, matrix: _Matrix, count: Array) -> tuple[Array, _Matrix]:
    mean = _MOMENTUM * matrix.mean + (1 - _MOMENTUM) * g
    covariances, bases = matrix.covariances, matrix.bases
    turned, turned_mean = g, mean
    if g.shape[1] > 1:
        covariances = (_COVARIANCE * covariances[0] + g @ g.T, _COVARIANCE * covariances[1] + g.T @ g)
        due = (count % _REFRESH == 0) | (count == 10)
        bases = jax.lax.cond(due, lambda: tuple(jnp.linalg.eigh(c)[1] for c in covariances), lambda: bases)
        turned, turned_mean = (bases[0].T @ value @ bases[1] for value in (g, mean))
    squares = _SQUARES * matrix.squares + (1 - _SQUARES) * turned**2
    direction = turned_mean / (jnp.sqrt(squares / (1 - _SQUARES ** (count + 1.0))) + 1e-12)
    direction = jnp.clip(direction, -3, 3)  # just after a change of basis, `squares` can be far too small
    if g.shape[1] > 1:
        direction = bases[0] @ direction @ bases[1].T
    return direction, _Matrix(mean, squares, covariances, bases)
