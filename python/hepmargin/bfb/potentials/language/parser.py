"""The formulas of the text format: a recursive-descent parser that computes with matrices of exact polynomials.

sum     = [sign] product {sign product | "+ h.c."}
product = power {["*" | "/"] power}
power   = atom {suffix}
suffix  = "†" | "'" | "^T" | "^*" | "^" integer
atom    = number | name | function "(" sum ")" | "(" sum ")" | "|" sum "|^" even | "[[" rows "]]"
"""

import difflib
import operator
import re
from fractions import Fraction

import numpy as np

from hepmargin.bfb.potentials.language.matrices import (
    Matrix,
    Operand,
    conjugate,
    count_terms,
    dagger,
    describe_shape,
    elementwise,
    scalar,
    total,
    transpose,
)
from hepmargin.bfb.potentials.language.polynomial import MAX_DEGREE, Polynomial, Summand
from hepmargin.bfb.potentials.language.predefined import CONSTANTS, FUNCTIONS
from hepmargin.bfb.potentials.language.tokens import NAME, PLUS_CONJUGATE, Tokens
from hepmargin.errors import InputError

MAX_NESTING = 30
MAX_WORK = 1_000_000  # operations on single terms, a few seconds' worth

_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_SUPERSCRIPTS = {"²": 2, "³": 3, "⁴": 4}
_EXPONENTS = [str(exponent) for exponent in range(1, MAX_DEGREE + 1)]
_SUFFIX_OPERATIONS = {"†": dagger, "T": transpose, "*": conjugate}


