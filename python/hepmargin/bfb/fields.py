"""Building blocks for writing a potential in SymPy.

Each field is made of real symbols, normalised so that |φ|² is the sum of their squares: H†H, Tr A†A or Tr B².
"""

from typing import Any

import sympy
from sympy import I, Matrix, sqrt


def real_singlet(name: str) -> Any:
    return sympy.Symbol(name, real=True)


def complex_singlet(name: str) -> Any:
    """re_name + i im_name."""
    return real_singlet(f"re_{name}") + I * real_singlet(f"im_{name}")


real_coupling = real_singlet
complex_coupling = complex_singlet


def doublet(name: str) -> Any:
    return multiplet(name, 2)


def multiplet(name: str, size: int, real: bool = False) -> Any:
    """A column of `size` components, from the highest weight down."""
    component = real_singlet if real else complex_singlet
    return Matrix([component(f"{name}_{k + 1}") for k in range(size)])


def complex_triplet(name: str) -> Any:
    """The traceless 2×2 matrix [[a⁺/√2, −a⁺⁺], [a⁰, −a⁺/√2]]."""
    single, double, neutral = (complex_singlet(f"{name}_{charge}") for charge in ("p", "pp", "0"))
    return Matrix([[single / sqrt(2), -double], [neutral, -single / sqrt(2)]])


def real_triplet(name: str) -> Any:
    """The Hermitian traceless matrix [[b⁰, −b⁺], [−b⁺*, −b⁰]]/√2."""
    neutral, charged = real_singlet(f"{name}_0"), complex_singlet(f"{name}_p")
    return Matrix([[neutral, -charged], [-charged.conjugate(), -neutral]]) / sqrt(2)


def matrix(name: str, rows: int, columns: int, real: bool = False) -> Any:
    """A matrix of independent components."""
    component = real_singlet if real else complex_singlet
    return Matrix(rows, columns, lambda r, c: component(f"{name}_{r + 1}_{c + 1}"))


def hermitian_matrix(name: str, size: int) -> Any:
    def entry(r: int, c: int) -> Any:
        label = f"{name}_{min(r, c) + 1}_{max(r, c) + 1}"
        if r == c:
            return real_singlet(label)
        return (complex_singlet(label) if r < c else complex_singlet(label).conjugate()) / sqrt(2)

    return Matrix(size, size, entry)


def generators(size: int) -> tuple[Any, Any, Any]:
    """The SU(2) generators that act on a multiplet of `size` components: σ/2 for a doublet."""
    raising = Matrix(size, size, lambda r, c: sqrt(c * (size - c)) if c == r + 1 else 0)
    weights = [sympy.Rational(size - 1, 2) - k for k in range(size)]
    return (raising + raising.T) / 2, (raising - raising.T) / (2 * I), sympy.diag(*weights)


def inner(a: Any, b: Any) -> Any:
    """a†b for columns, and Tr a†b for matrices."""
    return (Matrix([a]).H * Matrix([b])).trace()


def abs2(a: Any) -> Any:
    """|a|², for a number, a column or a matrix."""
    return inner(a, a)


def plus_hc(term: Any) -> Any:
    """`term` + h.c."""
    return term + term.adjoint()
