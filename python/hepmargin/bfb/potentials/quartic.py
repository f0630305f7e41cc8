"""A quartic potential as numbers: V(φ; λ) = λ·q(φ), with q expanded into its non-zero monomials."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hepmargin.bfb.arrays import Floats, Integers

type Monomial = tuple[int, ...]  # four indices of fields, in rising order

_VALUES_AT_ONCE = 2**16  # of monomials, so that they stay in the cache


class Term(NamedTuple):
    """The coefficient of one coupling times one monomial. Its true value lies within `radius` of `value`."""

    coupling: int
    monomial: Monomial
    value: Fraction
    radius: Fraction


@dataclass(frozen=True, eq=False)
class Quartic:
    """The terms of a potential in double precision: q_k(φ) = Σ_m coefficients[k, m] × monomial m of φ."""

    n_fields: int
    monomials: Integers  # (monomials, 4): the indices of the fields in each
    coefficients: Floats  # (couplings, monomials)

    @staticmethod
    def from_terms(terms: Sequence[Term], n_fields: int, n_couplings: int) -> "Quartic":
        columns: dict[Monomial, Floats] = defaultdict(lambda: np.zeros(n_couplings))
        for term in terms:
            columns[term.monomial][term.coupling] += float(term.value)
        monomials = sorted(columns)
        coefficients = np.stack([columns[monomial] for monomial in monomials], axis=1)
        return Quartic(n_fields, np.array(monomials).reshape(-1, 4), coefficients)

    @property
    def n_couplings(self) -> int:
        return len(self.coefficients)

    def monomial_values(self, fields: Floats) -> Floats:
        """The value of each monomial, for each row of `fields`."""
        a, b, c, d = self.monomials.T
        phi = np.ascontiguousarray(fields.T)
        return (phi[a] * phi[b] * phi[c] * phi[d]).T

    def planes(self, fields: Floats) -> Floats:
        """q(φ) for each row of `fields`: the normal of the plane in coupling space on which V(φ) is zero."""
        planes = np.empty((len(fields), self.n_couplings))
        rows_at_once = max(1, _VALUES_AT_ONCE // len(self.monomials))
        for start in range(0, len(fields), rows_at_once):
            rows = slice(start, start + rows_at_once)
            planes[rows] = (self._sparse_coefficients @ self.monomial_values(fields[rows]).T).T
        return planes

    def expand(self, points: Floats) -> Floats:
        """The coefficient of each monomial in V, for each row of `points`, rounded the same way in any batch."""
        return (self._sparse_coefficients.T @ points.T).T

    def restricted(self, kept: Integers) -> "Quartic":
        """The potential with all fields set to zero but those in `kept`, which must be sorted."""
        survives = np.isin(self.monomials, kept).all(axis=1)
        renumbered = np.searchsorted(kept, self.monomials[survives])
        return Quartic(len(kept), renumbered, self.coefficients[:, survives])

    @cached_property
    def _sparse_coefficients(self) -> sparse.csr_array:
        return sparse.csr_array(self.coefficients)
