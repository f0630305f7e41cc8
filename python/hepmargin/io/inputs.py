"""The user's input files: finding them from paths and globs, and opening each in its format."""

import fnmatch
import glob
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hepmargin.errors import InputError
from hepmargin.io.chunk import Source
from hepmargin.io.names import listed
from hepmargin.io.parquet import ParquetSource
from hepmargin.io.text.layout import SEPARATORS
from hepmargin.io.text.reader import TextSource
from hepmargin.runtime.files import PathName

type Inputs = Files | PathName | Sequence[PathName]

_MAX_CHUNK_BYTES = 2**28
_SEPARATORS_BY_NAME = {name: mark for mark, name in SEPARATORS.items()}
_ROOT_SIGNATURE = b"root\0"
# The first bytes of formats that are not read.
_OTHER_FORMATS = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy file",
}


class Location(NamedTuple):
    path: Path
    tree: str | None = None
    by_pattern: bool = False  # whether a pattern, as in FILE.root:*, found the tree

    @property
    def tree_without_cycle(self) -> str | None:
        return self.tree.strip("/").partition(";")[0] if self.tree else None


@dataclass(frozen=True)
class Files:
    """Input files, and how to read them. Wherever this is taken, a path, a glob or a list of them will do too.

    Args:
        paths: Each is `FILE`, `FILE.root:TREE`, or a glob of them. `FILE.root:*` is every tree in the file.
        names: The names of a text table's columns, if it has no header, or in place of it.
        separator: "comma", "semicolon", "tab" or "blank". By default it is found from the first lines.
        decimal: "." or ",". By default it is found from the first lines, and a number such as 1,234 is refused.
        define: Expressions that stand in for columns, such as {"l1": "lambda1 / 2", "im_l5": "0"}.
        cut: An expression, or several. Rows for which one is false are left out.
        chunk_bytes: About how much is read at a time.
    """

    paths: PathName | Sequence[PathName | Location]
    _: KW_ONLY
    names: Sequence[str] | None = None
    separator: str | None = None
    decimal: str | None = None
    define: Mapping[str, str] = field(default_factory=dict)
    cut: str | Sequence[str] | None = None
    chunk_bytes: int = 2**23

    def __post_init__(self) -> None:
        if self.separator not in (None, *SEPARATORS, *_SEPARATORS_BY_NAME):
            raise InputError(f"The separator {self.separator!r} is unknown. Give {listed(_SEPARATORS_BY_NAME)}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is {self.decimal!r}. Give '.' or ','.")
        if not 1 <= self.chunk_bytes <= _MAX_CHUNK_BYTES:
            raise InputError(f"chunk_bytes is {self.chunk_bytes}, but it must lie between 1 and {_MAX_CHUNK_BYTES}.")

    @staticmethod
    def of(inputs: Inputs) -> "Files":
        return inputs if isinstance(inputs, Files) else Files(inputs)

    @cached_property
    def locations(self) -> list[Location]:
        """Every file, in the order given. The files of a glob are sorted by name."""
        paths = [self.paths] if isinstance(self.paths, str | os.PathLike) else self.paths
        locations = []
        for given in paths:
            if isinstance(given, Location):
                locations.append(given)
            else:
                locations += _expand(given)
        if not locations:
            raise InputError("There is no input. Give at least one file.")
        return locations

    def open(self, location: Location) -> Source:
        """The format is told by the file's first bytes, whatever its name."""
        path, tree, _ = location
        start = _first_bytes(path)
        if start.startswith(_ROOT_SIGNATURE):
            from hepmargin.io.root.reader import RootSource  # other formats do without uproot

            return RootSource(path, tree)
        if tree:
            raise InputError(f"{path} is not a ROOT file, so it has no tree {tree}.")
        if path.suffix.lower() == ".root":
            raise InputError(f"{path} is not a ROOT file.")
        if start.startswith(b"PAR1\x15") or path.suffix.lower() == ".parquet":
            return ParquetSource(path)
        for signature, kind in _OTHER_FORMATS.items():
            if start.startswith(signature):
                raise InputError(f"{path} is {kind}. Save the table as CSV, Parquet or ROOT.")
        separator = self.separator
        if separator in _SEPARATORS_BY_NAME:
            separator = _SEPARATORS_BY_NAME[separator]
        return TextSource(path, self.names, separator, self.decimal)


def _first_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(8)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _expand(given: PathName) -> list[Location]:
    """A colon is part of the file's name if there is such a file. Otherwise the last one sets off a tree."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"An input must be the path of a file, but got {type(given).__name__}.")
    text = os.path.expanduser(given)
    if "://" in text:
        raise InputError(f"{text} is a URL, and only files are read. Copy it here, or give its mounted path.")
    if paths := _matching_files(text):
        return [Location(path) for path in paths]
    pattern, _, tree = text.rpartition(":")
    if paths := _matching_files(pattern):
        if glob.has_magic(tree):
            return [location for path in paths for location in _matching_trees(path, tree)]
        return [Location(path, tree) for path in paths]
    if glob.has_magic(text):
        raise InputError(f"No file matches {text}.")
    raise InputError(f"There is no file {pattern or text}.")


def _matching_trees(path: Path, pattern: str) -> list[Location]:
    from hepmargin.io.root.opening import open_root_file, tree_names  # other formats do without uproot

    if not _first_bytes(path).startswith(_ROOT_SIGNATURE):
        raise InputError(f"{path} is not a ROOT file, so it has no tree {pattern}.")
    with open_root_file(path) as file:
        trees = tree_names(file)
    if pattern in trees:
        return [Location(path, pattern)]
    matching = [Location(path, tree, by_pattern=True) for tree in trees if fnmatch.fnmatchcase(tree, pattern)]
    if not matching:
        raise InputError(f"No tree of {path} matches {pattern}. It has {listed(trees) or 'none'}.")
    return matching


def _matching_files(pattern: str) -> list[Path]:
    paths = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
    for path in paths:
        if os.path.isdir(path):
            raise InputError(f"{path} is a folder. Give its files, as in '{os.path.join(path, '*.root')}'.")
        if not os.path.isfile(path):
            raise InputError(f"{path} is not a plain file. Save what it gives in one, and read that.")
    return [Path(path) for path in paths]
