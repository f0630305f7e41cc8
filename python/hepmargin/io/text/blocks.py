"""Reads a text file in blocks of whole records. A record is a line, or several where a quoted cell has a line break."""

import gzip
import io
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array
from hepmargin.io.text.buffers import split_bytes
from hepmargin.io.text.layout import Layout, opens_a_cell

MAX_ROW_CHARACTERS = 2**20


@dataclass(frozen=True)
class Block:
    records: Array  # each ends with its line end
    lines: NDArray[np.int64]  # where each starts, counted from 1
    share_read: float


def read_head(path: Path) -> str:
    """The file's first lines: enough to find its layout."""
    with _opened(path) as (file, _):
        return file.read(MAX_ROW_CHARACTERS) + _rest_of_line(file, path)


def read_blocks(path: Path, layout: Layout, size: int) -> Generator[Block]:
    """The records from the table's first row on, in at least one block of about `size` characters."""
    with _opened(path) as (file, share_read):
        for _ in range(layout.skipped):
            file.readline()
        first_line = layout.skipped + 1
        unfinished = b""  # a record whose quote was still open at the end of the last block
        at_end = False
        while not at_end:
            text = file.read(size)
            at_end = len(text) < size
            text += _rest_of_line(file, path)
            if text and not text.endswith("\n"):
                text += "\n"
            data = unfinished + text.encode()

            line_offsets = np.append(0, _positions(data, "\n") + 1)
            boundaries = _record_boundaries(data, line_offsets, layout.separator)
            yield Block(split_bytes(data, line_offsets[boundaries]), first_line + boundaries[:-1], share_read())

            finished_lines = int(boundaries[-1])
            first_line += finished_lines
            unfinished = data[line_offsets[finished_lines] :]
            if (unfinished and at_end) or len(unfinished) > MAX_ROW_CHARACTERS:
                raise InputError(f"{path}, line {first_line}: a quote is never closed. Close it, or remove it.")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[TextIO, Callable[[], float]]]:
    """The text, with any line end as a newline, and a function that tells what share has been read."""
    try:
        size = max(path.stat().st_size, 1)
        with path.open("rb") as raw:
            data: Any = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
            with io.TextIOWrapper(data, encoding="utf-8-sig") as file:
                yield file, lambda: raw.tell() / size
    except UnicodeError as error:
        raise InputError(
            f"{path} is not UTF-8 text, ROOT or Parquet. In a spreadsheet, save it as 'CSV UTF-8'."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def _rest_of_line(file: TextIO, path: Path) -> str:
    rest = file.readline(MAX_ROW_CHARACTERS)
    if len(rest) == MAX_ROW_CHARACTERS:
        raise InputError(f"{path} has a line of over {MAX_ROW_CHARACTERS:,} characters, which is the limit.")
    return rest


def _positions(data: bytes, character: str) -> NDArray[np.int64]:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(character))


def _record_boundaries(data: bytes, line_offsets: NDArray[np.int64], separator: str) -> NDArray[np.int64]:
    """The indices of the offsets that are not inside a quoted cell.

    Only a line with an odd count of quotes can open or close such a cell.
    """
    is_boundary = np.ones(len(line_offsets), bool)
    if b'"' in data:
        quotes_per_line = np.diff(np.searchsorted(_positions(data, '"'), line_offsets))
        odd_lines = iter(np.flatnonzero(quotes_per_line % 2).tolist())
        for opening in odd_lines:
            line = data[line_offsets[opening] : line_offsets[opening + 1]].decode()
            if opens_a_cell(line, separator):
                closing = next(odd_lines, len(line_offsets))
                is_boundary[opening + 1 : closing + 1] = False
    return np.flatnonzero(is_boundary)
