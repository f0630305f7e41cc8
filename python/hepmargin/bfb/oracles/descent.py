"""Local minimisation of many quartics on the unit sphere at once, by Barzilai–Borwein steps in double precision.

Each start is a lane along the vector axis. After every few steps the finished lanes are dropped, so effort goes
where it is needed.

The steps are written for either array library: here NumPy runs them, and JAX in
`compiled_descent`.
"""

from functools import reduce

import numpy as np

from hepmargin.bfb.arrays import Floats, Integers, unit
from hepmargin.bfb.potentials.gradients import Array, Fold, Gradient
from hepmargin.bfb.potentials.quartic import Quartic

_LANES = 1024
_STEPS = 12
_SLOPE = 0.01  # a lane is finished when this share of the drop that it still needs exceeds its slope


class Descent:
    def __init__(self, quartic: Quartic, fold: Fold = reduce) -> None:
        self._gradient, self._fold = Gradient(quartic.monomials.tolist(), quartic.n_fields, fold), fold

    def lowest(
        self, weights: Floats, starts: Floats, owners: Integers, precision: float | None, rounds: int
    ) -> tuple[Floats, Floats]:
        """The lowest value and field found for each row of monomial `weights`, which are of order one.

        Start k belongs to row `owners[k]`, and the owners rise. With no `precision` only the sign is sought, and a
        row is finished by its first negative value.
        """
        values, fields = np.full(len(weights), np.inf), np.zeros((len(weights), starts.shape[1]))
        state = np.column_stack([unit(starts), np.full(len(starts), 0.25)])  # the field, and the next step's length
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
        blocks = (slice(start, start + _LANES) for start in range(0, len(owners), _LANES))
        with np.errstate(over="ignore", under="ignore"):
            return np.hstack([self._steps(weights[owners[b]].T.copy(), state[b].T.copy()) for b in blocks]).T

    def _steps(self, weights: Array, state: Array) -> Array:
        """Rows: the best field met, the step length, its value and its slope. Single steps may go uphill."""
        xp = state.__array_namespace__()

        def step(carry: tuple[Array, ...], k: Array) -> tuple[Array, ...]:
            x, last_x, last_g, length, best_x, best_v, best_gg = carry
            g = self._gradient(weights, x)
            radial = _dot(g, x)
            g -= radial * x
            gg, curvature = _dot(g, g), _dot(x - last_x, g - last_g)
            secant = _dot(x - last_x, x - last_x) / xp.maximum(xp.abs(curvature), 1e-300)
            length = xp.minimum(xp.where(k > 0, secant, length), 0.5 / xp.sqrt(gg + 1e-200))
            moved = x - length * g
            moved *= 1 / xp.sqrt(_dot(moved, moved))
            better = radial < best_v
            best = (xp.where(better, new, old) for new, old in ((x, best_x), (radial, best_v), (gg, best_gg)))
            return moved, x, g, length, *best

        x, length = state[:-1], state[-1]
        start = (x, x, x, length, x, xp.full_like(length, np.inf), length)
        _, _, _, last, x, radial, gg = self._fold(step, np.arange(_STEPS), start)
        return xp.concatenate([x, xp.stack([xp.maximum(last, 1e-9), radial / 4, xp.sqrt(gg)])])


def _dot(a: Array, b: Array) -> Array:
    return (a * b).sum(axis=0)
