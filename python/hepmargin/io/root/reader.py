"""Reads a TTree or an RNTuple with uproot."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import uproot

from hepmargin.errors import InputError, OutputError
from hepmargin.io.arrow import Array
from hepmargin.io.chunk import COUNTER, Chunk, flattened, rows_per_chunk
from hepmargin.io.names import listed, suggestion
from hepmargin.io.root import opening as root_file
from hepmargin.io.root.branches import counter_names, named_branches, no_entries, read_entries
from hepmargin.runtime.threads import allowed_cores, ordered_map

_TABLES = ("TTree", "TNtuple", "TNtupleD", "ROOT::RNTuple")
_HELD_CHUNKS = 12  # a larger cluster of entries waits on disk


class RootSource:
    def __init__(self, path: Path, tree: str | None) -> None:
        self._path, self.tree = path, tree or ""
        self.notes: list[str] = []
        self.fields: dict[str, pa.Field] = {}
        self._parents: dict[str, str] = {}
        unread, short = [], []
        with self._opened() as table:
            branches = named_branches(table)
            counters = counter_names(branches)
            for parent, branch in branches.items():
                if isinstance(branch, uproot.TBranch) and branch.num_entries < table.num_entries:
                    short.append(parent)
                    continue
                try:
                    columns = flattened(parent, no_entries(branch))
                except Exception:  # uproot has no one error for a class that it cannot interpret
                    unread.append(parent)
                    continue
                metadata = {COUNTER: counters[parent]} if parent in counters else None
                for name, array in columns.items():
                    self.fields[name] = pa.field(name, array.type, nullable=False, metadata=metadata)
                    self._parents[name] = parent
        for names, fault in (unread, "hold objects that cannot be read"), (short, "have fewer entries than the tree"):
            self.notes += [f"{path}: these branches {fault}, and are left out: {listed(names)}."] * bool(names)

    def pieces(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[Callable[[], Chunk]]:
        with self._opened() as table:
            total, known = table.num_entries, named_branches(table)
            branches = {parent: known[parent] for parent in map(self._parents.get, columns) if parent}
            row_bytes = max(_stored_bytes(table, branches) / max(total, 1), 8 * len(columns))
            size = rows_per_chunk(chunk_bytes, row_bytes)
            for start, stop in _spans(table, branches, size):
                parts = _through_disk if stop - start > _HELD_CHUNKS * size else _in_memory
                for first, arrays in parts(list(branches.values()), start, stop, size):
                    rows = np.arange(first, min(first + size, stop))
                    done = (first + len(rows) + 1) / (total + 1)
                    yield partial(self._chunk, dict(zip(branches, arrays, strict=True)), columns, rows, done)

    def _chunk(self, arrays: dict[str, Array], columns: Sequence[str], rows: Any, done: float) -> Chunk:
        found = {name: part for parent, array in arrays.items() for name, part in flattened(parent, array).items()}
        return Chunk({name: found[name] for name in columns}, f"{self._path}:{self.tree}, entry", rows, done)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with root_file.opened(self._path) as file:
            self.tree = self._chosen(file)
            yield file[self.tree]

    def _chosen(self, file: Any) -> str:
        trees = [name for name, kind in file.classnames(cycle=False).items() if kind in _TABLES]
        if self.tree.strip("/").partition(";")[0] in trees:
            return self.tree.strip("/")
        if not trees:
            raise InputError(f"{self._path} holds no TTree or RNTuple.")
        if self.tree:
            hint = suggestion(self.tree, trees)
            raise InputError(f"{self._path} has no tree {self.tree}.{hint} It has {listed(trees)}.")
        if len(trees) > 1:
            raise InputError(f"{self._path} holds the trees {listed(trees)}. Name one, as in {self._path}:{trees[0]}.")
        return trees[0]


def _stored_bytes(table: Any, branches: dict[str, Any]) -> int:
    return sum(branch.uncompressed_bytes for branch in branches.values()) if isinstance(table, uproot.TTree) else 0


def _spans(table: Any, branches: dict[str, Any], size: int) -> Iterator[tuple[int, int]]:
    """Ranges of at least `size` entries that end where clusters or the longest baskets do, which unpack whole."""
    if isinstance(table, uproot.TTree):
        ends: Sequence[int] = min((branch.entry_offsets for branch in branches.values()), key=len, default=[])
    else:
        ends = [cluster.num_first_entry for cluster in table.cluster_summaries]
    edges = [0]
    for end in ends:
        if edges[-1] + size <= end < table.num_entries:
            edges.append(int(end))
    return pairwise([*edges, table.num_entries])


def _in_memory(branches: Sequence[Any], start: int, stop: int, size: int) -> Iterator[tuple[int, list[Array]]]:
    arrays = list(ordered_map(partial(read_entries, start=start, stop=stop), branches, min(allowed_cores(), 8)))
    for first in range(start, max(stop, start + 1), size):
        yield first, [array.slice(first - start, size) for array in arrays]


def _through_disk(branches: Sequence[Any], start: int, stop: int, size: int) -> Iterator[tuple[int, list[Array]]]:
    """The same, with only one branch in memory at a time."""
    firsts = range(start, stop, size)
    with tempfile.TemporaryFile() as scratch:

        def stored(branch: Any) -> tuple[Any, list[tuple[int, int]]]:
            batch = pa.RecordBatch.from_arrays([read_entries(branch, start, stop)], ["values"])
            try:
                parts = (batch.slice(first - start, size).serialize() for first in firsts)
                return batch.schema, [(scratch.tell(), scratch.write(part)) for part in parts]
            except OSError as error:
                raise OutputError(f"Cannot write a scratch file: {error.strerror}. Set TMPDIR elsewhere.") from error

        def loaded(schema: Any, offset: int, length: int) -> Array:
            scratch.seek(offset)
            return pa.ipc.read_record_batch(pa.py_buffer(scratch.read(length)), schema).column(0)

        places = [stored(branch) for branch in branches]
        for k, first in enumerate(firsts):
            yield first, [loaded(schema, *parts[k]) for schema, parts in places]
