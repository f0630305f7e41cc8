"""Finds the input's event number, for folds that also hold for a systematic variation of an event."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from hepmargin.errors import InputError
from hepmargin.io.table import Table
from hepmargin.workflows.svm.events import read_ids
from hepmargin.workflows.svm.variables import EVENT_NUMBER, letters_of

_FEWEST_IDS = 20  # a column with fewer values, which repeat, is a category


def find_event_number(tables: Sequence[Table], taken: Collection[str]) -> tuple[str | None, list[str]]:
    """The first column that is named like an event number and holds one, with a note on each that does not."""
    notes = []
    for name in tables[0].names:
        if name in taken or not re.fullmatch(EVENT_NUMBER, letters_of(name)):
            continue
        try:
            ids = np.concatenate([part for table in tables for part in read_ids(table, name)])
        except InputError:
            notes.append(f"{name} is not taken as the event id, since not every event has an exact integer there.")
            continue
        if len(np.unique(ids)) >= min(_FEWEST_IDS, len(ids)):
            return name, notes
        notes.append(f"{name} is not taken as the event id, since it has fewer than {_FEWEST_IDS} values.")
    return None, notes
