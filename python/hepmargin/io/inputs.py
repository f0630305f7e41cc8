"""The user's files as one table: globs, trees, columns matched by name, definitions and a cut."""

import glob
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import DataType, is_list, is_number, is_text, numpy_type
from hepmargin.io.chunk import COUNTER, Chunk, Source
from hepmargin.io.expressions.expression import Expression, MissingColumn
from hepmargin.io.expressions.functions import is_true
from hepmargin.io.names import find_name, listed, suggestion
from hepmargin.io.text.layout import SEPARATORS
from hepmargin.io.text.reader import TextSource
from hepmargin.runtime.files import PathName
from hepmargin.runtime.threads import allowed_cores, ordered_map

type Inputs = Files | PathName | Sequence[PathName]

_MOST_THREADS = 4  # each holds a chunk, and the models spread theirs over further cores
_FOREIGN = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy file",
}


class Location(NamedTuple):
    path: Path
    tree: str | None = None


@dataclass(frozen=True)
class Files:
    """Input files, and how to read them. Wherever this is taken, a path, a glob or a list of them will do too.

    Args:
        paths: Each is `FILE`, `FILE.root:TREE`, or a glob of them.
        names: The names of a text table's columns, if it has no header, or in place of it.
        separator: "comma", "semicolon", "tab" or "blank". By default it is found from the first lines.
        decimal: "." or ",". By default it is found from the first lines, and a number such as 1,234 is refused.
        define: Expressions that stand in for columns, such as {"l1": "lambda1 / 2", "im_l5": "0"}.
        cut: An expression. Rows for which it is false are left out.
        chunk_bytes: About how much is read at a time.
    """

    paths: PathName | Sequence[PathName | Location]
    _: KW_ONLY
    names: Sequence[str] | None = None
    separator: str | None = None
    decimal: str | None = None
    define: Mapping[str, str] = field(default_factory=dict)
    cut: str | None = None
    chunk_bytes: int = 2**23

    def __post_init__(self) -> None:
        if self.separator not in (None, *SEPARATORS, *SEPARATORS.values()):
            raise InputError(f"The separator {self.separator!r} is unknown. Give {listed(SEPARATORS.values())}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is {self.decimal!r}. Give '.' or ','.")
        if not 1 <= self.chunk_bytes <= 2**28:
            raise InputError(f"chunk_bytes is {self.chunk_bytes}, but it must lie between 1 and {2**28}.")

    @staticmethod
    def of(inputs: Inputs) -> "Files":
        return inputs if isinstance(inputs, Files) else Files(inputs)

    @cached_property
    def locations(self) -> list[Location]:
        """Every file, in the order given. The files of a glob are sorted by name."""
        given = [self.paths] if isinstance(self.paths, str | os.PathLike) else self.paths
        found = [location for one in given for location in ([one] if isinstance(one, Location) else _expanded(one))]
        if not found:
            raise InputError("There is no input. Give at least one file.")
        return found

    def open(self, location: Location) -> Source:
        """The format is told by the file's first bytes, whatever its name."""
        path, tree = location
        try:
            with path.open("rb") as file:
                start = file.read(8)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        if start.startswith(b"root\0"):
            from hepmargin.io.root.reader import RootSource

            return RootSource(path, tree)
        if tree or path.suffix.lower() == ".root":
            raise InputError(f"{path} is not a ROOT file" + (f", so it has no tree {tree}." if tree else "."))
        if start.startswith(b"PAR1\x15") or path.suffix.lower() == ".parquet":
            from hepmargin.io.parquet import ParquetSource

            return ParquetSource(path)
        for signature, kind in _FOREIGN.items():
            if start.startswith(signature):
                raise InputError(f"{path} is {kind}. Save the table as CSV, Parquet or ROOT.")
        separator = {name: mark for mark, name in SEPARATORS.items()}.get(self.separator or "", self.separator)
        return TextSource(path, self.names, separator, self.decimal)


