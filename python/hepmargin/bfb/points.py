"""Points in coupling space as users give them: arrays, or tables with named columns, at any positive scale."""

import difflib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Floats, Integers, dot, unit
from hepmargin.errors import InputError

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
        finite = np.isfinite(values)
        for k in np.flatnonzero(~finite.all(axis=1) | ~values.any(axis=1))[:1]:
            row, column = np.arange(self._length)[rows][positions[k]], int(np.argmin(finite[k]))
            if finite[k].all():
                raise InputError(f"Row {row} has all couplings zero, so it has no quartic potential. Leave it out.")
            raise InputError(
                f"Row {row} has {self._couplings[column]} = {values[k, column]}. Couplings must be finite."
            )


def coupling_index(name: str, couplings: Sequence[str]) -> int:
    if name not in couplings:
        raise InputError(f"There is no coupling {name!r}. The couplings are {', '.join(couplings)}.")
    return couplings.index(name)


def _column_names(points: PointsLike) -> list[Any] | None:
    if isinstance(points, Mapping):
        return list(points)
    if isinstance(points, np.ndarray):
        return list(points.dtype.names) if points.dtype.names else None
    for attribute in ("column_names", "columns", "fields"):  # Arrow, pandas, Awkward
        names = list(getattr(points, attribute, ()))
        if any(isinstance(name, str) for name in names):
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
    spare = [name for name in names if name not in couplings]
    found = [name for name in names if name == coupling]
    found = found or [name for name in spare if str(name).strip().casefold() == coupling.casefold()]
    if len(found) > 1:
        raise InputError(f"The columns {found} all match the coupling {coupling}. Keep one.")
    if not found:
        close = difflib.get_close_matches(coupling, [str(name) for name in spare], n=1, cutoff=0.4)
        hint = f" Is it {close[0]!r}?" if close else ""
        raise InputError(f"The column {coupling} is missing.{hint} The couplings are {', '.join(couplings)}.")
    return found[0]
