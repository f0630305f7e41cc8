"""Random points in coupling space and in field space."""

from collections.abc import Callable

import numpy as np
from scipy.special import betaincinv

from hepmargin.bfb.arrays import Booleans, Floats, dot, largest_entries, unit

_NONZERO_CHANCES = (0.15, 1.2)  # the range of a component's chance to be non-zero. Above 1, none is zero
_LEAST_DEPTH = 1e-9  # a linear program's optimum below this is zero


def sphere(count: int, dimension: int, rng: np.random.Generator) -> Floats:
    """Points uniform on the unit sphere."""
    return unit(rng.normal(size=(count, dimension)))


def trial_fields(n_fields: int, count: int, rng: np.random.Generator) -> Floats:
    """The axes, then `count` random unit fields with some components zero, as minima tend to have."""
    draws = rng.random((count, n_fields))
    nonzero = draws < rng.uniform(*_NONZERO_CHANCES, (count, 1))
    always_nonzero = rng.integers(n_fields, size=count)
    nonzero[np.arange(count), always_nonzero] = True
    random_fields = unit(rng.normal(size=nonzero.shape) * nonzero)
    return np.concatenate([np.eye(n_fields), random_fields])


def deepest_point(planes: Floats) -> Floats | None:
    """A unit point far on the positive side of all these planes, or None if no point is on that side of all.

    It solves the linear program: maximise t, with q·λ ≥ t for each plane q, and with λ inside a box.
    """
    from scipy.optimize import linprog  # slow to import, and labelling does without

    scales = largest_entries(planes.T)
    n_couplings = len(scales)
    result = linprog(  # the unknowns are λ, then t
        c=np.append(np.zeros(n_couplings), -1.0),
        A_ub=np.column_stack([-planes / scales, np.ones(len(planes))]),
        b_ub=np.zeros(len(planes)),
        bounds=[(-1, 1)] * n_couplings + [(0, None)],
    )
    if not result.success or result.x[-1] <= _LEAST_DEPTH:
        return None
    return unit(result.x[:-1] / scales)


def cap_angle(share: float, dimension: int) -> float:
    """The angular radius Δ of a spherical cap that covers this share of the sphere.

    In n dimensions the share is ½ I(sin²Δ; (n−1)/2, ½), with I the regularised incomplete beta function.
    """
    sine_squared = betaincinv(max(dimension - 1, 1) / 2, 0.5, min(2 * share, 1.0))
    return float(np.arcsin(np.sqrt(sine_squared)))


def rotated(points: Floats, count: int, spread: float, rng: np.random.Generator) -> Floats:
    """`count` of the unit points, drawn with replacement, each rotated as in `rotate_each`."""
    drawn = points[rng.integers(len(points), size=count)]
    return rotate_each(drawn, spread, rng)


def rotate_each(points: Floats, spread: float, rng: np.random.Generator) -> Floats:
    """Each unit point rotated in a random direction, by an angle drawn from N(0, spread²)."""
    count, dimension = points.shape
    if dimension == 1:  # the sphere is the two points ±1
        return points * rng.choice([-1.0, 1.0], size=(count, 1))
    directions: Floats = rng.normal(size=points.shape)
    tangents = unit(directions - dot(directions, points)[:, None] * points)
    angles = rng.normal(scale=spread, size=(count, 1))
    return np.cos(angles) * points + np.sin(angles) * tangents


def between(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Unit points on the arcs between random pairs. By convexity, those between bounded points are bounded."""
    first, second = points[rng.integers(len(points), size=(2, count))]
    shares = rng.random((count, 1))
    return unit(shares * first + (1 - shares) * second)


def near_boundary(
    is_bounded: Callable[[Floats], Booleans], points: Floats, count: int, steps: int = 10, seed: int = 0
) -> Floats:
    """Points within about 2^−steps of the boundary, by bisection between bounded and unbounded ones of `points`."""
    rng = np.random.default_rng(seed)
    labels = np.asarray(is_bounded(points), dtype=bool)
    inside = rng.choice(points[labels], count)
    outside = rng.choice(points[~labels], count)
    for _ in range(steps):
        middle = (inside + outside) / 2
        bounded = is_bounded(middle)[:, None]
        inside = np.where(bounded, middle, inside)
        outside = np.where(bounded, outside, middle)
    return (inside + outside) / 2