def _expanded(given: PathName) -> list[Location]:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"An input must be the path of a file, but got {type(given).__name__}.")
    text = os.path.expanduser(given)
    if "://" in text:
        raise InputError(f"{text} is a URL, and only files are read. Copy it here, or give its mounted path.")
    stem, colon, name = text.rpartition(":")
    for pattern, tree in [(text, None), *[(stem, name)] * bool(colon)]:
        paths = [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern, recursive=True))
        for path in paths:
            if os.path.isdir(path):
                raise InputError(f"{path} is a folder. Give its files, as in '{os.path.join(path, '*.root')}'.")
            if not os.path.isfile(path):
                raise InputError(f"{path} is not a plain file. Save what it gives in one, and read that.")
        if paths:
            return [Location(Path(path), tree) for path in paths]
    raise InputError(f"No file matches {text}." if glob.has_magic(text) else f"There is no file {stem or text}.")


class _TypesChanged(Exception):
    """A text file's later rows do not fit the types that its first rows showed."""


class Table:
    """Opens each file once to learn its columns, so that a fault in the last shows before any work is done."""

    def __init__(self, inputs: Inputs) -> None:
        self.files = Files.of(inputs)
        self.locations = self.files.locations
        self.sources = [self.files.open(location) for location in self.locations]
        self.notes = [note for source in self.sources for note in source.notes]
        counts = Counter((location.path.resolve(), location.tree) for location in self.locations)
        self.notes += [f"{path} is given {n} times, and is read as often." for (path, _), n in counts.items() if n > 1]
        self.names = list(self.sources[0].fields)
        self._seen: dict[str, DataType] = {}
        self._defined: dict[str, Expression] = {}
        for name, text in self.files.define.items():
            self._defined[name] = self.expression(str(text))
        self._cut = self.expression(self.files.cut) if self.files.cut and self.files.cut.strip() else None

    def expression(self, text: str, taken: Iterable[str] = (), remedy: str = "", as_drawn: bool = False) -> Expression:
        """The columns in `taken` serve other purposes, so they match only as they are spelled."""
        spare = dict.fromkeys(name for name in self.names if name == text or name not in taken)
        try:
            return Expression.bound(text, spare if text.isidentifier() else self.names, self._defined, as_drawn)
        except MissingColumn as missing:
            raise self._missing(0, missing.args[0], spare, remedy) from None

    def variables(self, texts: Sequence[str], remedy: str = "", as_drawn: bool = False) -> list[Expression]:
        return [self.expression(text, set(texts), remedy, as_drawn) for text in texts]

    def column(self, name: str) -> str:
        if (found := find_name(name, self.names)) is None:
            raise self._missing(0, name, self.names, "")
        return found

    def fields(self, columns: Sequence[str]) -> list[pa.Field]:
        """Each column with a type that holds its values in every file."""
        names = [self._own_names(index, columns) for index in range(len(self.sources))]
        found = []
        for name in columns:
            fields = [source.fields[own[name]] for source, own in zip(self.sources, names, strict=True)]
            kind = self._seen.get(name, pa.null())
            for one, location in zip(fields, self.locations, strict=True):
                if (wider := _common(kind, one.type)) is None:
                    raise InputError(f"{name} is {one.type} in {location.path}, but {kind} in the files before it.")
                kind = wider
            kind = pa.float64() if pa.types.is_null(kind) else kind
            gaps = any(one.nullable and not pa.types.is_null(one.type) for one in fields)
            metadata = {key: value for one in fields for key, value in (one.metadata or {}).items()}
            if len({(one.metadata or {}).get(COUNTER) for one in fields}) > 1:
                del metadata[COUNTER]
            found.append(pa.field(name, kind, gaps, metadata))
        return found

    def note_extra_columns(self) -> None:
        for index, source in enumerate(self.sources):
            if extra := source.fields.keys() - self._own_names(index, self.names).values():
                path = self.locations[index].path
                self.notes.append(f"{path} has columns that the first file lacks, which are left out: {listed(extra)}.")

    def map[T](self, work: Callable[[Chunk], T], columns: Iterable[str], threads: int | None = None) -> Generator[T]:
        """The work's result for each chunk that has these columns and has passed the cut, in order."""
        wanted = list(dict.fromkeys([*columns, *(self._cut.columns if self._cut else ())])) or self.names[:1]
        names = [self._own_names(index, wanted) for index in range(len(self.sources))]

        def prepared(piece: Callable[[], Chunk], index: int) -> T:
            chunk = piece().renamed({own: name for name, own in names[index].items()})
            chunk = replace(chunk, done=(index + chunk.done) / len(self.sources))
            return work(chunk.filtered(is_true(self._cut(chunk))) if self._cut else chunk)

        def jobs() -> Iterator[Callable[[], T]]:
            for index, source in enumerate(self.sources):
                for piece in source.pieces(list(names[index].values()), self.files.chunk_bytes):
                    yield partial(prepared, piece, index)

        return ordered_map(lambda job: job(), jobs(), threads or min(allowed_cores(), _MOST_THREADS))

    def settle_types(self, columns: Sequence[str]) -> None:
        """Read text files through, so that `fields` allows for all their rows."""

        def types(chunk: Chunk) -> dict[str, DataType]:
            return {name: chunk.columns[name].type for name in columns if len(chunk)}

        if any(isinstance(source, TextSource) for source in self.sources):
            for found in self.map(types, columns):
                self._seen |= {name: _common(self._seen.get(name, kind), kind) for name, kind in found.items()}

    def with_uniform_types[T](self, columns: Sequence[str], job: Callable[[], T]) -> T:
        """Run a job that calls `conformed`. If the first rows misled about a type, which is rare, it runs again."""
        try:
            return job()
        except _TypesChanged:
            self.settle_types(columns)
        try:
            return job()
        except _TypesChanged as error:
            raise InputError("An input changed while it was read. Wait until it is complete.") from error

    def _own_names(self, index: int, columns: Sequence[str]) -> dict[str, str]:
        """How one file spells each of the columns."""
        known = self.sources[index].fields
        spare = known.keys() - set(self.names)
        found = {}
        for name in columns:
            if (own := name if name in known else find_name(name, spare)) is None:
                raise self._missing(index, name, spare, f" {self.locations[0].path} has it.")
            found[name] = own
        return found

    def _missing(self, index: int, name: str, spare: Iterable[str], remedy: str) -> InputError:
        source, path = self.sources[index], self.locations[index].path
        remedy = " ".join([remedy, *source.notes])
        if isinstance(source, TextSource) and not source.has_names:
            return InputError(
                f"{path} has no column {name}: no header line names its {len(source.fields)} columns, so they are "
                f"called c1, c2 and so on. Name them with --names A,B,...{remedy}"
            )
        return InputError(
            f"{path} has no column {name}.{suggestion(name, spare)} It has {listed(source.fields)}.{remedy}"
        )


