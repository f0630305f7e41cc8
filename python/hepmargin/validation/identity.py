"""How validation tells one event from another: by its id, or else by its variables."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hepmargin.errors import InputError
from hepmargin.io.names import column_names, suggestion
from hepmargin.stats.columns import Floats, Ids, id_column, unmasked
from hepmargin.svm.tables import numbers_in

DEFAULT_ID_NAME = "event_id"
_SPARSE_PROJECTIONS = 4


def take_ids(X: Any, event_id: str | ArrayLike | None) -> tuple[Any, Ids, str]:
    """The variables, the ids, and the id's name. If `event_id` names a column of X, that is no variable."""
    if not isinstance(event_id, str):
        name = getattr(event_id, "name", None)
        return X, id_column(event_id), name if isinstance(name, str) and name else DEFAULT_ID_NAME
    names = names_of(X) or []
    if event_id not in names:
        raise InputError(f"X has no column {event_id} to take the event ids from.{suggestion(event_id, names)}")
    return with_columns(X, [name for name in names if name != event_id]), id_column(X[event_id]), event_id


def names_of(X: Any) -> list[str] | None:
    """Those of its columns, if all have one."""
    names = column_names(X)
    return names if names and all(isinstance(name, str) for name in names) else None


def with_columns(table: Any, names: Sequence[str]) -> Any:
    """A table of these columns alone, in this order. A data frame or a structured array stays one."""
    if hasattr(table, "iloc") or isinstance(table, np.ndarray):
        return table[list(names)]
    if hasattr(type(table), "select"):  # Arrow and Polars
        return table.select(list(names))
    return {name: table[name] for name in names}


def as_numbers(X: Any) -> Floats:
    """A matrix whose rows are equal where those of X are. For an SVM's input it is the variables themselves."""
    if sparse.issparse(X):
        return X @ np.random.default_rng(0).normal(size=(X.shape[1], _SPARSE_PROJECTIONS))
    if names := names_of(X):
        return np.ascontiguousarray(np.column_stack([_column_as_numbers(X, name) for name in names]))
    try:
        matrix = np.asarray(unmasked(X), np.float64)
    except (TypeError, ValueError):
        matrix = _checksums(X)
    return np.ascontiguousarray(matrix.reshape(len(matrix), int(np.prod(matrix.shape[1:]))))


def _column_as_numbers(table: Any, name: str) -> Floats:
    try:
        return numbers_in(table, name)
    except InputError:
        return _checksums(table[name])


def _checksums(cells: Any) -> Floats:
    """A number for each text, or other object."""
    objects = np.asarray(cells, object)
    sums = [zlib.crc32(str(cell).encode(errors="replace")) for cell in objects.flat]
    return np.array(sums, np.float64).reshape(objects.shape)
