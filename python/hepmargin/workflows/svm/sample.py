"""Reads training events from files, and chooses their variables if the user did not."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import is_number, is_text, to_numpy
from hepmargin.io.chunk import FAULTY, Chunk
from hepmargin.io.expressions.expression import Expression
from hepmargin.io.inputs import Inputs, Table, matrix
from hepmargin.io.names import folded, listed, suggestion
from hepmargin.stats.columns import id_column
from hepmargin.workflows.apply_model import Matrix
from hepmargin.workflows.svm.application import infinite_value

# What a column's name says that it is, in small letters and without separators.
_NOT_VARIABLES = {
    "an id": r"(event|evt|ev|run|lumi|lumiblock|luminosityblock|entry|row|point|sample|channel|mcchannel)"
    r"(id|idx|index|no|nr|num|number)?|id|idx|index|indexlevel\d+|dsid|fold|unnamed\d+",
    "a weight": r".*(weight|wgt).*|(evt?|event|mc|gen)?(w|wt)|xsec(tion)?",
    "a label": r".*label|(true|truth)?(class|classid|target|type|truth)|(is)?(signal|sig|background|bkg)",
}


@dataclass
class Sample:
    variables: list[str]  # expressions as a weight file holds them, without blanks
    titles: list[str]
    events: Matrix
    is_signal: NDArray[np.bool_]
    weights: NDArray[np.float64] | None
    ids: NDArray[Any] | None
    notes: list[str] = field(default_factory=list)


def read_sample(
    groups: Sequence[Inputs],
    label: str | None,
    signal: object,
    variables: Sequence[str] | None,
    exclude: Sequence[str],
    weight: str | None,
    event_id: str | None,
) -> Sample:
    """`groups` is one set of files with a `label`, or else the signal's files and the background's."""
    tables = [Table(group) for group in groups]
    notes = [note for table in tables for note in table.notes]
    roles = {"weight": weight, "label": label, "event id": event_id}
    used = {role: tables[0].expression(text) for role, text in roles.items() if text}
    left_out: dict[str, str] = {}
    if variables is None:
        titles = texts = _candidates(tables, used, exclude, left_out)
    elif exclude:
        raise InputError("--exclude is for the default choice of variables. With --variables, name only those to use.")
    else:
        pairs = [text.rpartition(":=") for text in ([variables] if isinstance(variables, str) else variables)]
        titles, texts = [(title or text).strip() for title, _, text in pairs], [text.strip() for *_, text in pairs]
    bound = tables[0].variables(texts)
    _check_roles(bound, titles, used)

    parts = [_read(table, texts, roles) for table in tables]
    events, weights, ids, labels = (_joined([chunk[k] for part in parts for chunk in part]) for k in range(4))
    if label:
        is_signal = _is_signal(labels, label, signal, notes)
    else:
        is_signal = np.arange(len(events)) < sum(len(chunk[0]) for chunk in parts[0])
    if is_signal.all() or not is_signal.any():
        after = " after the cut" * bool(tables[0].files.cut)
        raise InputError(f"There are {is_signal.sum()} signal and {(~is_signal).sum()} background events{after}.")

    if variables is None:
        left_out |= _giveaways(titles, events, is_signal)
    kept = [k for k, title in enumerate(titles) if title not in left_out]
    if left_out:
        reasons = listed(f"{name} ({reason})" for name, reason in left_out.items())
        notes.append(f"These columns are not taken as variables: {reasons}. To choose, give --variables.")
    if not weight and "a weight" in left_out.values():
        notes.append("The events are not weighted. To weight them, give --weight COLUMN.")
    if not kept:
        raise InputError(f"There is no variable to train on. Name some with --variables. {' '.join(notes)}")
    notes += [
        f"{titles[k]} alone separates the classes completely. Check that it does not give the label away."
        for k in kept
        if _separates(events[:, k], is_signal)
    ]
    stored = [_stored(bound[k], tables[0]) for k in kept]
    return Sample(stored, [titles[k] for k in kept], events[:, kept], is_signal, weights, ids, notes)


def _stored(variable: Expression, table: Table) -> str:
    """TMVA::Reader compares a variable's expression with its blanks taken out."""
    text = "".join((variable.column or variable.text).split())
    with suppress(InputError):
        if table.expression(text).steps == variable.steps:
            return text
    raise InputError(f"TMVA drops blanks, which changes the meaning of {variable.text!r}. Spell it without them.")


def _candidates(
    tables: Sequence[Table], used: dict[str, Expression], exclude: Sequence[str], left_out: dict[str, str]
) -> list[str]:
    """The columns of numbers that every file has, but for those whose names say that they are something else."""
    table = tables[0]
    taken = {name for one in used.values() for name in one.columns} | set(map(table.column, exclude))
    everywhere = set.intersection(*({*map(folded, source.fields)} for one in tables for source in one.sources))
    found = []
    for name in [name for name in table.names if name not in taken]:
        plain = re.sub(r"[\W_]", "", name.lower())
        role = next((role for role, pattern in _NOT_VARIABLES.items() if re.fullmatch(pattern, plain)), None)
        if role or folded(name) not in everywhere:
            left_out[name] = role or "not in every file"
            continue
        [column] = table.fields([name])
        if is_number(kind := column.type) or FAULTY in (column.metadata or {}):
            found.append(name)  # reading it will name a faulty cell
        elif pa.types.is_fixed_size_list(kind) and is_number(kind.value_type):
            found += [f"{name}[{k}]" for k in range(kind.list_size)]
        else:
            left_out[name] = "has text" if is_text(kind) else "not one number"
    return found


