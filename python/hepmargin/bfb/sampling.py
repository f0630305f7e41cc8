"""Random points in coupling space and in field space."""

from collections.abc import Callable

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, dot, unit


def sphere(count: int, dimension: int, rng: np.random.Generator) -> Floats:
    """Points uniform on the unit sphere."""
    return unit(rng.normal(size=(count, dimension)))


def trial_fields(n_fields: int, count: int, rng: np.random.Generator) -> Floats:
    """The axes, then unit fields of which a random share of components is zero, as minima tend to have."""
    alive = rng.random((count, n_fields)) < rng.uniform(0.15, 1.2, (count, 1))
    alive[np.arange(count), rng.integers(n_fields, size=count)] = True
    return np.concatenate([np.eye(n_fields), unit(rng.normal(size=alive.shape) * alive)])


def deepest_point(planes: Floats) -> Floats | None:
    """A unit point far on the positive side of all these planes, or None if there is none on that side."""
    from scipy.optimize import linprog  # here, since the oracle starts a fifth of a second sooner without it

    sizes = np.abs(planes).max(axis=0)
    scale = np.where(sizes > 0, sizes, 1.0)
    n = len(scale)
    result = linprog(
        c=np.append(np.zeros(n), -1.0),
        A_ub=np.column_stack([-planes / scale, np.ones(len(planes))]),
        b_ub=np.zeros(len(planes)),
        bounds=[(-1, 1)] * n + [(0, None)],
    )
    return unit(result.x[:n] / scale) if result.success and result.x[n] > 1e-9 else None


def cap_angle(share: float, dimension: int) -> float:
    """Δ: the angular radius of a cap that covers this share of the sphere, ½ I(sin²Δ; (n−1)/2, ½)."""
    from scipy.special import betaincinv

    return float(np.arcsin(np.sqrt(betaincinv(max(dimension - 1, 1) / 2, 0.5, min(2 * share, 1.0)))))


def rotated(points: Floats, count: int, spread: float, rng: np.random.Generator) -> Floats:
    """Points picked at random, and turned."""
    return turned(points[rng.integers(len(points), size=count)], spread, rng)


def turned(starts: Floats, spread: float, rng: np.random.Generator) -> Floats:
    """Each unit point turned in a random direction, by an angle drawn from N(0, spread²)."""
    count = len(starts)
    if starts.shape[1] == 1:
        return starts * rng.choice([-1.0, 1.0], size=(count, 1))
    directions: Floats = rng.normal(size=starts.shape)
    directions = unit(directions - dot(directions, starts)[:, None] * starts)
    angles = rng.normal(scale=spread, size=(count, 1))
    return np.cos(angles) * starts + np.sin(angles) * directions


def between(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Points on the arcs between random pairs. Between bounded points they are bounded, with no need to check."""
    a, b = points[rng.integers(len(points), size=(2, count))]
    weights = rng.random((count, 1))
    return unit(weights * a + (1 - weights) * b)


def near_boundary(
    is_bounded: Callable[[Floats], Booleans], points: Floats, count: int, steps: int = 10, seed: int = 0
) -> Floats:
    """Points within about 2^−steps of the boundary, by bisection between bounded and unbounded ones of `points`."""
    rng, labels = np.random.default_rng(seed), is_bounded(points)
    inside, outside = (rng.choice(points[labels == side], count) for side in (True, False))
    for _ in range(steps):
        middle = (inside + outside) / 2
        bounded = is_bounded(middle)[:, None]
        inside, outside = np.where(bounded, middle, inside), np.where(bounded, outside, middle)
    return (inside + outside) / 2
