"""A bank of witnesses. A field φ rules out every λ with λ·q(φ) ≤ 0, so one matrix product rejects most points."""

from itertools import pairwise

import numpy as np

from hepmargin.bfb.arrays import Floats, Integers, dot
from hepmargin.bfb.potentials.quartic import Quartic

CAPACITY = 4096
MAX_ADDED_AT_ONCE = 512

_STAGES = (0, 32, 256, 1024, CAPACITY)  # most points fall to the first few witnesses, and are spared the others
_PRODUCTS_AT_ONCE = 2**17  # so that they stay in the cache
_CLEARLY_NEGATIVE = -3e-5  # beyond any rounding of a single-precision product of unit vectors of 400 components
_SHORTEST_PLANE = 1e-6  # relative to the largest coefficient. A shorter q may be only rounding, and is not normalised


class Bank:
    """Immutable, so that threads can screen with it while a larger one is made."""

    def __init__(self, quartic: Quartic, fields: Floats) -> None:
        self._quartic = quartic
        self.fields = fields[:CAPACITY]
        self.normals = self._normals_of(self.fields)  # q(φ) at unit length

    def __len__(self) -> int:
        return len(self.fields)

    def screen(self, points: Floats) -> Integers:
        """For each unit point, the index of a field at which V is clearly negative, or −1."""
        witnesses = np.full(len(points), -1)
        rows = np.arange(len(points))
        remaining = points.astype(np.float32)
        for start, stop in pairwise(_STAGES):
            normals = self.normals[start:stop]
            if len(normals) == 0 or len(remaining) == 0:
                break
            lowest = _lowest_products(remaining, normals)
            rejected = dot(remaining, normals[lowest]) < _CLEARLY_NEGATIVE
            witnesses[rows[rejected]] = start + lowest[rejected]
            rows = rows[~rejected]
            remaining = remaining[~rejected]
        return witnesses

    def grown(self, points: Floats, witnesses: Floats) -> "Bank":
        """With the witnesses of these points added, except where an earlier one already rejects the point."""
        room = min(CAPACITY - len(self), MAX_ADDED_AT_ONCE)
        witnesses = witnesses[:room]
        rejects = points[:room] @ self._normals_of(witnesses).T < _CLEARLY_NEGATIVE  # (points, witnesses)
        by_own_witness = rejects.diagonal()
        by_earlier_witness = np.tril(rejects, -1).any(axis=1)
        needed = by_own_witness & ~by_earlier_witness
        if not needed.any():
            return self
        return Bank(self._quartic, np.concatenate([self.fields, witnesses[needed]]))

    def _normals_of(self, fields: Floats) -> Floats:
        planes = self._quartic.planes(fields)
        shortest = _SHORTEST_PLANE * np.abs(self._quartic.coefficients).max()
        lengths = np.maximum(np.linalg.norm(planes, axis=1), shortest)
        return (planes / lengths[:, None]).astype(np.float32)


def _lowest_products(points: Floats, normals: Floats) -> Integers:
    """For each point, the index of the normal that has the lowest scalar product with it."""
    rows_at_once = _PRODUCTS_AT_ONCE // len(normals)
    parts = []
    for start in range(0, len(points), rows_at_once):
        products = points[start : start + rows_at_once] @ normals.T
        parts.append(products.argmin(axis=1))
    return np.concatenate(parts)
