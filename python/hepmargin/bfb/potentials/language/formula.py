"""The formulas of the text format: a recursive-descent parser that computes with matrices of exact polynomials.

sum     = [sign] product {sign product | "+ h.c."}
product = power {["*" | "/"] power}
power   = atom {"†" | "'" | "^T" | "^*" | "^" integer}
atom    = number | name | function "(" sum ")" | "(" sum ")" | "|" sum "|^" even | "[[" rows "]]"
"""

import difflib
import re
from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np

from hepmargin.bfb.potentials.language.algebra import MAX_DEGREE, Polynomial
from hepmargin.bfb.potentials.language.matrices import (
    Matrix,
    conjugate,
    dagger,
    described,
    each,
    rational,
    single,
    total,
    trace,
)
from hepmargin.bfb.potentials.language.multiplets import IMAGINARY, generators
from hepmargin.errors import InputError

MAX_NESTING = 30
MAX_WORK = 1_000_000  # operations on single terms, a few seconds' worth

NAME = r"[^\W\d²³⁴](?:(?![²³⁴])\w)*"
_TOKEN = re.compile(
    rf"(?i:[hc]\. ?c\b\.?)|(?:[0-9]{{1,40}}\.?[0-9]{{0,40}}|\.[0-9]{{1,40}})(?:[eEdD][-+]?[0-9]{{1,2}})?|{NAME}|\*\*|\S"
)
_SPELLINGS = {"**": "^", "−": "-", "–": "-", "·": "*", "×": "*", "'": "†", "’": "†", "dagger": "†"}
_SUPERSCRIPTS = {"²": 2, "³": 3, "⁴": 4}
_BRACKETS = {"(": ")", "[": "]", "{": "}"}


def _generator(axis: int, size: Matrix) -> Matrix:
    if rational(size) not in range(1, 17):
        raise InputError("T1, T2 and T3 take the size of a multiplet, from 1 to 16.")
    return generators(int(rational(size)))[axis]


_FUNCTIONS: dict[str, Callable[[Matrix], Matrix]] = {
    "tr": trace,
    "dag": dagger,
    "conj": conjugate,
    "re": partial(each, Polynomial.real),
    "im": partial(each, Polynomial.imaginary),
    "sqrt": lambda value: single(Polynomial.root(rational(value))),
    **{f"t{axis + 1}": partial(_generator, axis) for axis in range(3)},
}
_PAULI = [half + half for half in generators(2)]
_CONSTANTS = {
    "i": IMAGINARY,
    "I": IMAGINARY,
    "eps": IMAGINARY * _PAULI[1],
    **{f"{name}{axis + 1}": _PAULI[axis] for axis in range(3) for name in ("sigma", "σ")},
}


