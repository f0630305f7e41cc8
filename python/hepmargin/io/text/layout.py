"""Works out from a text file's first lines how its table is laid out: the separator, the header, the first row."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from hepmargin.errors import InputError
from hepmargin.io.text.notation import GAP

BLANKS = " "
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", BLANKS: "blank"}
COMMENT = r"[ \t]*(?:#|!|%|//|```)"
SPREADSHEET_ERROR = r"#(?:N/A|[A-Z/0]+[!?])"  # which starts a row, not a comment
END_COMMENT = r'[ \t]+[#!][^"\n]*'
EMPTY = r'[\s,;"]*$'

_ROWS = 200
_GAP = re.compile(GAP)
_NUMBER = re.compile(
    r"[-+−]?(?:(?:\d+(?:[.,'\xa0\u202f]\d+)*\.?|[.,]\d+)(?:[eEdD]?[-+−]\d+|[eEdD]\d+)?|(?i:nan|inf|infinity))"
)


@dataclass(frozen=True)
class Layout:
    separator: str
    names: tuple[str, ...]  # empty for a column that the header does not name
    skipped: int  # the lines above the first row
    header: str = ""  # its line, which comes again where files were joined
    notes: tuple[str, ...] = ()

    @property
    def padded(self) -> bool:
        """Whether blanks beside a separator are only there for the eye."""
        return f"{self.separator} " in self.header or f" {self.separator}" in self.header


@dataclass(frozen=True)
class _Line:
    index: int
    cells: list[str]
    numeric: frozenset[int]

    @property
    def filled(self) -> int:
        """The count of cells up to the last that is not empty."""
        return max((k + 1 for k, cell in enumerate(self.cells) if cell), default=0)


def is_comment(line: str) -> bool:
    return bool(re.match(COMMENT, line)) and not re.match(SPREADSHEET_ERROR, line)


def find_layout(text: str, separator: str | None) -> Layout:
    lines = text.split("\n")
    content = (k for k, line in enumerate(lines) if not is_comment(line) and not re.match(EMPTY, line))
    rows = list(islice(content, _ROWS))
    if not rows:
        raise InputError("it has no table: it is empty, or holds only comments.")
    tried = [_attempt(lines, rows, one) for one in ([separator] if separator else SEPARATORS)]
    return max(tried, key=lambda found: found[0])[1]


def _split(index: int, text: str, separator: str) -> _Line:
    if separator == BLANKS:
        text = re.sub(END_COMMENT + "$", "", text.strip()).replace("\t", " ")
    try:
        cells = [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:  # a cell beyond the module's limit of size
        cells = [text]
    return _Line(index, cells, frozenset(k for k, cell in enumerate(cells) if _NUMBER.fullmatch(cell)))


def _attempt(lines: Sequence[str], indices: Sequence[int], separator: str) -> tuple[tuple[float, ...], Layout]:
    """The layout with this separator, after a rank of how well it fits."""
    split = [_split(index, lines[index], separator) for index in indices]
    if _numbers_the_columns(split):
        rank, found = _attempt(lines, indices[1:], separator)
        note = f"line {indices[0] + 1} only numbers the columns, as pandas does, and is left out."
        return rank, replace(found, notes=(note, *found.notes))
    numeric = [line for line in split if line.numeric]
    if not numeric:
        only = max(split, key=lambda line: line.filled)
        return (0, only.filled), Layout(separator, tuple(only.cells), only.index + 1, lines[only.index])

    widths = Counter(len(line.cells) for line in numeric)
    width = max(widths, key=lambda one: (widths[one], one))
    rows = [line for line in numeric if len(line.cells) == width]
    votes = Counter(k for line in rows for k in line.numeric)
    columns = {k for k, count in votes.items() if 2 * count > len(rows)} or set(votes)
    first = max(rows, key=lambda line: 2 * len(line.numeric & columns) > len(columns))
    filled = max(line.filled for line in rows if line.index >= first.index)

    above = [line for line in split if line.index < first.index]
    comments = [
        _split(k, re.sub(f"^(?:{COMMENT})+ *", "", lines[k]), separator)
        for k in range(max(first.index - _ROWS, 0), first.index)
        if is_comment(lines[k])
    ]
    header = _header(above, columns, filled, width) or _header(comments, columns, filled, width)
    top = header.index if header else -1
    below = [line for line in above if line.index > top]
    # Under a header, anything with a number or only gaps is a row, so that a faulty row is refused and not lost.
    start = next((line.index for line in below if header and _may_be_row(line, columns)), first.index)
    notes = tuple(
        f"line {line.index + 1} is taken for neither the header nor a row, and is left out: {lines[line.index][:60]!r}"
        for line in below
        if line.index < start
    )
    names = (*(header.cells if header else ()), *[""] * width)[:width]
    named = header is not None and (width > 1 or not re.search(r"[,;\t]", lines[top]))
    covered = sum(len(line.cells[k]) + 1 for line in rows for k in line.numeric)  # "1,5" counts as "1" and "5" do
    rank = (1, named, covered, sum(len(line.numeric) for line in rows))
    return rank, Layout(separator, names, start, lines[top] if header else "", notes[:3])


def _numbers_the_columns(lines: Sequence[_Line]) -> bool:
    """Whether the first line is 0,1,2,... above rows that are never all whole numbers."""
    numbers = lines[0].cells[lines[0].cells[:1] == [""] :]
    return (
        len(numbers) > 2
        and numbers == [str(k) for k in range(len(numbers))]
        and len(lines) > 1
        and not any(all(cell.lstrip("-").isdecimal() for cell in line.cells) for line in lines[1:])
    )


def _may_be_row(line: _Line, columns: set[int]) -> bool:
    return bool(line.numeric) or all(_GAP.fullmatch(cell) for k, cell in enumerate(line.cells) if k in columns)


def _header(lines: Sequence[_Line], columns: set[int], filled: int, width: int) -> _Line | None:
    """Of the lines that could name every column, the last with the most names. Units in brackets are no names."""

    def names(line: _Line) -> int:
        return len({cell for cell in line.cells if not _GAP.fullmatch(cell) and not re.match(r"[\[(-]", cell)})

    fitting = [
        line
        for line in lines
        if line.filled <= width and len(line.cells) >= filled and 2 * len(line.numeric & columns) < len(columns)
    ]
    best = max(reversed(fitting), key=names, default=None)
    return best if best and 2 * names(best) >= filled else None
