"""Some consecutive rows of a table, and what every kind of file offers to give them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, is_number, is_text, matches, to_numpy
from hepmargin.io.text.notation import Notation

# Keys of a field's metadata.
COUNTER = b"counter"  # the branch that holds the length of each list
MOSTLY_NUMBERS = b"faulty"  # a column of text that was probably meant to be numbers

_MIN_ROWS = 256
MAX_ROWS = 2**17
_WIDE_TABLE = 256  # columns
_MAX_GROWTH = 6


@dataclass(frozen=True)
class Chunk:
    columns: Mapping[str, Array]
    origin: str  # as in "scan.csv, line"
    rows: NDArray[np.int64]  # each row's line or entry
    share_read: float = 1.0  # of the input, for the progress line
    spelled: Mapping[str, Array] = field(default_factory=dict)  # the digits that a text file gave for its numbers
    notation: Notation = field(default_factory=Notation)
    comment_lines: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: int) -> str:
        """Where the user finds this row, as in "scan.csv, line 7"."""
        return f"{self.origin} {self.rows[row]}"

    def numbers(self, name: str) -> NDArray[Any]:
        """A column of numbers, in its own type. A missing value is NaN."""
        array = self.columns[name]
        if is_text(array.type):
            return self._parsed(name, array.cast(pa.string()))
        if pa.types.is_decimal(array.type) or pa.types.is_null(array.type):
            array = array.cast(pa.float64())
        if not is_number(array.type):
            raise InputError(f"The column {name} holds {array.type}, which is not a number.")
        return to_numpy(array)

    def _parsed(self, name: str, cells: Array) -> NDArray[Any]:
        if matches(cells, r"(?i)^\s*(true|false)\s*$").all():
            return matches(cells, "(?i)true")
        parsed = self.notation.floats(cells)
        if parsed is None:
            row, fault = self.notation.first_fault(cells)
            raise InputError(f"{self.place(row)}: {name} is {fault}")
        return to_numpy(parsed.values)

    def filtered(self, kept: NDArray[np.bool_]) -> "Chunk":
        mask = pa.array(kept)
        columns = {name: array.filter(mask) for name, array in self.columns.items()}
        spelled = {name: array.filter(mask) for name, array in self.spelled.items()}
        return replace(self, columns=columns, spelled=spelled, rows=self.rows[kept])

    def renamed(self, names: Mapping[str, str]) -> "Chunk":
        """With only the columns that are keys, in that order, under the names that are their values."""
        columns = {new: self.columns[old] for old, new in names.items() if old in self.columns}
        spelled = {new: self.spelled[old] for old, new in names.items() if old in self.spelled}
        return replace(self, columns=columns, spelled=spelled)


type PendingChunk = Callable[[], Chunk]  # its bytes have been read, and any thread can call it to decode them


class Source(Protocol):
    """One table in one file. It holds the file open only while it is read."""

    fields: dict[str, pa.Field]  # nullable only if values are missing; for text, as far as its first lines show
    notes: list[str]
    tree: str  # its name in a ROOT file, and otherwise empty
    weight: float  # from TTree::SetWeight, and otherwise 1

    def pending_chunks(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[PendingChunk]:
        """Reads the file in order. There is at least one chunk, even if it has no rows."""


def rows_per_chunk(chunk_bytes: int, columns: int, stored_bytes: int, stored_rows: int) -> int:
    """Each column of a chunk has a fixed cost, so a wide table gets larger chunks."""
    growth = np.clip(columns / _WIDE_TABLE, 1, _MAX_GROWTH)
    return int(np.clip(growth * chunk_bytes // row_bytes(columns, stored_bytes, stored_rows), _MIN_ROWS, MAX_ROWS))


def row_bytes(columns: int, stored_bytes: int, stored_rows: int) -> float:
    """What a row takes in the file, or a double for each column if that is more."""
    return max(stored_bytes / max(stored_rows, 1), 8 * columns, 1)


def flattened(name: str, array: Array) -> dict[str, Array]:
    """A column for each member of a record, and plain values for a dictionary's codes."""
    if pa.types.is_dictionary(array.type):
        return {name: array.dictionary_decode()}
    if pa.types.is_string_view(array.type):
        return {name: array.cast(pa.string())}
    if not pa.types.is_struct(array.type):
        return {name: array}
    columns: dict[str, Array] = {}
    for member, values in zip(array.type, array.flatten(), strict=True):
        columns |= flattened(f"{name}.{member.name}", values)
    return columns


def flattened_columns(arrays: Mapping[str, Array], wanted: Sequence[str]) -> dict[str, Array]:
    """The `wanted` columns, of those that `flattened` makes from the arrays."""
    columns: dict[str, Array] = {}
    for name, array in arrays.items():
        columns |= flattened(name, array)
    return {name: columns[name] for name in wanted}
