"""Proves points unbounded, by turning the oracle's witnesses into ones that hold in exact arithmetic."""

from collections.abc import Iterator
from itertools import combinations, product
from math import gcd

import numpy as np

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.bfb.proofs.proof_set import Proofs

_LARGEST_COMPONENTS = (*range(1, 13), 2**20)  # of a witness that is rounded to whole numbers
_SMALL_NUMBERS = (1, 2, 3)
_CANDIDATES_CHECKED = 8


def exact_witnesses(potential: Potential, points: Floats, witnesses: Floats) -> Floats:
    """The witnesses that the checker accepts. Each of the others is replaced by one that it does, or by NaN."""
    proofs = Proofs(potential, points, witnesses.copy())
    for row in range(len(points)):
        if not proofs.holds(row):
            _replace_witness(proofs, row)
    return proofs.witness


def _replace_witness(proofs: Proofs, row: int) -> None:
    """Along a flat direction V is zero, which a rounded field misses. Often a field of small whole numbers hits it."""
    candidates = np.array([*_rounded_fields(proofs.witness[row]), *_fields_in_two_axes(proofs.potential.n_fields)])
    point = proofs.points[row] / np.abs(proofs.points[row]).max()
    normalised = candidates / np.abs(candidates).max(axis=1, keepdims=True)
    values = proofs.potential.quartic.planes(normalised) @ point
    for candidate in candidates[np.argsort(values)[:_CANDIDATES_CHECKED]]:
        proofs.witness[row] = candidate
        if proofs.holds(row):
            return
    proofs.witness[row] = np.nan


def _rounded_fields(field: Floats) -> Iterator[Floats]:
    for largest in _LARGEST_COMPONENTS:
        yield np.rint(field / np.abs(field).max() * largest)


def _fields_in_two_axes(n_fields: int) -> Iterator[Floats]:
    """Every direction with two non-zero components in a ratio of small whole numbers."""
    for first_axis, second_axis in combinations(np.eye(n_fields), 2):
        for a, b, sign in product(_SMALL_NUMBERS, _SMALL_NUMBERS, (1, -1)):
            if gcd(a, b) == 1:
                yield a * first_axis + sign * b * second_axis
