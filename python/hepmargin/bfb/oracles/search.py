"""The global minimum of a potential on the unit sphere: local descents from well-chosen, well-spread starts."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, Integers, dot, unit
from hepmargin.bfb.oracles.descent import Descent
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.potentials.symmetry import unfixed_fields
from hepmargin.bfb.sampling import sphere, trial_fields

FLAT = 1e-14  # a value below this share of the sum of its terms' sizes is zero, to within rounding

_GUIDES = 1024
_FIRST_STARTS = 4
_JITTER = 0.1  # a guide may lie on a symmetry plane, which a descent would never leave
_ZERO, _SMALL = 1e-12, 1e-4
_NEGLIGIBLE = 0.01
_ROUNDS = 12
_PATIENT_ROUNDS = 60


class Search:
    """Its guides are minima of random points, grouped by likeness. A point starts from the best of each group.

    The guides follow from the seed alone, so a point's result does not depend on what was searched before.
    """

    def __init__(self, potential: Potential, restarts: int | None, seed: int, compiled: bool) -> None:
        self._whole = potential.quartic
        self._kept, self._quartic, self._descent, self._free_descent = _descents(potential, compiled)
        self.restarts = restarts or 4 * len(self._kept)
        rng = np.random.default_rng(seed)
        guides = self._minima_of_random_points(max(_GUIDES, 8 * self.restarts), rng)
        planes = self._quartic.planes(guides)
        order, groups = _spread(planes, len(guides) // 2, self.restarts)
        self.guides = self._embedded(guides[order])
        starts = guides + _JITTER * sphere(len(guides), len(self._kept), rng)
        self._nudge = _JITTER * sphere(1, potential.n_fields, rng)
        members = [order[groups == g] for g in range(self.restarts)]
        self._groups = [(planes[chosen].T.copy(), starts[chosen]) for chosen in members]

    def lowest(self, points: Floats, sign_only: bool = False) -> tuple[Floats, Floats]:
        """The margin and field of each unit point. A flat direction has margin zero."""
        weights = self._quartic.expand(points)
        sizes = _sizes(weights)
        starts = self._starts(points)
        scaled, precision = weights / sizes[:, None], None if sign_only else 1e-7
        first = np.broadcast_to(np.arange(self.restarts) < _FIRST_STARTS, starts.shape[:2])
        values, fields = self._descend(scaled, starts, first, precision, _ROUNDS)
        more = ~first & ((values > -_ZERO) | (not sign_only))[:, None]
        again, others = self._descend(scaled, starts, more, precision, _ROUNDS)
        fields[again < values] = others[again < values]
        values = np.minimum(values, again)
        close = np.flatnonzero((values > -_ZERO) & (values < _SMALL))
        values *= sizes
        if len(close):
            values[close], fields[close] = self._settle(points[close], starts[close], values[close], fields[close])
        fields = self._embedded(fields)
        rows = np.flatnonzero((values > 0) | (not sign_only))
        if len(rows) and len(self._kept) < self._whole.n_fields:
            again, others = self._released(points[rows], fields[rows], precision)
            lower = again < values[rows] - _ZERO * sizes[rows]
            values[rows[lower]], fields[rows[lower]] = again[lower], others[lower]
        return values, fields

    def _released(self, points: Floats, fields: Floats, precision: float | None) -> tuple[Floats, Floats]:
        """One more descent with the gauge free. Where the fixing field vanishes, a saddle can pose as a minimum."""
        weights = self._whole.expand(points)
        sizes, rows = _sizes(weights), np.arange(len(points))
        values, fields = self._free_descent.lowest(
            weights / sizes[:, None], fields + self._nudge, rows, precision, _ROUNDS
        )
        return values * sizes, fields

    def _descend(
        self, weights: Floats, starts: Floats, chosen: Booleans, precision: float | None, rounds: int
    ) -> tuple[Floats, Floats]:
        return self._descent.lowest(weights, starts[chosen], np.nonzero(chosen)[0], precision, rounds)

    def _starts(self, points: Floats) -> Floats:
        """For each point, the start at the best guide of each group, lowest first."""
        heights = np.empty((len(points), self.restarts))
        starts = np.empty((len(points), self.restarts, len(self._kept)))
        rows = np.arange(len(points))
        for g, (planes, fields) in enumerate(self._groups):
            values = points @ planes
            best = values.argmin(axis=1)
            heights[:, g], starts[:, g] = values[rows, best], fields[best]
        return starts[rows[:, None], heights.argsort(axis=1, kind="stable")]

    def _settle(self, points: Floats, starts: Floats, values: Floats, fields: Floats) -> tuple[Floats, Floats]:
        """Decide the sign of margins near zero, which flat directions and couplings of very different sizes give.

        The sign survives a rescaling of each field. With all self-couplings scaled to one, narrow basins open up.
        """
        weights = self._quartic.expand(points)
        axes = np.eye(len(self._kept))
        diagonal = weights @ self._quartic.products(axes).T
        scales = np.where(diagonal > 0, np.maximum(diagonal, 1e-140), 1.0) ** -0.25
        balanced = weights * self._quartic.products(scales)
        starts = np.concatenate([unit(fields / scales)[:, None], starts], axis=1)
        chosen = np.broadcast_to((diagonal > 0).all(axis=1, keepdims=True), starts.shape[:2])
        balanced /= _sizes(balanced)[:, None]
        _, found = self._descend(balanced, starts, chosen, None, _PATIENT_ROUNDS)
        # Where V rises only as the fourth power of a field, descent never brings that field to zero.
        pruned = np.where(np.abs(found) > _NEGLIGIBLE, found, 0.0)
        _, pruned = self._descend(balanced, pruned[:, None], chosen[:, :1], None, _ROUNDS)
        found, pruned = (unit(np.where(chosen[:, :1], result * scales, fields)) for result in (found, pruned))
        for candidate in (fields.copy(), found, pruned, axes[diagonal.argmin(axis=1)]):
            products = self._quartic.products(candidate)
            value = dot(weights, products)
            rounding = FLAT * dot(np.abs(points) @ np.abs(self._quartic.coefficients), np.abs(products))
            value = np.where(value <= rounding, np.minimum(value, 0.0), value)
            better = value <= values
            values, fields = np.where(better, value, values), np.where(better[:, None], candidate, fields)
        return values, fields

    def _minima_of_random_points(self, count: int, rng: np.random.Generator) -> Floats:
        """Twice `count` fields: the axes, some trial fields, and local minima for couplings of all sizes."""
        n, sizes = len(self._kept), _sizes(self._quartic.coefficients)
        fields = trial_fields(n, 2 * count - n, rng)
        moving = np.arange(count // 8 + n, len(fields))
        shape = (len(moving), len(sizes))
        weights = self._quartic.expand(rng.normal(size=shape) * np.exp(rng.normal(size=shape)) / sizes)
        diagonal = self._quartic.products(np.eye(n))
        lift = np.maximum(-(weights @ diagonal.T), 0.0) * rng.uniform(0, 2, (len(moving), n))
        weights += lift @ diagonal * (moving % 2)[:, None]  # without this, most minima are on an axis
        starts = fields[moving] + _JITTER * sphere(len(moving), n, rng)
        weights /= _sizes(weights)[:, None]
        _, fields[moving] = self._descent.lowest(weights, starts, moving - moving[0], 1e-4, 3)
        return fields

    def _embedded(self, fields: Floats) -> Floats:
        full = np.zeros((len(fields), self._whole.n_fields))
        full[:, self._kept] = fields
        return full


@lru_cache(maxsize=16)
def _descents(potential: Potential, compiled: bool) -> tuple[Integers, Quartic, Descent, Descent]:
    """The fields that the gauge leaves, the potential in them, and descents with the gauge fixed and free."""
    kept = unfixed_fields(potential.quartic)
    quartic = potential.quartic.restricted(kept)
    kind: Callable[[Quartic], Descent] = Descent
    if compiled:
        from hepmargin.bfb.oracles.compiled_descent import CompiledDescent

        kind = CompiledDescent
    descent = kind(quartic)
    return kept, quartic, descent, kind(potential.quartic) if len(kept) < potential.n_fields else descent


def _sizes(rows: Floats) -> Floats:
    sizes = np.abs(rows).max(axis=1)
    return np.where(sizes > 0, sizes, 1.0)


def _spread(planes: Floats, count: int, n_groups: int) -> tuple[Integers, Integers]:
    """Pick `count` planes, each the farthest from those before, and group them around the first `n_groups`."""
    places = (planes / _sizes(planes.T)).astype(np.float32)
    squares = dot(places, places)
    distances, groups, order = np.full(len(places), np.inf), np.zeros(len(places), dtype=np.int64), [0]
    for k in range(count):
        new = squares + squares[order[-1]] - 2 * (places @ places[order[-1]])
        if k < n_groups:
            groups[new < distances] = groups[order[-1]] = k
        np.minimum(distances, new, out=distances)
        distances[order[-1]] = -np.inf
        order.append(int(distances.argmax()))
    return np.array(order[:-1]), groups[order[:-1]]
