"""Matrices of exact polynomials, which formulas compute with. A number is a 1×1 matrix."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hepmargin.bfb.potentials.language.polynomial import Polynomial
from hepmargin.errors import InputError

type Matrix = NDArray[Any]  # two-dimensional, with a Polynomial in each place


class Operand(NamedTuple):
    """One part of a sum of matrices. Messages name it by its text."""

    text: str
    value: Matrix


def scalar(value: Polynomial) -> Matrix:
    return np.array([[value]], dtype=object)


def elementwise(function: Callable[[Polynomial], Polynomial], value: Matrix) -> Matrix:
    return np.array([[function(entry) for entry in row] for row in value], dtype=object)


def conjugate(value: Matrix) -> Matrix:
    return elementwise(Polynomial.conjugate, value)


def transpose(value: Matrix) -> Matrix:
    return value.T


def dagger(value: Matrix) -> Matrix:
    return conjugate(value).T


def trace(value: Matrix) -> Matrix:
    if value.shape[0] != value.shape[1]:
        raise InputError(f"a trace needs a square matrix, not {describe_shape(value)}.")
    return scalar(Polynomial.sum(value.diagonal()))


def total(operands: Sequence[Operand]) -> Matrix:
    first = operands[0].value
    for text, value in operands:
        if value.shape != first.shape:
            raise InputError(f"{text} is {describe_shape(value)}, and cannot be added to {describe_shape(first)}.")
    if len(operands) == 1:
        return first
    result = np.empty(first.shape, dtype=object)
    for row, column in np.ndindex(first.shape):
        entries: list[Polynomial] = [operand.value.item(row, column) for operand in operands]
        result[row, column] = Polynomial.sum(entries)
    return result


def count_terms(value: Matrix) -> NDArray[np.int64]:
    """The number of terms in each entry."""
    return np.array([[len(entry.terms) for entry in row] for row in value])


def symbols(value: Matrix) -> list[str]:
    """Each symbol once, in the order of the entries."""
    names: list[str] = []
    for entry in value.flat:
        for factors in entry.terms:
            names += factors.symbols
    return list(dict.fromkeys(names))


def describe_shape(value: Matrix) -> str:
    return "a number" if value.size == 1 else f"a {value.shape[0]}×{value.shape[1]} matrix"
