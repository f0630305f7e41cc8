"""Each kind of field as a matrix of exact polynomials in real symbols, whose squares sum to |φ|².

The text format uses these as they are, and `fields` gives them in SymPy.
"""

from fractions import Fraction

import numpy as np

from hepmargin.bfb.potentials.language.algebra import Polynomial
from hepmargin.bfb.potentials.language.matrices import Matrix, conjugate, single

IMAGINARY = single(Polynomial.root(-1))

_ROOT_HALF = single(Polynomial.root(Fraction(1, 2)))


def real_singlet(name: str) -> Matrix:
    return single(Polynomial.symbol(name))


def complex_singlet(name: str) -> Matrix:
    return real_singlet(f"re_{name}") + IMAGINARY * real_singlet(f"im_{name}")


def doublet(name: str) -> Matrix:
    return multiplet(name, 2)


def multiplet(name: str, size: int, real: bool = False) -> Matrix:
    component = real_singlet if real else complex_singlet
    return np.block([[component(f"{name}_{k + 1}")] for k in range(size)])


def complex_triplet(name: str) -> Matrix:
    charged, doubly, neutral = (complex_singlet(f"{name}_{charge}") for charge in ("p", "pp", "0"))
    return np.block([[charged * _ROOT_HALF, -doubly], [neutral, -charged * _ROOT_HALF]])


def real_triplet(name: str) -> Matrix:
    neutral, charged = real_singlet(f"{name}_0"), complex_singlet(f"{name}_p")
    return np.block([[neutral, -charged], [-conjugate(charged), -neutral]]) * _ROOT_HALF


def matrix(name: str, rows: int, columns: int, real: bool = False) -> Matrix:
    return np.vstack([multiplet(f"{name}_{r + 1}", columns, real).T for r in range(rows)])


def hermitian_matrix(name: str, size: int) -> Matrix:
    def entry(r: int, c: int) -> Matrix:
        if r > c:
            return conjugate(entry(c, r))
        label = f"{name}_{r + 1}_{c + 1}"
        return real_singlet(label) if r == c else complex_singlet(label) * _ROOT_HALF

    return np.block([[entry(r, c) for c in range(size)] for r in range(size)])


def generators(size: int) -> tuple[Matrix, Matrix, Matrix]:
    """Of SU(2), for a multiplet whose components run from the highest weight down."""
    half_raising, weights = np.full((2, size, size), Polynomial.number(0))
    for k in range(size):
        weights[k, k] = Polynomial.number(Fraction(size - 1, 2) - k)
        half_raising[k - 1, k] = Polynomial.root(Fraction(k * (size - k), 4))
    return half_raising + half_raising.T, IMAGINARY * (half_raising.T + -half_raising), weights
