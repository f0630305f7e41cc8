"""The names of a table's columns, and finding one among them as people spell it."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from hepmargin.errors import InputError

_LISTED = 20


def column_names(table: Any) -> list[Any] | None:
    """Of a dict, or a pandas, Arrow, Awkward or NumPy record table. None for anything else."""
    if isinstance(table, Mapping):
        return list(table)
    if records := getattr(getattr(table, "dtype", None), "names", None) if hasattr(type(table), "dtype") else None:
        return list(records)
    # A frame also shows its columns as attributes, so ask its type.
    attribute = next((name for name in ("column_names", "fields", "columns") if hasattr(type(table), name)), None)
    names = list(getattr(table, attribute)) if attribute else []
    return names if any(isinstance(name, str) for name in names) else None


def folded(name: str) -> str:
    """Without letter case and blanks. TMVA drops the blanks of a variable's name too."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The name that is spelled the same, or else the one that differs only in letter case or blanks."""
    names = list(names)
    key = folded(wanted)
    found = [name for name in names if name == wanted] or [name for name in names if folded(name) == key]
    if len(found) > 1:
        raise InputError(f"The columns {found} all match {wanted}. Keep one.")
    return found[0] if found else None


def suggestion(wanted: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest name, with a blank before it, or nothing."""
    by_key = {folded(name): name for name in names}
    close = difflib.get_close_matches(folded(wanted), by_key, n=1, cutoff=0.4)
    return f" Is it {by_key[close[0]]!r}?" if close else ""


def listed(names: Iterable[object]) -> str:
    """The first few, for a message."""
    texts = [str(name)[:60] for name in names]
    return ", ".join(texts[:_LISTED]) + f" and {len(texts) - _LISTED} more" * (len(texts) > _LISTED)
