"""A column, or an expression of columns, bound to the names of one table and evaluated on its chunks."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import awkward as ak
import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import innermost, is_list, is_number, is_text, to_numpy
from hepmargin.io.chunk import Chunk
from hepmargin.io.expressions.functions import (
    CONSTANTS,
    FUNCTIONS,
    TTREE_DRAW_FUNCTIONS,
    RootVersion,
    differs_in_ttree_draw,
    is_lists,
    item,
    items_at,
)
from hepmargin.io.expressions.syntax import Step, parse
from hepmargin.io.names import find_name, suggestion

MAX_STEPS = 20_000


class MissingColumn(Exception):
    """Has the name as its argument. The caller knows the file, and words the error."""


@dataclass(frozen=True)
class _Column:
    """A column on the stack. It is read only when it is used, since a comparison with text needs it as text."""

    name: str


@dataclass(frozen=True)
class Expression:
    text: str
    steps: tuple[Step, ...]

    @staticmethod
    def bind(
        text: str, names: Collection[str], defined: Mapping[str, "Expression"], root_version: RootVersion | None
    ) -> "Expression":
        """Text that is a column's whole name, such as `m [GeV]`, is that column. A definition hides a column.

        With a `root_version`, what would be NaN or infinite, such as log(-999), is what its TTree::Draw makes of it.
        """
        if whole := _look_up(text, names, defined):
            return Expression(text, whole)
        steps: list[Step] = []
        waiting = deque(parse(text))
        while waiting:
            step = waiting.popleft()
            if step.kind == "call":
                steps.append(_bind_call(step, text, root_version))
            elif step.kind == "name":
                steps += _bind_name(str(step.value), waiting, names, defined)
            else:
                steps.append(step)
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

    def times(self, other: "Expression") -> "Expression":
        return Expression(self.text, (*self.steps, *other.steps, Step("call", "*", 2)))

    def __call__(self, chunk: Chunk) -> NDArray[Any]:
        """One number for each row."""
        stack: list[Any] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                operands = [stack.pop() for _ in range(step.operands)]
                operands.reverse()
                stack.append(self._evaluate(step, operands, chunk))
            result = self._numbers(stack.pop(), chunk)
        if is_lists(result):
            raise InputError(f"{self.text!r} is a list in each row. Pick an item with [0], or use Sum$ or Max$.")
        return np.broadcast_to(result, len(chunk))

    def _evaluate(self, step: Step, operands: Sequence[Any], chunk: Chunk) -> Any:
        if step.kind in ("number", "text"):
            return step.value
        if step.kind == "name":
            return _Column(str(step.value))
        if step.kind == "computed_index":
            return self._items_at(*(self._numbers(operand, chunk) for operand in operands))
        if step.kind == "index":
            lists = self._numbers(operands[0], chunk)
            if not is_lists(lists):
                raise InputError(f"In {self.text!r}, [{step.value}] follows a number, not a list.")
            return item(lists, int(step.value))
        return self._call(step, operands, chunk)

    def _items_at(self, lists: Any, indices: Any) -> Any:
        if not is_lists(lists):
            raise InputError(f"In {self.text!r}, an index follows a number, not a list.")
        if is_lists(indices) and (lists.ndim > 2 or indices.ndim > 2):
            raise InputError(f"In {self.text!r}, lists of lists need one index for each row.")
        return items_at(lists, indices)

    def _call(self, step: Step, operands: Sequence[Any], chunk: Chunk) -> Any:
        name = str(step.value)
        if name in ("==", "!="):
            equal = _equal_text(operands, chunk)
            if equal is not None:
                return equal if name == "==" else ~equal
        functions = TTREE_DRAW_FUNCTIONS if step.kind == "ttree_draw_call" else FUNCTIONS
        values = [self._numbers(operand, chunk) for operand in operands]
        try:
            return functions[name, step.operands](*values)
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
        lists = ak.from_regular(ak.from_arrow(array), axis=None)
        lists = ak.fill_none(lists, [], axis=0)
        return ak.fill_none(lists, np.nan, axis=-1)


def columns_of(expressions: Iterable[Expression]) -> list[str]:
    """The columns that the expressions read, each once."""
    return list(dict.fromkeys(name for expression in expressions for name in expression.columns))


def evaluate_all(variables: Sequence[Expression], chunk: Chunk) -> NDArray[np.float64]:
    """A matrix with a row for each row of the chunk, and a column for each variable."""
    transposed = np.empty((len(variables), len(chunk)))
    for index, variable in enumerate(variables):
        transposed[index] = variable(chunk)
    return np.ascontiguousarray(transposed.T)


def _look_up(name: str, names: Collection[str], defined: Mapping[str, Expression]) -> tuple[Step, ...]:
    """The steps of the definition or the column with this name. There are none if it is neither."""
    found = name if name in names else find_name(name, defined) or find_name(name, names)
    if found is None:
        return ()
    if found in defined:
        return defined[found].steps
    return (Step("name", found),)


def _bind_name(
    name: str, following: deque[Step], names: Collection[str], defined: Mapping[str, Expression]
) -> tuple[Step, ...]:
    """Where a column is itself called x[0], as in CSV, the index is part of its name, and leaves `following`."""
    if following and following[0].kind == "index":
        element = _look_up(f"{name}[{following[0].value}]", names, defined)
        if element:
            following.popleft()
            return element
    if column := _look_up(name, names, defined):
        return column
    if name in CONSTANTS:
        return (Step("number", CONSTANTS[name]),)
    raise MissingColumn(name)


def _bind_call(step: Step, text: str, root_version: RootVersion | None) -> Step:
    written = str(step.value)
    if root_version and differs_in_ttree_draw((written, step.operands), root_version):
        return step._replace(kind="ttree_draw_call")
    name = written.rpartition("::")[2].lower()
    if (name, step.operands) in FUNCTIONS:
        return step._replace(value=name)
    counts = [str(count) for known, count in FUNCTIONS if known == name]
    if counts:
        raise InputError(f"In {text!r}, {written} has {step.operands} arguments, but takes {' or '.join(counts)}.")
    hint = suggestion(name, [known for known, _ in FUNCTIONS if known[0].isalpha()])
    raise InputError(f"In {text!r}, there is no function {written}.{hint}")


def _equal_text(operands: Sequence[Any], chunk: Chunk) -> NDArray[np.bool_] | None:
    """Where a column of text equals a text. None if the two operands are anything else."""
    column, text = operands
    if isinstance(column, str):
        column, text = text, column
    if not isinstance(column, _Column) or not isinstance(text, str):
        return None
    cells = chunk.spelled.get(column.name, chunk.columns[column.name])
    if not is_text(cells.type):
        return None
    return to_numpy(pc.equal(pc.utf8_trim_whitespace(cells), text).fill_null(False))
