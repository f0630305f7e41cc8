"""Numbers as text files spell them: 1.5, 1,5, 1.5D+00, 1,234.5 and the like."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hepmargin.io.arrow import Array, matches, to_numpy

MISSING_VALUE = r"(?i:|na|n/a|#n/a|null|none)"

_FIRST_GROUP = r"^[-+]?[1-9]\d{0,2}"  # the digits before the first mark that sets off thousands
_LOOKS_LIKE_A_NUMBER = r"^\s*[-+−]?[\d.,]*\d([eEdD][-+]?\d+)?\s*$"
_TRIAL_CELLS = 32  # a cast that fails is slow, so each spelling is first tried on a few cells
_FORTRAN_EXPONENT = bytes.maketrans(b"dD", b"EE")
_FORTRAN_EXPONENT_AND_COMMA = bytes.maketrans(b"dD,", b"EE.")


class Parsed(NamedTuple):
    values: Array
    spelled: Array  # the same as text, with the file's digits but with a decimal point and no other marks


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    stated: bool = False  # by the user, so that the other mark surely sets off thousands

    @staticmethod
    def of(columns: Sequence[Array]) -> "Notation":
        """A decimal comma if more cells can only have that than can only have a point."""
        commas = _count_decimal_marks(columns, ",")
        if commas > 0 and commas > _count_decimal_marks(columns, "."):
            return Notation(",")
        return Notation(".")

    def numbers(self, cells: Array) -> Parsed | None:
        """The cells as integers, or else as floats. None if they are to stay text.

        They also stay text where numbers would lose something: leading zeros, or the last digits of a long id.
        """
        parsed = self.floats(cells)
        if parsed is None or _has_leading_zeros(parsed):
            return None
        if parsed.spelled.null_count == 0:
            for kind in pa.int64(), pa.uint64():
                integers = _try_cast(parsed.spelled, kind)
                if integers is not None:
                    return Parsed(integers, parsed.spelled)
        if _rounds_long_integers(parsed):
            return None
        if parsed.spelled.null_count:  # a missing value keeps its word
            return Parsed(parsed.values, pc.coalesce(parsed.spelled, cells))
        return parsed

    def floats(self, cells: Array) -> Parsed | None:
        """The cells as floats. None if one is no number."""
        for attempt, spelled in enumerate(self._spellings(cells)):
            values = _try_cast(spelled, pa.float64())
            if values is not None:
                return Parsed(values, spelled)
            # Before rewriting a whole column, see whether that helps its first cells.
            if attempt == 0 and len(cells) > _TRIAL_CELLS and self.floats(cells[:_TRIAL_CELLS]) is None:
                return None
        return None

    def is_mostly_numbers(self, cells: Array) -> bool:
        """Whether most cells look like numbers, but not all are."""
        return bool(matches(cells, _LOOKS_LIKE_A_NUMBER).mean() > 0.5) and self.floats(cells) is None

    def first_fault(self, cells: Array) -> tuple[int, str]:
        """The row of the first cell that is no number, found by bisection, and what to say of it."""
        start, end = 0, len(cells)
        while end - start > 1:
            middle = (start + end) // 2
            if self.floats(cells[start:middle]) is None:
                end = middle
            else:
                start = middle
        return start, self._describe_fault(cells[start].as_py().strip())

    def _describe_fault(self, cell: str) -> str:
        if re.match(_ambiguous(self._thousands), cell):
            fraction = cell.replace(",", ".")
            whole = cell.replace(self._thousands, "")
            return (
                f"{cell!r}, which may mean {fraction} or {whole}. "
                f"Give --decimal '{self._thousands}' for the first, or --decimal '{self.decimal}' for the second."
            )
        if re.fullmatch(r"[-+]?\d*,\d+", cell):
            return f"{cell!r}, but the decimal mark is a point. If it is a comma, give --decimal ','."
        return f"{cell[:40]!r}, which is not a number. Correct it, or leave the cell empty."

    @property
    def _thousands(self) -> str:
        return "," if self.decimal == "." else "."

    def _spellings(self, cells: Array) -> Iterator[Array]:
        """The cells with more and more of them rewritten, the cheap ways first."""
        has_point = self.decimal == "."
        if has_point:
            yield cells

        cells = pc.utf8_trim_whitespace(cells)
        translation = _FORTRAN_EXPONENT if has_point else _FORTRAN_EXPONENT_AND_COMMA
        if has_point or b"." not in cells.buffers()[-1].to_pybytes():
            yield _translated(cells, translation)

        cells = pc.if_else(matches(cells, f"^{MISSING_VALUE}$"), pa.scalar(None, cells.type), cells)
        cells = pc.replace_substring(cells, "−", "-")
        cells = _translated(self._without_thousands(cells), translation)
        # Fortran drops the letter from an exponent of three digits.
        yield _replaced(cells, where=r"^[-+]?\d*\.\d+[-+]\d{3}$", old=r"([-+]\d{3})$", new=r"E\1")

    def _without_thousands(self, cells: Array) -> Array:
        if not self.stated:  # the question mark keeps an ambiguous cell from being read as a number
            cells = _replaced(cells, where=_ambiguous(self._thousands), old="$", new="?")
        mark = rf"[{self._thousands}' \xa0\x{{202f}}]"
        grouped = rf"{_FIRST_GROUP}({mark}\d{{3}})+([{self.decimal}]\d*)?$"
        return _replaced(cells, where=grouped, old=mark, new="")


def _ambiguous(mark: str) -> str:
    """The pattern of a number in which the mark may be decimal or may set off thousands."""
    return rf"{_FIRST_GROUP}[{mark}]\d{{3}}$"


def _count_decimal_marks(columns: Sequence[Array], mark: str) -> int:
    """The number of cells in which the mark can only be decimal."""
    with_fraction = rf"^[-+−]?[^{mark}a-zA-Z]*[{mark}]\d+([eEdD][-+]?\d+)?$"
    count = 0
    for column in columns:
        cells = pc.ascii_trim_whitespace(column)
        count += int(np.sum(matches(cells, with_fraction) & ~matches(cells, _ambiguous(mark))))
    return count


def _has_leading_zeros(parsed: Parsed) -> bool:
    first = to_numpy(parsed.values[:_TRIAL_CELLS])
    may_be_integers = np.all((first == np.floor(first)) | np.isnan(first))
    return bool(may_be_integers and matches(parsed.spelled, r"^[-+]?0\d+$").any())


def _rounds_long_integers(parsed: Parsed) -> bool:
    largest = np.fmax.reduce(np.abs(to_numpy(parsed.values)), initial=0)
    return bool(largest >= 2**53 and matches(parsed.spelled, r"^[-+]?\d{16,}$").any())


def _try_cast(cells: Array, kind: pa.DataType) -> Array | None:
    try:
        cells[:_TRIAL_CELLS].cast(kind)
        return cells.cast(kind)
    except pa.ArrowInvalid:
        return None


def _translated(cells: Array, translation: bytes) -> Array:
    """`bytes.translate` on all the cells at once."""
    validity, offsets, data = cells.buffers()
    buffers = [validity, offsets, pa.py_buffer(data.to_pybytes().translate(translation))]
    return pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)


def _replaced(cells: Array, *, where: str, old: str, new: str) -> Array:
    """Replaces the pattern `old` in the cells that match the pattern `where`."""
    chosen = matches(cells, where)
    if not chosen.any():
        return cells
    return pc.if_else(chosen, pc.replace_substring_regex(cells, old, new), cells)
