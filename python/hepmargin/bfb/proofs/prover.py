"""Finds a proof for each point: the oracle's witness, a combination of proven points, or a sum of squares."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product
from math import comb

import numpy as np
from scipy.optimize import nnls

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.oracle import Oracle
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials import Potential
from hepmargin.bfb.proofs.blocks import invariant_blocks
from hepmargin.bfb.proofs.checker import Combination
from hepmargin.bfb.proofs.program import Program, count_unknowns
from hepmargin.bfb.proofs.record import Proofs, Squares
from hepmargin.bfb.streaming import libraries
from hepmargin.bfb.symmetry import rotations
from hepmargin.errors import InputError

MAX_MONOMIALS = 1000  # the side of a Gram matrix
MAX_UNKNOWNS = 2500

_ANCHORS = 1000  # proven points that combinations are sought among


def certify(potential: Potential, points: PointsLike, seed: int = 0, multiplier: bool | None = None) -> Proofs:
    """Prove each point "bounded" or "unbounded", exactly as given. One with no proof is "undecided".

    Where V is no sum of squares, `multiplier` tries |φ|² V. By default it does if the potential has a continuous
    symmetry, which keeps that program small.
    """
    oracle = Oracle(potential, seed)
    given = Points(points, potential.couplings).given().copy()
    if multiplier is None:
        multiplier = len(rotations(potential.quartic)) > 0
    labels = oracle.label(given)
    proofs = Proofs(potential, given, labels.witness, {}, {})
    rows = np.flatnonzero(labels.bounded)
    rows = rows[oracle.minimise(given[rows]).margin.argsort()]  # outermost first: the others may lie between them
    with libraries().limit(limits=1, user_api="blas"):
        if len(rows) and _program(potential, 2) is None:
            raise InputError(
                f"A proof for {potential.name} needs more than {MAX_UNKNOWNS} unknowns, even with its symmetries. "
                "Use Oracle for a potential of this size."
            )
        for row in np.flatnonzero(~labels.bounded).tolist():
            if not proofs.holds(row):
                _prove_flat(proofs, row)
        anchors: list[int] = []
        for row in rows.tolist():
            if not _prove_between(proofs, row, np.array(anchors, dtype=np.int64)):
                proven = _prove_squares(proofs, row, 2) or (multiplier and _prove_squares(proofs, row, 3))
                if proven and len(anchors) < _ANCHORS:
                    anchors.append(row)
    return proofs


@lru_cache(maxsize=8)
def _program(potential: Potential, degree: int) -> Program | None:
    """None if it is too large."""
    if comb(potential.n_fields + degree - 1, degree) > MAX_MONOMIALS:
        return None
    blocks = invariant_blocks(potential.quartic, degree)
    return Program(potential.quartic, degree, blocks) if count_unknowns(blocks) <= MAX_UNKNOWNS else None


def _prove_squares(proofs: Proofs, row: int, degree: int) -> bool:
    program = _program(proofs.potential, degree)
    if program is None:
        return False
    size, factor = (float(np.abs(x).max()) for x in (proofs.points[row], proofs.potential.quartic.coefficients))
    shift, factors = program.solve(proofs.points[row] / size / factor)
    stored = proofs.squares.setdefault(degree, Squares(program.basis, program.layout, {})).factors
    stored[row] = np.concatenate([[shift / 2 * size * factor, size * factor], factors])
    if shift <= 0 or not proofs.holds(row):
        del stored[row]
    return row in stored


def _prove_between(proofs: Proofs, row: int, anchors: Integers) -> bool:
    points = proofs.points[np.append(anchors, row)]
    sizes = np.abs(points).max(axis=1)
    weights = _between(points[:-1] / sizes[:-1, None], points[-1] / sizes[-1])
    if weights is None:
        return False
    with np.errstate(all="ignore"):
        proofs.combinations[row] = Combination(anchors[weights > 0], (weights * (sizes[-1] / sizes[:-1]))[weights > 0])
    if not proofs.holds(row):
        del proofs.combinations[row]
    return row in proofs.combinations


def _between(anchors: Floats, point: Floats) -> Floats | None:
    """Weights, none negative, that make the point out of the anchors."""
    if not len(anchors):
        return None
    try:
        weights, distance = nnls(anchors.T, point)
    except RuntimeError:  # it did not converge
        return None
    return weights if distance < 1e-9 else None


def _prove_flat(proofs: Proofs, row: int) -> None:
    """Along a flat direction V is zero, which a rounded field misses. Often a field of small whole numbers hits it."""
    candidates = np.array(list(_simple_fields(proofs.witness[row])))
    point = proofs.points[row] / np.abs(proofs.points[row]).max()
    values = proofs.potential.quartic.planes(candidates / np.abs(candidates).max(axis=1, keepdims=True)) @ point
    for k in np.argsort(values)[:8]:
        proofs.witness[row] = candidates[k]
        if proofs.holds(row):
            return
    proofs.witness[row] = np.nan


def _simple_fields(near: Floats) -> Iterator[Floats]:
    for denominator in (*range(1, 13), 2**20):
        yield np.rint(near / np.abs(near).max() * denominator)
    ratios = [(a, sign * b) for a, b, sign in product((1, 2, 3), (1, 2, 3), (1, -1)) if a != b or a == 1]
    for (u, v), (a, b) in product(combinations(np.eye(len(near)), 2), ratios):
        yield a * u + b * v
