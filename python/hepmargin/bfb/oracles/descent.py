"""Local minimisation of many quartic polynomials on the unit sphere at once, in double precision.

It is projected gradient descent with the step lengths of Barzilai and Borwein. With g the part of ∇V that is tangent
to the sphere, and Δ the change since the last step:

    φ ← unit(φ − η g),    η = Δφ·Δφ / |Δφ·Δg|

The descents run in rounds of a few steps. After each round the finished ones are dropped, so that the effort goes where
it is needed.
"""

from functools import partial
from math import ceil
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.arrays import Booleans, Floats, Integers, largest_entries, unit
from hepmargin.bfb.jax_settings import cpu_if_allowed, jax_settings
from hepmargin.bfb.potentials.gradients import derivative_table, gradient
from hepmargin.bfb.potentials.quartic import Quartic

ROUNDS = 12  # enough for all but the flattest valleys
ZERO = 1e-12  # a value below minus this is negative beyond rounding, for coefficients of order one

_BATCH = 256  # descents in one compiled call, whose arrays then fit the cache
_STEPS_PER_ROUND = 12
_FIRST_STEP_LENGTH = 0.25
_LEAST_STEP_LENGTH = 1e-9
_LONGEST_MOVE = 0.5  # of the field, in one step
_HOPELESS_SLOPE = 0.01  # a descent is dropped once its slope is below this share of the fall that it still needs


class Minima(NamedTuple):
    """For each polynomial, the lowest value that was found, and the unit field that has it."""

    values: Floats
    fields: Floats

    def replaced_where(self, condition: Booleans, other: "Minima") -> "Minima":
        values = np.where(condition, other.values, self.values)
        fields = np.where(condition[:, None], other.fields, self.fields)
        return Minima(values, fields)


class _RoundResult(NamedTuple):
    """For each descent, the best field of a round, with its value and slope. Single steps may go uphill."""

    fields: Floats
    values: Floats
    slopes: Floats
    step_lengths: Floats  # with which to go on


class Descent:
    """Minimises polynomials that share the monomials of one quartic, and differ in their coefficients."""

    def __init__(self, quartic: Quartic) -> None:
        self.quartic = quartic
        table = derivative_table(quartic.monomials.tolist(), quartic.n_fields)
        self._compiled_round = jax.jit(partial(_one_round, table))

    def scaled_coefficients(self, points: Floats) -> tuple[Floats, Floats]:
        """The monomials' coefficients for each point, divided by the size of the largest, and that size."""
        coefficients = self.quartic.expand(points)
        sizes = largest_entries(coefficients)
        return coefficients / sizes[:, None], sizes

    def minimise(
        self, coefficients: Floats, starts: Floats, precision: float | None, rounds: int, wanted: Booleans | None = None
    ) -> Minima:
        """The lowest value found for each row of `coefficients`, which must be of order one.

        `starts` has the shape (rows, starts of each, fields). `precision` is the slope at which a descent ends. With
        None only the sign is sought, and a row is finished by its first negative value. A row that is not `wanted` is
        skipped, and gets an infinite value.
        """
        n_rows, n_starts, n_fields = starts.shape
        lowest = Minima(np.full(n_rows, np.inf), np.zeros((n_rows, n_fields)))
        searched = np.arange(n_rows) if wanted is None else np.flatnonzero(wanted)

        # From here on, these three have one entry for each descent that is still running.
        rows = np.repeat(searched, n_starts)
        fields = unit(starts[searched].reshape(-1, n_fields))
        step_lengths = np.full(len(rows), _FIRST_STEP_LENGTH)
        for _ in range(rounds):
            if len(rows) == 0:
                break
            result = self._round(coefficients, rows, fields, step_lengths)
            np.minimum.at(lowest.values, rows, result.values)
            leading = np.flatnonzero(result.values == lowest.values[rows])
            lowest.fields[rows[leading]] = result.fields[leading]

            unfinished = _unfinished(result, lowest.values[rows], precision)
            rows = rows[unfinished]
            fields = result.fields[unfinished]
            step_lengths = result.step_lengths[unfinished]
        return lowest

    def _round(self, coefficients: Floats, rows: Integers, fields: Floats, step_lengths: Floats) -> _RoundResult:
        """The last batch is padded to the same shape, so that a descent's rounding does not depend on the others."""
        count = len(rows)
        padded = np.minimum(np.arange(ceil(count / _BATCH) * _BATCH), count - 1)
        state = np.column_stack([fields, step_lengths])
        with jax_settings(double=True), jax.default_device(cpu_if_allowed()):  # a batch is far too small for a GPU
            outputs = [
                self._compiled_round(coefficients[rows[batch]].T, state[batch].T)
                for batch in padded.reshape(-1, _BATCH)
            ]
            packed = np.hstack(outputs)[:, :count]
        return _RoundResult(fields=packed[:-3].T, step_lengths=packed[-3], values=packed[-2], slopes=packed[-1])


