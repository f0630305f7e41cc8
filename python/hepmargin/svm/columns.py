"""Finds the named columns of a table: a data frame, a dict of arrays, a structured array or what uproot returns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.names import column_names, suggestion
from hepmargin.stats.columns import unmasked


def _names(table: Any) -> list[str] | None:
    names = column_names(table)
    return names if names and all(isinstance(name, str) for name in names) else None


def _numbers(table: Any, name: str) -> NDArray[np.float64]:
    column = table[name]
    try:
        # pandas's nullable types and NumPy's masked arrays mean "not measured" by other means than NaN.
        if hasattr(column, "isna"):
            column = column.to_numpy(dtype=np.float64, na_value=np.nan)
        elif hasattr(column, "layout"):
            column = column.to_numpy()
        values = np.asarray(unmasked(column)).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name} does not hold a fixed count of numbers per event ({error}).") from error
    if values.ndim not in (1, 2):
        raise InputError(f"Column {name} has {values.ndim} dimensions. Give one number or one array per event.")
    return values


def _expanded(table: Any, names: Sequence[str]) -> dict[str, NDArray[np.float64]]:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"The table has several columns named {repeated[0]}. Give each its own name.")
    columns = {}
    for name in names:
        values = _numbers(table, name)
        if values.ndim == 1:
            columns[name] = values
        else:
            columns.update({f"{name}[{index}]": values[:, index] for index in range(values.shape[1])})
    return columns


def element_names(expressions: Sequence[str]) -> list[str]:
    """TMVA gives every element of an array branch the same expression. This tells them apart: x[0], x[1], ..."""
    counts = Counter(expressions)
    return [
        f"{name}[{expressions[:k].count(name)}]" if counts[name] > 1 else name for k, name in enumerate(expressions)
    ]


def named_columns(table: Any, wanted: Sequence[str] | None = None) -> tuple[Any, list[str] | None]:
    """A table as a matrix, with its column names. Input without names comes back as it is, with None.

    With `wanted`, those columns are taken in that order, and the table may hold any others.
    """
    names = _names(table)
    if names is None:
        return unmasked(table), None
    if wanted is None:
        columns = _expanded(table, names)
        wanted = list(columns)
    else:
        branches = {*wanted, *(name.rpartition("[")[0] for name in wanted)}
        columns = _expanded(table, [name for name in names if name in branches])
    for name in wanted:
        if name not in columns:
            raise InputError(f"The table has no column {name}, which the model needs.{suggestion(name, names)}")
    if len({len(columns[name]) for name in wanted}) > 1:
        raise InputError("The table's columns differ in length.")
    return np.stack([columns[name] for name in wanted], axis=1), list(wanted)
