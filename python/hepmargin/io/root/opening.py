"""Opens a ROOT file with uproot, and lists what it holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import uproot

from hepmargin.errors import HepMarginError, InputError

TABLE_CLASSES = ("TTree", "TNtuple", "TNtupleD", "ROOT::RNTuple")

_FOLDER_CLASSES = ("TDirectory", "TDirectoryFile")


def is_root_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"root"


def object_classes(folder: Any) -> dict[str, str]:
    """The class of each object, by its path. Folders do not count."""
    return {name: kind for name, kind in folder.classnames(cycle=False).items() if kind not in _FOLDER_CLASSES}


def tree_names(folder: Any) -> list[str]:
    return [name for name, kind in object_classes(folder).items() if kind in TABLE_CLASSES]


@contextmanager
def open_root_file(path: Path, **options: Any) -> Iterator[Any]:
    """Yield the file's top folder. Damage shows wherever uproot or a decompressor first meets it, as any error."""
    try:
        # A memory map would count the whole file as the process's memory. uproot's thread for the file keeps the
        # reads of our threads apart.
        options |= {"array_cache": None, "object_cache": None, "use_threads": True}
        with path.open("rb") as raw, uproot.open(raw, **options) as file:
            yield file
    except (HepMarginError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"{path} cannot be read, and may be damaged or unfinished: {reason}") from error
