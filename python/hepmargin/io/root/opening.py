"""Opens a ROOT file with uproot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uproot

from hepmargin.errors import HepMarginError, InputError


@contextmanager
def open_root_file(path: Path) -> Iterator[Any]:
    """Yield the file's top folder. Damage shows wherever uproot or a decompressor first meets it, as any error."""
    try:
        # A memory map would count the whole file as the process's memory. uproot's thread for the file keeps the
        # reads of our threads apart.
        options = {"array_cache": None, "object_cache": None, "use_threads": True}
        with path.open("rb") as raw, uproot.open(raw, **options) as file:
            yield file
    except (HepMarginError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path} cannot be read, and may be damaged or unfinished: {reason}") from error