def _unfinished(result: _RoundResult, lowest_of_row: Floats, precision: float | None) -> Booleans:
    """The descents that may still reach zero if `precision` is None, or else beat the lowest value of their row."""
    if precision is None:
        undecided = lowest_of_row > -ZERO
        return undecided & (result.slopes > _HOPELESS_SLOPE * np.abs(result.values))
    fall_needed = result.values - lowest_of_row
    return result.slopes > np.maximum(_HOPELESS_SLOPE * fall_needed, precision)


class _Iterate(NamedTuple):
    """What one step hands to the next. Each array has one column for each descent."""

    phi: Array
    last_phi: Array
    last_tangent: Array
    step_length: Array
    best_phi: Array
    best_radial: Array  # φ·∇V, which is 4 V
    best_slope_squared: Array


def _one_round(table: Integers, coefficients: Array, state: Array) -> Array:
    """Inputs and outputs are packed in rows, which saves transfers, with one column for each descent.

    `state` has the field and the step length. The result has the best field, the step length, the value and the slope.
    """
    phi = state[:-1]
    step_length = state[-1]
    infinite = jnp.full_like(step_length, np.inf)
    first = _Iterate(phi, phi, phi, step_length, best_phi=phi, best_radial=infinite, best_slope_squared=infinite)
    last, _ = jax.lax.scan(partial(_step, table, coefficients), first, jnp.arange(_STEPS_PER_ROUND))
    next_length = jnp.maximum(last.step_length, _LEAST_STEP_LENGTH)
    scalars = jnp.stack([next_length, last.best_radial / 4, jnp.sqrt(last.best_slope_squared)])
    return jnp.concatenate([last.best_phi, scalars])


def _step(table: Integers, coefficients: Array, now: _Iterate, index: Array) -> tuple[_Iterate, None]:
    full_gradient = gradient(table, coefficients, now.phi)
    radial = _dot(full_gradient, now.phi)
    tangent = full_gradient - radial * now.phi
    slope_squared = _dot(tangent, tangent)

    change = now.phi - now.last_phi
    curvature = _dot(change, tangent - now.last_tangent)
    barzilai_borwein = _dot(change, change) / jnp.maximum(jnp.abs(curvature), 1e-300)
    step_length = jnp.where(index > 0, barzilai_borwein, now.step_length)  # the first step has none before it
    step_length = jnp.minimum(step_length, _LONGEST_MOVE / jnp.sqrt(slope_squared + 1e-200))
    moved = now.phi - step_length * tangent
    moved *= 1 / jnp.sqrt(_dot(moved, moved))

    better = radial < now.best_radial
    following = _Iterate(
        phi=moved,
        last_phi=now.phi,
        last_tangent=tangent,
        step_length=step_length,
        best_phi=jnp.where(better, now.phi, now.best_phi),
        best_radial=jnp.where(better, radial, now.best_radial),
        best_slope_squared=jnp.where(better, slope_squared, now.best_slope_squared),
    )
    return following, None


def _dot(a: Array, b: Array) -> Array:
    return (a * b).sum(axis=0)
