"""Points in coupling space as users give them: arrays, or tables with named columns, at any positive scale."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, Integers, dot, unit
from hepmargin.errors import InputError
from hepmargin.io.names import column_names, find_name, suggestion

type PointsLike = Any  # (n, couplings) numbers, a dict of columns, or a pandas, Arrow, Awkward or record table
type Rows = slice | Integers

# A squared length within this range has neither overflowed nor lost digits to underflow.
_LEAST_SAFE_SQUARE = 1e-200
_MOST_SAFE_SQUARE = 1e200


class Points:
    """A view of the user's points, converted and checked a slice at a time so that nothing large is copied."""

    def __init__(self, points: PointsLike, couplings: Sequence[str]) -> None:
        self.couplings = couplings
        self._source: Floats | list[Floats]  # a matrix, or a column for each coupling
        names = _column_names(points)
        if names is None:
            self._source = _matrix(points, couplings)
            self._length = len(self._source)
        else:
            self._source = _columns(points, names, couplings)
            self._length = len(self._source[0])

    def __len__(self) -> int:
        return self._length

    def given(self, rows: Rows = slice(None)) -> Floats:
        """The rows at the user's scale."""
        values = self._read(rows)
        self._require_usable(values, np.arange(len(values)), rows)
        return values

    def unit(self, rows: Rows = slice(None)) -> Floats:
        """The rows, normalised to length one."""
        values = self._read(rows)
        with np.errstate(all="ignore"):
            squares = dot(values, values)
            result = values / np.sqrt(squares)[:, None]
        safe = (squares > _LEAST_SAFE_SQUARE) & (squares < _MOST_SAFE_SQUARE)
        extreme = np.flatnonzero(~safe)
        if len(extreme):
            self._require_usable(values[extreme], extreme, rows)
            largest = np.abs(values[extreme]).max(axis=1, keepdims=True)
            result[extreme] = unit(values[extreme] / largest)
        return result

    def _read(self, rows: Rows) -> Floats:
        if isinstance(self._source, list):
            values = np.stack([column[rows] for column in self._source], axis=1)
        else:
            values = self._source[rows]
        return np.asarray(values, dtype=np.float64)

    def _require_usable(self, values: Floats, positions: Integers, rows: Rows) -> None:
        """`values` are at these `positions` within `rows`. The error counts rows as the user's table does."""
        unusable = np.flatnonzero(~usable(values))
        if len(unusable):
            first = unusable[0]
            row_numbers = np.arange(self._length)[rows]
            raise InputError(f"Row {row_numbers[positions[first]]} has {fault(values[first], self.couplings)}")


def usable(values: Floats) -> Booleans:
    """Whether each row is finite, and not all zero."""
    with np.errstate(all="ignore"):
        squares = dot(values, values)
    result: Booleans = (squares > 0) & (squares < np.inf)
    # That settles nearly all rows. The square of the others may only have overflowed or underflowed.
    others = values[~result]
    result[~result] = np.isfinite(others).all(axis=1) & others.any(axis=1)
    return result


def fault(point: Floats, couplings: Sequence[str]) -> str:
    """Why a point is not usable, as the end of a sentence that begins "Row 3 has"."""
    for name, value in zip(couplings, point, strict=True):
        if not np.isfinite(value):
            return f"{name} = {value}. Couplings must be finite."
    return "all couplings zero, so it has no quartic potential. Leave it out."


def coupling_index(name: str, couplings: Sequence[str]) -> int:
    found = find_name(str(name), couplings)
    if found is None:
        raise InputError(f"There is no coupling {name!r}. The couplings are {', '.join(couplings)}.")
    return couplings.index(found)


def _column_names(points: PointsLike) -> list[Any] | None:
    """The names of a table's columns, or None for a plain array."""
    names = column_names(points)
    if names is not None:
        return names
    if isinstance(points, list | tuple) or not hasattr(points, "keys"):
        return None
    keys = points.keys()  # of one row of a pandas table, for example
    return [key for key in keys if isinstance(key, str)] or None


def _numbers(values: Any, what: str) -> Floats:
    """An array of real numbers, copied only if it must be. A masked value becomes NaN."""
    if np.ma.is_masked(values):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "fiuc":  # neither floating, integer, unsigned nor complex
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold numbers: {error}.") from None
    if np.iscomplexobj(array):
        raise InputError(f"{what} holds complex numbers. Give real and imaginary parts as separate couplings.")
    return array


def _matrix(points: PointsLike, couplings: Sequence[str]) -> Floats:
    array = _numbers(points, "The array of points")
    if array.shape == (0,):
        array = array.reshape(0, len(couplings))
    elif array.ndim == 1:
        array = array[None]
    if array.ndim != 2 or array.shape[1] != len(couplings):
        raise InputError(
            f"The points have shape {array.shape}, but there must be {len(couplings)} columns: {', '.join(couplings)}."
        )
    return array


def _columns(table: PointsLike, names: list[Any], couplings: Sequence[str]) -> list[Floats]:
    """The column of each coupling. A single number stands for a coupling that is held fixed."""
    columns = []
    for coupling in couplings:
        name = _matching_name(coupling, names, couplings)
        columns.append(_numbers(table[name], f"The column {coupling}"))
    lengths = [len(column) for column in columns if column.ndim > 0]
    length = lengths[0] if lengths else 1
    for coupling, column in zip(couplings, columns, strict=True):
        if column.ndim > 0 and column.shape != (length,):
            raise InputError(f"The column {coupling} has shape {column.shape}, but the table has {length} rows.")
    return [np.broadcast_to(column, length) for column in columns]


def _matching_name(coupling: str, names: list[Any], couplings: Sequence[str]) -> str:
    """Letter case may differ, but a column that has the exact name of another coupling belongs to that one."""
    other_couplings = set(couplings) - {coupling}
    candidates = [name for name in names if isinstance(name, str) and name not in other_couplings]
    found = find_name(coupling, candidates)
    if found is None:
        hint = suggestion(coupling, candidates)
        raise InputError(f"The column {coupling} is missing.{hint} The couplings are {', '.join(couplings)}.")
    return found
