"""Finds the event ids that a k-fold model goes by."""

from typing import Any

from numpy.typing import ArrayLike

from hepmargin.errors import InputError
from hepmargin.io.expressions.expression import Expression, MissingColumn
from hepmargin.io.in_memory import evaluate
from hepmargin.io.names import column_names
from hepmargin.stats.columns import Ids, id_column


def ids_for(table: Any, event_id: str | ArrayLike | None, needed: str | None) -> Ids:
    """From `event_id`, which holds the ids or names their column, or else from the column that the model has `needed`.

    They are empty if there is neither.
    """
    name = needed if event_id is None else event_id
    if not isinstance(name, str):
        return id_column(event_id)
    names = column_names(table) or []
    if name in names:
        values = table[name]
    else:
        try:
            values = evaluate(table, Expression.bind(name, [str(each) for each in names], {}, root_version=None))
        except (InputError, MissingColumn):
            raise InputError(
                f"The folds go by the event id {name}, and no event is scored without it. "
                "Give a table with that column, or pass the ids as event_id."
            ) from None
    return id_column(values if len(values) else None)
