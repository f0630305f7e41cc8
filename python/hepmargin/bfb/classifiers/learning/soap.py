"""The optimiser SOAP: Adam in the eigenbasis of each weight matrix's gradient covariance.

For a matrix with the gradient G, it keeps running sums of G Gᵀ and Gᵀ G. With their eigenvectors L and R, Adam acts on
Lᵀ G R, and its step is rotated back.
"""

from math import prod
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax import Array

# The share of each running average that one step keeps
_MEAN_DECAY = 0.95
_SQUARES_DECAY = 0.99
_COVARIANCE_DECAY = 0.98

_STEPS_PER_BASIS = 50
_EARLY_BASIS_STEP = 10  # the first basis comes from a single gradient, so it is renewed sooner
_MAX_DIRECTION = 3  # just after a change of basis, the mean squares can be far too small


class _Moments(NamedTuple):
    """The running averages for one array of weights, seen as a matrix. A vector is a matrix with one column."""

    mean: Array
    squares: Array  # in the eigenbasis
    covariances: tuple[Array, Array]  # of rows and of columns. For a vector, these and the bases are empty
    bases: tuple[Array, Array]


class _State(NamedTuple):
    step: Array
    moments: dict[str, _Moments]


def scale_by_soap() -> optax.GradientTransformation:
    """For a dict of weights. Matrices are preconditioned, and vectors get plain Adam."""
    return optax.GradientTransformation(_init, _update)


def _init(weights: Any) -> _State:
    return _State(jnp.zeros((), "int32"), {name: _zero_moments(values) for name, values in weights.items()})


def _zero_moments(weights: Array) -> _Moments:
    zeros = jnp.zeros_like(weights).reshape(len(weights), prod(weights.shape[1:]))
    n_rows, n_columns = zeros.shape if _is_matrix(zeros) else (0, 0)
    left = jnp.eye(n_rows, dtype=zeros.dtype)
    right = jnp.eye(n_columns, dtype=zeros.dtype)
    return _Moments(zeros, zeros, (jnp.zeros_like(left), jnp.zeros_like(right)), (left, right))


def _update(gradients: Any, state: Any, params: Any = None) -> tuple[dict[str, Array], _State]:
    directions = {}
    moments = {}
    for name, before in state.moments.items():
        gradient = gradients[name].reshape(before.mean.shape)
        update_one = _update_matrix if _is_matrix(gradient) else _update_vector
        direction, moments[name] = update_one(gradient, before, state.step)
        directions[name] = direction.reshape(gradients[name].shape)
    return directions, _State(state.step + 1, moments)


def _is_matrix(array: Array) -> bool:
    return array.shape[1] > 1


def _update_vector(gradient: Array, moments: _Moments, step: Array) -> tuple[Array, _Moments]:
    mean = _MEAN_DECAY * moments.mean + (1 - _MEAN_DECAY) * gradient
    direction, squares = _adam(gradient, mean, moments.squares, step)
    return direction, moments._replace(mean=mean, squares=squares)


def _update_matrix(gradient: Array, moments: _Moments, step: Array) -> tuple[Array, _Moments]:
    mean = _MEAN_DECAY * moments.mean + (1 - _MEAN_DECAY) * gradient
    of_rows = _COVARIANCE_DECAY * moments.covariances[0] + gradient @ gradient.T
    of_columns = _COVARIANCE_DECAY * moments.covariances[1] + gradient.T @ gradient

    def new_bases() -> tuple[Array, Array]:
        return jnp.linalg.eigh(of_rows).eigenvectors, jnp.linalg.eigh(of_columns).eigenvectors

    due = (step % _STEPS_PER_BASIS == 0) | (step == _EARLY_BASIS_STEP)
    left, right = jax.lax.cond(due, new_bases, lambda: moments.bases)
    direction, squares = _adam(left.T @ gradient @ right, left.T @ mean @ right, moments.squares, step)
    return left @ direction @ right.T, _Moments(mean, squares, (of_rows, of_columns), (left, right))


def _adam(gradient: Array, mean: Array, squares: Array, step: Array) -> tuple[Array, Array]:
    """The direction of the step, and the new mean squares."""
    squares = _SQUARES_DECAY * squares + (1 - _SQUARES_DECAY) * gradient**2
    unbiased_squares = squares / (1 - _SQUARES_DECAY ** (step + 1.0))
    direction = mean / (jnp.sqrt(unbiased_squares) + 1e-12)
    return jnp.clip(direction, -_MAX_DIRECTION, _MAX_DIRECTION), squares
