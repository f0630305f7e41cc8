"""Numbers as text files spell them: 1.5, 1,5, 1.5D+00, 1,234.5 and the like."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hepmargin.io.arrow import Array, from_numpy, matches, to_numpy

GAP = r"(?i:|na|n/a|#n/a|null|none)"

_LEADING = r"^[-+]?[1-9]\d{0,2}"
_PROBE = 32  # a cast that fails is slow, so each spelling is first tried on a few cells
_FORTRAN, _FORTRAN_WITH_COMMA = bytes.maketrans(b"dD", b"EE"), bytes.maketrans(b"dD,", b"EE.")


def _either_way(mark: str) -> str:
    """A number in which the mark may be decimal or may set off thousands."""
    return rf"{_LEADING}[{mark}]\d{{3}}$"


def _cast(cells: Array, kind: pa.DataType) -> Array | None:
    with suppress(pa.ArrowInvalid):
        cells[:_PROBE].cast(kind)
        return cells.cast(kind)
    return None


def _translated(cells: Array, table: bytes) -> Array:
    *others, data = cells.buffers()
    buffers = [*others, pa.py_buffer(data.to_pybytes().translate(table))]
    return pa.Array.from_buffers(cells.type, len(cells), buffers, offset=cells.offset)


def _replaced(cells: Array, where: str, pattern: str, replacement: str) -> Array:
    chosen = matches(cells, where)
    if not chosen.any():
        return cells
    return pc.if_else(from_numpy(chosen), pc.replace_substring_regex(cells, pattern, replacement), cells)


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    stated: bool = False  # by the user, so that the other mark surely sets off thousands

    @staticmethod
    def of(columns: Sequence[Array]) -> "Notation":
        """A decimal comma if more cells can only have that than can only have a point."""

        def votes(mark: str) -> int:
            pattern = rf"^[-+−]?[^{mark}a-zA-Z]*[{mark}]\d+([eEdD][-+]?\d+)?$"
            trimmed = map(pc.ascii_trim_whitespace, columns)
            return sum(int(np.sum(matches(cells, pattern) & ~matches(cells, _either_way(mark)))) for cells in trimmed)

        commas = votes(",")
        return Notation("," if commas and commas > votes(".") else ".")

    def typed(self, cells: Array) -> tuple[Array, Array | None]:
        """The cells as integers or floats, with their plain spelling, or else as the text that they are.

        They stay text where numbers would lose something: leading zeros, or the last digits of a long id.
        """
        found = self.floats(cells)
        if found is None:
            return cells, None
        values, spelled = found
        numbers = to_numpy(values)
        head = numbers[:_PROBE]
        if np.all((head == np.floor(head)) | np.isnan(head)) and matches(spelled, r"^[-+]?0\d+$").any():
            return cells, None
        for kind in pa.int64(), pa.uint64():
            if not spelled.null_count and (whole := _cast(spelled, kind)) is not None:
                return whole, spelled
        if np.fmax.reduce(np.abs(numbers), initial=0) >= 2**53 and matches(spelled, r"^[-+]?\d{16,}$").any():
            return cells, None
        return values, pc.coalesce(spelled, cells) if spelled.null_count else spelled  # a gap keeps its word

    def floats(self, cells: Array) -> tuple[Array, Array] | None:
        """The cells as floats, with their plain spelling. None if one is no number."""
        for tried, spelled in enumerate(self._spellings(cells)):
            if (values := _cast(spelled, pa.float64())) is not None:
                return values, spelled
            if not tried and len(cells) > _PROBE and self.floats(cells[:_PROBE]) is None:
                break
        return None

    def is_faulty(self, cells: Array) -> bool:
        """Whether most cells look like numbers, but not all are."""
        return bool(matches(cells, r"^\s*[-+−]?[\d.,]*\d([eEdD][-+]?\d+)?\s*$").mean() > 0.5) and not self.floats(cells)

    def first_fault(self, cells: Array) -> tuple[int, str]:
        """The row of the first cell that is no number, and what to say of it."""
        good, bad = 0, len(cells)
        while bad - good > 1:
            middle = (good + bad) // 2
            good, bad = (middle, bad) if self.floats(cells[good:middle]) else (good, middle)
        cell = cells[good].as_py().strip()
        if re.match(_either_way(self._thousands), cell):
            whole, fraction = cell.replace(self._thousands, ""), cell.replace(",", ".")
            return good, (
                f"{cell!r}, which may mean {fraction} or {whole}. "
                f"Give --decimal '{self._thousands}' for the first, or --decimal '{self.decimal}' for the second."
            )
        if re.fullmatch(r"[-+]?\d*,\d+", cell):
            return good, f"{cell!r}, but the decimal mark is a point. If it is a comma, give --decimal ','."
        return good, f"{cell[:40]!r}, which is not a number. Correct it, or leave the cell empty."

    @property
    def _thousands(self) -> str:
        return "," if self.decimal == "." else "."

    def _spellings(self, cells: Array) -> Iterator[Array]:
        """The cells with more and more of them rewritten, the cheap ways first."""
        if self.decimal == ".":
            yield cells
        cells = pc.utf8_trim_whitespace(cells)
        table = _FORTRAN if self.decimal == "." else _FORTRAN_WITH_COMMA
        if self.decimal == "." or b"." not in cells.buffers()[2].to_pybytes():
            yield _translated(cells, table)
        cells = pc.if_else(from_numpy(matches(cells, f"^{GAP}$")), pa.nulls(len(cells), cells.type), cells)
        cells = pc.replace_substring(cells, "−", "-")
        if not self.stated:
            cells = _replaced(cells, _either_way(self._thousands), "$", "?")
        marks = rf"[{self._thousands}' \xa0\x{{202f}}]"
        cells = _replaced(cells, rf"{_LEADING}({marks}\d{{3}})+([{self.decimal}]\d*)?$", marks, "")
        # Fortran drops the letter from an exponent of three digits.
        yield _replaced(_translated(cells, table), r"^[-+]?\d*\.\d+[-+]\d{3}$", r"([-+]\d{3})$", r"E\1")
