"""Exact polynomials in real symbols, whose coefficients are rationals times square roots, that of −1 included.

SymPy's `expand` takes seconds on a potential and cannot be told to stop. This takes milliseconds, within limits.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, isqrt
from typing import NamedTuple

from hepmargin.errors import InputError

MAX_DEGREE = 16
MAX_PRODUCT_TERMS = 500_000
MAX_NUMBER_BITS = 4096
MAX_RADICAND = 10**9


class Factors(NamedTuple):
    """What a rational coefficient multiplies: √radicand times the symbols."""

    symbols: tuple[str, ...]  # sorted, with repetitions for powers
    radicand: int  # square-free, and negative in an imaginary term


_ONE = Factors((), 1)


@dataclass(frozen=True)
class Polynomial:
    """Σ coefficient × √radicand × symbols. It is `rounded` if a number such as π was replaced by a close rational."""

    terms: dict[Factors, Fraction]  # none is zero
    rounded: bool = False

    @staticmethod
    def number(value: Fraction | int, rounded: bool = False) -> "Polynomial":
        return _without_zeros({_ONE: Fraction(value)}, rounded)

    @staticmethod
    def symbol(name: str) -> "Polynomial":
        return Polynomial({Factors((name,), 1): Fraction(1)})

    @staticmethod
    def root(value: Fraction | int) -> "Polynomial":
        """√(p/q) = √(pq)/q, with the largest square taken out of the root."""
        radicand = value.numerator * value.denominator
        if abs(radicand) > MAX_RADICAND:
            raise InputError(f"The number under a root may be at most {MAX_RADICAND:,}.")
        if radicand == 0:
            return Polynomial({})
        outside = isqrt(abs(radicand))
        while radicand % outside**2 != 0:
            outside -= 1
        return Polynomial({Factors((), radicand // outside**2): Fraction(outside, value.denominator)})

    @staticmethod
    def sum(parts: Iterable["Polynomial"]) -> "Polynomial":
        total: dict[Factors, Fraction] = defaultdict(Fraction)
        rounded = False
        for part in parts:
            rounded = rounded or part.rounded
            for factors, value in part.terms.items():
                total[factors] += value
        return _without_zeros(total, rounded)

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial.sum((self, other))

    def __neg__(self) -> "Polynomial":
        return Polynomial({factors: -value for factors, value in self.terms.items()}, self.rounded)

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        self._require_small_product(other)
        product: dict[Factors, Fraction] = defaultdict(Fraction)
        for left, left_value in self.terms.items():
            for right, right_value in other.terms.items():
                outside, radicand = _product_of_roots(left.radicand, right.radicand)
                symbols = tuple(sorted(left.symbols + right.symbols))
                product[Factors(symbols, radicand)] += left_value * right_value * outside
        return _without_zeros(product, self.rounded or other.rounded)

    def __pow__(self, exponent: int) -> "Polynomial":
        if exponent > MAX_DEGREE:
            raise InputError(f"The exponent {exponent} is above the limit of {MAX_DEGREE}.")
        result = Polynomial.number(1)
        for _ in range(exponent):
            result *= self
        return result

    def conjugate(self) -> "Polynomial":
        terms = {factors: -value if factors.radicand < 0 else value for factors, value in self.terms.items()}
        return Polynomial(terms, self.rounded)

    def real(self) -> "Polynomial":
        terms = {factors: value for factors, value in self.terms.items() if factors.radicand > 0}
        return Polynomial(terms, self.rounded)

    def imaginary(self) -> "Polynomial":
        terms = {}
        for (symbols, radicand), value in self.terms.items():
            if radicand < 0:
                terms[Factors(symbols, -radicand)] = value
        return Polynomial(terms, self.rounded)

    def inverse(self) -> "Polynomial":
        """Of a single number: 1/(c√r) = √r/(cr)."""
        if len(self.terms) != 1 or self._degree() > 0:
            raise InputError("Only division by a plain number other than zero is possible.")
        factors, value = next(iter(self.terms.items()))
        return Polynomial({factors: 1 / (value * factors.radicand)}, self.rounded)

    def rational(self) -> Fraction | None:
        """The value, if this is a plain rational number."""
        if any(factors != _ONE for factors in self.terms):
            return None
        return self.terms.get(_ONE, Fraction(0))

    def _require_small_product(self, other: "Polynomial") -> None:
        if len(self.terms) * len(other.terms) > MAX_PRODUCT_TERMS:
            raise InputError(f"A product has more than {MAX_PRODUCT_TERMS:,} terms.")
        if self._degree() + other._degree() > MAX_DEGREE:
            raise InputError(f"A product has a degree above {MAX_DEGREE}, but a potential is quartic.")
        if max(self._bits(), other._bits()) > MAX_NUMBER_BITS:
            raise InputError(f"A number has more than {MAX_NUMBER_BITS} binary digits.")

    def _degree(self) -> int:
        return max((len(factors.symbols) for factors in self.terms), default=0)

    def _bits(self) -> int:
        """The binary digits of the largest whole number in any term."""
        largest = 0
        for factors, value in self.terms.items():
            largest = max(largest, abs(value.numerator), value.denominator, abs(factors.radicand))
        return largest.bit_length()


class Summand(NamedTuple):
    """One term of a potential as its author wrote it. Messages name it by its text."""

    text: str
    polynomial: Polynomial


def _without_zeros(terms: Mapping[Factors, Fraction], rounded: bool) -> Polynomial:
    return Polynomial({factors: value for factors, value in terms.items() if value != 0}, rounded)


def _product_of_roots(a: int, b: int) -> tuple[int, int]:
    """For square-free a and b, the whole number c and the square-free r with √a √b = c √r."""
    outside = gcd(a, b)
    if a < 0 and b < 0:  # i² = −1
        outside = -outside
    return outside, a * b // outside**2
