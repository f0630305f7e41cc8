"""The monomials of one degree in the fields, in a fixed order, and how they multiply."""

from collections import Counter
from functools import lru_cache
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from hepmargin.bfb.arrays import Integers


class Monomials:
    """Each is a rising row of field indices, and the rows are in lexical order."""

    def __init__(self, n_fields: int, degree: int) -> None:
        rows = list(combinations_with_replacement(range(n_fields), degree))
        self.indices: Integers = np.array(rows, dtype=np.int64).reshape(len(rows), degree)
        # Read as the digits of a number in base n_fields, the rows are sorted, and can be found by bisection.
        self._place_values = n_fields ** np.arange(degree)[::-1]
        self._numbers = self.indices @ self._place_values

    def __len__(self) -> int:
        return len(self.indices)

    def find(self, indices: Integers) -> Integers:
        """The position of the monomial in each row of `indices`, whose factors may be in any order."""
        return np.searchsorted(self._numbers, np.sort(indices, axis=-1) @ self._place_values)

    def find_products(self, left: Integers, right: Integers) -> Integers:
        """The position of each row of `left` times each row of `right`, with the shape (left, right)."""
        i, j = np.indices((len(left), len(right)))
        return self.find(np.concatenate([left[i], right[j]], axis=-1))

    def orderings(self) -> Integers:
        """The multinomial coefficient of each: that of its square in |φ|² to the power of the degree."""
        counts = []
        for monomial in self.indices.tolist():
            powers = Counter(monomial).values()
            counts.append(factorial(len(monomial)) // prod(factorial(power) for power in powers))
        return np.array(counts)


@lru_cache(maxsize=16)
def monomials(n_fields: int, degree: int) -> Monomials:
    return Monomials(n_fields, degree)


class Expansion(NamedTuple):
    """How to compare the two sides of |φ|^(2d−4) V = zᵀGz, where z holds the monomials of degree d, which is 2 or 3.

    Both sides are sums over the monomials of degree 2d, and the places are positions among those.
    """

    size: int  # the number of monomials of degree 2d
    gram_places: Integers  # (z, z): the monomial that each entry of G adds to
    quartic_places: Integers  # (terms of the power of |φ|², quartic monomials): the one that each product adds to


def expansion(n_fields: int, degree: int, quartic_monomials: Integers) -> Expansion:
    z = monomials(n_fields, degree).indices
    doubled = monomials(n_fields, 2 * degree)
    multiplier = np.tile(monomials(n_fields, degree - 2).indices, 2)  # the terms of |φ|², or 1 alone
    return Expansion(len(doubled), doubled.find_products(z, z), doubled.find_products(multiplier, quartic_monomials))
