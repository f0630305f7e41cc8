"""A TTree as ROOT stores it: baskets of entries, and one record that lists the branches and their baskets.

uproot can write these too, but in a time quadratic in the count of branches, and without the tree's weight. The class
versions here are those whose descriptions uproot puts in a file: TTree 20, TBranch 13, TLeaf 2 and TBasket 3.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import uproot
from numpy.typing import NDArray

from hepmargin.io.root.record import Record, packed_text

TEXT = "C"
COPIED_OBJECTS = "hepmargin: copied objects"  # in a tree's user info, with their names as its title, one on each line

# Zstandard packs floats 15 times faster than ROOT's default, zlib. ROOT reads it from version 6.20.
COMPRESSION = uproot.ZSTD(1)

# By NumPy's kind and size.
_LEAF_TYPES = {"b1": "O", "f4": "F", "f8": "D"}
_LEAF_TYPES |= {"i1": "B", "i2": "S", "i4": "I", "i8": "L", "u1": "b", "u2": "s", "u4": "i", "u8": "l"}
# For `struct`: the type of a leaf's minimum and maximum.
_RANGE_LAYOUTS = {"O": "?", "F": "f", "D": "d", "B": "B", "S": "H", "I": "I", "L": "Q", TEXT: "i"}

_KEY = struct.Struct(">ihiIhhqq")  # with places of 64 bits
_KEY_VERSION = 1004
_BASKET = struct.Struct(">HiiiiB")
_IO_FEATURES_CHECKSUM = 0x1AA12F10
# ROOT's defaults, which matter only to a program that goes on to fill the tree or a clone.
_BASKET_BYTES = 32_000
_OFFSETS_PER_BASKET = 1000


@dataclass(frozen=True)
class Leaf:
    """What a branch holds in each entry."""

    name: str
    letter: str  # its type, as in "pt/F"
    shape: tuple[int, ...] = ()
    counter: str | None = None  # the branch that tells how many items of that shape there are

    @staticmethod
    def of_numbers(name: str, values: NDArray[Any], counter: str | None = None) -> "Leaf":
        return Leaf(name, _LEAF_TYPES[f"{values.dtype.kind}{values.dtype.itemsize}"], values.shape[1:], counter)

    @property
    def title(self) -> str:
        sizes = [self.counter, *self.shape] if self.counter else self.shape
        return self.name + "".join(f"[{size}]" for size in sizes)

    @property
    def varies_in_size(self) -> bool:
        return self.counter is not None or self.letter == TEXT


class Basket:
    """Some entries of one branch, compressed. `offsets` has the byte at which each starts, and the end of the last."""

    def __init__(
        self, tree: str, branch: str, entries: int, data: bytes, offsets: NDArray[np.int64] | None = None
    ) -> None:
        self.entries = entries
        self._names = packed_text("TBasket") + packed_text(branch) + packed_text(tree)
        self._key_bytes = _KEY.size + len(self._names) + _BASKET.size
        self._end_of_data = self._key_bytes + len(data)
        if offsets is None:
            self._entry_bytes = len(data) // max(entries, 1)
        else:
            self._entry_bytes = len(offsets)  # here ROOT keeps the room for offsets instead
            data += struct.pack(">i", len(offsets)) + (offsets + self._key_bytes).astype(">i4").tobytes()
        self._compressed = uproot.compression.compress(data, COMPRESSION)
        self.unpacked_bytes = self._key_bytes + len(data)
        self.stored_bytes = self._key_bytes + len(self._compressed)

    def stored_at(self, place: int, folder_place: int, date: int) -> bytes:
        data_bytes = self.unpacked_bytes - self._key_bytes
        key = _KEY.pack(self.stored_bytes, _KEY_VERSION, data_bytes, date, self._key_bytes, 0, place, folder_place)
        header = _BASKET.pack(3, _BASKET_BYTES, self._entry_bytes, self.entries, self._end_of_data, 0)
        return b"".join([key, self._names, header, self._compressed])


@dataclass
class Branch:
    leaf: Leaf
    maximum: int = 0  # of a counter's values, or of the bytes that a text needs in C
    unpacked_bytes: int = 0
    basket_places: list[int] = field(default_factory=list)
    basket_bytes: list[int] = field(default_factory=list)
    basket_edges: list[int] = field(default_factory=lambda: [0])  # the first entry of each, and the end of the last

    def add(self, basket: Basket, place: int) -> None:
        self.unpacked_bytes += basket.unpacked_bytes
        self.basket_places.append(place)
        self.basket_bytes.append(basket.stored_bytes)
        self.basket_edges.append(self.basket_edges[-1] + basket.entries)


class TreeHeader(NamedTuple):
    name: str  # without its folder
    weight: float
    copied_objects: Sequence[str]


class TreeRecord:
    """Each counter must come before the branches that it counts."""

    def __init__(self, header: TreeHeader, branches: Sequence[Branch]) -> None:
        self._header = header
        self._branches = branches
        self._entries = branches[0].basket_edges[-1]
        self._counters = {branch.leaf.counter for branch in branches}
        self._leaf_references: dict[str, int] = {}
        key_bytes = _KEY.size + sum(len(packed_text(text)) for text in ("TTree", header.name, ""))
        self._out = Record(key_bytes)

    @cached_property
    def data(self) -> bytes:
        out = self._out
        with out.members(20):
            out.tnamed(self._header.name, "")
            self._drawing_styles()
            self._totals_and_settings()
            with out.tobjarray(len(self._branches)):
                for branch in self._branches:
                    with out.pointer_to("TBranch"), out.members(13):
                        self._branch(branch)
            with out.tobjarray(len(self._branches)):
                for reference in self._leaf_references.values():
                    out.numbers("I", reference)
            out.null_pointer()  # aliases
            out.numbers("ii", 0, 0)  # the two arrays of an index
            out.null_pointer()  # index
            out.null_pointer()  # friends
            self._user_info()
            out.null_pointer()  # the branch of references
        return bytes(out.data)

    def _drawing_styles(self) -> None:
        with self._out.members(2):  # TAttLine
            self._out.numbers("hhh", 602, 1, 1)
        self._fill_style()
        with self._out.members(2):  # TAttMarker
            self._out.numbers("hhf", 1, 1, 1.0)

    def _fill_style(self) -> None:
        with self._out.members(2):  # TAttFill
            self._out.numbers("hh", 0, 1001)

    def _no_io_features(self) -> None:
        with self._out.members(0):
            self._out.numbers("IB", _IO_FEATURES_CHECKSUM, 0)

    def _totals_and_settings(self) -> None:
        out = self._out
        unpacked_bytes = sum(branch.unpacked_bytes for branch in self._branches)
        stored_bytes = sum(sum(branch.basket_bytes) for branch in self._branches)
        out.numbers("qqq", self._entries, unpacked_bytes, stored_bytes)
        out.numbers("qq", 0, 0)  # bytes saved and flushed automatically
        out.numbers("d", self._header.weight)
        out.numbers("iiii", 0, 25, 0, _OFFSETS_PER_BASKET)  # timer, rows of a Scan, update frequency
        out.numbers("i", 0)  # ranges of clusters
        out.numbers("qqq", 10**12, 10**12, 0)  # limits of entries, of a loop and of memory
        out.numbers("qqq", -300_000_000, -30_000_000, 1_000_000)  # AutoSave, AutoFlush, Estimate
        out.numbers("??", False, False)  # the two arrays of those ranges are absent
        self._no_io_features()

    def _branch(self, branch: Branch) -> None:
        out = self._out
        leaf = branch.leaf
        baskets = len(branch.basket_places)
        out.tnamed(leaf.name, f"{leaf.title}/{leaf.letter}")
        self._fill_style()
        out.numbers("iii", COMPRESSION.code, _BASKET_BYTES, _OFFSETS_PER_BASKET if leaf.varies_in_size else 0)
        out.numbers("iq", baskets, self._entries)
        self._no_io_features()
        out.numbers("iii", 0, baskets + 1, 0)  # offset, the length of the arrays below, split level
        out.numbers("qqqq", self._entries, 0, branch.unpacked_bytes, sum(branch.basket_bytes))
        with out.tobjarray(0):  # branches of its own
            pass
        with out.tobjarray(1), out.pointer_to(f"TLeaf{leaf.letter.upper()}") as reference, out.members(1):
            self._leaf_references[leaf.name] = reference
            self._leaf(leaf, branch.maximum)
        with out.tobjarray(0):  # baskets in memory
            pass
        out.numbers(f"?{baskets + 1}i", True, *branch.basket_bytes, 0)
        out.numbers(f"?{baskets + 1}q", True, *branch.basket_edges)
        out.numbers(f"?{baskets + 1}q", True, *branch.basket_places, 0)
        out.text("")  # the baskets are in no other file

    def _leaf(self, leaf: Leaf, maximum: int) -> None:
        out = self._out
        range_layout = _RANGE_LAYOUTS[leaf.letter.upper()]
        with out.members(2):
            out.tnamed(leaf.name, leaf.title)
            if leaf.letter == TEXT:
                out.numbers("ii", max(maximum, 1), 1)
            else:
                out.numbers("ii", math.prod(leaf.shape), struct.calcsize(f">{range_layout}"))
            is_unsigned = leaf.letter.islower()
            out.numbers("i??", 0, leaf.name in self._counters, is_unsigned)
            if leaf.counter is None:
                out.null_pointer()
            else:
                out.numbers("I", self._leaf_references[leaf.counter])
        out.numbers(2 * range_layout, 0, maximum)

    def _user_info(self) -> None:
        out = self._out
        if not self._header.copied_objects:
            out.null_pointer()
            return
        with out.pointer_to("TList"), out.members(5):
            out.tobject()
            out.text("")
            out.numbers("i", 1)
            with out.pointer_to("TNamed"):
                out.tnamed(COPIED_OBJECTS, "\n".join(self._header.copied_objects))
            out.text("")  # its drawing option
