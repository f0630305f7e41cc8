"""Where the candidates for labelling come from."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, dot, unit
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.sampling import between, rotated, turned
from hepmargin.errors import InputError

type Scan = PointsLike | Callable[[int, np.random.Generator], Any]

_ACCEPTANCE = 0.3
_SPECIAL_SHARE = 0.2


def walk(
    walkers: Floats, angle: float, label: Callable[[Floats], Booleans], steps: int, rng: np.random.Generator
) -> tuple[Floats, float]:
    """Metropolis steps that spread the walkers evenly over the bounded region, and the angle that suits its size."""
    for _ in range(steps):
        moved = turned(walkers, angle, rng)
        inside = label(moved)
        walkers = np.where(inside[:, None], moved, walkers)
        angle = float(np.clip(angle * np.exp(2 * (inside.mean() - _ACCEPTANCE)), 1e-6, 1.0))
    return walkers, angle


def around(walkers: Floats, count: int, angle: float, rng: np.random.Generator) -> Floats:
    """Points near the walkers. Some have couplings shrunk or set to zero, as in models with more symmetry."""
    pool = rotated(walkers, count, angle, rng)
    special = np.flatnonzero(rng.random(count) < _SPECIAL_SHARE)
    shape = (len(special), walkers.shape[1])
    signed = np.abs(walkers.mean(axis=0)) < 0.5 * walkers.std(axis=0)
    shrunk = rng.random(shape) < rng.random((len(special), 1)) * np.where(signed, 1.2, 0.3)
    changed = pool[special] * np.where(shrunk, np.maximum(rng.uniform(-0.3, 0.3, shape), 0.0), 1.0)
    usable = dot(changed, changed) > 1e-6
    pool[special[usable]] = unit(changed[usable])
    return pool


def scan_sampler(scan: Scan, couplings: Sequence[str]) -> Callable[[int, np.random.Generator], Floats]:
    """Draws unit points from the user's function, or from their sample, filled in between its points if it is small."""

    def nonempty(points: PointsLike) -> Floats:
        units = Points(points, couplings).unit()
        if not len(units):
            raise InputError("The scan has no points.")
        return units

    if callable(scan):
        return lambda count, rng: nonempty(scan(count, rng))
    sample = nonempty(scan)

    def draw(count: int, rng: np.random.Generator) -> Floats:
        picked = sample[rng.permutation(len(sample))[:count]]
        return np.concatenate([picked, between(sample, count - len(picked), rng)])

    return draw
