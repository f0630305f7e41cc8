"""The branches of a TTree, or the fields of an RNTuple, as Arrow arrays."""

from collections import Counter
from typing import Any

import awkward as ak
import numpy as np
import pyarrow as pa
import uproot

from hepmargin.io.arrow import Array, from_numpy, innermost
from hepmargin.io.root.record import LONG_TEXT_MARK


def named_branches(table: Any) -> dict[str, Any]:
    """An RNTuple's top fields, or the branches of a TTree that have no branches of their own.

    Members of several objects may share a name, and then start with their object's. Of whole branches that share one,
    the first counts, as in ROOT.
    """
    if not isinstance(table, uproot.TTree):
        return {field.name: field for field in table.fields if not field.name.startswith("_collection")}
    ends = [(top, end) for top in table.branches for end in _end_branches(top)]
    uses_of_name = Counter(end.name for _, end in ends)
    branches: dict[str, Any] = {}
    for top, end in ends:
        name = end.name
        if uses_of_name[name] > 1 and end is not top:
            name = f"{top.name.rstrip('.')}.{name}"
        branches.setdefault(name, end)
    return branches


def _end_branches(top: Any) -> list[Any]:
    ends = [branch for branch in (top, *top.itervalues(recursive=True)) if not branch.branches]
    return [branch for branch in ends if not _holds_status_bits(branch)]


def _holds_status_bits(branch: Any) -> bool:
    """TObject::fBits is ROOT's bookkeeping. It has six bytes if a TRef points to the object, and uproot reads four."""
    return branch.member("fStreamerType", none_if_missing=True) == uproot.const.kBits


def counter_names(branches: dict[str, Any]) -> dict[str, str]:
    """For each branch of lists, the name of the leaf that counts its items, unless that name also means another.

    uproot's `count_branch` will not do: for a TClonesArray it is one of the lists.
    """
    tree_branches = {name: branch for name, branch in branches.items() if isinstance(branch, uproot.TBranch)}
    leaves_by_name = {name: list(branch.member("fLeaves")) for name, branch in tree_branches.items()}
    counters = {}
    for name, branch in tree_branches.items():
        counter = branch.count_leaf
        if counter is None:
            continue
        counter_name = counter.member("fName")
        leaves = leaves_by_name.setdefault(counter_name, [counter])
        if len(leaves) == 1 and leaves[0] is counter:
            counters[name] = counter_name
    return counters


def read_entries(branch: Any, start: int, stop: int) -> Array:
    kind = getattr(branch, "interpretation", None)
    if isinstance(kind, uproot.AsDtype) and not kind.to_dtype.names:
        if start == stop:
            return from_numpy(np.empty(0, kind.to_dtype))
        return from_numpy(branch.array(entry_start=start, entry_stop=stop, library="np"))
    if isinstance(kind, uproot.AsStrings) and _has_character_leaf(branch):
        values = _characters(branch, start, stop)
    else:
        values = branch.array(entry_start=start, entry_stop=stop)
    values = ak.to_packed(values)
    if isinstance(values.layout, ak.contents.NumpyArray):
        return from_numpy(values.layout.data)
    return ak.to_arrow(values, extensionarray=False, string_to32=True)


def no_entries(branch: Any) -> Array:
    """An empty array of the branch's type. Only with an entry does uproot leave out the bookkeeping of objects."""
    empty = read_entries(branch, 0, 0)
    if pa.types.is_union(innermost(empty.type)):
        raise TypeError("Neither NumPy nor any output holds a std::variant.")
    has_objects = isinstance(branch, uproot.TBranch) and pa.types.is_struct(innermost(empty.type))
    if has_objects and branch.num_entries:
        return read_entries(branch, 0, 1)[:0]
    return empty


def _has_character_leaf(branch: Any) -> bool:
    return branch.member("fEntryOffsetLen") > 0 and [leaf.classname for leaf in branch.member("fLeaves")] == ["TLeafC"]


def _characters(branch: Any, start: int, stop: int) -> Any:
    """A `name/C` leaf. ROOT stores no length for an empty text, after which uproot's own reading loses its place."""
    as_bytes = uproot.AsJagged(uproot.AsDtype(np.uint8))
    stored = ak.to_packed(branch.array(as_bytes, entry_start=start, entry_stop=stop))
    offsets = np.asarray(stored.layout.offsets, np.int64)
    first_byte = ak.to_numpy(ak.fill_none(ak.firsts(stored), 0))
    length_bytes = np.where(first_byte == LONG_TEXT_MARK, 5, 1)
    stops = offsets[1:]
    starts = np.minimum(offsets[:-1] + length_bytes, stops)
    letters = ak.contents.NumpyArray(stored.layout.content.data, parameters={"__array__": "char"})
    texts = ak.contents.ListArray(
        ak.index.Index64(starts), ak.index.Index64(stops), letters, parameters={"__array__": "string"}
    )
    return ak.Array(texts)
