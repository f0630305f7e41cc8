"""The monomials of one degree in the fields, in a fixed order, and how they multiply."""

from collections import Counter
from functools import lru_cache
from itertools import combinations_with_replacement
from math import factorial, prod

import numpy as np

from hepmargin.bfb.arrays import Integers


class Monomials:
    """Each is a rising row of field indices, and the rows are in lexical order."""

    def __init__(self, n_fields: int, degree: int) -> None:
        rows = list(combinations_with_replacement(range(n_fields), degree))
        self.indices: Integers = np.array(rows, dtype=np.int64).reshape(len(rows), degree)
        self._digits = n_fields ** np.arange(degree)[::-1]
        self._codes = self.indices @ self._digits

    def __len__(self) -> int:
        return len(self.indices)

    def find(self, indices: Integers) -> Integers:
        """The position of the monomial in each row of `indices`, whose factors may be in any order."""
        return np.searchsorted(self._codes, np.sort(indices, axis=-1) @ self._digits)

    def products(self, left: Integers, right: Integers) -> Integers:
        """The position of each row of `left` times each row of `right`."""
        a, b = np.indices((len(left), len(right)))
        return self.find(np.concatenate([left[a], right[b]], axis=-1))

    def orderings(self) -> Integers:
        """The coefficient of each monomial's square in |φ|² to the power of the degree."""
        return np.array([factorial(len(m)) // prod(map(factorial, Counter(m).values())) for m in self.indices.tolist()])


monomials = lru_cache(maxsize=16)(Monomials)
