"""Proves points bounded: as a positive combination of points that are proved already, or else by a sum of squares.

A point that has a sum of squares, and that later combinations may use, is called an anchor.
"""

from functools import lru_cache, partial
from itertools import chain, islice
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.parallel import single_threaded_blas
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.bfb.proofs.checker import Combination
from hepmargin.bfb.proofs.program import Program, count_unknowns
from hepmargin.bfb.proofs.proof_set import Proofs
from hepmargin.bfb.proofs.squares import Squares
from hepmargin.bfb.proofs.symmetry_blocks import invariant_blocks
from hepmargin.errors import InputError
from hepmargin.runtime.cluster import Workers

MAX_MONOMIALS = 1000  # the side of a Gram matrix
MAX_UNKNOWNS = 2500

_MAX_ANCHORS = 1000
_MAX_RESIDUAL = 1e-9  # of a combination that is worth checking
_PROGRAMS_PER_TASK = 4  # on a cluster


class _Certificate(NamedTuple):
    """The sum of squares for one point, as a worker sends it back."""

    degree: int
    squares: Squares  # with the point as row 0


def require_provable(potential: Potential) -> None:
    if _program(potential, 2) is None:
        raise InputError(
            f"A proof for {potential.name} needs more than {MAX_UNKNOWNS} unknowns, even with its symmetries. "
            "Use Oracle for a potential of this size."
        )


def prove_bounded(proofs: Proofs, rows: list[int], degrees: tuple[int, ...], workers: Workers) -> None:
    """Add a proof for each of the rows that has one, in this order. The degrees are those of the squares to try.

    A cluster solves programs ahead of their need. Those that turn out not to be needed are dropped, so the proofs are
    the same as without it.
    """
    anchors: list[int] = []
    solved: dict[int, _Certificate | None] = {}
    for position, row in enumerate(rows):
        if _prove_by_combination(proofs, row, anchors):
            continue
        if row not in solved:
            batch = [row]
            if workers.remote:
                later_rows = islice(rows, position + 1, None)
                uncovered = (other for other in later_rows if _combination_weights(proofs, other, anchors) is None)
                batch += islice(uncovered, _PROGRAMS_PER_TASK * workers.width)
            solved = _solve_programs(proofs, batch, degrees, workers)
        certificate = solved[row]
        if certificate is None:
            continue
        proved = _add_certificate(proofs, row, certificate)
        if proved and len(anchors) < _MAX_ANCHORS:
            anchors.append(row)


def _prove_by_combination(proofs: Proofs, row: int, anchors: list[int]) -> bool:
    weights = _combination_weights(proofs, row, anchors)
    if weights is None:
        return False
    used = weights > 0
    proofs.combinations[row] = Combination(np.array(anchors)[used], weights[used])
    if proofs.holds(row):
        return True
    del proofs.combinations[row]
    return False


def _combination_weights(proofs: Proofs, row: int, anchors: list[int]) -> Floats | None:
    """Weights that make the point out of the anchors, by non-negative least squares, or None if there are none."""
    if not anchors:
        return None
    point = proofs.points[row]
    size = np.abs(point).max()
    anchor_points = proofs.points[anchors]
    anchor_sizes = np.abs(anchor_points).max(axis=1)
    try:
        weights, residual = nnls((anchor_points / anchor_sizes[:, None]).T, point / size)
    except RuntimeError:  # it did not converge
        return None
    if residual >= _MAX_RESIDUAL:
        return None
    with np.errstate(all="ignore"):  # the ratio of two sizes may overflow, which the checker then refuses
        return np.where(weights > 0, weights * (size / anchor_sizes), 0.0)


def _solve_programs(
    proofs: Proofs, rows: list[int], degrees: tuple[int, ...], workers: Workers
) -> dict[int, _Certificate | None]:
    tasks = np.array_split(proofs.points[rows], min(len(rows), workers.width))
    results = workers.map(partial(_find_certificates, proofs.potential, degrees), tasks)
    return dict(zip(rows, chain.from_iterable(results), strict=True))


def _find_certificates(potential: Potential, degrees: tuple[int, ...], points: Floats) -> list[_Certificate | None]:
    with single_threaded_blas():
        return [_find_certificate(potential, degrees, point) for point in points]


def _find_certificate(potential: Potential, degrees: tuple[int, ...], point: Floats) -> _Certificate | None:
    """Of the first degree that proves the point."""
    no_witness = np.full((1, potential.n_fields), np.nan)
    proofs = Proofs(potential, point[None], no_witness)
    for degree in degrees:
        if _prove_by_squares(proofs, 0, degree):
            return _Certificate(degree, proofs.squares[degree])
    return None


def _add_certificate(proofs: Proofs, row: int, certificate: _Certificate) -> bool:
    """Another kind of processor rounds the basis differently. Its squares are checked in ours, or else found again."""
    degree, found = certificate
    program = _program(proofs.potential, degree)
    if program is None:
        return False
    squares = proofs.squares_of_degree(degree, program.basis, program.layout)
    squares.factors[row] = found.factors[0]
    if np.array_equal(found.layout, program.layout):
        checked_already = np.array_equal(found.basis, program.basis)
        if checked_already or proofs.holds(row):
            return True
    return _prove_by_squares(proofs, row, degree)


def _prove_by_squares(proofs: Proofs, row: int, degree: int) -> bool:
    program = _program(proofs.potential, degree)
    if program is None:
        return False
    # The solver gets a potential of order one.
    point_size = float(np.abs(proofs.points[row]).max())
    term_size = float(np.abs(proofs.potential.quartic.coefficients).max())
    solution = program.solve(proofs.points[row] / point_size / term_size)

    # Half of t is claimed as the bound, and the other half pays for the solver's errors.
    bound = solution.t / 2 * point_size * term_size
    squares = proofs.squares_of_degree(degree, program.basis, program.layout)
    squares.store(row, bound, scale=point_size * term_size, factors=solution.factors)
    if solution.t > 0 and proofs.holds(row):
        return True
    del squares.factors[row]
    return False


@lru_cache(maxsize=8)
def _program(potential: Potential, degree: int) -> Program | None:
    """None if it is too large."""
    if comb(potential.n_fields + degree - 1, degree) > MAX_MONOMIALS:
        return None
    blocks = invariant_blocks(potential.quartic, degree)
    if count_unknowns(blocks) > MAX_UNKNOWNS:
        return None
    return Program(potential.quartic, degree, blocks)
