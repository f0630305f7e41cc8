"""Which inputs go to which output file, and to which tree in it."""

import os
from typing import NamedTuple

from hepmargin.errors import InputError
from hepmargin.io.inputs import Files, Location
from hepmargin.io.names import listed
from hepmargin.io.outputs import Output


class PlannedFile(NamedTuple):
    output: Output  # whose path is a file's, with no tree
    inputs: dict[str | None, list[Location]]  # by the name of their tree in the output. None means that of the input

    def with_absolute_paths(self) -> "PlannedFile":
        inputs = {
            tree: [location._replace(path=location.path.absolute()) for location in locations]
            for tree, locations in self.inputs.items()
        }
        return PlannedFile(self.output.to(self.output.location.path.absolute()), inputs)


def plan_outputs(files: Files, output: Output) -> list[PlannedFile]:
    """The inputs are joined, unless the output's name is a pattern. Those of FILE.root:* are joined only by tree."""
    keeps_trees_apart = output.is_pattern or any(location.by_pattern for location in files.locations)
    planned: dict[str, PlannedFile] = {}
    for location in files.locations:
        target = output.for_input(location).location
        tree = target.tree
        if tree is None and keeps_trees_apart and output.is_root:
            tree = location.tree_without_cycle
        file = planned.setdefault(os.path.realpath(target.path), PlannedFile(output.to(target.path), {}))
        joined = file.inputs.setdefault(tree, [])
        if joined and output.is_pattern:
            raise InputError(
                f"Several outputs would be written to {os.path.realpath(target.path)}. "
                "Tell them apart with {name}, {folder} or {tree}."
            )
        if joined and keeps_trees_apart and joined[0].tree != location.tree:
            raise InputError(
                f"The trees {listed([joined[0].tree, location.tree])} would be mixed in {output.path}. "
                "Give a ROOT file with no tree as the output, or a name with {tree} in it."
            )
        joined.append(location)
    return list(planned.values())
