"""Checks proofs in exact arithmetic. It trusts the potential's terms and nothing else: no solver, no symmetry.

A float is taken as the rational number that it is. An irrational coefficient is known to within its radius, and
the least favourable value is assumed. Each inequality is multiplied by its denominators, so only integers are compared.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import lcm, sumprod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.potentials.quartic import Monomial, Term
from hepmargin.bfb.proofs.monomials import Expansion, expansion, monomials

type BigIntegers = NDArray[Any]  # of Python's int, which cannot overflow

DEGREES = (2, 3)  # of the polynomials that are squared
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
    """The point is Σ weight × the point in each row, plus a remainder that is too small to matter.

    Each of those rows is bounded by a sum of squares.
    """

    rows: Integers
    weights: Floats


class _IntegerTerm(NamedTuple):
    """A term whose value and radius are multiplied by the common denominator of all terms."""

    coupling: int
    monomial: Monomial
    value: int
    radius: int


class Checker:
    def __init__(self, terms: Sequence[Term], n_fields: int, n_couplings: int) -> None:
        self._n_fields = n_fields
        self._n_couplings = n_couplings
        denominator = lcm(*(term.value.denominator for term in terms), *(term.radius.denominator for term in terms))
        self._denominator = denominator
        self._terms = [
            _IntegerTerm(coupling, monomial, int(value * denominator), int(radius * denominator))
            for coupling, monomial, value, radius in terms
        ]
        self._expansion = lru_cache(self._make_expansion)
        self._plane = lru_cache(maxsize=8192)(self._compute_plane)  # many points share a witness from the bank

    def refutes(self, point: Floats, witness: Witness) -> bool:
        """Whether V ≤ 0 at the witness."""
        if not np.isfinite(witness.field).all() or not witness.field.any():
            return False
        couplings, _ = _over_common_denominator(point)
        plane, radii = self._plane(tuple(witness.field.tolist()))
        value = sumprod(couplings, plane)
        uncertainty = sumprod(map(abs, couplings), radii)
        return value + uncertainty <= 0

    def bounds(self, point: Floats, proof: SumOfSquares) -> bool:
        """Whether the remainder R of the sum of squares is as small as the proof says.

        On the unit sphere the squares of all monomials sum to at most 1, so |R| ≤ the norm of R's coefficients.
        """
        squares = proof.squares.astype(np.int64)
        if proof.degree not in DEGREES or not 0 < proof.bound < np.inf or not 0 <= proof.scale < np.inf:
            return False
        if np.square(squares, dtype=float).sum(axis=1).max() > MAX_SQUARED_ROW:
            return False
        numerators, _ = _over_common_denominator([proof.scale, proof.bound, *point])
        scale = numerators[0] * self._denominator
        bound = numerators[1] * self._denominator
        couplings = numerators[2:]

        # R = V − 2·bound − scale·squares, with each part made homogeneous by a power of |φ|².
        places, norm_power = self._expansion(proof.degree)
        remainder = -2 * bound * norm_power - scale * _expand_squares(squares, places)
        terms_of_v = np.array([couplings[term.coupling] * term.value for term in self._terms], dtype=object)
        np.add.at(remainder, places.quartic_places, terms_of_v)

        uncertainty = sum(abs(couplings[term.coupling]) * term.radius for term in self._terms)
        return bool(uncertainty <= bound and remainder @ remainder <= (bound - uncertainty) ** 2)

    def combines(self, point: Floats, weights: Floats, others: Floats, bounds: Sequence[float]) -> bool:
        """Whether V > 0 follows from V ≥ bound·|φ|⁴ at each of the other points."""
        if not np.isfinite(weights).all() or (weights < 0).any():
            return False
        integer_weights, weight_of_point = _over_common_denominator(weights)

        # A row for each of the others with its bound, and a last row for the point, all over one denominator.
        table = np.vstack([np.column_stack([others, bounds]), np.append(point, 0.0)])
        numerators, _ = _over_common_denominator(table.ravel())
        integer_table = np.array(numerators, dtype=object).reshape(table.shape)
        combination = np.array(integer_weights, dtype=object) @ integer_table[:-1]

        combined_bound = combination[-1] * self._denominator
        remainder = combination[:-1] - weight_of_point * integer_table[-1, :-1]
        return bool(combined_bound > sumprod(map(abs, remainder), self._largest_planes))

    def _compute_plane(self, field: tuple[float, ...]) -> tuple[list[int], list[int]]:
        """q(φ) and its uncertainty, both times the same positive number."""
        phi, _ = _over_common_denominator(field)
        plane = [0] * self._n_couplings
        radii = [0] * self._n_couplings
        for coupling, (a, b, c, d), value, radius in self._terms:
            product = phi[a] * phi[b] * phi[c] * phi[d]
            plane[coupling] += value * product
            radii[coupling] += radius * abs(product)
        return plane, radii

    @cached_property
    def _largest_planes(self) -> list[int]:
        """For each coupling, an upper bound on |q| over the unit sphere."""
        sizes = [0] * self._n_couplings
        for term in self._terms:
            sizes[term.coupling] += abs(term.value) + term.radius
        return sizes

    def _make_expansion(self, degree: int) -> tuple[Expansion, BigIntegers]:
        """The places among the monomials of twice this degree, and the coefficients of |φ|² to this power."""
        places = expansion(self._n_fields, degree, np.array([term.monomial for term in self._terms]))
        norm_power = np.zeros(places.size, dtype=object)
        norm_power[places.gram_places.diagonal()] = monomials(self._n_fields, degree).orderings().tolist()
        return places, norm_power


def _expand_squares(squares: Integers, places: Expansion) -> BigIntegers:
    """The coefficients of the sum of the columns' squares."""
    gram = (sparse.csr_array(squares) @ sparse.csr_array(squares.T)).tocoo()
    coefficients = np.zeros(places.size, dtype=np.int64)
    np.add.at(coefficients, places.gram_places[gram.coords], gram.data)
    return coefficients.astype(object)


def _over_common_denominator(values: Iterable[float]) -> tuple[list[int], int]:
    """The numerators of these floats, and their common denominator. Being powers of two, the largest is that."""
    ratios = [float(value).as_integer_ratio() for value in values]
    common = max((denominator for _, denominator in ratios), default=1)
    return [numerator * (common // denominator) for numerator, denominator in ratios], common