def _check_roles(variables: Sequence[Expression], titles: Sequence[str], used: dict[str, Expression]) -> None:
    label = used["label"].column if "label" in used else None
    for k, variable in enumerate(variables):
        if label in variable.columns:
            raise InputError(f"The variable {titles[k]} uses the label {label}. Take it out of --variables.")
        if titles[k] in titles[:k] or variable.steps in (other.steps for other in variables[:k]):
            raise InputError(f"The variable {titles[k]} is given twice.")


def _read(table: Table, texts: Sequence[str], roles: dict[str, str | None]) -> list[tuple[Any, ...]]:
    """Each chunk's variables, weights, ids and labels."""
    if table.files.define:
        raise InputError("A weight file cannot hold definitions. Write a derived variable as 'NAME := EXPRESSION'.")
    variables = table.variables(texts)
    weight, label, event_id = (table.expression(text) if text else None for text in roles.values())

    def complete(chunk: Chunk, column: Expression, values: NDArray[Any], present: NDArray[np.bool_]) -> NDArray[Any]:
        for row in np.flatnonzero(~present)[:1]:
            raise InputError(f"{chunk.place(row)}: {column.text} has no usable value. Correct it, or give a --cut.")
        return values

    def numbers(chunk: Chunk, column: Expression) -> NDArray[Any]:
        values = column(chunk)
        return complete(chunk, column, values, np.isfinite(values))

    def labels(chunk: Chunk, column: Expression) -> NDArray[Any]:
        if not column.column or not is_text(chunk.columns[column.column].type):
            return numbers(chunk, column).astype(np.float64).astype(object)
        cells = pc.utf8_trim_whitespace(chunk.columns[column.column])
        return complete(chunk, column, np.array(cells.to_pylist(), object), to_numpy(pc.utf8_length(cells)) > 0)

    def work(chunk: Chunk) -> tuple[Any, ...]:
        values = matrix(variables, chunk)
        if fault := infinite_value(values, list(texts)):
            raise InputError(f"{chunk.place(fault[0])}: {fault[1]}")
        weights = weight and numbers(chunk, weight).astype(np.float64)
        ids = event_id and (id_column(numbers(chunk, event_id)) if len(chunk) else np.empty(0, np.uint64))
        return values, weights, ids, label and labels(chunk, label)

    everything = [one for one in (*variables, weight, label, event_id) if one]
    return list(table.map(work, [name for one in everything for name in one.columns]))


def _joined(parts: Sequence[Any]) -> Any:
    return None if parts[0] is None else np.concatenate(parts)


def _meaning(label: object) -> str | float:
    """1, 1.0, "1" and "True" are one label, and so are "S" and "s"."""
    text = str(label).strip().casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text


def _is_signal(labels: NDArray[Any], column: str, signal: object, notes: list[str]) -> NDArray[np.bool_]:
    spellings = dict.fromkeys(labels.tolist())
    shown = {one: f"{one:g}" if isinstance(one, float) else one for one in spellings}
    chosen = [one for one in spellings if _meaning(one) == _meaning(signal)]
    others = [shown[one] for one in spellings if one not in chosen]
    if len(labels) and not chosen:
        hint = suggestion(str(signal), others[:1000])
        raise InputError(f"No event has {column} = {signal}.{hint} Its values are {listed(others)}.")
    if len(chosen) > 1:
        notes.append(f"The signal is every event whose {column} is one of {listed(map(shown.get, chosen))}.")
    if len(others) > 1:
        notes.append(f"The background is every event whose {column} is one of {listed(others)}.")
    return np.fromiter(map(set(chosen).__contains__, labels), bool, len(labels))


def _giveaways(names: Sequence[str], events: Matrix, is_signal: NDArray[np.bool_]) -> dict[str, str]:
    """The columns whose values say that they are not measurements."""
    found = {}
    for name, values in zip(names, events.T, strict=True):
        classes = values[is_signal], values[~is_signal]
        if all(np.ptp(one) == 0 for one in classes) and np.ptp(values) > 0:
            found[name] = "the label again"
        elif (
            len(values) > 20 and np.all(values == np.floor(values)) and all(np.all(np.diff(one) > 0) for one in classes)
        ):
            found[name] = "counts the rows"
    return found


def _separates(values: NDArray[np.float64], is_signal: NDArray[np.bool_]) -> bool:
    signal, background = values[is_signal], values[~is_signal]
    return bool(signal.min() > background.max() or signal.max() < background.min())
