"""Reads a TTree or an RNTuple with uproot."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import uproot
from numpy.typing import NDArray

from hepmargin.errors import InputError, OutputError
from hepmargin.io.arrow import Array
from hepmargin.io.chunk import COUNTER, Chunk, PendingChunk, flattened, flattened_columns, row_bytes, rows_per_chunk
from hepmargin.io.names import listed, suggestion
from hepmargin.io.root.branches import counter_names, named_branches, no_entries, read_entries
from hepmargin.io.root.opening import object_classes, open_root_file, tree_names
from hepmargin.runtime.threads import allowed_cores, ordered_map

_MAX_CHUNKS_IN_MEMORY = 12  # a larger range of entries waits on disk
_MAX_THREADS = 8


class RootSource:
    def __init__(self, path: Path, tree: str | None) -> None:
        self._path = path
        self.tree = tree or ""
        self.notes: list[str] = []
        self.fields: dict[str, pa.Field] = {}
        self._parents: dict[str, str] = {}  # the branch that each column is, or is a member of
        unreadable, short = [], []
        with self._opened() as table:
            self.weight = _tree_weight(table)
            branches = named_branches(table)
            counters = counter_names(branches)
            for parent, branch in branches.items():
                if isinstance(branch, uproot.TBranch) and branch.num_entries < table.num_entries:
                    short.append(parent)
                    continue
                try:
                    columns = flattened(parent, no_entries(branch))
                except Exception:  # uproot has no one error for a class that it cannot interpret
                    unreadable.append(parent)
                    continue
                metadata = {COUNTER: counters[parent]} if parent in counters else None
                for name, array in columns.items():
                    self.fields[name] = pa.field(name, array.type, nullable=False, metadata=metadata)
                    self._parents[name] = parent
        self._note_left_out(unreadable, "hold objects that cannot be read")
        self._note_left_out(short, "have fewer entries than the tree")

    def _note_left_out(self, branches: Sequence[str], fault: str) -> None:
        if branches:
            self.notes.append(f"{self._path}: these branches {fault}, and are left out: {listed(branches)}.")

    def pending_chunks(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[PendingChunk]:
        parents = list(dict.fromkeys(self._parents[name] for name in columns))
        with self._opened() as table:
            by_name = named_branches(table)
            branches = [by_name[parent] for parent in parents]
            shape = len(columns), _stored_bytes(table, branches), _entries(table)
            size = rows_per_chunk(chunk_bytes, *shape)
            most_in_memory = max(_MAX_CHUNKS_IN_MEMORY * chunk_bytes / row_bytes(*shape), 2 * size)
            for start, stop in _entry_ranges(table, branches, size):
                read = _read_through_disk if stop - start > most_in_memory else _read_in_memory
                for first, arrays in read(branches, start, stop, size):
                    end = min(first + size, stop)
                    share_read = (end + 1) / (_entries(table) + 1)  # a tree may be empty
                    by_parent = dict(zip(parents, arrays, strict=True))
                    yield partial(self._chunk, by_parent, columns, np.arange(first, end), share_read)

    def _chunk(
        self, arrays: dict[str, Array], columns: Sequence[str], entries: NDArray[np.int64], share_read: float
    ) -> Chunk:
        return Chunk(flattened_columns(arrays, columns), f"{self._path}:{self.tree}, entry", entries, share_read)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        with open_root_file(self._path) as file:
            self.tree = self._choose_tree(file)
            self.objects = object_classes(file)  # all that the file holds
            yield file[self.tree]

    def _choose_tree(self, file: Any) -> str:
        trees = tree_names(file)
        wanted = self.tree.strip("/")
        without_cycle = wanted.partition(";")[0]
        if without_cycle in trees:
            return wanted
        if not trees:
            raise InputError(f"{self._path} holds no TTree or RNTuple.")
        if self.tree:
            hint = suggestion(self.tree, trees)
            raise InputError(f"{self._path} has no tree {self.tree}.{hint} It has {listed(trees)}.")
        if len(trees) > 1:
            raise InputError(f"{self._path} holds the trees {listed(trees)}. Name one, as in {self._path}:{trees[0]}.")
        return trees[0]


def _entries(table: Any) -> int:
    """Geant4 writes an old version of TTree, which counts in floats."""
    return int(table.num_entries)


def _tree_weight(table: Any) -> float:
    weight = table.member("fWeight", none_if_missing=True) if isinstance(table, uproot.TTree) else None
    return 1.0 if weight is None else float(weight)


def _stored_bytes(table: Any, branches: Sequence[Any]) -> int:
    """Unpacked. An RNTuple does not tell."""
    if not isinstance(table, uproot.TTree):
        return 0
    return sum(branch.uncompressed_bytes for branch in branches)


def _entry_ranges(table: Any, branches: Sequence[Any], size: int) -> Iterator[tuple[int, int]]:
    """Ranges of at least `size` entries that end where clusters or the longest baskets do, which unpack whole."""
    if isinstance(table, uproot.TTree):
        ends: Sequence[int] = min((branch.entry_offsets for branch in branches), key=len, default=[])
    else:
        ends = [cluster.num_first_entry for cluster in table.cluster_summaries]
    edges = [0]
    for end in ends:
        if edges[-1] + size <= end < _entries(table):
            edges.append(int(end))
    return pairwise([*edges, _entries(table)])


def _read_in_memory(branches: Sequence[Any], start: int, stop: int, size: int) -> Iterator[tuple[int, list[Array]]]:
    """For each chunk of the range, its first entry and an array for each branch. An empty range is one chunk."""
    threads = min(allowed_cores(), _MAX_THREADS)
    arrays = list(ordered_map(partial(read_entries, start=start, stop=stop), branches, threads))
    for first in range(start, max(stop, start + 1), size):
        yield first, [array.slice(first - start, size) for array in arrays]


def _read_through_disk(branches: Sequence[Any], start: int, stop: int, size: int) -> Iterator[tuple[int, list[Array]]]:
    """The same, with only one whole branch in memory at a time."""
    with tempfile.TemporaryFile() as scratch:
        stored = [_StoredBranch(scratch, read_entries(branch, start, stop), size) for branch in branches]
        for index, first in enumerate(range(start, stop, size)):
            yield first, [branch.load(index) for branch in stored]


class _StoredBranch:
    """An array in a scratch file, in slices of `size` entries."""

    def __init__(self, scratch: IO[bytes], values: Array, size: int) -> None:
        batch = pa.RecordBatch.from_arrays([values], ["values"])
        self._scratch = scratch
        self._schema = batch.schema
        self._slices: list[tuple[int, int]] = []  # the offset and length of each
        try:
            for first in range(0, len(batch), size):
                offset = scratch.tell()
                length = scratch.write(batch.slice(first, size).serialize())
                self._slices.append((offset, length))
        except OSError as error:
            raise OutputError(f"Cannot write a scratch file: {error.strerror}. Set TMPDIR elsewhere.") from error

    def load(self, index: int) -> Array:
        offset, length = self._slices[index]
        self._scratch.seek(offset)
        return pa.ipc.read_record_batch(pa.py_buffer(self._scratch.read(length)), self._schema).column(0)
