"""Writes a TTree with uproot."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import pyarrow as pa
import uproot

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, innermost, is_block, is_list, is_number, is_text, literal, to_numpy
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
            name = re.sub(r"[\[\]/:]+", "_", field.name.rstrip("]")) or "_"  # these spell a branch's shape and type
            while name in branches or (name != field.name and name in chunk.columns):
                name += "_"
            if name != field.name:
                self.notes.append(f"ROOT does not allow the branch name {field.name}, so it is written as {name}.")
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
        if len(next(iter(branches.values()))):
            self._tree.extend(branches)

    def close(self) -> None:
        with self._raw:
            self._file.close()

    def _counter(self, name: str, branches: dict[str, Any]) -> str:
        """The branch that counted a list's items in the input, or else a new one."""
        counter = self._counters.get(name, f"n{name}")
        while counter in branches and name not in self._counters:
            counter += "_"
        return counter

    def _values(self, field: pa.Field, array: Array) -> Any:
        items = innermost(array.type)
        if is_block(array.type):
            if pa.types.is_floating(items) or not (field.nullable or array.null_count):
                return values if all((values := _branch_numbers(array)).shape[1:]) else None
            return self._with_gaps(field, array)
        if is_list(array.type) and is_number(array.type.value_type):
            lengths = np.nan_to_num(to_numpy(array.value_lengths())).astype(np.int64)
            if not (flat := array.flatten()).null_count or pa.types.is_floating(items):
                return ak.unflatten(_branch_numbers(flat), lengths)
        if is_text(array.type) or pa.types.is_temporal(array.type) or pa.types.is_decimal(array.type):
            text = array.cast(pa.string()).fill_null(literal(""))
            return ak.drop_none(ak.from_arrow(text))
        return None

    def _with_gaps(self, field: pa.Field, array: Array) -> Any:
        try:
            if field.nullable:
                self.notes.append(f"A TTree has no gaps, so {field.name} is written as floats, with NaN for each gap.")
                return to_numpy(array.cast(pa.float64()))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            pass
        raise InputError(f"A TTree cannot hold the gaps in {field.name}. Write Parquet, or leave it out with --keep.")


def _branch_numbers(array: Array) -> Any:
    values = to_numpy(array)
    return values.astype(np.float32) if values.dtype == np.float16 else values


def _branch_type(values: Any) -> Any:
    return np.dtype((values.dtype, values.shape[1:])) if isinstance(values, np.ndarray) else values.type.content
