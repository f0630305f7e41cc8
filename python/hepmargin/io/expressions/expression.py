"""A column, or an expression of columns, bound to the names of one table and evaluated on its chunks."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import innermost, is_list, is_number, is_text, literal, to_numpy
from hepmargin.io.chunk import Chunk
from hepmargin.io.expressions.functions import CONSTANTS, DRAWN, FUNCTIONS, is_lists, item
from hepmargin.io.expressions.syntax import Step, parse
from hepmargin.io.names import find_name, suggestion

MAX_STEPS = 20_000


class MissingColumn(Exception):
    """Has the name as its argument. The caller knows the file, and words the error."""


@dataclass(frozen=True)
class _Column:
    name: str


@dataclass(frozen=True)
class Expression:
    text: str
    steps: tuple[Step, ...]

    @staticmethod
    def bound(text: str, names: Collection[str], defined: Mapping[str, "Expression"], as_drawn: bool) -> "Expression":
        """Text that is a column's whole name, such as `m [GeV]`, is that column. A definition hides a column.

        With `as_drawn`, what would be NaN or infinite, such as log(-999), is what TTree::Draw makes of it.
        """

        def named(name: str) -> tuple[Step, ...] | None:
            found = name if name in names else find_name(name, defined) or find_name(name, names)
            return None if found is None else defined[found].steps if found in defined else (Step("name", found),)

        if whole := named(text):
            return Expression(text, whole)
        steps: list[Step] = []
        waiting = parse(text)[::-1]
        while waiting:
            step = waiting.pop()
            if step.kind == "call":
                steps.append(_known_call(step, text, as_drawn))
            elif step.kind != "name":
                steps.append(step)
            elif waiting and waiting[-1].kind == "index" and (element := named(f"{step.value}[{waiting[-1].value}]")):
                steps += element
                waiting.pop()
            elif column := named(str(step.value)):
                steps += column
            elif step.value in CONSTANTS:
                steps.append(Step("number", CONSTANTS[str(step.value)]))
            else:
                raise MissingColumn(step.value)
            if len(steps) > MAX_STEPS:
                raise InputError(f"With its definitions written out, {text[:60]!r} has over {MAX_STEPS:,} steps.")
        return Expression(text, tuple(steps))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(str(step.value) for step in self.steps if step.kind == "name"))

    @property
    def column(self) -> str | None:
        """The name of the column, if the expression is nothing more."""
        return self.columns[0] if len(self.steps) == 1 and self.columns else None

    def __call__(self, chunk: Chunk) -> NDArray[Any]:
        """One number for each row."""
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if step.kind == "call":
                    operands = [stack.pop() for _ in range(step.operands)][::-1]
                    stack.append(self._call(str(step.value), operands, chunk))
                elif step.kind == "index":
                    if not is_lists(lists := self._numbers(stack.pop(), chunk)):
                        raise InputError(f"In {self.text!r}, [{step.value}] follows a number, not a list.")
                    stack.append(item(lists, int(step.value)))
                else:
                    stack.append(_Column(str(step.value)) if step.kind == "name" else step.value)
            result = self._numbers(stack.pop(), chunk)
        if is_lists(result):
            raise InputError(f"{self.text!r} is a list in each row. Pick an item with [0], or use Sum$ or Max$.")
        return np.broadcast_to(result, len(chunk))

    def _call(self, name: str, operands: list[Any], chunk: Chunk) -> Any:
        if name in ("==", "!="):
            for column, text in operands, operands[::-1]:
                if isinstance(text, str) and isinstance(column, _Column):
                    cells = chunk.spelled.get(column.name, chunk.columns[column.name])
                    if is_text(cells.type):
                        same = to_numpy(pc.equal(pc.utf8_trim_whitespace(cells), literal(text))) == 1
                        return same if name == "==" else ~same
        values = [self._numbers(operand, chunk) for operand in operands]
        try:
            return FUNCTIONS[name, len(operands)](*values)
        except ValueError as error:
            raise InputError(f"In {self.text!r}, {name} is given lists of different lengths.") from error

    def _numbers(self, value: Any, chunk: Chunk) -> Any:
        if isinstance(value, str):
            raise InputError(f"In {self.text!r}, the text {value!r} can only be compared with a column of text.")
        if not isinstance(value, _Column):
            return value
        array = chunk.columns[value.name]
        if not is_list(array.type) or not is_number(innermost(array.type)):
            return chunk.numbers(value.name)
        import awkward as ak

        lists = ak.from_regular(ak.from_arrow(array), axis=None)
        return ak.fill_none(ak.fill_none(lists, [], axis=0), np.nan, axis=-1)


def _known_call(step: Step, text: str, as_drawn: bool) -> Step:
    if as_drawn and (f"{DRAWN}{step.value}", step.operands) in FUNCTIONS:
        return step._replace(value=f"{DRAWN}{step.value}")
    name = str(step.value).rpartition("::")[2].lower()
    if (name, step.operands) in FUNCTIONS:
        return step._replace(value=name)
    if counts := [str(count) for known, count in FUNCTIONS if known == name]:
        raise InputError(f"In {text!r}, {step.value} has {step.operands} arguments, but takes {' or '.join(counts)}.")
    hint = suggestion(name, [known for known, _ in FUNCTIONS if known[0].isalpha() and DRAWN not in known])
    raise InputError(f"In {text!r}, there is no function {step.value}.{hint}")
