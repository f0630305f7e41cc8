"""The semidefinite program: the largest t for which V − t|φ|⁴ = zᵀGz, with the Gram matrix G positive semidefinite.

z holds the monomials of degree two. With those of degree three, the left side is multiplied by |φ|²: a larger
program, which proves more.

Clarabel minimises c·x subject to Ax + s = b, with s in a product of cones. Here x is t, then the lower triangle of
each block of G. The first rows of A compare the two sides' coefficients, and the others copy each block into its cone.
"""

from collections.abc import Sequence
from typing import NamedTuple

import clarabel
import numpy as np
from scipy import sparse
from scipy.linalg import block_diag, qr

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.proofs.monomials import Expansion, expansion, monomials

_ROUNDING = 1e-11  # a smaller entry of an equation is zero
_RANK_TOLERANCE = 1e-7
_REGULARISATION = 1e-6  # Clarabel's default fails on dense equations at the first step


class Solution(NamedTuple):
    """As far as the solver got. Whether it proves anything is for the checker to say."""

    t: float
    factors: Floats  # a zero, then for each block of G the entries of a matrix F with block = F Fᵀ


class _Triangle(NamedTuple):
    """The order and scaling in which Clarabel lists the entries of a symmetric matrix."""

    size: int
    rows: Integers
    columns: Integers
    scales: Floats

    @staticmethod
    def of_size(size: int) -> "_Triangle":
        rows, columns = np.tril_indices(size)
        return _Triangle(size, rows, columns, np.where(rows == columns, 1.0, np.sqrt(2)))


class Program:
    """G is made of the given blocks, each of shape (copies, monomials, size). Only b depends on the point.

    For a solution, the columns of `basis @ factors[layout]` are the coefficients of the polynomials that are squared.
    """

    def __init__(self, quartic: Quartic, degree: int, blocks: Sequence[Floats]) -> None:
        norms = np.sqrt(monomials(quartic.n_fields, degree).orderings())
        self.basis = norms[:, None] * np.hstack([copy for block in blocks for copy in block])
        self.layout = _layout(blocks)
        self._triangles = [_Triangle.of_size(block.shape[2]) for block in blocks]

        places = expansion(quartic.n_fields, degree, quartic.monomials)
        equations = _equations(places, norms, blocks)
        needed = _independent_rows(equations)
        self._right_sides = _right_sides(places, quartic)[needed]

        n_unknowns = count_unknowns(blocks)
        copy_into_cones = -sparse.eye(n_unknowns, n_unknowns + 1, k=1)
        self._constraints = sparse.vstack([equations[needed], copy_into_cones], format="csc")
        self._cones = [clarabel.ZeroConeT(len(needed))]
        self._cones += [clarabel.PSDTriangleConeT(triangle.size) for triangle in self._triangles]

    def solve(self, point: Floats) -> Solution:
        x = self._run_solver(point)
        factors: list[Floats] = [np.zeros(1)]
        start = 1
        for triangle in self._triangles:
            stop = start + len(triangle.scales)
            factors.append(_factor(triangle, x[start:stop]).ravel())
            start = stop
        return Solution(float(x[0]), np.concatenate(factors))

    def _run_solver(self, point: Floats) -> Floats:
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        settings.max_threads = 1
        settings.static_regularization_constant = _REGULARISATION

        size = self._constraints.shape[1]
        quadratic_cost = sparse.csc_array((size, size))
        linear_cost = np.zeros(size)
        linear_cost[0] = -1.0  # maximise t
        b = np.concatenate([self._right_sides @ point, np.zeros(size - 1)])
        solver = clarabel.DefaultSolver(quadratic_cost, linear_cost, self._constraints, b, self._cones, settings)
        try:
            return np.nan_to_num(solver.solve().x, posinf=0.0, neginf=0.0)
        except BaseException as error:  # where LAPACK fails, Clarabel panics, with a class that cannot be imported
            if type(error).__name__ != "PanicException":
                raise
            return np.zeros(size)


def count_unknowns(blocks: Sequence[Floats]) -> int:
    sizes = [block.shape[2] for block in blocks]
    return sum(size * (size + 1) // 2 for size in sizes)


def _layout(blocks: Sequence[Floats]) -> Integers:
    """A block-diagonal matrix of indices into the factors. The copies of a block share theirs, and index 0 is zero."""
    diagonal = []
    start = 1
    for block in blocks:
        copies, _, size = block.shape
        indices = start + np.arange(size**2).reshape(size, size)
        diagonal += [indices] * copies
        start += size**2
    return block_diag(*diagonal)


def _equations(places: Expansion, norms: Floats, blocks: Sequence[Floats]) -> Floats:
    """For each monomial of twice the degree, a row with what t and each unknown of G add to its coefficient."""
    rows = places.gram_places.ravel()
    to_coefficients = sparse.csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))))
    columns = [to_coefficients @ np.diag(norms**2).ravel()]  # t multiplies a power of |φ|²
    for block in blocks:
        copies = norms[:, None] * block
        triangle = _Triangle.of_size(block.shape[2])
        for i, j, scale in zip(triangle.rows, triangle.columns, triangle.scales, strict=True):
            gram = scale * copies[:, :, i].T @ copies[:, :, j]  # only its symmetric part matters
            columns.append(to_coefficients @ gram.ravel())
    equations = np.column_stack(columns)
    equations[np.abs(equations) < _ROUNDING] = 0.0
    return equations


def _right_sides(places: Expansion, quartic: Quartic) -> Floats:
    """For each monomial of twice the degree, a row with what each coupling adds to its coefficient."""
    right_sides = np.zeros((places.size, quartic.n_couplings))
    for rows in places.quartic_places:
        right_sides[rows] += quartic.coefficients.T
    return right_sides


def _independent_rows(equations: Floats) -> Integers:
    """Symmetry makes most monomials' equations follow from the others. A pivoted QR decomposition finds the rest."""
    nonzero = np.flatnonzero(equations.any(axis=1))
    triangle, order = qr(equations[nonzero].T, mode="r", pivoting=True)
    rank = np.count_nonzero(np.abs(triangle.diagonal()) > _RANK_TOLERANCE)
    return nonzero[np.sort(order[:rank])]


def _factor(triangle: _Triangle, entries: Floats) -> Floats:
    """F with F Fᵀ equal to the symmetric matrix, once any negative eigenvalues are set to zero."""
    lower = np.zeros((triangle.size, triangle.size))
    lower[triangle.rows, triangle.columns] = entries / triangle.scales
    values, vectors = np.linalg.eigh(lower)
    return vectors * np.sqrt(np.maximum(values, 0.0))
