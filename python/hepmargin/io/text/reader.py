"""Reads text tables in blocks of whole rows. Arrow splits the cells, and `notation` finds the numbers among them."""

import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, from_numpy, joined_bytes, matches, strings
from hepmargin.io.chunk import FAULTY, Chunk
from hepmargin.io.text import layout
from hepmargin.io.text.notation import Notation

MAX_ROW_CHARACTERS = 2**20
MAX_COLUMNS = 10_000

_HEAD_BYTES = 2**18
_NEWLINE, _QUOTE, _BLANK, _TAB = b'\n" \t'


@dataclass(frozen=True)
class _Block:
    records: Array  # each ends with its line end
    lines: NDArray[np.int64]  # where each starts, counted from 1
    done: float


class TextSource:
    def __init__(self, path: Path, names: Sequence[str] | None, separator: str | None, decimal: str | None) -> None:
        self._path = path
        with self._opened() as (text, _):
            head = text.read(MAX_ROW_CHARACTERS) + self._rest_of_line(text)
        try:
            self._layout = layout.find_layout(head, separator)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if len(self._layout.names) > MAX_COLUMNS:
            raise InputError(f"{path} has {len(self._layout.names):,} columns, and the limit is {MAX_COLUMNS:,}.")
        self.notes = [f"{path}: {note}" for note in self._layout.notes]
        self.has_names = bool(names or self._layout.header)

        with closing(self._blocks(_HEAD_BYTES)) as blocks:
            cells = self._cells(next(blocks))[0]
        self._notation = Notation(decimal, stated=True) if decimal else Notation.of(cells)
        self._names = self._column_names(names, cells)
        self.fields = {name: self._field(name, column) for name, column in zip(self._names, cells, strict=False)}

    def pieces(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[Callable[[], Chunk]]:
        return (partial(self._chunk, block, columns) for block in self._blocks(chunk_bytes))

    def _field(self, name: str, cells: Array) -> pa.Field:
        if not len(cells):
            return pa.field(name, pa.null())
        kind = self._notation.typed(cells)[0].type
        faulty = pa.types.is_string(kind) and self._notation.is_faulty(cells)
        return pa.field(name, kind, nullable=False, metadata={FAULTY: ""} if faulty else None)

    def _column_names(self, given: Sequence[str] | None, cells: Sequence[Array]) -> list[str]:
        """A separator at the end of each row makes a column with no name and no values, which is left out."""
        names = list(self._layout.names)
        while len(names) > len(given or "_") and not names[-1] and not matches(cells[len(names) - 1], r"\S").any():
            names.pop()
        if given and len(given) != len(names):
            raise InputError(f"{self._path} has {len(names)} columns, but --names gives {len(given)}.")
        names = [name or f"c{k + 1}" for k, name in enumerate(given or names)]
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"{self._path} has several columns named {repeated[0]}. Rename them, or give --names.")
        return names

    @contextmanager
    def _opened(self) -> Iterator[tuple[TextIO, Callable[[], float]]]:
        """The text, with any line end as a newline, and a function that tells what share has been read."""
        try:
            size = max(self._path.stat().st_size, 1)
            with self._path.open("rb") as raw:
                data: Any = gzip.GzipFile(fileobj=raw) if self._path.suffix.lower() == ".gz" else raw
                with io.TextIOWrapper(data, encoding="utf-8-sig") as text:
                    yield text, lambda: raw.tell() / size
        except UnicodeError as error:
            raise InputError(
                f"{self._path} is not UTF-8 text, ROOT or Parquet. In a spreadsheet, save it as 'CSV UTF-8'."
            ) from error
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot read {self._path}: {getattr(error, 'strerror', None) or error}.") from error

    def _rest_of_line(self, text: TextIO) -> str:
        rest = text.readline(MAX_ROW_CHARACTERS)
        if len(rest) == MAX_ROW_CHARACTERS:
            raise InputError(f"{self._path} has a line of over {MAX_ROW_CHARACTERS:,} characters, which is the limit.")
        return rest

    def _blocks(self, size: int) -> Generator[_Block]:
        with self._opened() as (text, done):
            for _ in islice(text, self._layout.skipped):
                pass
            line, unfinished, ended = self._layout.skipped + 1, b"", False
            while not ended:
                body = text.read(size)
                data, ended = (body + self._rest_of_line(text)).encode(), len(body) < size
                data = unfinished + data + b"\n" * (bool(data) and not data.endswith(b"\n"))
                offsets = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == _NEWLINE) + 1)
                starts = self._record_starts(data, offsets)
                yield _Block(strings(data, offsets[starts]), line + starts[:-1], done())
                line, unfinished = line + int(starts[-1]), data[offsets[starts[-1]] :]
                if len(unfinished) > (0 if ended else MAX_ROW_CHARACTERS):
                    raise InputError(f"{self._path}, line {line}: a quote is never closed. Close it, or remove it.")

    def _record_starts(self, data: bytes, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        """The offsets that are not inside a quoted cell. A quote in the middle of a cell, as in 5", opens nothing."""
        outside = np.ones(len(offsets), bool)
        if b'"' in data:
            quotes = np.searchsorted(np.flatnonzero(np.frombuffer(data, np.uint8) == _QUOTE), offsets)
            odd = iter(np.flatnonzero(np.diff(quotes) % 2).tolist())
            opens = re.compile(f'(?:^|{self._layout.separator})"(?:[^"]|"")*+$')
            for first in odd:
                line = data[offsets[first] : offsets[first + 1]].decode()
                if opens.search(line) and not layout.is_comment(line):
                    outside[first + 1 : next(odd, len(offsets)) + 1] = False
        return np.flatnonzero(outside)

    def _cells(self, block: _Block) -> tuple[list[Array], NDArray[np.int64], int]:
        """Each column's cells as text, each row's line, and the count of comment lines."""
        records, lines, comments = block.records, block.lines, 0
        header = re.sub(r"([^\w\s\x80-\U0010ffff])", r"\\\1", self._layout.header[:2000])
        dropped = matches(records, rf"^(?:{layout.EMPTY}|{layout.COMMENT}|\x{{feff}}?{header}\n)")
        if dropped.any():
            others = records.filter(from_numpy(dropped))
            errors = matches(others, f"^{layout.SPREADSHEET_ERROR}")
            comments = int(np.sum(matches(others, f"^{layout.COMMENT}") & ~errors))
            dropped[dropped] = ~errors
            records, lines = records.filter(from_numpy(~dropped)), lines[~dropped]
        if not len(lines):
            return [records] * len(self._layout.names), lines, comments
        data = _single_blanks(records) if self._layout.separator == layout.BLANKS else joined_bytes(records)
        return self._split(data, lines), lines, comments

    def _split(self, data: Any, lines: NDArray[np.int64]) -> list[Array]:
        keys = [str(k) for k in range(len(self._layout.names))]
        faulty = []

        def refuse(row: Any) -> str:
            faulty.append((lines[min(row.number, len(lines)) - 1], row.actual_columns))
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
        if faulty:
            raise InputError(
                f"{self._path}, line {faulty[0][0]} has {faulty[0][1]} cells, but the table has {len(keys)} columns, "
                f"with a {layout.SEPARATORS[self._layout.separator]} between them. Correct it, or start it with #."
            )
        if table is None or len(table) != len(lines):
            raise InputError(f"{self._path}: quotes do not pair up between lines {lines[0]} and {lines[-1]}.")
        cells = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
        return list(map(pc.ascii_trim_whitespace, cells)) if self._layout.padded else cells

    def _chunk(self, block: _Block, wanted: Sequence[str]) -> Chunk:
        cells, lines, comments = self._cells(block)
        for spare in cells[len(self._names) :]:
            for row in np.flatnonzero(matches(spare, r"\S"))[:1]:
                raise InputError(f"{self._path}, line {lines[row]} has a value in a column with no name. Name it.")
        if len(lines) and block.done == 1 and matches(cells[0][-1:], r"(?i)^\s*(total|sum)s?:?\s*$")[0]:
            raise InputError(f"{self._path}, line {lines[-1]} is a row of totals. Remove it, or start it with #.")
        by_name = dict(zip(self._names, cells, strict=False))
        columns, spelled = {}, {}
        for name in wanted:
            if pa.types.is_string(self.fields[name].type):
                columns[name] = by_name[name]
                continue
            columns[name], digits = self._notation.typed(by_name[name])
            if digits is not None:
                spelled[name] = digits
        return Chunk(columns, f"{self._path}, line", lines, block.done, spelled, self._notation, comments)


def _single_blanks(records: Array) -> bytes:
    """The rows with one blank between their cells, none around them, and no comment after them."""
    data = joined_bytes(records).to_pybytes()
    if b"#" in data or b"!" in data:
        data = joined_bytes(pc.replace_substring_regex(records, layout.END_COMMENT + r"\n$", "\n")).to_pybytes()
    letters = np.frombuffer(data, np.uint8)
    blank = (letters == _BLANK) | (letters == _TAB)
    if b'"' in data:
        blank &= ~np.logical_xor.accumulate(letters == _QUOTE)
    if b"\t" in data:
        letters = np.where(blank, _BLANK, letters)
    spare = blank.copy()
    spare[1:] &= blank[:-1] | (letters[:-1] == _NEWLINE)
    return letters[~spare].tobytes().replace(b" \n", b"\n")
