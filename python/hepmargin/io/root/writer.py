"""Turns columns into the branches of a TTree."""

import re
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, innermost, is_list, is_rectangular, is_text, to_numpy
from hepmargin.io.chunk import COUNTER, Chunk
from hepmargin.io.root.output_file import RootFile
from hepmargin.io.root.record import LONG_TEXT_MARK
from hepmargin.io.root.ttree import TEXT, Basket, Branch, Leaf
from hepmargin.io.text.buffers import joined_bytes


class _Lists(NamedTuple):
    lengths: NDArray[np.int32]
    items: NDArray[Any]


class _Texts(NamedTuple):
    lengths: NDArray[np.int64]
    letters: NDArray[np.uint8]


type _Values = NDArray[Any] | _Lists | _Texts


class _Encoded(NamedTuple):
    """One branch's part of a chunk."""

    leaf: Leaf
    basket: Basket
    maximum: int = 0


class RootWriter:
    needs_uniform_types = True

    def __init__(self, file: RootFile, tree: str, weight: float) -> None:
        self._file = file
        self._tree = tree
        self._weight = weight
        self._branches: list[Branch] = []
        self._notes: dict[str, None] = {}  # each chunk gives the same ones

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def encode(self, chunk: Chunk, fields: Sequence[pa.Field]) -> list[_Encoded]:
        columns: dict[str, _Values] = {}
        input_counters = {}
        for field in fields:
            values = self._values(field, chunk.columns[field.name])
            if values is None:
                self._notes[f"A TTree cannot hold {field.name} ({field.type}), so it is left out. Parquet can."] = None
                continue
            name = self._branch_name(_without_shape(field.name, values), columns, chunk.columns)
            columns[name] = values
            if counter := (field.metadata or {}).get(COUNTER):
                input_counters[name] = counter.decode()

        counters: dict[str, NDArray[Any]] = {}
        encoded: dict[str, _Encoded] = {}
        for name, values in columns.items():
            if isinstance(values, _Lists):
                counter = _counter_name(name, input_counters.get(name), columns, counters)
                if counter not in counters:
                    column = columns.get(counter)
                    counters[counter] = column if isinstance(column, np.ndarray) else values.lengths
                    maximum = int(values.lengths.max(initial=0))
                    encoded[counter] = self._numbers(counter, counters[counter])._replace(maximum=maximum)
                _require_lengths(chunk, name, values.lengths, counter, counters[counter])
                encoded[name] = self._lists(name, values, counter)
            elif isinstance(values, _Texts):
                encoded[name] = self._texts(name, values)
            elif name not in counters:
                encoded[name] = self._numbers(name, values)
        return list(encoded.values())

    def append(self, encoded: list[_Encoded]) -> None:
        if not encoded:
            raise InputError("There is no column that a TTree can hold.")
        if not self._branches:
            self._branches = [Branch(part.leaf) for part in encoded]
        if encoded[0].basket.entries == 0:
            return
        places = self._file.add_baskets(self._tree, [part.basket for part in encoded])
        for branch, part, place in zip(self._branches, encoded, places, strict=True):
            branch.add(part.basket, place)
            branch.maximum = max(branch.maximum, part.maximum)

    def close(self) -> None:
        self._file.add_tree(self._tree, self._weight, self._branches)

    def abandon(self) -> None:
        """Baskets that no tree lists do no harm."""

    def _basket(self, name: str, entries: int, data: NDArray[Any], sizes: NDArray[Any] | None = None) -> Basket:
        """`sizes` has each entry's bytes, if they vary."""
        big_endian = data.astype(data.dtype.newbyteorder(">"), copy=False)
        offsets = None if sizes is None else np.append(0, np.cumsum(sizes))
        return Basket(self._tree.rpartition("/")[2], name, entries, big_endian.tobytes(), offsets)

    def _numbers(self, name: str, values: NDArray[Any]) -> _Encoded:
        return _Encoded(Leaf.of_numbers(name, values), self._basket(name, len(values), values))

    def _lists(self, name: str, lists: _Lists, counter: str) -> _Encoded:
        item_bytes = np.dtype((lists.items.dtype, lists.items.shape[1:])).itemsize
        basket = self._basket(name, len(lists.lengths), lists.items, lists.lengths.astype(np.int64) * item_bytes)
        return _Encoded(Leaf.of_numbers(name, lists.items, counter), basket)

    def _texts(self, name: str, texts: _Texts) -> _Encoded:
        """Each text follows its length, in one byte or in five."""
        lengths = texts.lengths
        prefix_bytes = np.where(lengths < LONG_TEXT_MARK, 1, 5)
        long_form = lengths.astype(">u4").view(np.uint8).reshape(-1, 4)
        prefixes = np.column_stack([np.minimum(lengths, LONG_TEXT_MARK).astype(np.uint8), long_form])
        is_used = np.arange(5) < prefix_bytes[:, None]
        starts = np.cumsum(lengths) - lengths
        data = np.insert(texts.letters, np.repeat(starts, prefix_bytes), prefixes[is_used])
        basket = self._basket(name, len(lengths), data, lengths + prefix_bytes)
        return _Encoded(Leaf(name, TEXT), basket, maximum=int(lengths.max(initial=0)) + 1)

    def _branch_name(self, column: str, branches: Container[str], columns: Container[str]) -> str:
        """A name that ROOT allows, and that neither an earlier branch nor another column has."""
        name = re.sub(r"[\[\]/:]+", "_", column.rstrip("]")) or "_"  # these spell a branch's shape and type
        while name in branches or (name != column and name in columns):
            name += "_"
        if name != column:
            self._notes[f"ROOT does not allow the branch name {column}, so it is written as {name}."] = None
        return name

    def _values(self, field: pa.Field, array: Array) -> _Values | None:
        """None if a TTree cannot hold the column."""
        kind = array.type
        if is_rectangular(kind):
            may_have_nulls = field.nullable or array.null_count > 0
            if may_have_nulls and not pa.types.is_floating(innermost(kind)):
                return self._nulls_as_nan(field, array)
            return _as_numbers(array)
        if is_list(kind) and is_rectangular(kind.value_type):
            return _as_lists(array)
        if is_text(kind) or pa.types.is_temporal(kind) or pa.types.is_decimal(kind):
            return _as_texts(array)
        return None

    def _nulls_as_nan(self, field: pa.Field, array: Array) -> NDArray[Any]:
        refusal = f"A TTree cannot hold the gaps in {field.name}. Write Parquet, or leave it out with --keep."
        if not field.nullable:  # earlier chunks were written as integers
            raise InputError(refusal)
        try:
            floats = array.cast(pa.float64())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise InputError(refusal) from None
        self._notes[f"A TTree has no gaps, so {field.name} is written as floats, with NaN for each gap."] = None
        return to_numpy(floats)


