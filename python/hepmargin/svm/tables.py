"""Finds the named columns of a table: a data frame, a dict of arrays, a structured array or what uproot returns."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.expressions.expression import Expression, MissingColumn
from hepmargin.io.expressions.functions import RootVersion
from hepmargin.io.in_memory import evaluate
from hepmargin.io.names import column_names, repeated, suggestion
from hepmargin.stats.columns import Floats, unmasked


def named_columns(
    table: Any, wanted: Sequence[str] | None = None, root_version: RootVersion | None = None
) -> tuple[Any, list[str] | None]:
    """A table as a matrix, with its column names. Input without names comes back as it is, with None.

    With `wanted`, those columns are taken in that order, and the table may hold any others. One that it lacks may
    be an expression of its columns, which is computed as `Expression.bind` says.
    """
    names = column_names(table)
    if not names or not all(isinstance(name, str) for name in names):
        return unmasked(table), None
    if wanted is None:
        columns = _scalar_columns(table, names)
        wanted = list(columns)
    else:
        arrays = {name.rpartition("[")[0] for name in wanted}  # x[0] may be an item of the column x
        needed = [name for name in names if name in wanted or (name in arrays and _is_matrix(table[name]))]
        columns = _scalar_columns(table, needed)
    for name in wanted:
        if name not in columns:
            columns[name] = _computed(table, names, name, root_version)
    if len({len(columns[name]) for name in wanted}) > 1:
        raise InputError("The table's columns differ in length.")
    return np.stack([columns[name] for name in wanted], axis=1), list(wanted)


def as_records(matrix: Floats, names: Sequence[str]) -> NDArray[np.void]:
    """A table whose columns have names, and whose rows can be picked."""
    return np.rec.fromarrays(matrix.T, dtype=[(name, np.float64) for name in names])


def default_names(count: int) -> list[str]:
    """For the columns of a plain matrix."""
    return [f"x{index}" for index in range(count)]


def element_names(expressions: Sequence[str]) -> list[str]:
    """TMVA gives every element of an array branch the same expression. This tells them apart: x[0], x[1], ..."""
    arrays = set(repeated(expressions))
    next_index: Counter[str] = Counter()
    names = []
    for expression in expressions:
        names.append(f"{expression}[{next_index[expression]}]" if expression in arrays else expression)
        next_index[expression] += 1
    return names


def _is_matrix(column: Any) -> bool:
    return isinstance(column, np.ndarray) and column.ndim == 2


def _computed(table: Any, names: Sequence[str], text: str, root_version: RootVersion | None) -> Floats:
    """A variable that is no column of the table."""

    def lacking(name: str) -> InputError:
        return InputError(f"The table has no column {name}, which the model needs.{suggestion(name, names)}")

    if text.isidentifier():
        raise lacking(text)
    try:
        expression = Expression.bind(text, names, {}, root_version)
    except MissingColumn as missing:
        raise lacking(missing.args[0]) from None
    except InputError:  # it is no expression either, but a name such as "m [GeV]"
        raise lacking(text) from None
    return evaluate(table, expression).astype(np.float64)


def _scalar_columns(table: Any, names: Sequence[str]) -> dict[str, Floats]:
    """A column x of arrays becomes x[0], x[1], ..."""
    if twice := repeated(names):
        raise InputError(f"The table has several columns named {twice[0]}. Give each its own name.")
    columns = {}
    for name in names:
        values = numbers_in(table, name)
        if values.ndim == 1:
            columns[name] = values
        else:
            for index in range(values.shape[1]):
                columns[f"{name}[{index}]"] = values[:, index]
    return columns


def numbers_in(table: Any, name: str) -> Floats:
    """One column, with a number or a row of numbers for each event."""
    column = table[name]
    try:
        # pandas's nullable types and masked arrays mean "not measured" by other means than NaN.
        if hasattr(column, "isna"):  # pandas
            column = column.to_numpy(dtype=np.float64, na_value=np.nan)
        elif hasattr(column, "layout"):  # Awkward
            column = column.to_numpy()
        values = np.asarray(unmasked(column)).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {name} does not hold a fixed count of numbers per event ({error}).") from error
    if values.ndim not in (1, 2):
        raise InputError(f"Column {name} has {values.ndim} dimensions. Give one number or one array per event.")
    return values
