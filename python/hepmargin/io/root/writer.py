"""Writes a TTree with uproot."""

import re
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import pyarrow as pa
import uproot

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, innermost, is_list, is_number, is_rectangular, is_text, to_numpy
from hepmargin.io.chunk import COUNTER, Chunk


class RootWriter:
    needs_uniform_types = True

    def __init__(self, path: Path, tree: str) -> None:
        self._raw = path.open("w+b")
        # Zstandard packs floats 15 times faster than the default, zlib. ROOT reads it from version 6.20.
        self._file = uproot.recreate(self._raw, compression=uproot.ZSTD(1))
        self._name = tree
        self._tree: Any = None
        self._counters: dict[str, str] = {}
        self.notes: list[str] = []

    def encode(self, chunk: Chunk, fields: Sequence[pa.Field]) -> dict[str, Any]:
        branches: dict[str, Any] = {}
        for field in fields:
            values = self._values(field, chunk.columns[field.name])
            if values is None:
                self.notes.append(f"A TTree cannot hold {field.name} ({field.type}), so it is left out. Parquet can.")
                continue
            name = self._branch_name(field.name, branches, chunk.columns)
            branches[name] = values
            if counter := (field.metadata or {}).get(COUNTER):
                self._counters[name] = counter.decode()
        return branches

    def append(self, branches: dict[str, Any]) -> None:
        if not branches:
            raise InputError("There is no column that a TTree can hold.")
        if self._tree is None:
            types = {name: _branch_type(values) for name, values in branches.items()}
            self._tree = self._file.mktree(self._name, types, counter_name=lambda name: self._counter(name, branches))
        first_branch = next(iter(branches.values()))
        if len(first_branch):
            self._tree.extend(branches)

    def close(self) -> None:
        with self._raw:
            self._file.close()

    def _branch_name(self, column: str, branches: Container[str], columns: Container[str]) -> str:
        """A name that ROOT allows, and that neither an earlier branch nor another column has."""
        name = re.sub(r"[\[\]/:]+", "_", column.rstrip("]")) or "_"  # these spell a branch's shape and type
        while name in branches or (name != column and name in columns):
            name += "_"
        if name != column:
            self.notes.append(f"ROOT does not allow the branch name {column}, so it is written as {name}.")
        return name

    def _counter(self, name: str, branches: Container[str]) -> str:
        """The branch that counted a list's items in the input, or else a new one."""
        if name in self._counters:
            return self._counters[name]
        counter = f"n{name}"
        while counter in branches:
            counter += "_"
        return counter

    def _values(self, field: pa.Field, array: Array) -> Any:
        """The column as uproot takes it, or None if a TTree cannot hold it."""
        kind = array.type
        if is_rectangular(kind):
            may_have_nulls = field.nullable or array.null_count > 0
            if may_have_nulls and not pa.types.is_floating(innermost(kind)):
                return self._nulls_as_nan(field, array)
            values = _branch_numbers(array)
            return None if 0 in values.shape[1:] else values
        if is_list(kind) and is_number(kind.value_type):
            return _branch_lists(array)
        if is_text(kind) or pa.types.is_temporal(kind) or pa.types.is_decimal(kind):
            text = array.cast(pa.string()).fill_null("")
            return ak.drop_none(ak.from_arrow(text))
        return None

    def _nulls_as_nan(self, field: pa.Field, array: Array) -> Any:
        refusal = f"A TTree cannot hold the gaps in {field.name}. Write Parquet, or leave it out with --keep."
        if not field.nullable:  # earlier chunks were written as integers
            raise InputError(refusal)
        try:
            floats = array.cast(pa.float64())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise InputError(refusal) from None
        self.notes.append(f"A TTree has no gaps, so {field.name} is written as floats, with NaN for each gap.")
        return to_numpy(floats)


def _branch_numbers(array: Array) -> Any:
    values = to_numpy(array)
    return values.astype(np.float32) if values.dtype == np.float16 else values


def _branch_lists(array: Array) -> Any:
    """A list that is null becomes empty. A null among integers cannot be written."""
    items = array.flatten()
    if items.null_count and not pa.types.is_floating(items.type):
        return None
    lengths = to_numpy(array.value_lengths().fill_null(0)).astype(np.int64)
    return ak.unflatten(_branch_numbers(items), lengths)


def _branch_type(values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return np.dtype((values.dtype, values.shape[1:]))
    return values.type.content