def _without_shape(column: str, values: _Values) -> str:
    """ROOT names the branch of an object's array with its size, as Jet.Tau[5]. Its leaf is Jet.Tau."""
    if not isinstance(values, _Lists):
        return column
    return column.removesuffix("".join(f"[{size}]" for size in values.items.shape[1:]))


def _counter_name(name: str, of_input: str | None, columns: Mapping[str, _Values], counters: Container[str]) -> str:
    """The branch that counted a list's items in the input, if it still can, or else a new one."""
    if of_input is not None:
        column = columns.get(of_input)
        if column is None or (isinstance(column, np.ndarray) and column.ndim == 1 and column.dtype.kind in "iu"):
            return of_input
    counter = f"n{name}"
    while counter in columns or counter in counters:
        counter += "_"
    return counter


def _require_lengths(chunk: Chunk, name: str, lengths: NDArray[Any], counter: str, counts: NDArray[Any]) -> None:
    wrong = np.flatnonzero(lengths != counts)
    if len(wrong):
        row = wrong[0]
        raise InputError(
            f"{chunk.place(row)}: {name} has {lengths[row]} items, but its counter {counter} is {counts[row]}. "
            "Write Parquet, or leave it out with --keep."
        )


def _as_numbers(array: Array) -> NDArray[Any] | None:
    values = to_numpy(array)
    if 0 in values.shape[1:]:
        return None
    return values.astype(np.float32) if values.dtype == np.float16 else values


def _as_lists(array: Array) -> _Lists | None:
    """A list that is null becomes empty. A null among integers cannot be written."""
    items = array.flatten()
    if items.null_count and not pa.types.is_floating(items.type):
        return None
    numbers = _as_numbers(items)
    if numbers is None:
        return None
    lengths = array.value_lengths()
    if lengths.null_count:
        lengths = lengths.fill_null(0)
    return _Lists(to_numpy(lengths).astype(np.int32), numbers)


def _as_texts(array: Array) -> _Texts:
    cells = array.cast(pa.string()).fill_null("")
    lengths = to_numpy(pc.binary_length(cells)).astype(np.int64)
    return _Texts(lengths, np.frombuffer(joined_bytes(cells), np.uint8))
