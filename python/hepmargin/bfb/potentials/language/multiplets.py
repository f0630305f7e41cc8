"""Each kind of field as a matrix of exact polynomials in real symbols, whose squares sum to |φ|².

The text format uses these as they are. `hepmargin.bfb.fields` gives them in SymPy, and describes each.
"""

from fractions import Fraction

import numpy as np

from hepmargin.bfb.potentials.language.matrices import Matrix, conjugate, scalar
from hepmargin.bfb.potentials.language.polynomial import Polynomial

IMAGINARY_UNIT = scalar(Polynomial.root(-1))

_ROOT_HALF = scalar(Polynomial.root(Fraction(1, 2)))


def real_singlet(name: str) -> Matrix:
    return scalar(Polynomial.symbol(name))


def complex_singlet(name: str) -> Matrix:
    return real_singlet(f"re_{name}") + IMAGINARY_UNIT * real_singlet(f"im_{name}")


def doublet(name: str) -> Matrix:
    return multiplet(name, 2)


def multiplet(name: str, size: int, real: bool = False) -> Matrix:
    component = real_singlet if real else complex_singlet
    return np.vstack([component(f"{name}_{k + 1}") for k in range(size)])


def complex_triplet(name: str) -> Matrix:
    charged = complex_singlet(f"{name}_p")
    doubly_charged = complex_singlet(f"{name}_pp")
    neutral = complex_singlet(f"{name}_0")
    return np.block([[charged * _ROOT_HALF, -doubly_charged], [neutral, -charged * _ROOT_HALF]])


def real_triplet(name: str) -> Matrix:
    neutral = real_singlet(f"{name}_0")
    charged = complex_singlet(f"{name}_p")
    return np.block([[neutral, -charged], [-conjugate(charged), -neutral]]) * _ROOT_HALF


def matrix(name: str, rows: int, columns: int, real: bool = False) -> Matrix:
    return np.vstack([multiplet(f"{name}_{row + 1}", columns, real).T for row in range(rows)])


def hermitian_matrix(name: str, size: int) -> Matrix:
    def entry(row: int, column: int) -> Matrix:
        if row > column:
            return conjugate(entry(column, row))
        component = f"{name}_{row + 1}_{column + 1}"
        if row == column:
            return real_singlet(component)
        return complex_singlet(component) * _ROOT_HALF

    return np.block([[entry(row, column) for column in range(size)] for row in range(size)])


def generators(size: int) -> tuple[Matrix, Matrix, Matrix]:
    """T1, T2 and T3 of SU(2), for a multiplet whose components run from the highest weight down."""
    t3 = np.full((size, size), Polynomial.number(0))
    for k in range(size):
        t3[k, k] = Polynomial.number(Fraction(size - 1, 2) - k)
    half_raising = np.full((size, size), Polynomial.number(0))  # T₊/2
    for k in range(1, size):
        half_raising[k - 1, k] = Polynomial.root(Fraction(k * (size - k), 4))
    half_lowering = half_raising.T
    t1 = half_raising + half_lowering
    t2 = IMAGINARY_UNIT * (half_lowering + -half_raising)
    return t1, t2, t3
