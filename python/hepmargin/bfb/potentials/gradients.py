"""The gradient ∇V with respect to the fields, from a table of its terms.

Gathering rows by a table compiles in a third of the time of one expression per field, and runs as fast.
"""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from math import ceil
from operator import add
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.arrays import Integers

_GROUP = 3  # terms that one pass over the arrays adds


class DerivativeTerm(NamedTuple):
    """The derivative of one monomial with respect to one field: `power` times the three fields that remain."""

    power: int
    monomial: int  # its index
    remaining: tuple[int, ...]


def derivative_terms(monomials: Sequence[Sequence[int]], n_fields: int) -> list[list[DerivativeTerm]]:
    """For each field φ_i, the terms of ∂V/∂φ_i."""
    by_field: list[list[DerivativeTerm]] = [[] for _ in range(n_fields)]
    for index, monomial in enumerate(monomials):
        for field, power in Counter(monomial).items():
            remaining = list(monomial)
            remaining.remove(field)
            by_field[field].append(DerivativeTerm(power, index, tuple(remaining)))
    return by_field


def derivative_table(monomials: Sequence[Sequence[int]], n_fields: int) -> Integers:
    """The same terms as an array of shape (groups, terms of a group, 5, fields).

    The five numbers are the power, the monomial and the three remaining fields. Unused places have the power zero.
    """
    by_field = derivative_terms(monomials, n_fields)
    n_groups = ceil(max(len(terms) for terms in by_field) / _GROUP)
    table = np.zeros((n_groups * _GROUP, 5, n_fields), dtype=np.int32)
    for field, terms in enumerate(by_field):
        for place, term in enumerate(terms):
            table[place, :, field] = (term.power, term.monomial, *term.remaining)
    return table.reshape(n_groups, _GROUP, 5, n_fields)


def gradient(table: Integers, coefficients: Array, phi: Array) -> Array:
    """∇V in JAX, with the shape of `phi`.

    The first index is the monomial in `coefficients`, and the field in `phi`. The other indices broadcast.
    """
    along_fields = (-1,) + (1,) * (phi.ndim - 1)

    def add_group(total: Array, group: Array) -> tuple[Array, None]:
        terms = [
            power.reshape(along_fields) * coefficients[monomial] * phi[a] * phi[b] * phi[c]
            for power, monomial, a, b, c in group
        ]
        return total + reduce(add, terms), None

    total, _ = jax.lax.scan(add_group, jnp.zeros_like(phi), jnp.asarray(table))
    return total
