"""Reads a text table. Arrow splits each block into cells, and `notation` finds the numbers among them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, matches
from hepmargin.io.chunk import MOSTLY_NUMBERS, Chunk, PendingChunk
from hepmargin.io.names import repeated
from hepmargin.io.text import layout
from hepmargin.io.text.blocks import Block, read_blocks, read_head
from hepmargin.io.text.buffers import joined_bytes
from hepmargin.io.text.notation import Notation

MAX_COLUMNS = 10_000

_INSPECTED_CHARACTERS = 2**18  # from which the decimal mark and the columns' types are found
_MAX_HEADER_CHARACTERS = 2000  # that go into a regular expression
_TOTALS = r"(?i)^[\s#]*(total|sum)s?:?\s*$"


class _Cells(NamedTuple):
    columns: list[Array]  # as text
    lines: NDArray[np.int64]  # of each row
    comment_lines: int


class TextSource:
    tree = ""
    weight = 1.0

    def __init__(self, path: Path, names: Sequence[str] | None, separator: str | None, decimal: str | None) -> None:
        self._path = path
        head = read_head(path)
        try:
            self._layout = layout.find_layout(head, separator)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if len(self._layout.names) > MAX_COLUMNS:
            raise InputError(f"{path} has {len(self._layout.names):,} columns, and the limit is {MAX_COLUMNS:,}.")
        self.notes = [f"{path}: {note}" for note in self._layout.notes]
        self.has_names = bool(names or self._layout.header)

        with closing(read_blocks(path, self._layout, _INSPECTED_CHARACTERS)) as blocks:
            columns = self._cells(next(blocks)).columns
        self._notation = Notation(decimal, stated=True) if decimal else Notation.of(columns)
        self._names = self._column_names(names, columns)
        self.fields = {name: self._field(name, cells) for name, cells in zip(self._names, columns, strict=False)}

    def pending_chunks(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[PendingChunk]:
        comments_above = self._layout.comment_lines
        for block in read_blocks(self._path, self._layout, chunk_bytes):
            yield partial(self._chunk, block, columns, comments_above)
            comments_above = 0

    def _column_names(self, given: Sequence[str] | None, columns: Sequence[Array]) -> list[str]:
        """A separator at the end of each row makes a column with no name and no values, which is left out."""
        names = list(self._layout.names)
        fewest = len(given) if given else 1
        while len(names) > fewest and not names[-1] and not _is_filled(columns[len(names) - 1]).any():
            names.pop()
        if given:
            if len(given) != len(names):
                raise InputError(f"{self._path} has {len(names)} columns, but --names gives {len(given)}.")
            names = list(given)
        elif self._layout.header:
            names = [name or layout.unnamed(column) for column, name in enumerate(names)]
        names = [name or f"c{number}" for number, name in enumerate(names, start=1)]
        if twice := repeated(names):
            raise InputError(f"{self._path} has several columns named {twice[0]}. Rename them, or give --names.")
        return names

    def _field(self, name: str, cells: Array) -> pa.Field:
        if not len(cells):
            return pa.field(name, pa.null())
        parsed = self._notation.numbers(cells)
        if parsed is not None:
            return pa.field(name, parsed.values.type, nullable=False)
        metadata = {MOSTLY_NUMBERS: ""} if self._notation.is_mostly_numbers(cells) else None
        return pa.field(name, pa.string(), nullable=False, metadata=metadata)

    def _chunk(self, block: Block, wanted: Sequence[str], comments_above: int) -> Chunk:
        cells = self._cells(block)
        self._refuse_unnamed_values(cells)
        if block.share_read == 1:
            self._refuse_totals(cells)
        by_name = dict(zip(self._names, cells.columns, strict=False))
        columns = {name: by_name[name] for name in wanted}
        spelled = {}
        for name in wanted:
            if pa.types.is_string(self.fields[name].type):
                continue
            parsed = self._notation.numbers(by_name[name])
            if parsed is not None:
                columns[name] = parsed.values
                spelled[name] = parsed.spelled
        origin = f"{self._path}, line"
        comment_lines = comments_above + cells.comment_lines
        return Chunk(columns, origin, cells.lines, block.share_read, spelled, self._notation, comment_lines)

    def _refuse_unnamed_values(self, cells: _Cells) -> None:
        for column in cells.columns[len(self._names) :]:
            lines = cells.lines[_is_filled(column)]
            if len(lines):
                raise InputError(f"{self._path}, line {lines[0]} has a value in a column with no name. Name it.")

    def _refuse_totals(self, cells: _Cells) -> None:
        last_label = cells.columns[0][-1:]
        if matches(last_label, _TOTALS).any():
            raise InputError(f"{self._path}, line {cells.lines[-1]} is a row of totals. Remove it.")

    def _cells(self, block: Block) -> _Cells:
        is_row, comment_lines = self._find_rows(block.records)
        rows, lines = block.records, block.lines
        if not is_row.all():
            rows, lines = rows.filter(is_row), lines[is_row]
        if not len(rows):
            return _Cells([rows] * len(self._layout.names), lines, comment_lines)
        data = _with_single_blanks(rows) if self._layout.separator == layout.BLANKS else joined_bytes(rows)
        return _Cells(self._split(data, lines), lines, comment_lines)

    def _find_rows(self, records: Array) -> tuple[NDArray[np.bool_], int]:
        """Which records are rows, not being empty, comments or the header again, and how many are the last two."""
        header = re.escape(self._layout.header[:_MAX_HEADER_CHARACTERS])
        doubtful = matches(records, rf"^(?:{layout.EMPTY}|{layout.COMMENT}|\x{{feff}}?{header}\n)")
        is_row = ~doubtful
        if is_row.all():
            return is_row, 0
        others = records.filter(doubtful)
        fits = matches(others, f"^{layout.SPREADSHEET_ERROR}").copy()
        if 0 not in self._layout.numeric:
            is_marked = matches(others, f"^{layout.COMMENT}") & ~matches(others, f"^{header}\n")
            fits[is_marked] |= self._are_marked_rows(others.filter(is_marked))
        is_row[doubtful] = fits
        is_skipped = ~fits & ~matches(others, f"^{layout.EMPTY}")
        return is_row, int(is_skipped.sum())

    def _are_marked_rows(self, records: Array) -> NDArray[np.bool_]:
        return np.array([self._layout.is_marked_row(record.rstrip("\n")) for record in records.to_pylist()], bool)

    def _split(self, data: bytes | pa.Buffer, lines: NDArray[np.int64]) -> list[Array]:
        """Each column's cells."""
        keys = [str(column) for column in range(len(self._layout.names))]
        faulty_rows = []

        def refuse(row: Any) -> str:
            faulty_rows.append(row)
            return "error"

        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=keys),
                pyarrow.csv.ParseOptions(
                    delimiter=self._layout.separator, newlines_in_values=True, invalid_row_handler=refuse
                ),
                pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(keys, pa.string())),
            )
        except pa.ArrowInvalid:
            table = None
        if faulty_rows:
            row = faulty_rows[0]
            line = lines[min(row.number, len(lines)) - 1]
            raise InputError(
                f"{self._path}, line {line} has {row.actual_columns} cells, but the table has {len(keys)} columns, "
                f"with a {layout.SEPARATORS[self._layout.separator]} between them. Correct it, or remove it."
            )
        if table is None or len(table) != len(lines):
            raise InputError(f"{self._path}: quotes do not pair up between lines {lines[0]} and {lines[-1]}.")
        # combine_chunks copies even a single chunk.
        columns = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
        if self._layout.padded:
            return [pc.ascii_trim_whitespace(column) for column in columns]
        return columns


def _is_filled(cells: Array) -> NDArray[np.bool_]:
    return matches(cells, r"\S")


def _with_single_blanks(rows: Array) -> bytes:
    """The rows with one blank between their cells, none around them, and no comment after them."""
    data = joined_bytes(rows).to_pybytes()
    if b"#" in data or b"!" in data:
        data = joined_bytes(pc.replace_substring_regex(rows, layout.END_COMMENT + r"\n$", "\n")).to_pybytes()
    letters = np.frombuffer(data, np.uint8)
    is_blank = (letters == ord(" ")) | (letters == ord("\t"))
    if b'"' in data:
        is_quoted = np.logical_xor.accumulate(letters == ord('"'))
        is_blank &= ~is_quoted
    if b"\t" in data:
        letters = np.where(is_blank, ord(" "), letters)
    follows_a_cell = np.zeros(len(letters), bool)
    follows_a_cell[1:] = ~is_blank[:-1] & (letters[:-1] != ord("\n"))
    return letters[~is_blank | follows_a_cell].tobytes().replace(b" \n", b"\n")
