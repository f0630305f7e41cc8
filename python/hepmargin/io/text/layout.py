"""Works out from a text file's first lines how its table is laid out: the separator, the header, the first row.

Each separator is tried in turn, and the one that explains the most numbers wins.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import NamedTuple

from hepmargin.errors import InputError
from hepmargin.io.text.notation import MISSING_VALUE

BLANKS = " "
SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", BLANKS: "blank"}
COMMENT = r"[ \t]*(?:#|!|%|//)"
SPREADSHEET_ERROR = r"#(?:N/A|[A-Z/0]+[!?])"  # which starts a row, not a comment
END_COMMENT = r'[ \t]+[#!][^"\n]*'
EMPTY = r'[\s,;"]*$'

_INSPECTED_LINES = 200
_MAX_NOTES = 3
_OPEN_CELL = r'(?:^|[{separators}])"(?:[^"]|"")*+$'
_MISSING_VALUE = re.compile(MISSING_VALUE)
_UNIT = re.compile(r"[\[(-]")  # as in [GeV], (GeV), or a dash for no unit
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
    numeric: frozenset[int] = frozenset()  # the columns of numbers
    comment_lines: int = 0  # the lines above the first row that are neither empty nor the header

    def is_marked_row(self, line: str) -> bool:
        """Whether a line that starts like a comment is a row, as when its first cell is #gamma+jets."""
        return _is_marked_row(_split(0, line, self.separator), len(self.names), self.numeric)

    @property
    def padded(self) -> bool:
        """Whether blanks beside a separator are only there for the eye."""
        return f"{self.separator} " in self.header or f" {self.separator}" in self.header


class _Rank(NamedTuple):
    """How well a separator fits. The first entry that differs decides."""

    has_numbers: bool
    names: int  # with numbers, 1 if a header names them; without, how many cells the header has
    characters_of_numbers: int = 0
    numbers: int = 0


@dataclass(frozen=True)
class _Line:
    index: int
    cells: list[str]
    numeric: frozenset[int]  # the columns that hold numbers

    @property
    def filled(self) -> int:
        """The count of cells up to the last that is not empty."""
        return max((column + 1 for column, cell in enumerate(self.cells) if cell), default=0)


@dataclass(frozen=True)
class _Body:
    """The lines that hold numbers and have the most common count of cells."""

    rows: list[_Line]
    width: int
    numeric: set[int]  # the columns that hold numbers in most rows
    first: int  # the index of the first line that has numbers in most of those columns
    filled: int  # the most of any row from there on


def is_comment(line: str) -> bool:
    return bool(re.match(COMMENT, line)) and not re.match(SPREADSHEET_ERROR, line)


def opens_a_cell(line: str, separators: str) -> bool:
    """Whether the line ends inside a quoted cell. A quote in the middle of a cell, as in 5", opens nothing."""
    return bool(re.search(_OPEN_CELL.format(separators=separators), line)) and not is_comment(line)


def find_layout(text: str, separator: str | None) -> Layout:
    separators = separator or "".join(SEPARATORS)
    lines = _whole_records(text.split("\n"), separators)
    filled = [index for index, line in enumerate(lines) if not re.match(EMPTY, line)]
    indices = list(islice((index for index in filled if not is_comment(lines[index])), _INSPECTED_LINES))

    attempts = [_try_separator(lines, indices, candidate) for candidate in separators] if indices else []
    if not any(rank.has_numbers for rank, _ in attempts):
        # Every row may start with a comment's mark. They are taken for rows only under a header that fits them.
        for candidate in separators if filled else "":
            rank, layout = _try_separator(lines, filled[:_INSPECTED_LINES], candidate)
            if rank.has_numbers and rank.names and 0 not in layout.numeric:
                attempts.append((rank, layout))
    if not attempts:
        raise InputError("it has no table: it is empty, or holds only comments.")
    _, best = max(attempts, key=lambda attempt: attempt[0])
    lines_above = sum(index < best.skipped for index in filled)
    return replace(best, comment_lines=lines_above - 1 if best.header else lines_above)


