"""Turns SymPy expressions into exact polynomials, and back."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import Any

import sympy

from hepmargin.bfb.potentials.language.algebra import Polynomial
from hepmargin.errors import InputError, PotentialWarning

_PHASE_FUNCTIONS = (sympy.exp, sympy.cos, sympy.sin)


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
        if isinstance(item, str | sympy.Symbol):
            names.append(getattr(item, "name", item))
        elif isinstance(item, sympy.Expr | sympy.MatrixBase):
            for entry in item if item.is_Matrix else [item]:
                parts = sorted(entry.free_symbols, key=lambda s: (s.name.startswith("im_"), s.name))
                names += [part.name for part in parts if part.name not in names]
        else:
            names += symbol_names(item, what)
    return names


def summands(expression: Any, fields: Sequence[str]) -> tuple[list[tuple[str, Polynomial]], list[str]]:
    """Each term with its text, and the Cartesian fields that they are written in.

    A field inside exp, cos or sin is the phase θ of a modulus r. The two are replaced by re_r and im_r.
    """
    if getattr(expression, "shape", None) == (1, 1):
        expression = expression[0, 0]
    if not isinstance(expression, sympy.Expr) or expression.is_Matrix:
        raise InputError(f"A potential must be a scalar SymPy expression, not a {type(expression).__name__}.")
    _require_real_symbols(expression, fields)
    inside = {s.name for call in expression.atoms(*_PHASE_FUNCTIONS) for s in call.free_symbols}
    phases = [name for name in fields if name in inside]
    if phases:
        expression, fields = _cartesian(expression, fields, phases)
    result = []
    for term in sympy.Add.make_args(expression):
        text = str(term)
        text = text if len(text) <= 200 else f"{text[:200]}…"
        try:
            result.append((text, polynomial(term)))
        except InputError as error:
            raise InputError(f"The term {text} cannot be used. {error}") from None
    return result, list(fields)


def polynomial(expression: Any) -> Polynomial:
    """`expression` expanded, with every symbol taken as real."""
    parts = expression.args
    if expression.is_Symbol:
        return Polynomial.symbol(expression.name)
    if expression.is_Rational or (expression.is_Float and expression.is_finite):
        return Polynomial.number(_rational(expression))
    if expression is sympy.I:
        return Polynomial.root(-1)
    if expression.is_Add:
        return Polynomial.sum(polynomial(part) for part in parts)
    if expression.is_Mul:
        return reduce(mul, (polynomial(part) for part in parts))
    if isinstance(expression, sympy.conjugate | sympy.adjoint):
        return polynomial(parts[0]).conjugate()
    if isinstance(expression, sympy.re | sympy.im):
        inner = polynomial(parts[0])
        return inner.real() if isinstance(expression, sympy.re) else inner.imaginary()
    if expression.is_Pow:
        base, exponent = parts[0], sympy.nsimplify(parts[1]) if parts[1].is_Float else parts[1]
        if base.is_Rational and exponent == sympy.S.Half:
            return Polynomial.root(_rational(base))
        if isinstance(base, sympy.Abs) and exponent.is_Integer and exponent > 0 and exponent.is_even:
            inner = polynomial(base.args[0])
            return (inner * inner.conjugate()) ** (int(exponent) // 2)
        if exponent.is_Integer and exponent >= 0:
            return polynomial(base) ** int(exponent)
    if expression.is_number and expression.is_finite:
        real, imaginary = (Fraction(str(part.evalf(60))) for part in expression.as_real_imag())
        return Polynomial.number(real, rounded=True) + Polynomial.number(imaginary) * Polynomial.root(-1)
    raise InputError(f"{expression} is not a polynomial in the fields and couplings.")


def as_expression(value: Polynomial) -> Any:
    terms = (
        sympy.Mul(number, sympy.sqrt(radicand), *(sympy.Symbol(name, real=True) for name in names))
        for (names, radicand), number in value.terms.items()
    )
    return sympy.Add(*terms)


def _require_real_symbols(expression: Any, fields: Sequence[str]) -> None:
    """Every symbol is taken as real. One that was meant as complex would lose its phase without a sign."""
    remedy = "Build a complex one from two real symbols, as bfb.fields.complex_singlet and complex_coupling do."
    symbols = sorted(expression.atoms(sympy.Symbol), key=str)
    for symbol in symbols:
        if symbol.is_complex and not symbol.is_real:
            raise InputError(f"The symbol {symbol} is complex, but each symbol must be real. {remedy}")
    calls = expression.atoms(sympy.conjugate, sympy.adjoint, sympy.Abs, sympy.re, sympy.im)
    conjugated = set().union(*(call.free_symbols for call in calls))
    unclear = [s.name for s in symbols if s.name in fields and s in conjugated and not s.is_real]
    if unclear and not expression.has(sympy.I):  # with an i, its author has built the complex fields
        warnings.warn(
            f"The fields {', '.join(unclear)} are taken as real, although the potential treats them as complex. "
            f"Declare a real one with real=True. {remedy}",
            PotentialWarning,
            stacklevel=4,
        )


def _rational(number: Any) -> Fraction:
    """A float stands for the simple fraction that rounds to it, as 1/3 does, or else for its decimal digits."""
    if number.is_Rational:
        return Fraction(int(number.p), int(number.q))
    simple = Fraction(float(number)).limit_denominator(10_000)
    return simple if float(simple) == float(number) else Fraction(repr(float(number)))


def _cartesian(expression: Any, fields: Sequence[str], phases: Sequence[str]) -> tuple[Any, list[str]]:
    """Write each r^a exp(ibθ) as a polynomial in z = r exp(iθ) and its conjugate."""
    real = {s.name: sympy.Symbol(s.name, real=True) for s in expression.free_symbols}
    expression = expression.xreplace({s: real[s.name] for s in expression.free_symbols})
    turns = {name: sympy.Dummy(name) for name in phases}
    expanded = sympy.expand(expression.rewrite([sympy.cos, sympy.sin], sympy.exp))
    expanded = expanded.subs({real[name]: -sympy.I * sympy.log(turn) for name, turn in turns.items()})
    terms = sympy.Add.make_args(sympy.expand(expanded))
    free = [name for name in fields if name in real and name not in phases]
    moduli: dict[str, str] = {}
    for phase in phases:
        fitting = [name for name in free if all(_powers(term, real[name], turns[phase]) for term in terms)]
        if not fitting:
            raise InputError(
                f"The phase {phase} has no modulus r for which the potential is a polynomial in r*exp(I*{phase}). "
                "Write each complex component as its own modulus times its own phase."
            )
        moduli[phase] = min(fitting, key=lambda name: abs(fields.index(name) + 0.5 - fields.index(phase)))
        free.remove(moduli[phase])
    for phase, modulus in moduli.items():
        terms = tuple(_replace_polar(term, real[modulus], turns[phase]) for term in terms)
    return sympy.Add(*terms), _renamed(fields, moduli)


def _powers(term: Any, modulus: Any, turn: Any) -> tuple[int, int] | None:
    """The powers of z and its conjugate in a term, if it has whole ones."""
    a, b = term.as_coeff_exponent(modulus)[1], term.as_coeff_exponent(turn)[1]
    return (int(a + b) // 2, int(a - b) // 2) if b.is_Integer and a >= abs(b) and (a + b) % 2 == 0 else None


def _replace_polar(term: Any, modulus: Any, turn: Any) -> Any:
    x, y = sympy.symbols([f"re_{modulus}", f"im_{modulus}"], real=True)
    plain, conjugated = _powers(term, modulus, turn) or (0, 0)
    return term.xreplace({modulus: 1, turn: 1}) * (x + sympy.I * y) ** plain * (x - sympy.I * y) ** conjugated


def _renamed(fields: Sequence[str], moduli: Mapping[str, str]) -> list[str]:
    names = {phase: f"im_{modulus}" for phase, modulus in moduli.items()}
    names |= {modulus: f"re_{modulus}" for modulus in moduli.values()}
    return [names.get(name, name) for name in fields]
