"""Checks that a sum of polynomials is a potential, and extracts its quartic terms."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Sequence
from fractions import Fraction
from math import isqrt

from hepmargin.bfb.potentials.language.polynomial import Factors, Polynomial, Summand
from hepmargin.bfb.potentials.quartic import Monomial, Term
from hepmargin.errors import InputError, PotentialWarning

_ROOT_DENOMINATOR = 2**100  # of the fraction that stands for an irrational square root
_ROUNDING = Fraction(1, 10**30)  # far above what the errors of 60-digit constants can add up to


def quartic_terms(summands: Sequence[Summand], fields: Sequence[str], couplings: Sequence[str]) -> list[Term]:
    """The quartic part of the sum. Terms of lower degree are set aside, with a warning."""
    field_index = {name: i for i, name in enumerate(fields)}
    coupling_index = {name: k for k, name in enumerate(couplings)}
    total = Polynomial.sum(summand.polynomial for summand in summands)
    values: dict[tuple[int, Monomial], Fraction] = defaultdict(Fraction)
    radii: dict[tuple[int, Monomial], Fraction] = defaultdict(Fraction)
    lower_degrees = set()
    for factors, value in total.terms.items():
        monomial = tuple(sorted(field_index[name] for name in factors.symbols if name in field_index))
        parameters = [name for name in factors.symbols if name not in field_index]
        if len(monomial) < 4:
            lower_degrees.add(factors)
            continue
        fault = _fault(len(monomial), parameters, factors.radicand, coupling_index)
        if fault:
            raise InputError(f"The term {_texts_with(summands, {factors})[0]} {fault}")
        root, uncertainty = _approximate_root(factors.radicand)
        if total.rounded:
            uncertainty += _ROUNDING
        coupling = coupling_index[parameters[0]]
        values[coupling, monomial] += value * root
        radii[coupling, monomial] += abs(value) * uncertainty
    if lower_degrees:
        texts = ", ".join(_texts_with(summands, lower_degrees))
        warnings.warn(
            f"Terms of degree below four do not decide boundedness, and are set aside: {texts}.",
            PotentialWarning,
            stacklevel=3,
        )
    return [
        Term(coupling, monomial, value, radii[coupling, monomial])
        for (coupling, monomial), value in sorted(values.items())
    ]


def _approximate_root(radicand: int) -> tuple[Fraction, Fraction]:
    """A fraction close to the root of a square-free number, and a bound on its error."""
    if radicand == 1:
        return Fraction(1), Fraction(0)
    return Fraction(isqrt(radicand * _ROOT_DENOMINATOR**2), _ROOT_DENOMINATOR), Fraction(1, _ROOT_DENOMINATOR)


def _texts_with(summands: Sequence[Summand], wanted: set[Factors]) -> list[str]:
    """The text of each summand that has one of these terms."""
    return [summand.text for summand in summands if not wanted.isdisjoint(summand.polynomial.terms)]


def _fault(degree: int, parameters: list[str], radicand: int, couplings: Collection[str]) -> str | None:
    """What keeps a term from being one coupling times a real quartic monomial, if anything does."""
    if degree > 4:
        return f"has degree {degree} in the fields, but a potential is at most quartic."
    for name in parameters:
        if name not in couplings:
            return f"contains {name}, which is neither a field nor a quartic coupling. Declare it as one."
    if not parameters:
        return "has no coupling, but a potential must be linear in its couplings. Give it one of its own."
    if len(parameters) > 1:
        return f"is not linear in the couplings: it contains {'*'.join(parameters)}. Make that product one coupling."
    if radicand < 0:
        return "is not real. Add its Hermitian conjugate."
    return None
