"""Some consecutive rows of a table, and what every kind of file offers to give them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, from_numpy, is_number, is_text, matches, to_numpy
from hepmargin.io.text.notation import Notation

# Keys of a field's metadata.
COUNTER = b"counter"  # the branch that holds the length of each list
FAULTY = b"faulty"  # text that is mostly numbers

_ROWS = (256, 2**17)


@dataclass(frozen=True)
class Chunk:
    columns: Mapping[str, Array]
    origin: str  # as in "scan.csv, line"
    rows: NDArray[np.int64]  # each row's line or entry
    done: float = 1.0  # the share of the file that has been read
    spelled: Mapping[str, Array] = field(default_factory=dict)  # the digits that a text file gave for its numbers
    notation: Notation = field(default_factory=Notation)
    comment_lines: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: int) -> str:
        return f"{self.origin} {self.rows[row]}"

    def numbers(self, name: str) -> NDArray[Any]:
        """A column of numbers, in its own type. A gap is NaN."""
        array = self.columns[name]
        if is_text(array.type):
            cells = array.cast(pa.string())
            if matches(cells, r"(?i)^\s*(true|false)\s*$").all():
                return matches(cells, "(?i)true")
            if (found := self.notation.floats(cells)) is None:
                row, fault = self.notation.first_fault(cells)
                raise InputError(f"{self.place(row)}: {name} is {fault}")
            array = found[0]
        elif pa.types.is_decimal(array.type) or pa.types.is_null(array.type):
            array = array.cast(pa.float64())
        if not is_number(array.type):
            raise InputError(f"The column {name} holds {array.type}, which is not a number.")
        return to_numpy(array)

    def filtered(self, kept: NDArray[np.bool_]) -> "Chunk":
        mask = from_numpy(kept)
        columns, spelled = (
            {name: array.filter(mask) for name, array in arrays.items()} for arrays in (self.columns, self.spelled)
        )
        return replace(self, columns=columns, spelled=spelled, rows=self.rows[kept])

    def renamed(self, names: Mapping[str, str]) -> "Chunk":
        """With only the columns that are keys, in that order, under the names that are their values."""
        columns, spelled = (
            {new: arrays[old] for old, new in names.items() if old in arrays} for arrays in (self.columns, self.spelled)
        )
        return replace(self, columns=columns, spelled=spelled)


class Source(Protocol):
    """One table in one file. It holds the file open only while it is read."""

    fields: dict[str, pa.Field]  # nullable only if there are gaps; for text, as far as its first lines show
    notes: list[str]

    def pieces(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[Callable[[], Chunk]]:
        """At least one function that gives a chunk. The reading is done in order, and the rest in any thread."""


def rows_per_chunk(chunk_bytes: int, row_bytes: float) -> int:
    return int(np.clip(chunk_bytes // max(row_bytes, 1), *_ROWS))


def flattened(name: str, array: Array) -> dict[str, Array]:
    """A column for each member of a record, and plain values for a dictionary's codes."""
    if pa.types.is_dictionary(array.type):
        return {name: array.dictionary_decode()}
    if pa.types.is_string_view(array.type):
        return {name: array.cast(pa.string())}
    if not pa.types.is_struct(array.type):
        return {name: array}
    members = (flattened(f"{name}.{one.name}", part) for one, part in zip(array.type, array.flatten(), strict=True))
    return {key: column for member in members for key, column in member.items()}