def _whole_records(lines: list[str], separators: str) -> list[str]:
    """A line that ends inside a quoted cell takes in those that continue it. They stay as empty lines."""
    odd_lines = (index for index, line in enumerate(lines) if line.count('"') % 2)
    records = list(lines)
    for opening in odd_lines:
        if opens_a_cell(lines[opening], separators):
            closing = next(odd_lines, opening)
            records[opening : closing + 1] = ["\n".join(lines[opening : closing + 1])] + [""] * (closing - opening)
    return records


def _try_separator(lines: Sequence[str], indices: Sequence[int], separator: str) -> tuple[_Rank, Layout]:
    """The layout that the lines with these indices have, if this is their separator."""
    content = [_split(index, lines[index], separator) for index in indices]
    if _numbers_the_columns(content):
        rank, layout = _try_separator(lines, indices[1:], separator)
        note = f"line {indices[0] + 1} only numbers the columns, as pandas does, and is left out."
        names = layout.names
        if content[0].cells[0] == "" and not layout.header:
            names = (unnamed(0), *names[1:])
        return rank, replace(layout, names=names, notes=(note, *layout.notes))
    if not any(line.numeric for line in content):
        widest = max(content, key=lambda line: line.filled)
        only_header = Layout(separator, tuple(widest.cells), _after(widest, lines), lines[widest.index])
        return _Rank(False, widest.filled), only_header

    body = _find_body(content)
    above = [line for line in content if line.index < body.first]
    uncommented = [line.index for line in above if not is_comment(lines[line.index])]
    header = _find_header(_as_headers(lines, uncommented, separator), body)
    if header is None:
        comments = [index for index in range(body.first) if is_comment(lines[index])]
        header = _find_header(_as_headers(lines, _near_the_ends(comments), separator), body)
    if header is None:
        start = _first_marked_row(lines, body, separator)
        layout = Layout(separator, ("",) * body.width, start, notes=_left_out(above, lines))
    else:
        layout = _layout_under(header, above, body, lines, separator)
    layout = replace(layout, numeric=frozenset(body.numeric))

    # A header of one cell that holds another separator has not been split rightly.
    is_named = header is not None and (body.width > 1 or not re.search(r"[,;\t]", layout.header))
    numbers = [row.cells[column] for row in body.rows for column in row.numeric]
    characters = sum(len(number) + 1 for number in numbers)  # "1,5" counts as "1" and "5" do
    return _Rank(True, int(is_named), characters, len(numbers)), layout


def unnamed(column: int) -> str:
    """The name of a column whose cell in the header is empty, like the index that pandas writes."""
    return f"unnamed{column + 1}"


