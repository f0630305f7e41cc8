"""The functions and constants that every formula may use."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from hepmargin.bfb.potentials.language.matrices import Matrix, conjugate, dagger, elementwise, scalar, trace
from hepmargin.bfb.potentials.language.multiplets import IMAGINARY_UNIT, generators
from hepmargin.bfb.potentials.language.polynomial import Polynomial
from hepmargin.errors import InputError

MAX_MULTIPLET_SIZE = 16


def _plain_number(argument: Matrix) -> Fraction:
    number = argument[0, 0].rational() if argument.size == 1 else None
    if number is None:
        raise InputError("sqrt, T1, T2 and T3 take a plain number.")
    return number


def _square_root(argument: Matrix) -> Matrix:
    return scalar(Polynomial.root(_plain_number(argument)))


def _generator(axis: int, argument: Matrix) -> Matrix:
    size = _plain_number(argument)
    if not size.is_integer() or not 1 <= size <= MAX_MULTIPLET_SIZE:
        raise InputError(f"T1, T2 and T3 take the size of a multiplet, from 1 to {MAX_MULTIPLET_SIZE}.")
    return generators(int(size))[axis]


# In a formula, these names may have any letter case.
FUNCTIONS: dict[str, Callable[[Matrix], Matrix]] = {
    "tr": trace,
    "dag": dagger,
    "conj": conjugate,
    "re": partial(elementwise, Polynomial.real),
    "im": partial(elementwise, Polynomial.imaginary),
    "sqrt": _square_root,
    "t1": partial(_generator, 0),
    "t2": partial(_generator, 1),
    "t3": partial(_generator, 2),
}

_SIGMA1, _SIGMA2, _SIGMA3 = (scalar(Polynomial.number(2)) * generator for generator in generators(2))

CONSTANTS: dict[str, Matrix] = {
    "i": IMAGINARY_UNIT,
    "I": IMAGINARY_UNIT,
    "eps": IMAGINARY_UNIT * _SIGMA2,
    "sigma1": _SIGMA1,
    "sigma2": _SIGMA2,
    "sigma3": _SIGMA3,
    "σ1": _SIGMA1,
    "σ2": _SIGMA2,
    "σ3": _SIGMA3,
}
