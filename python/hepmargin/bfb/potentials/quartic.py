"""A quartic potential as numbers: V(φ; λ) = λ·q(φ), with q expanded into its non-zero monomials."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from hepmargin.bfb.arrays import Floats, Integers

type Monomial = tuple[int, ...]  # four indices of fields, in rising order


class Term(NamedTuple):
    """The coefficient of one coupling times one monomial. Its true value lies within `radius` of `value`."""

    coupling: int
    monomial: Monomial
    value: Fraction
    radius: Fraction


@dataclass(frozen=True, eq=False)
class Quartic:
    """The terms of a potential in double precision."""

    n_fields: int
    monomials: Integers  # (monomials, 4)
    coefficients: Floats  # (couplings, monomials)

    @staticmethod
    def of(terms: Sequence[Term], n_fields: int, n_couplings: int) -> "Quartic":
        columns: dict[Monomial, Floats] = defaultdict(lambda: np.zeros(n_couplings))
        for term in terms:
            columns[term.monomial][term.coupling] += float(term.value)
        order = sorted(columns)
        return Quartic(n_fields, np.array(order).reshape(-1, 4), np.stack([columns[m] for m in order], axis=1))

    def products(self, fields: Floats) -> Floats:
        """The value of each monomial, for each row of `fields`."""
        a, b, c, d = self.monomials.T
        by_field = np.ascontiguousarray(fields.T)
        return (by_field[a] * by_field[b] * by_field[c] * by_field[d]).T

    def planes(self, fields: Floats) -> Floats:
        """q(φ) for each row of `fields`: the normal of the plane in coupling space on which V(φ) is zero."""
        step = max(1, 2**16 // len(self.monomials))
        planes = np.empty((len(fields), len(self.coefficients)))
        for start in range(0, len(fields), step):
            planes[start : start + step] = (self._sparse @ self.products(fields[start : start + step]).T).T
        return planes

    def expand(self, points: Floats) -> Floats:
        """The coefficient of each monomial, for each row of `points`, rounded the same way in any batch."""
        return (self._sparse.T @ points.T).T

    def restricted(self, kept: Integers) -> "Quartic":
        """The potential with every field outside `kept`, which rises, set to zero."""
        alive = np.isin(self.monomials, kept).all(axis=1)
        return Quartic(len(kept), np.searchsorted(kept, self.monomials[alive]), self.coefficients[:, alive])

    @cached_property
    def _sparse(self) -> Any:
        from scipy import sparse  # here, since a classifier starts a tenth of a second sooner without it

        return sparse.csr_array(self.coefficients)
