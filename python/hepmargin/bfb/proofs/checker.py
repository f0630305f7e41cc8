"""Checks proofs in exact arithmetic. It trusts the potential's terms and nothing else: no solver, no symmetry.

A float is taken as the rational number that it is. An irrational coefficient is known to within its radius, and
the least favourable value is assumed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import lcm
from operator import mul
from typing import Any

import numpy as np
from scipy import sparse

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.potentials.quartic import Term
from hepmargin.bfb.proofs.monomials import monomials

MAX_SQUARED_ROW = 2**58  # so that sums of twenty entries of a Gram matrix fit 64 bits


@dataclass(frozen=True)
class Witness:
    """V(field) ≤ 0, and the field is not zero."""

    field: Floats


@dataclass(frozen=True)
class SumOfSquares:
    """V ≥ bound on the unit sphere, because there V = 2·bound + scale·Σ_c (Σ_m squares[m, c] m)² + R with |R| ≤ bound.

    m runs over the monomials of this degree, which is 2 or 3, in lexical order.
    """

    degree: int
    squares: Integers
    scale: float
    bound: float


@dataclass(frozen=True)
class Combination:
    """The point is Σ weight × the point in each row, which a sum of squares bounds, plus a rest too small to matter."""

    rows: Integers
    weights: Floats


class Checker:
    def __init__(self, terms: Sequence[Term], n_fields: int, n_couplings: int) -> None:
        self._n_fields, self._n_couplings = n_fields, n_couplings
        self._denominator = lcm(*(x.denominator for t in terms for x in (t.value, t.radius)))
        self._terms = [
            (t.coupling, t.monomial, int(t.value * self._denominator), int(t.radius * self._denominator)) for t in terms
        ]
        self._tables = lru_cache(self._tables_of_degree)
        self._plane = lru_cache(maxsize=8192)(self._exact_plane)

    def refutes(self, point: Floats, witness: Witness) -> bool:
        if not np.isfinite(witness.field).all() or not witness.field.any():
            return False
        couplings, (values, radii) = _integers(point)[0], self._plane(tuple(witness.field.tolist()))
        return bool(sum(map(mul, couplings, values)) + sum(map(mul, map(abs, couplings), radii)) <= 0)

    def bounds(self, point: Floats, proof: SumOfSquares) -> bool:
        """On the unit sphere the squares of all monomials sum to at most 1, so |R| ≤ the norm of its coefficients."""
        squares = proof.squares.astype(np.int64)
        if not (proof.degree in (2, 3) and 0 < proof.bound < np.inf and 0 <= proof.scale < np.inf):
            return False
        if np.square(squares, dtype=float).sum(axis=1).max() > MAX_SQUARED_ROW:
            return False
        (*couplings, scale, bound), _ = _integers([*point, proof.scale, proof.bound])
        scale, bound = scale * self._denominator, bound * self._denominator
        gram_places, term_places, norm = self._tables(proof.degree)
        gram = (sparse.csr_array(squares) @ sparse.csr_array(squares.T)).tocoo()
        expanded = np.zeros(len(norm), dtype=np.int64)
        np.add.at(expanded, gram_places[gram.coords], gram.data)
        rest = -2 * bound * norm - scale * expanded.astype(object)
        np.add.at(rest, term_places, np.array([couplings[k] * value for k, _, value, _ in self._terms], dtype=object))
        doubt = sum(abs(couplings[k]) * radius for k, _, _, radius in self._terms)
        return bool(doubt <= bound and rest @ rest <= (bound - doubt) ** 2)

    def combines(self, point: Floats, weights: Floats, others: Floats, bounds: Sequence[float]) -> bool:
        """Whether V > 0 follows from V ≥ bound·|φ|⁴ at each of the other points."""
        if not (np.isfinite(weights) & (weights >= 0)).all():
            return False
        factors, denominator = _integers(weights)
        rows = np.vstack([np.column_stack([others, bounds]), [*point, 0.0]])
        numbers = np.array(_integers(rows.ravel())[0], dtype=object).reshape(rows.shape)
        *rest, gained = np.array([*factors, -denominator], dtype=object) @ numbers
        return bool(gained * self._denominator > sum(map(mul, map(abs, rest), self._largest)))

    def _exact_plane(self, field: tuple[float, ...]) -> tuple[list[int], list[int]]:
        """q(φ) and its uncertainty, times a positive number."""
        f = _integers(field)[0]
        values, radii = [0] * self._n_couplings, [0] * self._n_couplings
        for k, (a, b, c, d), value, radius in self._terms:
            product = f[a] * f[b] * f[c] * f[d]
            values[k] += value * product
            radii[k] += radius * abs(product)
        return values, radii

    @cached_property
    def _largest(self) -> list[int]:
        """For each coupling, a limit on |q| over the unit sphere."""
        sizes = [0] * self._n_couplings
        for k, _, value, radius in self._terms:
            sizes[k] += abs(value) + radius
        return sizes

    def _tables_of_degree(self, degree: int) -> tuple[Integers, Integers, Any]:
        """Powers of |φ|² make each part homogeneous. These say which monomial each entry of a Gram matrix adds to,
        which each term of V adds to, and what the coefficients of that power of |φ|² are."""
        z, multiplier, doubled = (monomials(self._n_fields, d) for d in (degree, degree - 2, 2 * degree))
        gram_places = doubled.products(z.indices, z.indices)
        term_places = doubled.products(np.tile(multiplier.indices, 2), np.array([term[1] for term in self._terms]))
        norm = np.zeros(len(doubled), dtype=object)
        norm[gram_places.diagonal()] = z.orderings().tolist()
        return gram_places, term_places, norm


def _integers(values: Any) -> tuple[list[int], int]:
    """The numerators of these floats over one denominator, and that denominator."""
    ratios = [float(value).as_integer_ratio() for value in values]
    denominator = max((d for _, d in ratios), default=1)
    return [n * (denominator // d) for n, d in ratios], denominator
