"""Matrices of exact polynomials, which formulas compute with. A number is a 1×1 matrix."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.bfb.potentials.language.algebra import Polynomial
from hepmargin.errors import InputError

type Matrix = NDArray[Any]


def single(value: Polynomial) -> Matrix:
    return np.array([[value]], dtype=object)


def each(method: Callable[[Polynomial], Polynomial], value: Matrix) -> Matrix:
    return np.array([[method(entry) for entry in row] for row in value], dtype=object)


def conjugate(value: Matrix) -> Matrix:
    return each(Polynomial.conjugate, value)


def dagger(value: Matrix) -> Matrix:
    return conjugate(value).T


def trace(value: Matrix) -> Matrix:
    if value.shape[0] != value.shape[1]:
        raise InputError(f"a trace needs a square matrix, not {described(value)}.")
    return single(Polynomial.sum(value.diagonal()))


def total(parts: list[tuple[str, Matrix]]) -> Matrix:
    """The sum of the parts. Each comes with its text, by which a message names it."""
    first = parts[0][1]
    for text, value in parts:
        if value.shape != first.shape:
            raise InputError(f"{text} is {described(value)}, and cannot be added to {described(first)}.")
    if len(parts) == 1:
        return first
    places = zip(*(value.flat for _, value in parts), strict=True)
    return np.array([Polynomial.sum(entries) for entries in places]).reshape(first.shape)


def rational(value: Matrix) -> Fraction:
    number = value[0, 0].rational() if value.size == 1 else None
    if number is None:
        raise InputError("sqrt, T1, T2 and T3 take a plain number.")
    return number


def symbols(value: Matrix) -> list[str]:
    """Each symbol once, in the order of the entries."""
    return list(dict.fromkeys(name for entry in value.flat for names, _ in entry.terms for name in names))


def described(value: Matrix) -> str:
    return "a number" if value.size == 1 else f"a {value.shape[0]}×{value.shape[1]} matrix"
