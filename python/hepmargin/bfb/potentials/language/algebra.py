"""Exact polynomials in real symbols, whose coefficients are rationals times square roots, that of −1 included.

SymPy's `expand` takes seconds on a potential and cannot be told to stop. This takes milliseconds, within limits.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, isqrt

from hepmargin.errors import InputError

MAX_DEGREE = 16
MAX_PRODUCT_TERMS = 500_000
MAX_NUMBER_BITS = 4096
MAX_RADICAND = 10**9

type Key = tuple[tuple[str, ...], int]  # the sorted symbols, and the square-free number under the root


@dataclass(frozen=True)
class Polynomial:
    """Σ coefficient × √radicand × symbols. It is `rounded` if a number such as π was replaced by a close rational."""

    terms: dict[Key, Fraction]
    rounded: bool = False

    @staticmethod
    def number(value: Fraction | int, rounded: bool = False) -> "Polynomial":
        return Polynomial({((), 1): Fraction(value)} if value else {}, rounded)

    @staticmethod
    def symbol(name: str) -> "Polynomial":
        return Polynomial({((name,), 1): Fraction(1)})

    @staticmethod
    def root(value: Fraction | int) -> "Polynomial":
        radicand = value.numerator * value.denominator
        if abs(radicand) > MAX_RADICAND:
            raise InputError(f"The number under a root may be at most {MAX_RADICAND:,}.")
        if radicand == 0:
            return Polynomial({})
        square = next(k for k in range(isqrt(abs(radicand)), 0, -1) if radicand % (k * k) == 0)
        return Polynomial({((), radicand // square**2): Fraction(square, value.denominator)})

    @staticmethod
    def sum(parts: Iterable["Polynomial"]) -> "Polynomial":
        total: dict[Key, Fraction] = defaultdict(Fraction)
        rounded = False
        for part in parts:
            rounded |= part.rounded
            for key, value in part.terms.items():
                total[key] += value
        return Polynomial({key: value for key, value in total.items() if value}, rounded)

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial.sum((self, other))

    def __neg__(self) -> "Polynomial":
        return Polynomial({key: -value for key, value in self.terms.items()}, self.rounded)

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        self._require_small_product(other)
        product: dict[Key, Fraction] = defaultdict(Fraction)
        for (left, a), x in self.terms.items():
            for (right, b), y in other.terms.items():
                common = gcd(a, b) * (-1 if a < 0 and b < 0 else 1)
                product[tuple(sorted(left + right)), a * b // common**2] += x * y * common
        return Polynomial({key: value for key, value in product.items() if value}, self.rounded or other.rounded)

    def __pow__(self, exponent: int) -> "Polynomial":
        if exponent > MAX_DEGREE:
            raise InputError(f"The exponent {exponent} is above the limit of {MAX_DEGREE}.")
        result = Polynomial.number(1)
        for _ in range(exponent):
            result *= self
        return result

    def conjugate(self) -> "Polynomial":
        return Polynomial({key: -value if key[1] < 0 else value for key, value in self.terms.items()}, self.rounded)

    def real(self) -> "Polynomial":
        return Polynomial({key: value for key, value in self.terms.items() if key[1] > 0}, self.rounded)

    def imaginary(self) -> "Polynomial":
        return Polynomial({(names, -r): value for (names, r), value in self.terms.items() if r < 0}, self.rounded)

    def inverse(self) -> "Polynomial":
        if len(self.terms) != 1 or next(iter(self.terms))[0]:
            raise InputError("Only division by a plain number other than zero is possible.")
        ((key, value),) = self.terms.items()
        return Polynomial({key: 1 / (value * key[1])}, self.rounded)

    def rational(self) -> Fraction | None:
        """The value, if this is a plain rational number."""
        return self.terms.get(((), 1), Fraction(0)) if set(self.terms) <= {((), 1)} else None

    def _require_small_product(self, other: "Polynomial") -> None:
        if len(self.terms) * len(other.terms) > MAX_PRODUCT_TERMS:
            raise InputError(f"A product has more than {MAX_PRODUCT_TERMS:,} terms.")
        if sum(max((len(names) for names, _ in p.terms), default=0) for p in (self, other)) > MAX_DEGREE:
            raise InputError(f"A product has a degree above {MAX_DEGREE}, but a potential is quartic.")
        numbers = (n for p in (self, other) for (_, r), v in p.terms.items() for n in (v.numerator, v.denominator, r))
        if max((n.bit_length() for n in numbers), default=0) > MAX_NUMBER_BITS:
            raise InputError(f"A number has more than {MAX_NUMBER_BITS} binary digits.")
