"""Parses cuts and derived variables, spelled as for TTree::Draw, into postfix steps. Nothing is run as code.

The grammar, from the loosest binding to the tightest:

    conditional = binary ["?" conditional ":" conditional]
    binary      = unary {OPERATOR unary}, by the precedence of C++
    unary       = "not" binary | ("-" | "+" | "!") unary | value [("^" | "**") unary]
    value       = ("(" conditional ")" | NAME "(" arguments ")" | NAME | NUMBER | TEXT) {"[" conditional "]"}
"""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple, NoReturn

from hepmargin.errors import InputError

MAX_CHARACTERS = 10_000
MAX_DEPTH = 50

_MAX_INDEX = 10**6
_TOKEN = re.compile(
    r"""\s*(?:
        (?P<number> 0[xX][0-9a-fA-F]{1,16} | (?:[0-9]+\.?[0-9]* | \.[0-9]+)(?:[eE][-+]?[0-9]+)? ) [fF]? (?!\w)
      | (?P<name> [^\W\d]\w* (?:(?:\.|::)[^\W\d]\w*)* \$? )
      | ` (?P<quoted_name> [^`]+ ) `
      | (?P<text> "[^"]*" | '[^']*' )
      | (?P<symbol> && | \|\| | \*\* | << | >> | [<>=!]= | [-+*/%^<>!&|?:(),\[\]] )
      | (?P<stray> \S )
    )""",
    re.VERBOSE,
)
_OPERATOR_WORDS = {"and": "&&", "or": "||"}
_EQUALITIES = ("==", "!=")
_ORDERINGS = ("<", "<=", ">", ">=")
_SHIFTS = ("<<", ">>")
_SUMS = ("+", "-")
_PRODUCTS = ("*", "/", "%")
_LOOSEST_FIRST = [("||",), ("&&",), ("|",), ("&",), _EQUALITIES, _ORDERINGS, _SHIFTS, _SUMS, _PRODUCTS]
_PRECEDENCE = {operator: level for level, operators in enumerate(_LOOSEST_FIRST) for operator in operators}
# TTree::Draw and C++ group these differently: an operator of the first kind, on the result of one of the second.
_AMBIGUOUS = [
    (_EQUALITIES, (*_EQUALITIES, *_ORDERINGS)),
    (_ORDERINGS, _SHIFTS),
    (_SHIFTS, (*_SHIFTS, *_SUMS, "%")),
    (_PRODUCTS, ("%",)),
]


class Step(NamedTuple):
    """A step of a stack machine. It takes `operands` values from the stack, and pushes its result."""

    kind: Literal["number", "text", "name", "index", "computed_index", "call", "ttree_draw_call"]
    value: str | int | float
    operands: int = 0


class _Token(NamedTuple):
    kind: str  # a group of _TOKEN, or "end"
    text: str


def parse(text: str) -> list[Step]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An expression may have at most {MAX_CHARACTERS:,} characters.")
    return _Parser(text).parse()


def split_list(text: str) -> list[str]:
    """The items of "a, max(b, c), d": it is cut at the commas that are outside brackets and quotes."""
    items = [""]
    depth = 0
    for part in re.findall(r"`[^`]*`|\"[^\"]*\"|.", text, re.DOTALL):
        if part in ("(", "["):
            depth += 1
        elif part in (")", "]"):
            depth -= 1
        if part == "," and depth == 0:
            items.append("")
        else:
            items[-1] += part
    return [item.strip() for item in items if item.strip()]


