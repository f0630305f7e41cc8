"""Writes CSV. Numbers that came as text keep their digits, and others get the fewest that read back exactly."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hepmargin.io.arrow import Array, from_numpy, is_list, is_number, joined_bytes, literal, matches, strings
from hepmargin.io.chunk import Chunk

_FORMULA = r"^[ \t\r\n]*[-+=@]."
_SIGNED_NUMBER = r"^\s*[-+]([\d.,]+([eEdD][-+]?\d+)?|(?i:inf|infinity|nan))\s*$"
_QUOTED = r'[",;\t\r\n]|^\s*(#|!|%|//|```)'


class CsvWriter:
    needs_uniform_types = False

    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")
        self._started = False
        self.notes: list[str] = []

    def encode(self, chunk: Chunk, fields: Sequence[pa.Field]) -> tuple[list[str], Any]:
        cells: dict[str, Array] = {}
        for name, array in chunk.columns.items():
            cells |= {name: chunk.spelled[name]} if name in chunk.spelled else dict(self._cells(name, array))
        return list(cells), _lines(list(cells.values()))

    def append(self, encoded: tuple[list[str], Any]) -> None:
        names, lines = encoded
        if not self._started:
            header = [name.encode() for name in names]
            cells = self._guarded("the header", strings(b"".join(header), np.cumsum([0, *map(len, header)])))
            self._file.write(",".join(cells.to_pylist()).encode() + b"\n")
            self._started = True
        self._file.write(lines)

    def close(self) -> None:
        self._file.close()

    def _cells(self, name: str, array: Array) -> Iterator[tuple[str, Array]]:
        if pa.types.is_fixed_size_list(array.type):
            for k in range(array.type.list_size):
                yield from self._cells(f"{name}[{k}]", pc.list_element(array, k))
        elif is_number(array.type):
            yield name, (array.cast(pa.uint8()) if pa.types.is_boolean(array.type) else array).cast(pa.string())
        else:
            try:
                yield name, self._guarded(name, _as_text(array))
            except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
                self.notes.append(f"CSV cannot hold the column {name} ({array.type}), so it is left out. Parquet can.")

    def _guarded(self, name: str, cells: Array) -> Array:
        """Quoted where that is needed, and with an apostrophe before what a spreadsheet would run as a formula."""
        formula = matches(cells, _FORMULA)
        if formula.any() and (formula := formula & ~matches(cells, _SIGNED_NUMBER)).any():
            self.notes.append(f"In {name}, text that a spreadsheet would take for a formula now starts with '.")
            cells = pc.if_else(from_numpy(formula), _joined(literal("'"), cells), cells)
        if (quoted := matches(cells, _QUOTED)).any():
            inside = pc.replace_substring(cells, '"', '""')
            cells = pc.if_else(from_numpy(quoted), _joined(literal('"'), inside, literal('"')), cells)
        return cells


def _as_text(array: Array) -> Array:
    if not is_list(array.type):
        return array.cast(pa.string())
    lists = array.cast(pa.list_(array.type.value_type))
    items = pa.ListArray.from_arrays(lists.offsets, _as_text(lists.values).fill_null(literal("nan")))
    return _joined(literal("["), pc.binary_join(items, literal(", ")), literal("]"))


def _joined(*parts: Any, separator: str = "") -> Array:
    return pc.binary_join_element_wise(*parts, literal(separator), null_handling="replace")


def _lines(columns: Sequence[Array]) -> Any:
    lines = _joined(*columns[:-1], _joined(columns[-1], literal("\n")), separator=",")
    if all(column.null_count for column in columns):  # a row of nothing but gaps would be read as no row
        lines = pc.replace_substring_regex(lines, r"^(,*\n)$", r"NA\1")
    return joined_bytes(lines)
