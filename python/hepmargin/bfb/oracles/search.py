"""The global minimum of a potential on the unit sphere of fields, by local descents from many starts."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.oracles.descent import ROUNDS, ZERO, Descent, Minima
from hepmargin.bfb.oracles.near_zero import decide_near_zero
from hepmargin.bfb.oracles.starting_fields import JITTER, StartingFields
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.bfb.potentials.symmetry import unfixed_fields
from hepmargin.bfb.sampling import sphere

_RESTARTS_PER_FIELD = 4
_BEST_STARTS = 4  # these alone reject most points that are not bounded
_PRECISION = 1e-7
_NEAR_ZERO = 1e-4  # a value, relative to the largest coefficient, whose sign needs a closer look


class Search:
    """Finds each point's margin in four phases:

    1. Descend from the few best starts, with the gauge fixed.
    2. Descend from all the other starts.
    3. Where the value is near zero, search again with the fields rescaled.
    4. Descend once more from the best field, with the gauge free.
    """

    def __init__(self, potential: Potential, restarts: int | None, seed: int) -> None:
        self._n_fields = potential.n_fields
        self._unfixed, self._gauge_fixed, self._gauge_free = _descents(potential)
        self.restarts = restarts or _RESTARTS_PER_FIELD * len(self._unfixed)
        rng = np.random.default_rng(seed)
        self._starts = StartingFields(self._gauge_fixed, self.restarts, rng)
        self._jitter = JITTER * sphere(1, potential.n_fields, rng)
        self.starting_fields = self._in_all_fields(self._starts.fields)

    def lowest(self, points: Floats, sign_only: bool = False) -> Minima:
        """The margin and field of each unit point. A flat direction has margin zero.

        With `sign_only`, a point's search ends at its first negative value, and a positive value is only rough.
        """
        precision = None if sign_only else _PRECISION
        coefficients, sizes = self._gauge_fixed.scaled_coefficients(points)
        starts = self._starts.for_points(points)

        scaled = self._descend_from_best_starts(coefficients, starts, precision)
        scaled = self._descend_from_other_starts(coefficients, starts, precision, scaled)
        minima = self._search_again_near_zero(points, starts, scaled, sizes)
        return self._descend_with_gauge_free(points, precision, minima, ZERO * sizes)

    def _descend_from_best_starts(self, coefficients: Floats, starts: Floats, precision: float | None) -> Minima:
        return self._gauge_fixed.minimise(coefficients, starts[:, :_BEST_STARTS], precision, ROUNDS)

    def _descend_from_other_starts(
        self, coefficients: Floats, starts: Floats, precision: float | None, so_far: Minima
    ) -> Minima:
        wanted = None
        if precision is None:  # only the sign is sought, and a negative value has settled that
            wanted = so_far.values > -ZERO
        others = self._gauge_fixed.minimise(coefficients, starts[:, _BEST_STARTS:], precision, ROUNDS, wanted)
        return so_far.replaced_where(others.values < so_far.values, others)

    def _search_again_near_zero(self, points: Floats, starts: Floats, scaled: Minima, sizes: Floats) -> Minima:
        """The result has the values of V itself, and no longer those that were divided by `sizes`."""
        values = scaled.values * sizes
        fields = scaled.fields.copy()
        rows = np.flatnonzero((scaled.values > -ZERO) & (scaled.values < _NEAR_ZERO))
        if len(rows):
            so_far = Minima(values[rows], fields[rows])
            values[rows], fields[rows] = decide_near_zero(self._gauge_fixed, points[rows], starts[rows], so_far)
        return Minima(values, fields)

    def _descend_with_gauge_free(
        self, points: Floats, precision: float | None, gauge_fixed: Minima, rounding: Floats
    ) -> Minima:
        """Where the field that fixes the gauge vanishes, a saddle can pose as a minimum. The result has all fields."""
        so_far = Minima(gauge_fixed.values, self._in_all_fields(gauge_fixed.fields))
        if self._gauge_free is None:
            return so_far
        wanted = None
        if precision is None:
            wanted = so_far.values > 0
        coefficients, sizes = self._gauge_free.scaled_coefficients(points)
        starts = (so_far.fields + self._jitter)[:, None]
        scaled = self._gauge_free.minimise(coefficients, starts, precision, ROUNDS, wanted)
        free = Minima(scaled.values * sizes, scaled.fields)
        return so_far.replaced_where(free.values < so_far.values - rounding, free)

    def _in_all_fields(self, unfixed: Floats) -> Floats:
        """With zeros for the fields that the gauge fixes."""
        fields = np.zeros((len(unfixed), self._n_fields))
        fields[:, self._unfixed] = unfixed
        return fields


class _Descents(NamedTuple):
    unfixed: Integers  # the fields that the gauge leaves
    gauge_fixed: Descent  # in those fields
    gauge_free: Descent | None  # in all fields, or None if there is no gauge to fix


@lru_cache(maxsize=16)
def _descents(potential: Potential) -> _Descents:
    """Oracles for the same potential share these, and so compile them once."""
    unfixed = unfixed_fields(potential.quartic)
    gauge_fixed = Descent(potential.quartic.restricted(unfixed))
    gauge_free = Descent(potential.quartic) if len(unfixed) < potential.n_fields else None
    return _Descents(unfixed, gauge_fixed, gauge_free)
