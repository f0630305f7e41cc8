"""What a ROOT input holds beside the trees that are read: histograms, parameters and other trees."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hepmargin.io.names import listed
from hepmargin.io.outputs import OutputFile
from hepmargin.io.table import Table
from hepmargin.runtime.files import PathName


class LeftOut(NamedTuple):
    notes: list[str]  # on histograms and parameters
    trees: list[str]


def carry_over_objects(tables: Sequence[Table], file: OutputFile, output_name: PathName) -> LeftOut:
    """Copy all but trees to a ROOT output, if it has only one input file."""
    if file.root_file is None:
        return LeftOut([], [])
    from hepmargin.io.root.opening import TABLE_CLASSES  # other formats do without uproot
    from hepmargin.io.root.reader import RootSource

    unread: dict[Path, dict[str, str]] = {}  # the class of each object, by input file
    for table in tables:
        for location, source in zip(table.locations, table.sources, strict=True):
            objects = source.objects if isinstance(source, RootSource) else {}
            of_file = unread.setdefault(location.path.resolve(), dict(objects))
            of_file.pop(source.tree.partition(";")[0], None)
    classes = {name: kind for objects in unread.values() for name, kind in objects.items()}
    trees = [name for name, kind in classes.items() if kind in TABLE_CLASSES]
    others = [name for name, kind in classes.items() if kind not in TABLE_CLASSES]

    if others and len(unread) == 1:
        [path] = unread
        copied = set(file.root_file.copy_objects(path, others))
        others = [name for name in others if name not in copied]
    if not others:
        return LeftOut([], trees)
    note = (
        f"These objects of the input are left out of {output_name}: {listed(others)}. "
        "They are copied only to a file of the input's own, as with --out 'scored/{name}.root'."
    )
    return LeftOut([note], trees)
