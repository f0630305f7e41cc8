"""The user's files as one table: columns matched by name, definitions and a cut."""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from hepmargin.errors import InputError, InputWarning
from hepmargin.io.arrow import DataType
from hepmargin.io.chunk import COUNTER, Chunk, PendingChunk, Source
from hepmargin.io.column_types import TypesChanged, common_type
from hepmargin.io.expressions.expression import Expression, MissingColumn, columns_of
from hepmargin.io.expressions.functions import RootVersion, is_true
from hepmargin.io.inputs import Files, Inputs
from hepmargin.io.names import find_name, listed, suggestion
from hepmargin.io.text.reader import TextSource
from hepmargin.io.tree_weight import WithTreeWeight
from hepmargin.io.written import describe_comments
from hepmargin.runtime.threads import allowed_cores, ordered_map

_MAX_THREADS = 4  # each holds a chunk, and the models spread theirs over further cores


def warn_of(notes: Iterable[str]) -> None:
    """Tell the user of each distinct note."""
    for note in dict.fromkeys(notes):
        warnings.warn(note, InputWarning, stacklevel=3)


class Table:
    """Opens each file once to learn its columns, so that a fault in the last shows before any work is done.

    The columns have the names that the first file gives them. If any tree has a weight, there is a column for that.
    """

    def __init__(self, inputs: Inputs) -> None:
        self.files = Files.of(inputs)
        self.locations = self.files.locations
        self.sources = [self.files.open(location) for location in self.locations]
        self.has_tree_weights = any(source.weight != 1 for source in self.sources)
        self._readers: Sequence[Source] = self.sources
        if self.has_tree_weights:
            self._readers = [WithTreeWeight(source) for source in self.sources]
        self.names = list(self._readers[0].fields)
        self.notes = [note for source in self.sources for note in source.notes]
        self._note_repeated_files()
        self._types_of_all_rows: dict[str, DataType] = {}  # from `settle_types`
        self._comment_lines: list[int] = []  # of each chunk of the last `map`
        self._defined: dict[str, Expression] = {}
        for name, text in self.files.define.items():  # each may use those before it
            self._defined[name] = self.expression(str(text))
        cuts = [self.files.cut] if isinstance(self.files.cut, str) else self.files.cut or []
        self._cuts = [self.expression(cut) for cut in cuts if cut.strip()]

    def _note_repeated_files(self) -> None:
        counts = Counter((location.path.resolve(), location.tree) for location in self.locations)
        for (path, _), count in counts.items():
            if count > 1:
                self.notes.append(f"{path} is given {count} times, and is read as often.")

    def note_extra_columns(self) -> None:
        for index, source in enumerate(self.sources):
            extra = source.fields.keys() - self._spellings(index, self.names).values()
            if extra:
                path = self.locations[index].path
                self.notes.append(f"{path} has columns that the first file lacks, which are left out: {listed(extra)}.")

    def notes_on_comments(self) -> list[str]:
        """What the last `map` skipped."""
        count = sum(self._comment_lines)
        return [f"{listed(location.path for location in self.locations)}: {describe_comments(count)}"] if count else []

    def column(self, name: str) -> str:
        """The table's own spelling of a column's name."""
        found = find_name(name, self.names)
        if found is None:
            raise self._missing_column(0, name, self.names, "")
        return found

    def expression(
        self, text: str, taken: Collection[str] = (), remedy: str = "", root_version: RootVersion | None = None
    ) -> Expression:
        """The columns in `taken` serve other purposes, so they match only as they are spelled.

        `remedy` follows the error for a missing column. `root_version` is explained in `Expression.bind`.
        """
        free = dict.fromkeys(name for name in self.names if name == text or name not in taken)
        names = free if text.isidentifier() else self.names
        try:
            return Expression.bind(text, names, self._defined, root_version)
        except MissingColumn as missing:
            raise self._missing_column(0, missing.args[0], free, remedy) from None

    def variables(
        self, texts: Sequence[str], remedy: str = "", root_version: RootVersion | None = None
    ) -> list[Expression]:
        """The expressions of a model's variables. A variable never takes another's column for its own."""
        taken = set(texts)
        return [self.expression(text, taken, remedy, root_version) for text in texts]

    def fields(self, columns: Sequence[str]) -> list[pa.Field]:
        """Each column with a type that holds its values in every file."""
        by_column: dict[str, list[pa.Field]] = {name: [] for name in columns}
        for index, source in enumerate(self._readers):
            for name, spelling in self._spellings(index, columns).items():
                by_column[name].append(source.fields[spelling])
        return [self._common_field(name, by_column[name]) for name in columns]

    def _common_field(self, name: str, fields: Sequence[pa.Field]) -> pa.Field:
        """`fields` has the column as each file holds it."""
        kind = self._types_of_all_rows.get(name, pa.null())
        for field, location in zip(fields, self.locations, strict=True):
            wider = common_type(kind, field.type)
            if wider is None:
                raise InputError(f"{name} is {field.type} in {location.path}, but {kind} in the files before it.")
            kind = wider
        if pa.types.is_null(kind):
            kind = pa.float64()
        nullable = any(field.nullable and not pa.types.is_null(field.type) for field in fields)

        metadata: dict[bytes, bytes] = {}
        counters = set()
        for field in fields:
            own = field.metadata or {}
            metadata |= own
            counters.add(own.get(COUNTER))
        if len(counters) > 1:
            del metadata[COUNTER]
        return pa.field(name, kind, nullable, metadata)

    def map[T](self, work: Callable[[Chunk], T], columns: Iterable[str], threads: int | None = None) -> Generator[T]:
        """The work's result for each chunk that has these columns and has passed the cut, in order."""
        wanted = [*columns, *columns_of(self._cuts)]
        if not wanted:  # the rows are still to be counted
            wanted = self.names[:1]
        spellings = [self._spellings(index, wanted) for index in range(len(self.sources))]
        self._comment_lines = []

        def pending_chunks() -> Iterator[tuple[int, PendingChunk]]:
            for index, source in enumerate(self._readers):
                for pending in source.pending_chunks(list(spellings[index].values()), self.files.chunk_bytes):
                    yield index, pending

        def decode_and_work(job: tuple[int, PendingChunk]) -> T:
            index, decode = job
            chunk = decode().renamed({spelling: name for name, spelling in spellings[index].items()})
            chunk = replace(chunk, share_read=(index + chunk.share_read) / len(self.sources))
            self._comment_lines.append(chunk.comment_lines)
            for cut in self._cuts:
                chunk = chunk.filtered(is_true(cut(chunk)))
            return work(chunk)

        return ordered_map(decode_and_work, pending_chunks(), threads or min(allowed_cores(), _MAX_THREADS))

    def settle_types(self, columns: Sequence[str]) -> None:
        """Read text files through, so that `fields` allows for all their rows."""
        if not any(isinstance(source, TextSource) for source in self.sources):
            return

        def types_in(chunk: Chunk) -> dict[str, DataType]:
            if not len(chunk):
                return {}
            return {name: chunk.columns[name].type for name in columns}

        for types in self.map(types_in, columns):
            for name, kind in types.items():
                so_far = self._types_of_all_rows.get(name, kind)
                self._types_of_all_rows[name] = common_type(so_far, kind)

    def with_uniform_types[T](self, columns: Sequence[str], job: Callable[[], T]) -> T:
        """Run a job that calls `cast_columns`. If the first rows misled about a type, which is rare, it runs again."""
        try:
            return job()
        except TypesChanged:
            self.settle_types(columns)
        try:
            return job()
        except TypesChanged as error:
            raise InputError("An input changed while it was read. Wait until it is complete.") from error

    def _spellings(self, index: int, columns: Sequence[str]) -> dict[str, str]:
        """How the file with this index spells each of the columns."""
        own_names = self._readers[index].fields.keys()
        unmatched = own_names - set(self.names)
        spellings = {}
        for name in columns:
            spelling = name if name in own_names else find_name(name, unmatched)
            if spelling is None:
                raise self._missing_column(index, name, unmatched, f" {self.locations[0].path} has it.")
            spellings[name] = spelling
        return spellings

    def _missing_column(self, index: int, name: str, candidates: Iterable[str], remedy: str) -> InputError:
        source = self.sources[index]
        location = self.locations[index]
        path = f"{location.path}:{location.tree}" if location.by_pattern else location.path
        remedy = " ".join([remedy, *source.notes])
        if isinstance(source, TextSource) and not source.has_names:
            return InputError(
                f"{path} has no column {name}: no header line names its {len(source.fields)} columns, so they are "
                f"called c1, c2 and so on. Name them with --names A,B,...{remedy}"
            )
        return InputError(
            f"{path} has no column {name}.{suggestion(name, candidates)} It has {listed(source.fields)}.{remedy}"
        )
