"""A bank of witnesses. A field φ rules out every λ with λ·q(φ) ≤ 0, so one matrix product rejects most points."""

from itertools import pairwise

import numpy as np

from hepmargin.bfb.arrays import Floats, Integers, dot
from hepmargin.bfb.potentials.quartic import Quartic

CAPACITY = 4096

_STAGES = (0, 32, 256, 1024, CAPACITY)  # most points fall to the first few witnesses
_ROWS = 512
_CLEAR = -3e-5  # beyond any rounding of a single-precision product of unit vectors with up to 400 components


class Bank:
    """Immutable, so that threads can screen with it while a larger one is made."""

    def __init__(self, quartic: Quartic, fields: Floats) -> None:
        self._quartic = quartic
        self.fields = fields[:CAPACITY]
        self.normals = self._normals_of(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def screen(self, points: Floats) -> Integers:
        """For each unit point, the index of a field at which V is clearly negative, or −1."""
        found = np.full(len(points), -1)
        rows, open_points = np.arange(len(points)), points.astype(np.float32)
        for start, stop in pairwise(_STAGES):
            normals = self.normals[start:stop]
            if not len(normals) or not len(rows):
                break
            step = _ROWS * 256 // len(normals)
            best = np.concatenate(
                [(open_points[k : k + step] @ normals.T).argmin(axis=1) for k in range(0, len(rows), step)]
            )
            rejected = dot(open_points, normals[best]) < _CLEAR
            found[rows[rejected]] = start + best[rejected]
            rows, open_points = rows[~rejected], open_points[~rejected]
        return found

    def grown(self, points: Floats, witnesses: Floats) -> "Bank":
        """With the witnesses of these points added, but for those that an earlier one makes unnecessary."""
        room = min(CAPACITY - len(self), 512)
        points, witnesses = points[:room], witnesses[:room]
        rejects = points @ self._normals_of(witnesses).T < _CLEAR
        needed = rejects.diagonal() & ~np.tril(rejects, -1).any(axis=1)
        return Bank(self._quartic, np.concatenate([self.fields, witnesses[needed]])) if needed.any() else self

    def _normals_of(self, fields: Floats) -> Floats:
        planes = self._quartic.planes(fields)
        lengths = np.maximum(np.linalg.norm(planes, axis=1), 1e-6 * np.abs(self._quartic.coefficients).max())
        return (planes / lengths[:, None]).astype(np.float32)