def _split(index: int, text: str, separator: str, end_comment: str = END_COMMENT) -> _Line:
    if separator == BLANKS:
        text = re.sub(end_comment + "$", "", text.strip()).replace("\t", " ")
    try:
        cells = [cell.strip() for cell in next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:  # a cell beyond the module's limit of size
        cells = [text]
    numeric = frozenset(column for column, cell in enumerate(cells) if _NUMBER.fullmatch(cell))
    return _Line(index, cells, numeric)


def _numbers_the_columns(content: Sequence[_Line]) -> bool:
    """Whether the first line is 0,1,2,... above rows that are never all whole numbers."""
    first, *others = content
    cells = first.cells
    if cells and cells[0] == "":  # above the index column
        cells = cells[1:]
    if len(cells) <= 2 or cells != [str(column) for column in range(len(cells))] or not others:
        return False
    return not any(_is_all_integers(line) for line in others)


def _is_all_integers(line: _Line) -> bool:
    return all(cell.lstrip("-").isdecimal() for cell in line.cells)


def _find_body(content: Sequence[_Line]) -> _Body:
    with_numbers = [line for line in content if line.numeric]
    lines_of_width = Counter(len(line.cells) for line in with_numbers)
    width = max(lines_of_width, key=lambda width: (lines_of_width[width], width))
    rows = [line for line in with_numbers if len(line.cells) == width]

    numbers_in_column = Counter(column for row in rows for column in row.numeric)
    numeric = {column for column, count in numbers_in_column.items() if count > len(rows) / 2}
    if not numeric:
        numeric = set(numbers_in_column)

    typical = [row for row in rows if len(row.numeric & numeric) > len(numeric) / 2]
    first = typical[0].index if typical else rows[0].index
    filled = max(row.filled for row in rows if row.index >= first)
    return _Body(rows, width, numeric, first, filled)


def _is_marked_row(line: _Line, width: int, numeric: Collection[int]) -> bool:
    """It must have a cell for each column, text in the first, and numbers in most places where they belong."""
    if len(line.cells) != width or width == 1 or 0 in numeric:
        return False
    fitting = [column for column in numeric if column in line.numeric or _MISSING_VALUE.fullmatch(line.cells[column])]
    return len(fitting) > len(numeric) / 2 or not numeric


def _first_marked_row(lines: Sequence[str], body: _Body, separator: str) -> int:
    """Where the rows start, if those above the body's first start like comments."""
    for index in range(body.first):
        if is_comment(lines[index]) and _is_marked_row(
            _split(index, lines[index], separator), body.width, body.numeric
        ):
            return index
    return body.first


def _near_the_ends(indices: list[int]) -> list[int]:
    return sorted({*indices[:_INSPECTED_LINES], *indices[-_INSPECTED_LINES:]})


def _as_headers(lines: Sequence[str], indices: Sequence[int], separator: str) -> list[_Line]:
    """The ways to read these lines as a header.

    A mark with a blank after it only makes the header a comment, as from numpy.savetxt. One that touches a name is a
    part of it, as in #eta. Between blanks, such a name may also be the start of a comment.
    """
    readings = []
    for index in indices:
        text = re.sub(f"^(?:{COMMENT})+[ \t]+", "", lines[index])
        readings.append(_split(index, text, separator))
        readings.append(_split(index, text, separator, end_comment=r"[ \t]+[#!]+[ \t].*"))
    return readings


def _find_header(candidates: Sequence[_Line], body: _Body) -> _Line | None:
    """Of the lines that could name every column, the last with the most names."""

    def could_name_columns(line: _Line) -> bool:
        fits = line.filled <= body.width and len(line.cells) >= body.filled
        return fits and len(line.numeric & body.numeric) < len(body.numeric) / 2

    fitting = [line for line in candidates if could_name_columns(line)]
    best = max(reversed(fitting), key=_count_names, default=None)
    if best is None or _count_names(best) < body.filled / 2:
        return None
    return best


def _count_names(line: _Line) -> int:
    return len({cell for cell in line.cells if not _MISSING_VALUE.fullmatch(cell) and not _UNIT.match(cell)})


def _layout_under(header: _Line, above: Sequence[_Line], body: _Body, lines: Sequence[str], separator: str) -> Layout:
    """Under a header, the rows start with the first line that may be one, so that a faulty row is refused, not lost."""
    between = [line for line in above if line.index > header.index]
    skipped = list(takewhile(lambda line: not _may_be_row(line, body), between))
    start = _after(skipped[-1] if skipped else header, lines)
    names = header.cells[: body.width]
    names += [""] * (body.width - len(names))
    return Layout(separator, tuple(names), start, lines[header.index], _left_out(skipped, lines))


def _after(line: _Line, lines: Sequence[str]) -> int:
    """The index of the next line."""
    return line.index + 1 + lines[line.index].count("\n")


def _may_be_row(line: _Line, body: _Body) -> bool:
    """Whether it has a number, or only missing values where numbers belong."""
    if line.numeric:
        return True
    return all(_MISSING_VALUE.fullmatch(cell) for column, cell in enumerate(line.cells) if column in body.numeric)


def _left_out(skipped: Sequence[_Line], lines: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        f"line {line.index + 1} is taken for neither the header nor a row, and is left out: {lines[line.index][:60]!r}"
        for line in skipped[:_MAX_NOTES]
    )