class Formulas:
    """Evaluates formulas, in which the names defined so far may be used. They hide the built-in ones."""

    def __init__(self) -> None:
        self._names: dict[str, Matrix] = {}
        self._work = 0

    def define(self, name: str, value: Matrix) -> None:
        if not re.fullmatch(NAME, name):
            raise InputError(f"{name!r} is not a name. Write 'name = formula', and 'V = formula' for the potential.")
        if name in self._names:
            raise InputError(f"the name {name} is taken twice.")
        self._names[name] = value

    def value(self, source: str) -> Matrix:
        return total(self._whole(source))

    def summands(self, source: str) -> list[tuple[str, Polynomial]]:
        parts = self._whole(source)
        for text, value in parts:
            if value.size != 1:
                raise InputError(f"the term {text} is {described(value)}, not a number. Is a † or a trace missing?")
        return [(text, value[0, 0]) for text, value in parts]

    def _whole(self, source: str) -> list[tuple[str, Matrix]]:
        self._source, self._tokens, self._position = source, list(_TOKEN.finditer(source)), 0
        self._closers: list[str] = []
        parts = self._sum()
        if self._peek():
            raise self._unexpected("+, − or the end")
        return parts

    def _peek(self, ahead: int = 0) -> str:
        if self._position + ahead >= len(self._tokens):
            return ""
        token = self._tokens[self._position + ahead][0]
        return "h.c." if re.match(r"(?i)[hc]\.", token) else _SPELLINGS.get(token, token)

    def _accept(self, *tokens: str) -> str:
        token = self._peek()
        if token not in tokens:
            return ""
        self._position += 1
        return token

    def _text_from(self, first: int) -> str:
        return " ".join(self._source[self._tokens[first].start() : self._tokens[self._position - 1].end()].split())

    def _unexpected(self, wanted: str) -> InputError:
        before = f" after '{self._text_from(max(0, self._position - 6))}'" if self._position else ""
        return InputError(f"expected {wanted}{before}, but found {repr(self._peek()) if self._peek() else 'the end'}.")

    def _sum(self) -> list[tuple[str, Matrix]]:
        parts: list[tuple[str, Matrix]] = []
        sign = self._accept("+", "-") or "+"
        while sign:
            first = self._position
            if sign == "+" and parts and self._accept("h.c."):
                parts = [self._with_conjugate(parts)]
            else:
                value = self._product()
                parts.append((self._text_from(first), value if sign == "+" else -value))
            sign = self._accept("+", "-")
        return parts

    def _with_conjugate(self, parts: list[tuple[str, Matrix]]) -> tuple[str, Matrix]:
        hermitian = [text for text, value in parts if np.array_equal(value, dagger(value))]
        if hermitian and ((len(parts) > 1 and not self._closers) or hermitian[0].endswith("+ h.c.")):
            raise InputError(
                f"'+ h.c.' would also double the real term {hermitian[0]}. Put brackets around what it applies to."
            )
        before = total(parts)
        return " + ".join(text for text, _ in parts) + " + h.c.", total([("", before), ("h.c.", dagger(before))])

    def _product(self) -> Matrix:
        first = self._position
        factors = [self._power()]
        while (operator := self._accept("*", "/")) or self._starts_atom():
            if not operator and self._peek()[0] in "0123456789.":
                raise self._unexpected("an operator")
            factor = self._power()
            if operator == "/" and factor.size != 1:
                raise InputError(f"{self._text_from(first)} divides by {described(factor)}.")
            factors.append(each(Polynomial.inverse, factor) if operator == "/" else factor)
        result = factors[0]
        for factor in factors[1:]:
            result = self._times(result, factor, first)
        return result

    def _starts_atom(self) -> bool:
        token = self._peek()
        if token == "|":
            return self._closers[-1:] != ["|"]
        return token in _BRACKETS or (token != "h.c." and token not in _SUPERSCRIPTS and bool(re.match(r"\w", token)))

    def _times(self, a: Matrix, b: Matrix, first: int, to_come: int = 0) -> Matrix:
        """`to_come` more products of at least this size follow, so a hopeless power is refused before it is begun."""
        scalar = 1 in (a.size, b.size)
        if not scalar and a.shape[1] != b.shape[0]:
            raise InputError(f"{self._text_from(first)} multiplies {described(a)} by {described(b)}. Is a † missing?")
        sizes = [np.array([[1 + len(entry.terms) for entry in row] for row in value]) for value in (a, b)]
        work = int((sizes[0] * sizes[1] if scalar else sizes[0] @ sizes[1]).sum())
        self._spend(work, to_come * work)
        return a * b if scalar else a @ b

    def _spend(self, work: int, foreseen: int = 0) -> None:
        self._work += work
        if self._work + foreseen > MAX_WORK:
            raise InputError(f"the formulas expand to more than {MAX_WORK:,} terms.")

    def _power(self) -> Matrix:
        first = self._position
        if sign := self._accept("-", "+"):
            raise InputError(
                f"two signs follow each other at '{self._text_from(max(0, first - 3))}'. Put brackets around {sign}…."
            )
        is_trace = self._peek().lower() == "tr"
        value = self._atom()
        while mark := self._mark():
            self._spend(sum(len(entry.terms) for entry in value.flat))
            if isinstance(mark, str):
                value = value.T if mark == "T" else dagger(value) if mark == "†" else conjugate(value)
            elif is_trace:
                raise InputError(f"{self._text_from(first)} can be read in two ways. Write (Tr(X))^2 or Tr(X^2).")
            else:
                value = self._raised(value, mark, first)
        return value

    def _mark(self) -> str | int | None:
        """What follows an atom: an exponent, or one of †, T and *."""
        if token := self._accept("†", *_SUPERSCRIPTS):
            return _SUPERSCRIPTS.get(token, token)
        if not self._accept("^"):
            return None
        opening = self._accept("{", "(")
        token = self._accept("†", "T", "*", *map(str, range(1, MAX_DEGREE + 1)))
        if not token or (opening and not self._accept(_BRACKETS[opening])):
            raise self._unexpected(f"†, T, * or a whole exponent from 1 to {MAX_DEGREE}")
        return int(token) if token.isdigit() else token

    def _raised(self, value: Matrix, exponent: int, first: int) -> Matrix:
        result = value
        for to_come in reversed(range(exponent - 1)):
            result = self._times(result, value, first, to_come)
        return result

    def _atom(self) -> Matrix:
        first, token = self._position, self._peek()
        if self._accept("|"):
            inside = self._enclosed("|").reshape(-1, 1)
            exponent = self._mark()
            if not isinstance(exponent, int) or exponent % 2:
                raise InputError(f"{self._text_from(first)} needs an even power, as in |H|^2.")
            return self._raised(self._times(dagger(inside), inside, first), exponent // 2, first)
        if token == "[" and self._peek(1) == "[" and self._is_matrix():
            return self._matrix()
        if self._accept(*_BRACKETS):
            return self._enclosed(_BRACKETS[token])
        if re.match(r"\.?[0-9]", token):
            self._position += 1
            return single(Polynomial.number(Fraction(token.lower().replace("d", "e"))))
        if not re.fullmatch(NAME, token):
            raise self._unexpected("a number, a name or a bracket")
        self._position += 1
        return self._named(token)

    def _named(self, name: str) -> Matrix:
        value = self._names.get(name, _CONSTANTS.get(name))
        if value is None and name.lower() in _FUNCTIONS:
            opening = self._accept(*_BRACKETS)
            if not opening:
                raise self._unexpected("a bracket")
            value = _FUNCTIONS[name.lower()](self._enclosed(_BRACKETS[opening]))
        if value is None:
            close = [known for known in self._names if known.lower() == name.lower()]
            close = close or difflib.get_close_matches(name, self._names, n=1)
            raise InputError(f"{name} is not declared." + (f" Is it {close[0]}?" if close else ""))
        self._spend(sum(len(entry.terms) for entry in value.flat))
        return value

    def _enclosed(self, *closers: str) -> Matrix:
        if len(self._closers) >= MAX_NESTING:
            raise InputError(f"brackets are nested more than {MAX_NESTING} deep.")
        self._closers.append(closers[0])
        value = total(self._sum())
        self._closers.pop()
        if not self._accept(*closers):
            raise self._unexpected(" or ".join(map(repr, closers)))
        return value

    def _is_matrix(self) -> bool:
        """Whether the square bracket ahead holds a comma, and so is a matrix rather than a group."""
        depth = 0
        for ahead in range(len(self._tokens) - self._position):
            token = self._peek(ahead)
            depth += (token == "[") - (token == "]")
            if token == "," or depth == 0:
                return token == "," and depth <= 2
        return False

    def _matrix(self) -> Matrix:
        self._accept("[")
        rows: list[list[Matrix]] = []
        while not rows or self._accept(","):
            if not self._accept("["):
                raise self._unexpected("'[' for a row")
            rows.append([self._enclosed(",", "]")])
            while self._peek(-1) == ",":
                rows[-1].append(self._enclosed(",", "]"))
        if not self._accept("]"):
            raise self._unexpected("']'")
        if len({len(row) for row in rows}) > 1 or any(entry.size != 1 for row in rows for entry in row):
            raise InputError("a matrix needs rows of equal length, with a number in each place.")
        return np.block(rows)
