"""Checks that a sum of polynomials is a potential, and extracts its quartic terms."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import isqrt

from hepmargin.bfb.potentials.language.algebra import Polynomial
from hepmargin.bfb.potentials.quartic import Monomial, Term
from hepmargin.errors import InputError, PotentialWarning

_ROOT_SCALE = 2**100
_ROUNDING = Fraction(1, 10**30)  # far above what 60-digit constants can add up to


def quartic_terms(
    summands: Sequence[tuple[str, Polynomial]], fields: Sequence[str], couplings: Sequence[str]
) -> list[Term]:
    """The quartic part of a sum. Each summand comes with its text, by which a message names it."""
    field_index = {name: i for i, name in enumerate(fields)}
    coupling_index = {name: k for k, name in enumerate(couplings)}
    total = Polynomial.sum(polynomial for _, polynomial in summands)
    values: dict[tuple[int, Monomial], Fraction] = defaultdict(Fraction)
    radii: dict[tuple[int, Monomial], Fraction] = defaultdict(Fraction)
    lower = set()
    for key, value in total.terms.items():
        names, radicand = key
        monomial = tuple(sorted(field_index[name] for name in names if name in field_index))
        others = [name for name in names if name not in field_index]
        if len(monomial) < 4:
            lower.add(key)
            continue
        if fault := _fault(len(monomial), others, radicand, coupling_index):
            text = next(text for text, polynomial in summands if key in polynomial.terms)
            raise InputError(f"The term {text} {fault}")
        place = (coupling_index[others[0]], monomial)
        values[place] += value * Fraction(isqrt(radicand * _ROOT_SCALE**2), _ROOT_SCALE)
        radii[place] += abs(value) * (Fraction(radicand > 1, _ROOT_SCALE) + total.rounded * _ROUNDING)
    if lower:
        texts = ", ".join(text for text, polynomial in summands if not lower.isdisjoint(polynomial.terms))
        warnings.warn(
            f"Terms of degree below four do not decide boundedness, and are set aside: {texts}.",
            PotentialWarning,
            stacklevel=3,
        )
    return [Term(*place, values[place], radii[place]) for place in sorted(values)]


def _fault(degree: int, others: list[str], radicand: int, couplings: dict[str, int]) -> str | None:
    if degree > 4:
        return f"has degree {degree} in the fields, but a potential is at most quartic."
    if unknown := [name for name in others if name not in couplings]:
        return f"contains {unknown[0]}, which is neither a field nor a quartic coupling. Declare it as one."
    if not others:
        return "has no coupling, but a potential must be linear in its couplings. Give it one of its own."
    if len(others) > 1:
        return f"is not linear in the couplings: it contains {'*'.join(others)}. Make that product one coupling."
    if radicand < 0:
        return "is not real. Add its Hermitian conjugate."
    return None
