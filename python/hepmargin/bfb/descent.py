"""Local minimisation of many quartics on the unit sphere at once, by Barzilai–Borwein steps in double precision.

Each start is a lane along the vector axis. After every few steps the finished lanes are dropped, so effort goes
where it is needed. A lane's arithmetic does not depend on its neighbours.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import reduce

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.quartic import Quartic, gradient_terms

_LANES = 256  # a block's arrays then fit the cache
_BLOCKS = 8
_STEPS = 12
_UNROLLED_TERMS = 8
_SLOPE = 0.01  # a lane is finished when this share of the drop that it still needs exceeds its slope


class Descent:
    def __init__(self, quartic: Quartic) -> None:
        self._gradient = _gradient_function(quartic)
        compiler = ThreadPoolExecutor(1)  # compiling takes longer than most searches, so two are done side by side
        self._compiled = compiler.submit(self._compile, len(quartic.monomials), quartic.n_fields)
        compiler.shutdown(wait=False)

    def lowest(
        self, weights: Floats, starts: Floats, owners: Integers, precision: float | None, rounds: int
    ) -> tuple[Floats, Floats]:
        """The lowest value and field found for each row of monomial `weights`, which are of order one.

        Start k belongs to row `owners[k]`, and the owners rise. With no `precision` only the sign is sought, and a
        row is finished by its first negative value.
        """
        values, fields = np.full(len(weights), np.inf), np.zeros((len(weights), starts.shape[1]))
        state = np.column_stack([starts, np.full(len(starts), 0.25)])  # the field, and the next step's length
        for _ in range(rounds):
            if not len(owners):
                break
            result = self._advance(weights, owners, state)
            value, slope = result[:, -2], result[:, -1]
            np.minimum.at(values, owners, value)
            best = np.flatnonzero(value == values[owners])
            fields[owners[best]] = result[best, :-3]
            if precision is None:
                active = (values[owners] > -1e-12) & (slope > _SLOPE * np.abs(value))
            else:
                active = slope > np.maximum(_SLOPE * (value - values[owners]), precision)
            owners, state = owners[active], result[active, :-2]
        return values, fields

    def _advance(self, weights: Floats, owners: Integers, state: Floats) -> Floats:
        results = []
        size = _BLOCKS * _LANES
        with jax.enable_x64():
            for start in range(0, len(owners), size):
                count = min(size, len(owners) - start)
                lanes = np.minimum(np.arange(start, start + size), start + count - 1)
                result = self._compiled.result()(weights[owners[lanes]], state[lanes], -(-count // _LANES))
                results.append(np.asarray(result)[:count])
        return np.concatenate(results)

    def _compile(self, n_monomials: int, n_fields: int) -> jax.stages.Compiled:
        with jax.enable_x64():
            shapes = (jax.ShapeDtypeStruct((_BLOCKS * _LANES, n), np.float64) for n in (n_monomials, n_fields + 1))
            return jax.jit(self._blocks).lower(*shapes, 1).compile()

    def _blocks(self, weights: Array, state: Array, count: Array) -> Array:
        def block(k: Array, results: Array) -> Array:
            rows = (jax.lax.dynamic_slice_in_dim(a, k * _LANES, _LANES).T for a in (weights, state))
            return jax.lax.dynamic_update_slice_in_dim(results, self._steps(*rows).T, k * _LANES, 0)

        return jax.lax.fori_loop(0, count, block, jnp.zeros((len(state), state.shape[1] + 2)))

    def _steps(self, weights: Array, state: Array) -> Array:
        """Rows: the best field met, the step length, its value and its slope. Single steps may go uphill."""

        def step(k: Array, carry: tuple[Array, ...]) -> tuple[Array, ...]:
            x, last_x, last_g, length, best_x, best_v, best_gg = carry
            g = self._gradient(weights, x)
            radial = _dot(g, x)
            g -= radial * x
            gg, curvature = _dot(g, g), _dot(x - last_x, g - last_g)
            secant = _dot(x - last_x, x - last_x) / jnp.maximum(jnp.abs(curvature), 1e-300)
            length = jnp.minimum(jnp.where(k > 0, secant, length), 0.5 * jax.lax.rsqrt(gg + 1e-200))
            moved = x - length * g
            moved *= jax.lax.rsqrt(_dot(moved, moved))
            better = radial < best_v
            best = (jnp.where(better, new, old) for new, old in ((x, best_x), (radial, best_v), (gg, best_gg)))
            return moved, x, g, length, *best

        x, length = state[:-1], state[-1]
        x *= jax.lax.rsqrt(_dot(x, x))
        start = (x, x, x, length, x, jnp.full_like(length, jnp.inf), length)
        _, _, _, last, x, radial, gg = jax.lax.fori_loop(0, _STEPS, step, start)
        return jnp.concatenate([x, jnp.stack([jnp.maximum(last, 1e-9), radial / 4, jnp.sqrt(gg)])])


def _dot(a: Array, b: Array) -> Array:
    return (a * b).sum(axis=0)


def _gradient_function(quartic: Quartic) -> Callable[[Array, Array], Array]:
    """∇V from a table of its terms. Gathering rows compiles in a fraction of the time of one expression per field."""
    by_field = gradient_terms(quartic.monomials.tolist(), quartic.n_fields)
    longest = max(1, *map(len, by_field))
    groups = -(-longest // _UNROLLED_TERMS)
    padded = np.zeros((groups * -(-longest // groups), quartic.n_fields, 5), dtype=np.int32)
    for i, terms in enumerate(by_field):
        padded[: len(terms), i] = np.reshape(terms, (-1, 5))
    table = padded.transpose(0, 2, 1).reshape(groups, -1, 5, quartic.n_fields)

    def gradient(weights: Array, x: Array) -> Array:
        def total(group: Array | Integers) -> Array:
            return reduce(jnp.add, (p[:, None] * weights[m] * x[a] * x[b] * x[c] for p, m, a, b, c in group))

        return jax.lax.scan(lambda so_far, group: (so_far + total(group), None), jnp.zeros_like(x), table)[0]

    return gradient
