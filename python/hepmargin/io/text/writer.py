"""Writes CSV. Numbers that came as text keep their digits, and others get the fewest that read back exactly."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from hepmargin.io.arrow import Array, is_list, is_number, matches
from hepmargin.io.chunk import Chunk
from hepmargin.io.text.buffers import joined_bytes

_FORMULA = r"^[ \t\r\n]*[-+=@]."
_SIGNED_NUMBER = r"^\s*[-+]([\d.,]+([eEdD][-+]?\d+)?|(?i:inf|infinity|nan))\s*$"
_NEEDS_QUOTES = r'[",;\t\r\n]|^\s*(#|!|%|//)'


class _Encoded(NamedTuple):
    names: list[str]
    lines: pa.Buffer


class CsvWriter:
    needs_uniform_types = False

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._has_header = False
        self.notes: list[str] = []

    def encode(self, chunk: Chunk, fields: Sequence[pa.Field]) -> _Encoded:
        cells: dict[str, Array] = {}
        for name, array in chunk.columns.items():
            if name in chunk.spelled:
                cells[name] = chunk.spelled[name]
            else:
                cells |= self._cells(name, array)
        return _Encoded(list(cells), _lines(list(cells.values())))

    def append(self, encoded: _Encoded) -> None:
        if not self._has_header:
            names = self._escaped("the header", pa.array(encoded.names, pa.string()))
            self._file.write(",".join(names.to_pylist()).encode() + b"\n")
            self._has_header = True
        self._file.write(encoded.lines)

    def close(self) -> None:
        self._file.close()

    abandon = close

    def _cells(self, name: str, array: Array) -> dict[str, Array]:
        """The columns of text that stand for this column: one for each item, if it holds lists of a fixed size."""
        if pa.types.is_fixed_size_list(array.type):
            columns: dict[str, Array] = {}
            for index in range(array.type.list_size):
                columns |= self._cells(f"{name}[{index}]", pc.list_element(array, index))
            return columns
        if pa.types.is_boolean(array.type):
            array = array.cast(pa.uint8())
        if is_number(array.type):
            return {name: array.cast(pa.string())}
        try:
            return {name: self._escaped(name, _as_text(array))}
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            self.notes.append(f"CSV cannot hold the column {name} ({array.type}), so it is left out. Parquet can.")
            return {}

    def _escaped(self, name: str, cells: Array) -> Array:
        """Quoted where that is needed, and with an apostrophe before what a spreadsheet would run as a formula."""
        is_formula = matches(cells, _FORMULA)
        if is_formula.any():
            is_formula = is_formula & ~matches(cells, _SIGNED_NUMBER)
        if is_formula.any():
            self.notes.append(f"In {name}, text that a spreadsheet would take for a formula now starts with '.")
            cells = pc.if_else(is_formula, _joined("'", cells), cells)
        needs_quotes = matches(cells, _NEEDS_QUOTES)
        if needs_quotes.any():
            inside = pc.replace_substring(cells, '"', '""')
            cells = pc.if_else(needs_quotes, _joined('"', inside, '"'), cells)
        return cells


def _as_text(array: Array) -> Array:
    """A list becomes [a, b, c]."""
    if not is_list(array.type):
        return array.cast(pa.string())
    lists = array.cast(pa.list_(array.type.value_type))
    items = pa.ListArray.from_arrays(lists.offsets, _as_text(lists.values).fill_null("nan"))
    return _joined("[", pc.binary_join(items, ", "), "]")


def _joined(*parts: Array | str, separator: str = "") -> Array:
    """Row by row. A null counts as empty."""
    return pc.binary_join_element_wise(*parts, separator, null_handling="replace")


def _lines(columns: Sequence[Array]) -> pa.Buffer:
    *others, last = columns
    lines = _joined(*others, _joined(last, "\n"), separator=",")
    if all(column.null_count for column in columns):  # a row of nothing but empty cells would be read as no row
        lines = pc.replace_substring_regex(lines, r"^(,*\n)$", r"NA\1")
    return joined_bytes(lines)
