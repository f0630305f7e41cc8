"""The names of a table's columns, and finding one among them as people spell it."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from hepmargin.errors import InputError

_MAX_LISTED = 20
_MAX_LISTED_CHARACTERS = 60


def column_names(table: Any) -> list[Any] | None:
    """Of a dict, or a pandas, Arrow, Awkward or NumPy record table. None for anything else."""
    if isinstance(table, Mapping):
        return list(table)
    # A data frame also shows its columns as attributes, so it is the type that is asked what it has.
    if hasattr(type(table), "dtype") and getattr(table.dtype, "names", None):
        return list(table.dtype.names)
    for attribute in "column_names", "fields", "columns":
        if hasattr(type(table), attribute):
            names = list(getattr(table, attribute))
            return names if any(isinstance(name, str) for name in names) else None
    return None


def normalised(name: str) -> str:
    """Without letter case and blanks. TMVA drops the blanks of a variable's name too."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The name that is spelled the same, or else the one that differs only in letter case or blanks.

    Failing that, a comment's mark before a name is ignored: in the header #l1,l2 it is not meant as a part of l1.
    """
    names = list(names)
    found = [name for name in names if name == wanted]
    if not found:
        key = normalised(wanted)
        found = [name for name in names if normalised(name) == key]
    if not found:
        found = [name for name in names if normalised(name.lstrip("#!%/")) == key]
    if len(found) > 1:
        raise InputError(f"The columns {found} all match {wanted}. Keep one.")
    return found[0] if found else None


def repeated[T](items: Iterable[T]) -> list[T]:
    """The items that come more than once."""
    return [item for item, count in Counter(items).items() if count > 1]


def suggestion(wanted: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest name, with a blank before it, or nothing."""
    by_key = {normalised(name): name for name in names}
    close = difflib.get_close_matches(normalised(wanted), by_key, n=1, cutoff=0.4)
    return f" Is it {by_key[close[0]]!r}?" if close else ""


def listed(names: Iterable[object]) -> str:
    """The first few, for a message."""
    texts = [str(name)[:_MAX_LISTED_CHARACTERS] for name in names]
    shown = ", ".join(texts[:_MAX_LISTED])
    if len(texts) > _MAX_LISTED:
        return f"{shown} and {len(texts) - _MAX_LISTED} more"
    return shown
