"""Turns SymPy expressions into exact polynomials, and back."""

import warnings
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import Any

import sympy

from hepmargin.bfb.potentials.language.polar import to_cartesian
from hepmargin.bfb.potentials.language.polynomial import Polynomial, Summand
from hepmargin.errors import InputError, PotentialWarning

_QUOTED_CHARACTERS = 200  # of a term, in a message
_DIGITS = 60  # of a number such as π
_MAX_DENOMINATOR = 10_000  # of a fraction that a float may stand for


def symbol_names(items: Any, what: str) -> list[str]:
    """The real symbols in a list of symbols, names, complex combinations and matrices, each once and in order."""
    if isinstance(items, str):
        items = items.replace(",", " ").split()
    if isinstance(items, sympy.Expr) and not items.is_Matrix:
        items = [items]
    if isinstance(items, set | frozenset) and what == "couplings":
        raise InputError("The couplings are a set, whose order changes from run to run. List them in column order.")
    if not isinstance(items, Iterable | sympy.MatrixBase):
        raise InputError(f"The {what} must be a list of SymPy symbols, not {items!r}.")
    names: list[str] = []
    for item in items:
        if isinstance(item, str):
            names.append(item)
        elif isinstance(item, sympy.Symbol):
            names.append(item.name)
        elif isinstance(item, sympy.Expr | sympy.MatrixBase):
            entries = item if item.is_Matrix else [item]
            for entry in entries:
                names += [name for name in _real_parts_first(entry) if name not in names]
        else:
            names += symbol_names(item, what)
    return names


def summands(expression: Any, fields: Sequence[str]) -> tuple[list[Summand], list[str]]:
    """The terms of a potential, and the Cartesian fields that they are written in."""
    if getattr(expression, "shape", None) == (1, 1):
        expression = expression[0, 0]
    if not isinstance(expression, sympy.Expr) or expression.is_Matrix:
        raise InputError(f"A potential must be a scalar SymPy expression, not a {type(expression).__name__}.")
    _require_real_symbols(expression, fields)
    expression, cartesian_fields = to_cartesian(expression, fields)
    return [_summand(term) for term in sympy.Add.make_args(expression)], cartesian_fields


def as_expression(value: Polynomial) -> Any:
    terms = []
    for factors, coefficient in value.terms.items():
        symbols = [sympy.Symbol(name, real=True) for name in factors.symbols]
        terms.append(sympy.Mul(coefficient, sympy.sqrt(factors.radicand), *symbols))
    return sympy.Add(*terms)


def _real_parts_first(expression: Any) -> list[str]:
    names = [symbol.name for symbol in expression.free_symbols]
    return sorted(names, key=lambda name: (name.startswith("im_"), name))


def _summand(term: Any) -> Summand:
    text = str(term)
    if len(text) > _QUOTED_CHARACTERS:
        text = text[:_QUOTED_CHARACTERS] + "…"
    try:
        return Summand(text, _as_polynomial(term))
    except InputError as error:
        raise InputError(f"The term {text} cannot be used. {error}") from None


def _as_polynomial(expression: Any) -> Polynomial:
    """`expression` expanded, with every symbol taken as real."""
    arguments = expression.args
    if expression.is_Symbol:
        return Polynomial.symbol(expression.name)
    if expression.is_Rational or (expression.is_Float and expression.is_finite):
        return Polynomial.number(_as_fraction(expression))
    if expression is sympy.I:
        return Polynomial.root(-1)
    if expression.is_Add:
        return Polynomial.sum(_as_polynomial(argument) for argument in arguments)
    if expression.is_Mul:
        return reduce(mul, (_as_polynomial(argument) for argument in arguments))
    if isinstance(expression, sympy.conjugate | sympy.adjoint):
        return _as_polynomial(arguments[0]).conjugate()
    if isinstance(expression, sympy.re):
        return _as_polynomial(arguments[0]).real()
    if isinstance(expression, sympy.im):
        return _as_polynomial(arguments[0]).imaginary()
    if expression.is_Pow:
        power = _exact_power(*arguments)
        if power is not None:
            return power
    if expression.is_number and expression.is_finite:
        real, imaginary = (Fraction(str(part.evalf(_DIGITS))) for part in expression.as_real_imag())
        return Polynomial.number(real, rounded=True) + Polynomial.number(imaginary) * Polynomial.root(-1)
    raise InputError(f"{expression} is not a polynomial in the fields and couplings.")


def _exact_power(base: Any, exponent: Any) -> Polynomial | None:
    """The root of a rational, an even power of a modulus, or a whole power. Any other power gives None."""
    if exponent.is_Float:
        exponent = sympy.nsimplify(exponent)
    if base.is_Rational and exponent == sympy.S.Half:
        return Polynomial.root(_as_fraction(base))
    if not exponent.is_Integer or exponent < 0:
        return None
    if isinstance(base, sympy.Abs) and exponent > 0 and exponent.is_even:
        inside = _as_polynomial(base.args[0])
        return (inside * inside.conjugate()) ** (int(exponent) // 2)
    return _as_polynomial(base) ** int(exponent)


def _as_fraction(number: Any) -> Fraction:
    """A float stands for the simple fraction that rounds to it, as 1/3 does, or else for its decimal digits."""
    if number.is_Rational:
        return Fraction(int(number.p), int(number.q))
    value = float(number)
    simple = Fraction(value).limit_denominator(_MAX_DENOMINATOR)
    return simple if float(simple) == value else Fraction(repr(value))


def _require_real_symbols(expression: Any, fields: Sequence[str]) -> None:
    """Every symbol is taken as real, so one that was meant as complex would silently lose its phase."""
    remedy = "Build a complex one from two real symbols, as bfb.fields.complex_singlet and complex_coupling do."
    symbols = sorted(expression.atoms(sympy.Symbol), key=str)
    for symbol in symbols:
        if symbol.is_complex and not symbol.is_real:
            raise InputError(f"The symbol {symbol} is complex, but each symbol must be real. {remedy}")
    if expression.has(sympy.I):  # its author has built the complex fields from real ones
        return
    treated_as_complex: set[Any] = set()
    for call in expression.atoms(sympy.conjugate, sympy.adjoint, sympy.Abs, sympy.re, sympy.im):
        treated_as_complex.update(symbol for symbol in call.free_symbols if not symbol.is_real)
    unclear = [symbol.name for symbol in symbols if symbol.name in fields and symbol in treated_as_complex]
    if unclear:
        warnings.warn(
            f"The fields {', '.join(unclear)} are taken as real, although the potential treats them as complex. "
            f"Declare a real one with real=True. {remedy}",
            PotentialWarning,
            stacklevel=4,
        )
