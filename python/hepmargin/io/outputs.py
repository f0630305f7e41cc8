"""Where a table is written, and in which format."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import pyarrow as pa

from hepmargin.errors import InputError
from hepmargin.io.chunk import Chunk
from hepmargin.io.inputs import Location
from hepmargin.io.parquet import ParquetWriter
from hepmargin.io.text.writer import CsvWriter
from hepmargin.runtime.files import PathName, atomic_write, unchanged

if TYPE_CHECKING:
    from hepmargin.io.root.output_file import RootFile

DEFAULT_TREE = "events"

_PLACEHOLDER = re.compile(r"\{(name|folder|tree)\}")
# A tree may lie in a folder, as in FILE.root:FOLDER/TREE.
_FILE_AND_TREE = re.compile(r"(?P<file>.*\.root):(?P<tree>[^:;./][^:;.]*(?<!/))", re.IGNORECASE | re.DOTALL)


class Writer(Protocol):
    needs_uniform_types: bool

    @property
    def notes(self) -> list[str]: ...

    def encode(self, chunk: Chunk, fields: Sequence[pa.Field]) -> Any:
        """The part of the work that any thread can do."""

    def append(self, encoded: Any, /) -> None:
        """Write what `encode` gave. One thread calls it, in the order of the rows."""

    def close(self) -> None: ...

    def abandon(self) -> None:
        """In place of `close`, after an error."""


@dataclass(frozen=True)
class Output:
    """An output file, and what goes in it. Wherever this is taken, a path will do too.

    Args:
        path: `FILE.root`, `FILE.root:TREE`, `FILE.csv` or `FILE.parquet`. With `{name}`, `{folder}` or `{tree}` in
            it, each input gets an output of its own.
        keep: The input's columns to pass through. By default, all.
        prefix: Goes before the name of each new column.
    """

    path: PathName
    _: KW_ONLY
    keep: Sequence[str] | None = None
    prefix: str = ""

    def __post_init__(self) -> None:
        if self.location.path.suffix.lower() not in (".root", ".csv", ".parquet"):
            raise InputError(f"The output's name is {self.path}. Give one that ends in .root, .csv or .parquet.")

    @staticmethod
    def of(out: "Output | PathName") -> "Output":
        return out if isinstance(out, Output) else Output(out)

    @property
    def location(self) -> Location:
        text = os.path.expanduser(self.path)
        if found := _FILE_AND_TREE.fullmatch(text):
            return Location(Path(found["file"]), found["tree"])
        return Location(Path(text))

    @property
    def is_root(self) -> bool:
        return self.location.path.suffix.lower() == ".root"

    @property
    def is_pattern(self) -> bool:
        """Whether each input gets an output of its own."""
        return bool(_PLACEHOLDER.search(os.fspath(self.path)))

    def for_input(self, location: Location) -> "Output":
        path = location.path.absolute()
        name = Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
        parts = {"name": name, "folder": path.parent.name, "tree": (location.tree or "").replace("/", "_")}
        return replace(self, path=_PLACEHOLDER.sub(lambda found: parts[found[1]], os.fspath(self.path)))

    def to(self, path: PathName) -> "Output":
        return replace(self, path=path)

    @contextmanager
    def opened(self, trees: Sequence[str]) -> Iterator["OutputFile"]:
        """A file that takes the place of the old one only if the block ends without an error.

        `trees` names the tables that will be written. Only a ROOT file holds several, or keeps their names.
        """
        path = self.location.path
        with atomic_write(path) as scratch:
            if not self.is_root:
                yield OutputFile(scratch)
                return
            from hepmargin.io.root.output_file import RootFile  # other formats do without uproot

            with unchanged(path):
                root_file = RootFile(scratch, path, trees)
                with _closed_after(root_file.close, root_file.close):
                    yield OutputFile(scratch, root_file)


@dataclass(frozen=True)
class OutputFile:
    scratch: Path
    root_file: "RootFile | None" = None

    @contextmanager
    def table(self, tree: str, weight: float = 1.0) -> Iterator[Writer]:
        """After an error in the block, the table can be begun again."""
        writer = self._writer(tree, weight)
        with _closed_after(writer.close, writer.abandon):
            yield writer

    def _writer(self, tree: str, weight: float) -> Writer:
        if self.root_file is not None:
            from hepmargin.io.root.writer import RootWriter

            return RootWriter(self.root_file, tree, weight)
        if self.scratch.suffix.lower() == ".parquet":
            return ParquetWriter(self.scratch)
        return CsvWriter(self.scratch)


@contextmanager
def _closed_after(close: Callable[[], None], abandon: Callable[[], None]) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(Exception):  # the first error is the one to report
            abandon()
        raise
    close()
