"""A ROOT file that trees are written to. What else an earlier file of its name holds stays.

uproot keeps the file's folders, keys and free space. It has no public call that stores given bytes, so this module,
and no other, uses its `_cascading` objects.
"""

import shutil
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import uproot

from hepmargin.errors import InputError
from hepmargin.io.names import listed
from hepmargin.io.root.opening import TABLE_CLASSES, is_root_file, object_classes, open_root_file
from hepmargin.io.root.ttree import COMPRESSION, COPIED_OBJECTS, Basket, Branch, TreeHeader, TreeRecord

_LAST_SMALL_KEY_VERSION = 1000  # later ones have places of 64 bits


class RootFile:
    """Writes `trees` to `scratch`, which is to replace `target`."""

    def __init__(self, scratch: Path, target: Path, trees: Sequence[str]) -> None:
        self._copied: list[str] = []
        self._staying, replaced = _earlier_objects(target, trees)
        if self._staying:
            shutil.copyfile(target, scratch)
        self._raw = scratch.open("r+b" if self._staying else "w+b")
        try:
            if self._staying:
                self._top = uproot.update(self._raw)
                for name in replaced:
                    self._remove(name)
            else:
                self._top = uproot.recreate(self._raw, compression=COMPRESSION)
            # With a tree of its own, uproot stores the descriptions of the classes that ours use.
            self._top.mktree(trees[0], {"x": "int8"})
            self._remove(trees[0])
        except OSError:
            self._raw.close()
            raise
        except Exception as error:  # uproot has no one error for a file that it cannot update
            self._raw.close()
            raise InputError(f"Cannot add to {target} ({error}). Give the output another name.") from error

    def copy_objects(self, path: Path, names: Collection[str]) -> list[str]:
        """Copy these objects from the file at `path`, byte for byte. Returns the names of those that were copied.

        None is copied beside another's tree, whose sum of weights it could be taken for, nor over another object.
        """
        if any(kind in TABLE_CLASSES for kind in self._staying.values()):
            return []
        with open_root_file(path) as source:
            keys = {name: source.key(name) for name in names if name not in self._staying}
            stored = {name: _stored_bytes(source, key) for name, key in keys.items()}
            descriptions = [info for versions in source.file.streamers.values() for info in versions.values()]
        for name, key in keys.items():
            is_big = key.fVersion > _LAST_SMALL_KEY_VERSION
            copy = self._add(name, key.fClassName, key.fTitle, stored[name], key.data_uncompressed_bytes, is_big)
            if copy.num_bytes == key.fKeylen:  # the references inside an object count from the start of its key
                self._copied.append(name)
            else:
                self._remove(name)
        if self._copied:
            self._top.file._cascading.streamers.update_streamers(self._top.file.sink, descriptions)
        return self._copied

    def add_baskets(self, tree: str, baskets: Sequence[Basket]) -> list[int]:
        """Returns the place of each in the file."""
        folder, _ = self._folder_of(tree)
        place = folder._cascading.freesegments.allocate(sum(basket.stored_bytes for basket in baskets))
        folder_place = folder._cascading.key.location
        date = uproot._util.datetime_to_code(datetime.now())
        places = []
        self._raw.seek(place)
        for basket in baskets:
            places.append(place)
            place += self._raw.write(basket.stored_at(place, folder_place, date))
        folder._cascading.freesegments.write(self._top.file.sink)
        return places

    def add_tree(self, tree: str, weight: float, branches: Sequence[Branch]) -> None:
        _, name = self._folder_of(tree)
        data = TreeRecord(TreeHeader(name, weight, self._copied), branches).data
        self._add(tree, "TTree", "", uproot.compression.compress(data, COMPRESSION), len(data), is_big=True)

    def close(self) -> None:
        with self._raw:
            self._top.close()

    def _add(self, path: str, class_name: str, title: str, data: bytes, unpacked_bytes: int, is_big: bool) -> Any:
        """Returns the new key."""
        folder, name = self._folder_of(path)
        sink = self._top.file.sink
        return folder._cascading.add_object(sink, class_name, name, title, data, unpacked_bytes, big=is_big)

    def _remove(self, path: str) -> None:
        """With all its cycles. A tree's baskets stay, since a tree that was saved under two names shares them."""
        folder, name = self._folder_of(path)
        while folder._cascading.data.haskey(name):
            del folder[name]

    def _folder_of(self, path: str) -> tuple[Any, str]:
        """The folder, which is made if need be, and the name in it."""
        folder, _, name = path.rpartition("/")
        return self._top.mkdir(folder) if folder else self._top, name


def _earlier_objects(target: Path, trees: Sequence[str]) -> tuple[dict[str, str], set[str]]:
    """The class of each object that stays, and the names of those that go: the trees, and what was copied with them."""
    if not is_root_file(target):
        return {}, set()
    try:
        with open_root_file(target) as file:
            classes = object_classes(file)
            all_classes = file.classnames(cycle=False)
            replaced = {name for name in trees if classes.get(name) in TABLE_CLASSES}
            has_other_trees = any(kind in TABLE_CLASSES for name, kind in classes.items() if name not in replaced)
            if not has_other_trees:
                replaced |= {name for tree in replaced for name in _copied_with(target, tree) if name in classes}
    except InputError as error:
        raise InputError(f"{error} To write a new file in its place, remove it.") from error
    if taken := [name for name in trees if name in all_classes and name not in replaced]:
        kinds = listed(f"{name} ({all_classes[name]})" for name in taken)
        raise InputError(f"{target} holds {kinds}, which a tree would replace. Give the tree another name.")
    return {name: kind for name, kind in classes.items() if name not in replaced}, replaced


def _copied_with(path: Path, tree: str) -> list[str]:
    try:
        with open_root_file(path, minimal_ttree_metadata=False) as file:
            user_info = file[tree].member("fUserInfo", none_if_missing=True)
    except InputError:  # it holds classes that uproot cannot read, so it is not ours
        return []
    for entry in user_info or []:
        if entry.classname == "TNamed" and entry.member("fName") == COPIED_OBJECTS:
            return entry.member("fTitle").split("\n")
    return []


def _stored_bytes(folder: Any, key: Any) -> bytes:
    start = key.data_cursor.index
    return folder.file.source.chunk(start, start + key.data_compressed_bytes).raw_data.tobytes()