def matrix(variables: Sequence[Expression], chunk: Chunk) -> NDArray[np.float64]:
    """A row for each row of the chunk, and a column for each variable."""
    values = np.empty((len(variables), len(chunk)))
    for row, variable in zip(values, variables, strict=True):
        row[:] = variable(chunk)
    return np.ascontiguousarray(values.T)


def conformed(chunk: Chunk, fields: Sequence[pa.Field]) -> dict[str, Any]:
    """These columns of the chunk, in these types."""
    columns = {}
    for one in fields:
        array = chunk.columns[one.name]
        if array.type != one.type:
            if len(array) and _common(one.type, array.type) != one.type:
                raise _TypesChanged
            try:
                array = (chunk.spelled.get(one.name, array) if is_text(one.type) else array).cast(one.type)
            except pa.ArrowInvalid as error:
                raise InputError(
                    f"From {chunk.place(0)} on, {one.name} has {array.type} values that do not fit the {one.type} "
                    "of other rows. Write CSV, or leave the column out with --keep."
                ) from error
        columns[one.name] = array
    return columns


def _common(a: DataType, b: DataType) -> DataType | None:
    """A type for the values of both."""
    if a == b or pa.types.is_null(b):
        return a
    if pa.types.is_null(a):
        return b
    if is_list(a) and is_list(b):
        items = _common(a.value_type, b.value_type)
        return items and pa.large_list(items)
    if is_number(a) and is_number(b):
        wider = np.result_type(numpy_type(a), numpy_type(b))
        whole = not (pa.types.is_floating(a) or pa.types.is_floating(b))
        return pa.uint64() if whole and wider.kind == "f" else pa.from_numpy_dtype(wider)
    return pa.string() if all(is_text(one) or is_number(one) for one in (a, b)) else None
