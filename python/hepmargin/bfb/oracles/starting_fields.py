"""Chooses where the descents start: at the minima of random potentials, which are clustered by their planes q(φ).

A point starts once from each cluster, at the member where its own V is lowest. So its starts are low, and yet they lie
in different valleys. They follow from the seed alone, so a result does not depend on what was searched before.
"""

from typing import NamedTuple

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, Integers, dot, largest_entries
from hepmargin.bfb.oracles.descent import Descent
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.sampling import sphere, trial_fields

JITTER = 0.1  # a minimum may lie on a symmetry plane, which a descent would never leave, so starts are this far off

_LEAST_FIELDS = 1024
_FIELDS_PER_CLUSTER = 8
_UNMINIMISED_SHARE = 1 / 16  # of the candidates, which stay trial fields
_ROUGH_PRECISION = 1e-4
_ROUGH_ROUNDS = 3


class _Cluster(NamedTuple):
    planes: Floats  # (couplings, members)
    starts: Floats  # (members, fields)


class StartingFields:
    def __init__(self, descent: Descent, n_clusters: int, rng: np.random.Generator) -> None:
        quartic = descent.quartic
        count = max(_LEAST_FIELDS, _FIELDS_PER_CLUSTER * n_clusters)
        candidates = _minima_of_random_potentials(descent, 2 * count, rng)
        planes = quartic.planes(candidates)
        chosen, cluster_of = _farthest_point_clusters(planes, count, n_clusters)
        jittered = candidates + JITTER * sphere(len(candidates), quartic.n_fields, rng)

        self.fields = candidates[chosen]  # each is as unlike those before it as can be
        self._clusters = []
        for cluster in range(n_clusters):
            members = chosen[cluster_of == cluster]
            self._clusters.append(_Cluster(planes[members].T.copy(), jittered[members]))

    def for_points(self, points: Floats) -> Floats:
        """One start from each cluster, in the order of rising V, with the shape (points, clusters, fields)."""
        rows = np.arange(len(points))
        heights = np.empty((len(points), len(self._clusters)))
        starts = np.empty((len(points), len(self._clusters), self.fields.shape[1]))
        for index, cluster in enumerate(self._clusters):
            values = points @ cluster.planes
            best = values.argmin(axis=1)
            heights[:, index] = values[rows, best]
            starts[:, index] = cluster.starts[best]
        return starts[rows[:, None], heights.argsort(axis=1, kind="stable")]


def _minima_of_random_potentials(descent: Descent, count: int, rng: np.random.Generator) -> Floats:
    """`count` unit fields: the axes, a few trial fields, and then rough local minima of random potentials."""
    n_fields = descent.quartic.n_fields
    fields = trial_fields(n_fields, count - n_fields, rng)
    minimised = np.arange(n_fields + int(_UNMINIMISED_SHARE * count), count)
    coefficients = _random_potentials(descent.quartic, raised=minimised % 2 == 1, rng=rng)
    starts = fields[minimised] + JITTER * sphere(len(minimised), n_fields, rng)
    minima = descent.minimise(coefficients, starts[:, None], _ROUGH_PRECISION, _ROUGH_ROUNDS)
    fields[minimised] = minima.fields
    return fields


def _random_potentials(quartic: Quartic, raised: Booleans, rng: np.random.Generator) -> Floats:
    """The monomials' coefficients for couplings of widely different sizes, one row for each entry of `raised`.

    Most such potentials have their minimum on an axis. So those that are `raised` get a random positive amount added to
    each negative self-coupling, of up to twice its size.
    """
    shape = (len(raised), quartic.n_couplings)
    points = rng.normal(size=shape) * np.exp(rng.normal(size=shape)) / largest_entries(quartic.coefficients)
    coefficients = quartic.expand(points)
    fourth_powers = quartic.monomial_values(np.eye(quartic.n_fields))  # row i marks the monomial φ_i⁴
    self_couplings = coefficients @ fourth_powers.T
    amounts = np.maximum(-self_couplings, 0.0) * rng.uniform(0, 2, self_couplings.shape)
    coefficients[raised] += (amounts @ fourth_powers)[raised]
    return coefficients / largest_entries(coefficients)[:, None]


def _farthest_point_clusters(planes: Floats, count: int, n_clusters: int) -> tuple[Integers, Integers]:
    """Farthest-point sampling: the indices of `count` planes, each the farthest from those before, and their clusters.

    The first `n_clusters` planes are the centres, and each of the others joins the nearest centre.
    """
    positions = (planes / largest_entries(planes.T)).astype(np.float32)
    squares = dot(positions, positions)
    distance_to_chosen = np.full(len(positions), np.inf)  # squared
    cluster_of = np.zeros(len(positions), dtype=np.int64)
    chosen = np.empty(count, dtype=np.int64)
    for step in range(count):
        newest = distance_to_chosen.argmax()
        chosen[step] = newest
        distance_to_newest = squares + squares[newest] - 2 * (positions @ positions[newest])
        if step < n_clusters:
            cluster_of[distance_to_newest < distance_to_chosen] = step
            cluster_of[newest] = step
        np.minimum(distance_to_chosen, distance_to_newest, out=distance_to_chosen)
        distance_to_chosen[newest] = -np.inf  # never again, even among equal planes
    return chosen, cluster_of[chosen]