class FormulaParser:
    """Evaluates the formulas of one text. They may use the names defined so far, which hide the predefined ones.

    An argument `first` is the position of the token with which a message starts to quote the formula.
    """

    def __init__(self) -> None:
        self._definitions: dict[str, Matrix] = {}
        self._work = 0
        self._tokens = Tokens("")
        self._open_brackets: list[str] = []  # as the tokens that will close them

    def define(self, name: str, value: Matrix) -> None:
        if not re.fullmatch(NAME, name):
            raise InputError(f"{name!r} is not a name. Write 'name = formula', and 'V = formula' for the potential.")
        if name in self._definitions:
            raise InputError(f"the name {name} is taken twice.")
        self._definitions[name] = value

    def value(self, formula: str) -> Matrix:
        return total(self._parse(formula))

    def summands(self, formula: str) -> list[Summand]:
        """The terms of a formula whose value must be a number."""
        summands = []
        for text, value in self._parse(formula):
            if value.size != 1:
                raise InputError(
                    f"the term {text} is {describe_shape(value)}, not a number. Is a † or a trace missing?"
                )
            summands.append(Summand(text, value[0, 0]))
        return summands

    def _parse(self, formula: str) -> list[Operand]:
        self._tokens = Tokens(formula)
        self._open_brackets = []
        operands = self._sum()
        if self._tokens.peek():
            raise self._tokens.unexpected("+, − or the end")
        return operands

    # The rules of the grammar

    def _sum(self) -> list[Operand]:
        operands: list[Operand] = []
        sign = self._tokens.accept("+", "-") or "+"
        while sign:
            first = self._tokens.position
            if sign == "+" and operands and self._tokens.accept(PLUS_CONJUGATE):
                operands = [self._plus_conjugate(operands)]
            else:
                value = self._product()
                operands.append(Operand(self._tokens.text_from(first), value if sign == "+" else -value))
            sign = self._tokens.accept("+", "-")
        return operands

    def _plus_conjugate(self, operands: list[Operand]) -> Operand:
        """All the operands so far, plus their adjoint. It is refused where it would reach further than was meant."""
        hermitian = [text for text, value in operands if np.array_equal(value, dagger(value))]
        if hermitian:
            among_others = len(operands) > 1 and not self._open_brackets
            conjugated_before = hermitian[0].endswith("+ h.c.")
            if among_others or conjugated_before:
                raise InputError(
                    f"'+ h.c.' would also double the real term {hermitian[0]}. Put brackets around what it applies to."
                )
        text = " + ".join(operand.text for operand in operands)
        value = total(operands)
        return Operand(f"{text} + h.c.", total([Operand(text, value), Operand("h.c.", dagger(value))]))

    def _product(self) -> Matrix:
        first = self._tokens.position
        factors = [self._power()]
        while True:
            if self._tokens.accept("*"):
                factors.append(self._power())
            elif self._tokens.accept("/"):
                factors.append(self._inverse(self._power(), first))
            elif not self._at_atom():
                break
            elif self._tokens.peek()[0] in "0123456789.":  # "x 2" is more likely a slip than a product
                raise self._tokens.unexpected("an operator")
            else:
                factors.append(self._power())
        result = factors[0]
        for factor in factors[1:]:
            result = self._multiply(result, factor, first)
        return result

    def _at_atom(self) -> bool:
        """Whether an atom follows, which then multiplies without an operator."""
        token = self._tokens.peek()
        if token == "|":
            closes_modulus = bool(self._open_brackets) and self._open_brackets[-1] == "|"
            return not closes_modulus
        if token == PLUS_CONJUGATE or token in _SUPERSCRIPTS:
            return False
        return token in _BRACKETS or re.match(r"\w", token) is not None

    def _power(self) -> Matrix:
        first = self._tokens.position
        sign = self._tokens.accept("-", "+")
        if sign:
            context = self._tokens.text_from(first - 3)
            raise InputError(f"two signs follow each other at '{context}'. Put brackets around {sign}….")
        is_trace = self._tokens.peek().lower() == "tr"
        value = self._atom()
        while suffix := self._suffix():
            self._count_work(int(count_terms(value).sum()))
            if isinstance(suffix, str):
                value = _SUFFIX_OPERATIONS[suffix](value)
            elif is_trace:
                text = self._tokens.text_from(first)
                raise InputError(f"{text} can be read in two ways. Write (Tr(X))^2 or Tr(X^2).")
            else:
                value = self._raise_to(value, suffix, first)
        return value

    def _suffix(self) -> str | int | None:
        """An exponent, one of †, T and *, or None if no suffix follows."""
        if self._tokens.accept("†"):
            return "†"
        superscript = self._tokens.accept(*_SUPERSCRIPTS)
        if superscript:
            return _SUPERSCRIPTS[superscript]
        if not self._tokens.accept("^"):
            return None
        wanted = f"†, T, * or a whole exponent from 1 to {MAX_DEGREE}"
        opening = self._tokens.accept("{", "(")
        token = self._tokens.accept(*_SUFFIX_OPERATIONS, *_EXPONENTS)
        if not token:
            raise self._tokens.unexpected(wanted)
        if opening and not self._tokens.accept(_BRACKETS[opening]):
            raise self._tokens.unexpected(wanted)
        return int(token) if token in _EXPONENTS else token

    def _atom(self) -> Matrix:
        token = self._tokens.peek()
        if token == "|":
            return self._modulus()
        if self._at_matrix():
            return self._matrix()
        if self._tokens.accept(*_BRACKETS):
            return self._sum_until(_BRACKETS[token])
        if re.match(r"\.?[0-9]", token):
            self._tokens.advance()
            return scalar(Polynomial.number(Fraction(token.lower().replace("d", "e"))))
        if re.fullmatch(NAME, token):
            self._tokens.advance()
            return self._named(token)
        raise self._tokens.unexpected("a number, a name or a bracket")

    def _modulus(self) -> Matrix:
        """|X|^n, for even n."""
        first = self._tokens.position
        self._tokens.accept("|")
        column = self._sum_until("|").reshape(-1, 1)
        exponent = self._suffix()
        if not isinstance(exponent, int) or exponent % 2:
            raise InputError(f"{self._tokens.text_from(first)} needs an even power, as in |H|^2.")
        square = self._multiply(dagger(column), column, first)
        return self._raise_to(square, exponent // 2, first)

    def _named(self, name: str) -> Matrix:
        if name in self._definitions:
            value = self._definitions[name]
        elif name in CONSTANTS:
            value = CONSTANTS[name]
        elif name.lower() in FUNCTIONS:
            value = FUNCTIONS[name.lower()](self._argument())
        else:
            raise InputError(f"{name} is not declared.{self._suggestion(name)}")
        self._count_work(int(count_terms(value).sum()))
        return value

    def _suggestion(self, name: str) -> str:
        similar = [known for known in self._definitions if known.lower() == name.lower()]
        if not similar:
            similar = difflib.get_close_matches(name, self._definitions, n=1)
        return f" Is it {similar[0]}?" if similar else ""

    def _argument(self) -> Matrix:
        opening = self._tokens.accept(*_BRACKETS)
        if not opening:
            raise self._tokens.unexpected("a bracket")
        return self._sum_until(_BRACKETS[opening])

    def _sum_until(self, *closers: str) -> Matrix:
        """The sum up to one of the closing tokens, which is taken too."""
        if len(self._open_brackets) >= MAX_NESTING:
            raise InputError(f"brackets are nested more than {MAX_NESTING} deep.")
        self._open_brackets.append(closers[0])
        value = total(self._sum())
        self._open_brackets.pop()
        if not self._tokens.accept(*closers):
            raise self._tokens.unexpected(" or ".join(repr(closer) for closer in closers))
        return value

    def _at_matrix(self) -> bool:
        """Whether "[[" follows, and holds a comma. Without one, the square brackets only group."""
        if self._tokens.peek() != "[" or self._tokens.peek(1) != "[":
            return False
        depth = 2
        ahead = 2
        while depth > 0 and self._tokens.peek(ahead):
            token = self._tokens.peek(ahead)
            if token == ",":
                return depth <= 2  # a deeper comma belongs to a matrix inside a group
            if token == "[":
                depth += 1
            elif token == "]":
                depth -= 1
            ahead += 1
        return False

    def _matrix(self) -> Matrix:
        self._tokens.accept("[")
        rows = [self._row()]
        while self._tokens.accept(","):
            rows.append(self._row())
        if not self._tokens.accept("]"):
            raise self._tokens.unexpected("']'")
        for row in rows:
            if len(row) != len(rows[0]) or any(entry.size != 1 for entry in row):
                raise InputError("a matrix needs rows of equal length, with a number in each place.")
        return np.block(rows)

    def _row(self) -> list[Matrix]:
        if not self._tokens.accept("["):
            raise self._tokens.unexpected("'[' for a row")
        entries = [self._sum_until(",", "]")]
        while self._tokens.peek(-1) == ",":  # the token that ended the last entry
            entries.append(self._sum_until(",", "]"))
        return entries

    # Arithmetic, within a limit on the work

    def _inverse(self, divisor: Matrix, first: int) -> Matrix:
        if divisor.size != 1:
            raise InputError(f"{self._tokens.text_from(first)} divides by {describe_shape(divisor)}.")
        return elementwise(Polynomial.inverse, divisor)

    def _raise_to(self, value: Matrix, exponent: int, first: int) -> Matrix:
        result = value
        for products_to_come in reversed(range(exponent - 1)):
            result = self._multiply(result, value, first, products_to_come)
        return result

    def _multiply(self, left: Matrix, right: Matrix, first: int, products_to_come: int = 0) -> Matrix:
        """The products to come are at least as large as this, so a hopeless power is refused before it is begun."""
        if left.size == 1 or right.size == 1:
            multiply = operator.mul
        elif left.shape[1] == right.shape[0]:
            multiply = operator.matmul
        else:
            text = self._tokens.text_from(first)
            raise InputError(f"{text} multiplies {describe_shape(left)} by {describe_shape(right)}. Is a † missing?")
        work = int(multiply(1 + count_terms(left), 1 + count_terms(right)).sum())
        self._count_work(work, foreseen=products_to_come * work)
        return multiply(left, right)

    def _count_work(self, work: int, foreseen: int = 0) -> None:
        self._work += work
        if self._work + foreseen > MAX_WORK:
            raise InputError(f"the formulas expand to more than {MAX_WORK:,} terms.")
