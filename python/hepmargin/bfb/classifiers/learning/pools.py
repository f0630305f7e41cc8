"""Where the candidates for labelling come from."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, dot, unit
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.sampling import between, rotate_each, rotated
from hepmargin.errors import InputError

type Scan = PointsLike | Callable[[int, np.random.Generator], Any]  # as the user gives it
type Sampler = Callable[[int, np.random.Generator], Floats]  # draws that many unit points

_TARGET_ACCEPTANCE = 0.3
_ADAPTATION_RATE = 2
_ANGLE_LIMITS = (1e-6, 1.0)

_SHRUNK_POINTS = 0.2  # their share of a pool
_SHRINK_CHANCE_SIGNED = 1.2  # times a uniform number for each point, for a coupling that takes both signs
_SHRINK_CHANCE_OTHER = 0.3
_LARGEST_SHRINK_FACTOR = 0.3
_LEAST_SQUARED_LENGTH = 1e-6


def walk(
    walkers: Floats, angle: float, label: Callable[[Floats], Booleans], steps: int, rng: np.random.Generator
) -> tuple[Floats, float]:
    """Metropolis steps that spread the walkers evenly over the bounded region, and the angle that suits its size."""
    for _ in range(steps):
        proposed = rotate_each(walkers, angle, rng)
        accepted = label(proposed)
        walkers = np.where(accepted[:, None], proposed, walkers)
        adjustment = np.exp(_ADAPTATION_RATE * (accepted.mean() - _TARGET_ACCEPTANCE))
        angle = float(np.clip(angle * adjustment, *_ANGLE_LIMITS))
    return walkers, angle


def near_walkers(walkers: Floats, count: int, angle: float, rng: np.random.Generator) -> Floats:
    """Points near the walkers. Some have couplings shrunk or set to zero, as in models with more symmetry."""
    pool = rotated(walkers, count, angle, rng)
    rows = np.flatnonzero(rng.random(count) < _SHRUNK_POINTS)
    shrunk = pool[rows] * _shrink_factors(walkers, len(rows), rng)
    long_enough = dot(shrunk, shrunk) > _LEAST_SQUARED_LENGTH
    pool[rows[long_enough]] = unit(shrunk[long_enough])
    return pool


def _shrink_factors(walkers: Floats, count: int, rng: np.random.Generator) -> Floats:
    """A factor for each coupling of `count` points: one, a small number, or zero.

    Couplings that take both signs among the walkers are shrunk most often. The others are mostly self-couplings.
    """
    shape = (count, walkers.shape[1])
    takes_both_signs = np.abs(walkers.mean(axis=0)) < 0.5 * walkers.std(axis=0)
    chances = np.where(takes_both_signs, _SHRINK_CHANCE_SIGNED, _SHRINK_CHANCE_OTHER)
    draws = rng.random(shape)
    is_shrunk = draws < rng.random((count, 1)) * chances
    small_or_zero = np.maximum(rng.uniform(-_LARGEST_SHRINK_FACTOR, _LARGEST_SHRINK_FACTOR, shape), 0.0)
    return np.where(is_shrunk, small_or_zero, 1.0)


def scan_sampler(scan: Scan, couplings: Sequence[str]) -> Sampler:
    """Draws from the user's function, or from their sample. A small sample is filled up with points between its own."""
    if callable(scan):
        return lambda count, rng: _unit_points(scan(count, rng), couplings)
    sample = _unit_points(scan, couplings)

    def draw(count: int, rng: np.random.Generator) -> Floats:
        drawn = sample[rng.permutation(len(sample))[:count]]
        return np.concatenate([drawn, between(sample, count - len(drawn), rng)])

    return draw


def _unit_points(points: PointsLike, couplings: Sequence[str]) -> Floats:
    result = Points(points, couplings).unit()
    if len(result) == 0:
        raise InputError("The scan has no points.")
    return result
