"""Reads the events of a training from a table: their variables, weights, ids and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import is_text, to_numpy
from hepmargin.io.chunk import Chunk
from hepmargin.io.expressions.expression import Expression, columns_of, evaluate_all
from hepmargin.io.table import Table
from hepmargin.io.tree_weight import TREE_WEIGHT
from hepmargin.stats.columns import Floats, Ids, id_column
from hepmargin.workflows.apply_model import Matrix, RowFault


class RoleColumns(NamedTuple):
    """The column or expression that has each role, if any does."""

    weight: str | None
    label: str | None
    event_id: str | None


@dataclass(frozen=True)
class Events:
    values: Matrix
    weights: Floats | None
    ids: Ids | None
    labels: NDArray[np.object_] | None  # each a float or a str

    def __len__(self) -> int:
        return len(self.values)

    @staticmethod
    def joined(parts: Sequence["Events"]) -> "Events":
        return Events(
            values=np.concatenate([part.values for part in parts]),
            weights=_joined_weights(parts),
            ids=_concatenated([part.ids for part in parts]),
            labels=_concatenated([part.labels for part in parts]),
        )


def read_events(table: Table, variable_texts: Sequence[str], roles: RoleColumns) -> list[Events]:
    """The events of each chunk."""
    if table.files.define:
        raise InputError("A weight file cannot hold definitions. Write a derived variable as 'NAME := EXPRESSION'.")
    variables = table.variables(variable_texts)
    weight, label, event_id = (table.expression(text) if text else None for text in roles)
    if table.has_tree_weights:
        weight = _times_tree_weight(table, weight)

    def events_in(chunk: Chunk) -> Events:
        values = evaluate_all(variables, chunk)
        if fault := first_infinite_value(values, variable_texts):
            raise fault.error(chunk)
        return Events(
            values,
            weights=_finite_numbers(chunk, weight).astype(np.float64) if weight else None,
            ids=ids_in(chunk, event_id) if event_id else None,
            labels=_labels(chunk, label) if label else None,
        )

    with_roles = [expression for expression in (weight, label, event_id) if expression]
    return list(table.map(events_in, columns_of([*variables, *with_roles])))


def read_ids(table: Table, text: str) -> list[Ids]:
    """The ids of each chunk."""
    expression = table.expression(text)
    return list(table.map(lambda chunk: ids_in(chunk, expression), columns_of([expression])))


def first_infinite_value(values: Matrix, variables: Sequence[str]) -> RowFault | None:
    if not np.isinf(values).any():
        return None
    row, column = np.argwhere(np.isinf(values))[0]
    reason = f"{variables[column]} is infinite. Leave such rows out with --cut, or make them NaN for 'not measured'."
    return RowFault(row, reason)


def _times_tree_weight(table: Table, weight: Expression | None) -> Expression:
    """As in TMVA, the weight of a whole tree multiplies that of each event."""
    of_tree = table.expression(TREE_WEIGHT)
    if weight is None:
        return of_tree
    return weight if TREE_WEIGHT in weight.columns else weight.times(of_tree)


def _joined_weights(parts: Sequence[Events]) -> Floats | None:
    """One class's trees may have a weight where the other's have none."""
    if all(part.weights is None for part in parts):
        return None
    return np.concatenate([np.ones(len(part)) if part.weights is None else part.weights for part in parts])


def _finite_numbers(chunk: Chunk, expression: Expression) -> NDArray[Any]:
    values = expression(chunk)
    _require_in_every_row(chunk, expression, np.isfinite(values))
    return values


def ids_in(chunk: Chunk, expression: Expression) -> Ids:
    if not len(chunk):
        return np.empty(0, np.uint64)
    return id_column(_finite_numbers(chunk, expression))


def _labels(chunk: Chunk, expression: Expression) -> NDArray[np.object_]:
    if not expression.column or not is_text(chunk.columns[expression.column].type):
        return _finite_numbers(chunk, expression).astype(np.float64).astype(object)
    cells = pc.utf8_trim_whitespace(chunk.columns[expression.column])
    _require_in_every_row(chunk, expression, to_numpy(pc.utf8_length(cells)) > 0)
    return np.array(cells.to_pylist(), object)


def _require_in_every_row(chunk: Chunk, expression: Expression, has_value: NDArray[np.bool_]) -> None:
    if not has_value.all():
        row = np.flatnonzero(~has_value)[0]
        raise InputError(f"{chunk.place(row)}: {expression.text} has no usable value. Correct it, or give a --cut.")


def _concatenated(columns: Sequence[Any]) -> Any:
    return None if columns[0] is None else np.concatenate(columns)
