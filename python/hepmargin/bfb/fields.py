"""Building blocks for writing a potential in SymPy.

Each field is made of real symbols, normalised so that |φ|² is the sum of their squares: H†H, Tr A†A or Tr B².
"""

from typing import Any

from sympy import Matrix

from hepmargin.bfb.potentials.language import matrices, multiplets
from hepmargin.bfb.potentials.language.symbolic import as_expression


def real_singlet(name: str) -> Any:
    """One real symbol."""
    return _in_sympy(multiplets.real_singlet(name))[0]


def complex_singlet(name: str) -> Any:
    """re_name + i im_name."""
    return _in_sympy(multiplets.complex_singlet(name))[0]


real_coupling = real_singlet
complex_coupling = complex_singlet


def doublet(name: str) -> Any:
    """A column of two complex components."""
    return _in_sympy(multiplets.doublet(name))


def multiplet(name: str, size: int, real: bool = False) -> Any:
    """A column of `size` components, from the highest weight down."""
    return _in_sympy(multiplets.multiplet(name, size, real))


def complex_triplet(name: str) -> Any:
    """The traceless 2×2 matrix [[a⁺/√2, −a⁺⁺], [a⁰, −a⁺/√2]]."""
    return _in_sympy(multiplets.complex_triplet(name))


def real_triplet(name: str) -> Any:
    """The Hermitian traceless matrix [[b⁰, −b⁺], [−b⁺*, −b⁰]]/√2."""
    return _in_sympy(multiplets.real_triplet(name))


def matrix(name: str, rows: int, columns: int, real: bool = False) -> Any:
    """A matrix of independent components."""
    return _in_sympy(multiplets.matrix(name, rows, columns, real))


def hermitian_matrix(name: str, size: int) -> Any:
    """A Hermitian matrix of `size`² real fields."""
    return _in_sympy(multiplets.hermitian_matrix(name, size))


def generators(size: int) -> tuple[Any, ...]:
    """The three SU(2) generators that act on a multiplet of `size` components: σ/2 for a doublet."""
    return tuple(_in_sympy(generator) for generator in multiplets.generators(size))


def inner(a: Any, b: Any) -> Any:
    """a†b for columns, and Tr a†b for matrices."""
    return (Matrix([a]).H * Matrix([b])).trace()


def abs2(a: Any) -> Any:
    """|a|², for a number, a column or a matrix."""
    return inner(a, a)


def plus_hc(term: Any) -> Any:
    """`term` + h.c."""
    return term + term.adjoint()


def _in_sympy(value: matrices.Matrix) -> Any:
    return Matrix([[as_expression(entry) for entry in row] for row in value])