class _Parser:
    """Recursive descent, with a method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: deque[_Token] = deque()
        for found in _TOKEN.finditer(text.rstrip()):
            kind = str(found.lastgroup)
            self._tokens.append(_Token(kind, found[kind]))
        self._tokens.append(_Token("end", ""))
        self._depth = 0
        self._steps: list[Step] = []

    def parse(self) -> list[Step]:
        self._conditional()
        if self._next.kind != "end":
            self._unexpected("an operator")
        return self._steps

    def _conditional(self) -> None:
        with self._nested():
            self._binary(0)
            if self._accept("?"):
                self._conditional()
                self._expect(":")
                self._conditional()
                self._steps.append(Step("call", "?", 3))

    def _binary(self, min_precedence: int) -> str:
        """Returns the operator that is applied last, if there is one outside brackets."""
        self._unary()
        left = ""
        while _PRECEDENCE.get(self._next_symbol, -1) >= min_precedence:
            operator = self._next_symbol
            if operator in _ORDERINGS and left in _ORDERINGS:
                self._fail("a < x < b is not a range in C++. Write a < x && x < b.")
            self._tokens.popleft()
            right = self._binary(_PRECEDENCE[operator] + 1)
            self._refuse_ambiguous(operator, left)
            self._refuse_ambiguous(operator, right)
            self._steps.append(Step("call", operator, 2))
            left = operator
        return left

    def _unary(self, is_exponent: bool = False) -> None:
        with self._nested():
            symbol = self._next_symbol
            if self._next == _Token("name", "not"):  # as in Python, it applies to a whole comparison
                self._tokens.popleft()
                self._binary(_PRECEDENCE["=="])
                self._steps.append(Step("call", "!", 1))
            elif self._accept("-", "+", "!"):
                self._unary(is_exponent)
                self._steps.append(Step("call", symbol, 1))
            else:
                self._value()
                if self._accept("^", "**"):
                    if is_exponent:
                        self._fail("TTree::Draw and Python group a^b^c differently. Add brackets.")
                    self._unary(is_exponent=True)
                    self._steps.append(Step("call", "pow", 2))

    def _value(self) -> None:
        if self._accept("("):
            self._conditional()
            self._expect(")")
        else:
            self._operand()
        while self._accept("["):
            self._index()
            self._expect("]")

    def _index(self) -> None:
        start = len(self._steps)
        self._conditional()
        match self._steps[start:]:
            case [Step("number", int(index))] if index < _MAX_INDEX:
                self._steps[start:] = [Step("index", index, 1)]
            case [Step("number")] | [Step("number"), Step("call", "-")]:
                self._fail(
                    f"an index is a whole number from 0 to {_MAX_INDEX - 1:,}. The last item is x[Length$(x) - 1]."
                )
            case _:
                self._steps.append(Step("computed_index", "", 2))

    def _operand(self) -> None:
        if self._next.kind not in ("number", "text", "name", "quoted_name"):
            self._unexpected("a column or a number")
        token = self._tokens.popleft()
        if token.kind == "number":
            self._steps.append(Step("number", _number(token.text)))
        elif token.kind == "text":
            self._steps.append(Step("text", token.text[1:-1]))
        elif token.kind == "name" and self._accept("("):
            self._arguments(token.text)
        else:
            self._steps.append(Step("name", token.text))

    def _arguments(self, function: str) -> None:
        count = 0
        while not self._accept(")"):
            if count > 0:
                self._expect(",")
            self._conditional()
            count += 1
        self._steps.append(Step("call", function, count))

    @property
    def _next(self) -> _Token:
        return self._tokens[0]

    @property
    def _next_symbol(self) -> str:
        """The operator or bracket that comes next, or nothing."""
        if self._next.kind == "symbol":
            return self._next.text
        if self._next.kind == "name":
            return _OPERATOR_WORDS.get(self._next.text, "")
        return ""

    def _accept(self, *symbols: str) -> bool:
        """Takes the next token if it is one of these."""
        if self._next_symbol not in symbols:
            return False
        self._tokens.popleft()
        return True

    def _expect(self, symbol: str) -> None:
        if not self._accept(symbol):
            self._unexpected(repr(symbol))

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > 2 * MAX_DEPTH:  # a bracket passes through both `_conditional` and `_unary`
            self._fail(f"it is nested more than {MAX_DEPTH} deep.")
        yield
        self._depth -= 1

    def _refuse_ambiguous(self, outer: str, inner: str) -> None:
        if any(outer in outers and inner in inners for outers, inners in _AMBIGUOUS):
            self._fail(f"TTree::Draw and C++ group {inner} beside {outer} differently. Add brackets.")

    def _unexpected(self, wanted: str) -> NoReturn:
        if self._next.kind == "end":
            self._fail(f"{wanted} is needed at its end.")
        hint = " To compare, write ==." if self._next.text == "=" else ""
        self._fail(f"{wanted} is needed in place of {self._next.text!r}.{hint}")

    def _fail(self, fault: str) -> NoReturn:
        raise InputError(f"Cannot read the expression {self._text[:200]!r}: {fault}")


def _number(text: str) -> int | float:
    """An integer that fits in 64 bits stays one, so that an event id compares exactly."""
    if text.lower().startswith("0x"):
        return int(text, 16)
    if text.isdecimal() and len(text) <= 20 and int(text) < 2**64:
        return int(text)
    return float(text)
