"""The semidefinite program: the largest t for which V − t|φ|⁴ = zᵀGz with G positive semidefinite.

z holds the monomials of degree two. With those of degree three, the left side is multiplied by |φ|²: a larger
program, which proves more.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import clarabel
import numpy as np
from scipy import sparse
from scipy.linalg import block_diag, qr

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.proofs.monomials import monomials


class Program:
    """G is made of the given blocks, as (copies, monomials, size). Only the right-hand side depends on the point.

    A solution is a flat vector of `factors`: `basis @ factors[layout]` has the squares' coefficients as columns.
    """

    def __init__(self, quartic: Quartic, degree: int, blocks: Sequence[Floats]) -> None:
        self._sizes = [block.shape[2] for block in blocks]
        weights = np.sqrt(monomials(quartic.n_fields, degree).orderings())
        self.basis = weights[:, None] * np.hstack([copy for block in blocks for copy in block])
        starts = 1 + np.cumsum([0] + [size**2 for size in self._sizes])  # factors[0] is zero
        places = [
            np.arange(*span).reshape(size, size) for span, size in zip(pairwise(starts), self._sizes, strict=True)
        ]
        self.layout: Integers = block_diag(*(p for p, block in zip(places, blocks, strict=True) for _ in block))

        expansion, wanted = _expansion(quartic, degree)
        unknowns = count_unknowns(blocks)
        columns = [expansion @ np.diag(weights**2).ravel()]
        columns += [expansion @ gram.ravel() for block in blocks for gram in _grams(weights[:, None] * block)]
        equations = np.column_stack(columns)
        equations[np.abs(equations) < 1e-11] = 0.0
        rows = _independent_rows(equations)
        self._wanted = wanted[rows]
        self._matrix = sparse.vstack([equations[rows], -sparse.eye(unknowns, unknowns + 1, k=1)], format="csc")
        self._cones = [clarabel.ZeroConeT(len(rows)), *map(clarabel.PSDTriangleConeT, self._sizes)]
        self._triangles = [_triangle(size) for size in self._sizes]

    def solve(self, point: Floats) -> tuple[float, Floats]:
        """t and the factors, as far as the solver got. Whether they prove anything is for the checker to say."""
        n, settings = self._matrix.shape[1], clarabel.DefaultSettings()
        settings.verbose, settings.max_threads = False, 1
        settings.static_regularization_constant = 1e-6  # the default fails on dense equations at the first step
        right = np.concatenate([self._wanted @ point, np.zeros(n - 1)])
        solver = clarabel.DefaultSolver(
            sparse.csc_array((n, n)), -np.eye(1, n)[0], self._matrix, right, self._cones, settings
        )
        try:
            x = np.nan_to_num(solver.solve().x, posinf=0.0, neginf=0.0)
        except BaseException as error:  # where LAPACK fails, Clarabel panics, with a class that cannot be imported
            if type(error).__name__ != "PanicException":
                raise
            x = np.zeros(n)
        factors, start = [np.zeros(1)], 1
        for size, (i, j, scale) in zip(self._sizes, self._triangles, strict=True):
            block = np.zeros((size, size))
            block[i, j] = x[start : start + len(i)] / scale
            values, vectors = np.linalg.eigh(block)
            factors.append((vectors * np.sqrt(np.maximum(values, 0.0))).ravel())
            start += len(i)
        return float(x[0]), np.concatenate(factors)


def count_unknowns(blocks: Sequence[Floats]) -> int:
    return sum(block.shape[2] * (block.shape[2] + 1) // 2 for block in blocks)


def _triangle(size: int) -> tuple[Integers, Integers, Floats]:
    """The order and scaling in which Clarabel lists the entries of a symmetric matrix."""
    i, j = np.tril_indices(size)
    return i, j, np.where(i == j, 1.0, np.sqrt(2))


def _grams(copies: Floats) -> Iterator[Floats]:
    """The part of G that each unknown of a block stands for. Only its symmetric part matters."""
    for i, j, scale in zip(*_triangle(copies.shape[2]), strict=True):
        yield scale * copies[:, :, i].T @ copies[:, :, j]


def _expansion(quartic: Quartic, degree: int) -> tuple[sparse.csr_array, Floats]:
    """The maps from a Gram matrix, and from the couplings, to the coefficients of the monomials of twice the degree."""
    z, multiplier, doubled = (monomials(quartic.n_fields, d) for d in (degree, degree - 2, 2 * degree))
    wanted = np.zeros((len(doubled), len(quartic.coefficients)))
    for places in doubled.products(np.tile(multiplier.indices, 2), quartic.monomials):
        wanted[places] += quartic.coefficients.T
    places = doubled.products(z.indices, z.indices).ravel()
    return sparse.csr_array((np.ones(len(places)), (places, np.arange(len(places))))), wanted


def _independent_rows(equations: Floats) -> Integers:
    """Symmetry makes most monomials' equations follow from the others."""
    used = np.flatnonzero(equations.any(axis=1))
    triangle, order = qr(equations[used].T, mode="r", pivoting=True)
    return used[np.sort(order[: np.count_nonzero(np.abs(triangle.diagonal()) > 1e-7)])]
