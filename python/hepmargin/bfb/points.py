"""Points in coupling space as users give them: arrays, or tables with named columns, at any positive scale."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, Integers, dot, unit
from hepmargin.errors import InputError
from hepmargin.io.names import column_names, find_name, suggestion

type PointsLike = Any  # (n, couplings) numbers, a dict of columns, or a pandas, Arrow, Awkward or record table
type Rows = slice | Integers


class Points:
    """A view of the user's points, converted and checked a slice at a time so that nothing large is copied."""

    def __init__(self, points: PointsLike, couplings: Sequence[str]) -> None:
        self._couplings = couplings
        names = _column_names(points)
        if names is None:
            array = _matrix(points, couplings)
            self._length = len(array)
            self._rows: Callable[[Rows], Floats] = lambda rows: array[rows]
        else:
            columns = _columns(points, names, couplings)
            self._length = len(columns[0])
            self._rows = lambda rows: np.stack([column[rows] for column in columns], axis=1)

    def __len__(self) -> int:
        return self._length

    def given(self, rows: Rows = slice(None)) -> Floats:
        """The rows at the user's scale."""
        values = np.asarray(self._rows(rows), dtype=np.float64)
        self._require_usable(values, np.arange(len(values)), rows)
        return values

    def unit(self, rows: Rows = slice(None)) -> Floats:
        """The rows at length one."""
        values = np.asarray(self._rows(rows), dtype=np.float64)
        with np.errstate(all="ignore"):
            squares = dot(values, values)
            result = values / np.sqrt(squares)[:, None]
        extreme = np.flatnonzero(~((squares > 1e-200) & (squares < 1e200)))
        if len(extreme):
            self._require_usable(values[extreme], extreme, rows)
            result[extreme] = unit(values[extreme] / np.abs(values[extreme]).max(axis=1, keepdims=True))
        return result

    def _require_usable(self, values: Floats, positions: Integers, rows: Rows) -> None:
        for k in np.flatnonzero(~usable(values))[:1]:
            raise InputError(
                f"Row {np.arange(self._length)[rows][positions[k]]} has {fault(values[k], self._couplings)}"
            )


def usable(values: Floats) -> Booleans:
    """The rows that are finite, and not all zero."""
    with np.errstate(all="ignore"):
        squares = dot(values, values)
    found: Booleans = (squares > 0) & (squares < np.inf)
    rest = values[~found]
    found[~found] = np.isfinite(rest).all(axis=1) & rest.any(axis=1)
    return found


def fault(point: Floats, couplings: Sequence[str]) -> str:
    """What a row that is not usable has."""
    for column in np.flatnonzero(~np.isfinite(point))[:1]:
        return f"{couplings[column]} = {point[column]}. Couplings must be finite."
    return "all couplings zero, so it has no quartic potential. Leave it out."


def coupling_index(name: str, couplings: Sequence[str]) -> int:
    if (found := find_name(str(name), couplings)) is None:
        raise InputError(f"There is no coupling {name!r}. The couplings are {', '.join(couplings)}.")
    return couplings.index(found)


def _column_names(points: PointsLike) -> list[Any] | None:
    if (names := column_names(points)) is not None:
        return names
    if isinstance(points, list | tuple) or not hasattr(points, "keys"):
        return None
    return [name for name in points.keys() if isinstance(name, str)] or None  # noqa: SIM118 (a pandas row)


def _numbers(values: Any, what: str) -> Floats:
    if np.ma.is_masked(values):
        values = np.ma.filled(values.astype(float), np.nan)
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise InputError(f"{what} holds complex numbers. Give real and imaginary parts as separate couplings.")
        return array if array.dtype.kind in "fiu" else array.astype(np.float64)
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must hold numbers: {error}.") from None


def _matrix(points: PointsLike, couplings: Sequence[str]) -> Floats:
    array = _numbers(points, "The array of points")
    if array.ndim == 1:
        array = array.reshape(-1, len(array) or len(couplings))
    if array.ndim != 2 or array.shape[1] != len(couplings):
        raise InputError(
            f"The points have shape {array.shape}, but there must be {len(couplings)} columns: {', '.join(couplings)}."
        )
    return array


def _columns(table: PointsLike, names: list[Any], couplings: Sequence[str]) -> list[Floats]:
    """The column of each coupling. A single number stands for a coupling that is held fixed."""
    columns = [_numbers(table[_match(name, names, couplings)], f"The column {name}") for name in couplings]
    length = next((len(column) for column in columns if column.ndim), 1)
    for name, column in zip(couplings, columns, strict=True):
        if column.shape not in ((), (length,)):
            raise InputError(f"The column {name} has shape {column.shape}, but the table has {length} rows.")
    return [np.broadcast_to(column, length) for column in columns]


def _match(coupling: str, names: list[Any], couplings: Sequence[str]) -> Any:
    spare = [name for name in names if isinstance(name, str) and (name == coupling or name not in couplings)]
    if (found := find_name(coupling, spare)) is None:
        hint = suggestion(coupling, spare)
        raise InputError(f"The column {coupling} is missing.{hint} The couplings are {', '.join(couplings)}.")
    return found
