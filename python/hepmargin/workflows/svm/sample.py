"""Makes a training sample from files: which events are signal, and which columns are variables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.expressions.expression import columns_of
from hepmargin.io.inputs import Inputs
from hepmargin.io.names import listed, suggestion
from hepmargin.io.table import Table
from hepmargin.runtime.files import file_identity
from hepmargin.stats.columns import Floats, Ids
from hepmargin.workflows.apply_model import Matrix
from hepmargin.workflows.svm.event_number import find_event_number
from hepmargin.workflows.svm.events import Events, RoleColumns, read_events
from hepmargin.workflows.svm.variables import (
    WEIGHT_ROLE,
    Variable,
    check_variables,
    default_variables,
    separates_classes,
    text_for_weight_file,
    why_not_a_measurement,
)

NO_EVENT_ID = "none"

_MAX_LABELS_TO_SUGGEST_FROM = 1000


@dataclass
class TrainingSample:
    variables: list[str]  # expressions as a weight file holds them, without blanks
    titles: list[str]
    events: Matrix
    is_signal: NDArray[np.bool_]
    weights: Floats | None
    ids: Ids | None
    id_name: str | None
    notes: list[str]


def read_sample(
    groups: Sequence[Inputs], roles: RoleColumns, signal: object, named: Sequence[str] | None, exclude: Sequence[str]
) -> TrainingSample:
    """`groups` is one set of files with a label, or else the signal's files and the background's.

    `named` has the user's variables, if any. Otherwise they are chosen here, as is the event id if none is given.
    """
    tables = [Table(group) for group in groups]
    if len(tables) == 2:
        _require_different_events(*tables)
    first = tables[0]
    notes = [note for table in tables for note in table.notes]

    if roles.event_id is None:
        found, remarks = find_event_number(tables, taken=_columns_with_roles(first, roles))
        roles = roles._replace(event_id=found)
        notes += remarks
    elif roles.event_id.lower() == NO_EVENT_ID:
        roles = roles._replace(event_id=None)

    variables, left_out = _candidates(tables, roles, named, exclude)
    texts = [variable.text for variable in variables]
    expressions = first.variables(texts)
    check_variables(variables, expressions, first.expression(roles.label).column if roles.label else None)

    chunks_by_table = [read_events(table, texts, roles) for table in tables]
    notes += [note for table in tables for note in table.notes_on_comments()]
    events = Events.joined([chunk for chunks in chunks_by_table for chunk in chunks])
    if events.labels is None:
        signal_events = sum(len(chunk) for chunk in chunks_by_table[0])
        is_signal = np.arange(len(events)) < signal_events
    else:
        is_signal = _find_signal(events.labels, str(roles.label), signal, notes)
    if is_signal.all() or not is_signal.any():
        after = " after the cut" if first.files.cut else ""
        raise InputError(f"There are {is_signal.sum()} signal and {(~is_signal).sum()} background events{after}.")

    if named is None:
        for variable, values in zip(variables, events.values.T, strict=True):
            if reason := why_not_a_measurement(values, is_signal):
                left_out[variable.title] = reason
    notes += _notes_on_left_out(left_out, is_weighted=bool(roles.weight))
    kept = [index for index, variable in enumerate(variables) if variable.title not in left_out]
    if not kept:
        raise InputError(f"There is no variable to train on. Name some with --variables. {' '.join(notes)}")
    for index in kept:
        if separates_classes(events.values[:, index], is_signal):
            title = variables[index].title
            notes.append(f"{title} alone separates the classes completely. Check that it does not give the label away.")

    return TrainingSample(
        variables=[text_for_weight_file(expressions[index], first) for index in kept],
        titles=[variables[index].title for index in kept],
        events=events.values[:, kept],
        is_signal=is_signal,
        weights=events.weights,
        ids=events.ids,
        id_name=roles.event_id and (first.expression(roles.event_id).column or roles.event_id),
        notes=notes,
    )


def _require_different_events(signal: Table, background: Table) -> None:
    """One tree may give both classes only if each has a cut of its own."""
    if signal.files.cut != background.files.cut:
        return

    def trees(table: Table) -> dict[object, Path]:
        places = zip(table.locations, table.sources, strict=True)
        return {
            (file_identity(location.path), source.tree.partition(";")[0]): location.path for location, source in places
        }

    of_signal = trees(signal)
    for tree, path in trees(background).items():
        if tree in of_signal:
            raise InputError(
                f"{path} is given as both signal and background. Give each class its own files or trees, "
                "or tell them apart with --label and --signal."
            )


def _columns_with_roles(table: Table, roles: RoleColumns) -> list[str]:
    return columns_of(table.expression(text) for text in roles if text)


def _candidates(
    tables: Sequence[Table], roles: RoleColumns, named: Sequence[str] | None, exclude: Sequence[str]
) -> tuple[list[Variable], dict[str, str]]:
    """The variables to read, and the reason for each column that the default choice leaves out."""
    first = tables[0]
    with_roles = _columns_with_roles(first, roles)
    if named is None:
        excluded = [first.column(name) for name in exclude]
        return default_variables(tables, taken={*with_roles, *excluded})
    if exclude:
        raise InputError("--exclude is for the default choice of variables. With --variables, name only those to use.")
    if isinstance(named, str):
        named = [named]
    return [Variable.parse(text, first.names) for text in named], {}


def _notes_on_left_out(left_out: dict[str, str], is_weighted: bool) -> list[str]:
    notes = []
    if left_out:
        reasons = listed(f"{name} ({reason})" for name, reason in left_out.items())
        notes.append(f"These columns are not taken as variables: {reasons}. To choose, give --variables.")
    if WEIGHT_ROLE in left_out.values() and not is_weighted:
        notes.append("The events are not weighted. To weight them, give --weight COLUMN.")
    return notes


def _find_signal(labels: NDArray[np.object_], column: str, signal: object, notes: list[str]) -> NDArray[np.bool_]:
    """Which events have the signal's label. If a class has several labels, that is added to the `notes`."""
    distinct = list(dict.fromkeys(labels.tolist()))
    of_signal = []
    for wanted in signal if isinstance(signal, list | tuple) else [signal]:
        matching = [label for label in distinct if _meaning(label) == _meaning(wanted)]
        if distinct and not matching:
            names = [_label_text(label) for label in distinct]
            hint = suggestion(str(wanted), names[:_MAX_LABELS_TO_SUGGEST_FROM])
            raise InputError(f"No event has {column} = {wanted}.{hint} Its values are {listed(names)}.")
        of_signal += matching
    signal_names = [_label_text(label) for label in distinct if label in of_signal]
    background_names = [_label_text(label) for label in distinct if label not in of_signal]
    if len(signal_names) > 1:
        notes.append(f"The signal is every event whose {column} is one of {listed(signal_names)}.")
    if len(background_names) > 1:
        notes.append(f"The background is every event whose {column} is one of {listed(background_names)}.")
    return np.isin(labels, np.array(of_signal, object))


def _meaning(label: object) -> str | float:
    """1, 1.0, "1" and "True" are one label, and so are "S" and "s"."""
    text = str(label).strip().casefold()
    if text in ("true", "false"):
        return float(text == "true")
    try:
        return float(text)
    except ValueError:
        return text


def _label_text(label: str | float) -> str:
    return f"{label:g}" if isinstance(label, float) else label
