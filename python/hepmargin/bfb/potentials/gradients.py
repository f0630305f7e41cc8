"""∇V from a table of its terms, for NumPy and JAX alike.

Gathering rows by a table compiles in a third of the time of one expression per field, and runs as fast.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Integers

type Array = Any  # of either library
type Fold = Callable[[Callable[[Any, Array], Any], Integers, Any], Any]  # `reduce`, or JAX's loop in its place

_GROUP = 3  # terms that one pass over the arrays adds


def gradient_terms(monomials: Sequence[Sequence[int]], n_fields: int) -> list[list[tuple[int, ...]]]:
    """For each field, the terms of ∂V/∂φ: a whole factor, the index of the monomial, and the three other fields."""
    by_field: list[list[tuple[int, ...]]] = [[] for _ in range(n_fields)]
    for index, monomial in enumerate(monomials):
        for i, power in Counter(monomial).items():
            others = list(monomial)
            others.remove(i)
            by_field[i].append((power, index, *others))
    return by_field


class Gradient:
    def __init__(self, monomials: Sequence[Sequence[int]], n_fields: int, fold: Fold = reduce) -> None:
        by_field = gradient_terms(monomials, n_fields)
        groups = -(-max(map(len, by_field)) // _GROUP)
        padded = np.zeros((groups * _GROUP, n_fields, 5), dtype=np.int32)
        for i, terms in enumerate(by_field):
            padded[: len(terms), i] = np.reshape(terms, (-1, 5))
        self._table, self._fold = padded.transpose(0, 2, 1).reshape(groups, _GROUP, 5, n_fields), fold

    def __call__(self, weights: Array, x: Array) -> Array:
        """The first index is the monomial in `weights`, and the field in `x` and the result. The others broadcast."""
        column = (-1,) + (1,) * (x.ndim - 1)

        def with_group(so_far: Array, group: Array) -> Array:
            terms = (p.reshape(column) * weights[m] * x[a] * x[b] * x[c] for p, m, a, b, c in group)
            return so_far + reduce(add, terms)

        return self._fold(with_group, self._table, x.__array_namespace__().zeros_like(x))
