"""Parses cuts and derived variables, spelled as for TTree::Draw, into postfix steps. Nothing is run as code."""

import re
from itertools import product
from typing import NamedTuple, NoReturn

from hepmargin.errors import InputError

MAX_CHARACTERS = 10_000
MAX_DEPTH = 50

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>0[xX][0-9a-fA-F]{1,16}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)[fF]?(?!\w)
    |(?P<name>[^\W\d]\w*(?:(?:\.|::)[^\W\d]\w*)*\$?)|`(?P<quoted>[^`]+)`|(?P<text>"[^"]*"|'[^']*')
    |(?P<mark>&&|\|\||\*\*|<<|>>|[<>=!]=|[-+*/%^<>!&|?:(),\[\]])|(?P<stray>\S))""",
    re.VERBOSE,
)
_WORDS = {"and": "&&", "or": "||"}
_LEVELS = ["||", "&&", "|", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
_BINDING = {mark: level for level, marks in enumerate(_LEVELS) for mark in marks.split()}
_ORDERING, _EQUALITY = _BINDING["<"], _BINDING["=="]
# TTree::Draw and C++ group these differently: an operator of the first kind, on the result of one of the second.
_AMBIGUOUS = {
    pair
    for outer, inner in [("== !=", "== != < <= > >="), ("< <= > >=", "<< >>"), ("<< >>", "<< >> + - %"), ("* / %", "%")]
    for pair in product(outer.split(), inner.split())
}


class Step(NamedTuple):
    """A number, a text or a name pushes its value. An index picks an item, and a call takes `operands` values."""

    kind: str
    value: str | int | float
    operands: int = 0


def parse(text: str) -> list[Step]:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An expression may have at most {MAX_CHARACTERS:,} characters.")
    return _Parser(text).steps


def split_list(text: str) -> list[str]:
    """The items of "a, max(b, c), d": it is cut at the commas that are outside brackets and quotes."""
    items, depth = [""], 0
    for part in re.findall(r"`[^`]*`|\"[^\"]*\"|.", text, re.DOTALL):
        depth += (part in "([") - (part in ")]")
        if part == "," and not depth:
            items.append("")
        else:
            items[-1] += part
    return [item.strip() for item in items if item.strip()]


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [(found.lastgroup, found[found.lastgroup or 0]) for found in _TOKEN.finditer(text.rstrip())]
        self._tokens.append(("end", ""))
        self._tokens.reverse()
        self._depth = 0
        self.steps: list[Step] = []
        self._choice()
        if self._tokens[-1][0] != "end":
            self._unexpected("an operator")

    def _fail(self, fault: str) -> NoReturn:
        raise InputError(f"Cannot read the expression {self._text[:200]!r}: {fault}")

    def _unexpected(self, wanted: str) -> NoReturn:
        kind, token = self._tokens[-1]
        hint = " To compare, write ==." if token == "=" else ""
        self._fail(f"{wanted} is needed " + ("at its end." if kind == "end" else f"in place of {token!r}.{hint}"))

    def _mark(self) -> str:
        kind, token = self._tokens[-1]
        return token if kind == "mark" else _WORDS.get(token, "") if kind == "name" else ""

    def _take(self, *marks: str) -> bool:
        return self._mark() in marks and bool(self._tokens.pop())

    def _need(self, mark: str) -> None:
        if not self._take(mark):
            self._unexpected(repr(mark))

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > 2 * MAX_DEPTH:
            self._fail(f"it is nested more than {MAX_DEPTH} deep.")

    def _choice(self) -> None:
        self._descend()
        self._binary(0)
        if self._take("?"):
            self._choice()
            self._need(":")
            self._choice()
            self.steps.append(Step("call", "?", 3))
        self._depth -= 1

    def _binary(self, least: int) -> str:
        """Returns the operator that is applied last, if there is one outside brackets."""
        self._unary()
        left = ""
        while (level := _BINDING.get(mark := self._mark(), -1)) >= least:
            if level == _BINDING.get(left) == _ORDERING:
                self._fail("a < x < b is not a range in C++. Write a < x && x < b.")
            self._tokens.pop()
            for inner in left, self._binary(level + 1):
                if (mark, inner) in _AMBIGUOUS:
                    self._fail(f"TTree::Draw and C++ group {inner} beside {mark} differently. Add brackets.")
            self.steps.append(Step("call", mark, 2))
            left = mark
        return left

    def _unary(self, exponent: bool = False) -> None:
        self._descend()
        mark = self._mark()
        if self._tokens[-1] == ("name", "not"):
            self._tokens.pop()
            self._binary(_EQUALITY)
            self.steps.append(Step("call", "!", 1))
        elif self._take("-", "+", "!"):
            self._unary(exponent)
            self.steps.append(Step("call", mark, 1))
        else:
            self._value()
            if self._take("^", "**"):
                if exponent:
                    self._fail("TTree::Draw and Python group a^b^c differently. Add brackets.")
                self._unary(exponent=True)
                self.steps.append(Step("call", "pow", 2))
        self._depth -= 1

    def _value(self) -> None:
        kind, token = self._tokens[-1]
        if self._take("("):
            self._choice()
            self._need(")")
        elif kind not in ("number", "text", "name", "quoted"):
            self._unexpected("a column or a number")
        elif self._tokens.pop() and kind == "name" and self._take("("):
            self._call(token)
        elif kind == "number":
            self.steps.append(Step("number", _number(token)))
        else:
            self.steps.append(Step("text", token[1:-1]) if kind == "text" else Step("name", token))
        while self._take("["):
            if not re.fullmatch(r"[0-9]{1,6}", self._tokens[-1][1]):
                self._unexpected("a whole number as the index")
            self.steps.append(Step("index", int(self._tokens.pop()[1])))
            self._need("]")

    def _call(self, name: str) -> None:
        count = 0
        while not self._take(")"):
            if count:
                self._need(",")
            self._choice()
            count += 1
        self.steps.append(Step("call", name, count))


def _number(token: str) -> int | float:
    if token[:2].lower() == "0x":
        return int(token, 16)
    return int(token) if token.isdecimal() and len(token) <= 20 and int(token) < 2**64 else float(token)
