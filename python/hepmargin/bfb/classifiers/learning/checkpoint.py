"""The state of a run after each round, on disk, so that a killed run goes on to the same result."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax

from hepmargin.bfb.archive import Archive, read_archive, write_archive
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.learning.fitting import Fit
from hepmargin.bfb.classifiers.learning.initial_data import InitialData
from hepmargin.errors import ModelFileError
from hepmargin.runtime.files import PathName, make_folder

type History = list[dict[str, Any]]  # one entry for each round

_MAY_CHANGE = ("max_seconds", "target_f1", "min_f1_change")  # between the parts of a run


@dataclass(frozen=True)
class State:
    """All that one round hands to the next. A checkpoint stores these under their names."""

    fit: Fit
    rows: Floats  # of training data
    walkers: Floats
    step_angle: float  # of the walkers
    validation_answers: Booleans  # the network's labels for the validation points
    history: History


class Checkpoint:
    """A folder with start.xml, written once, and round.xml, replaced after each round.

    Both hold a digest of each setting, so that no run goes on from another's state.
    """

    def __init__(self, folder: PathName, settings: dict[str, Any]) -> None:
        make_folder(folder)
        self._folder = Path(folder)
        self._start_file = self._folder / "start.xml"
        self._round_file = self._folder / "round.xml"
        self._digests = {name: _digest(value) for name, value in settings.items() if name not in _MAY_CHANGE}

    def save_initial_data(self, initial: InitialData) -> None:
        self._round_file.unlink(missing_ok=True)
        write_archive(self._start_file, "checkpoint", {"settings": self._digests, **vars(initial)})

    def load_initial_data(self) -> InitialData | None:
        if not self._start_file.exists():
            return None
        with read_archive(self._start_file, "checkpoint") as archive:
            self._require_same_run(archive)
            return InitialData(
                rows=archive.array("rows", None, None),
                walkers=archive.array("walkers", None, None),
                angle=archive.data("angle"),
                validation_sample=archive.text("validation_sample"),
                validation_points=archive.array("validation_points", None, None),
                validation_labels=archive.array("validation_labels", None),
            )

    def save_state(self, state: State) -> None:
        fit = {f"fit{index}": array for index, array in enumerate(jax.tree.leaves(state.fit))}
        others = {name: value for name, value in vars(state).items() if name != "fit"}
        write_archive(self._round_file, "checkpoint", {"settings": self._digests, **fit, **others})

    def load_state(self, template: Fit) -> State | None:
        """The stored fit must have the structure and shapes of `template`."""
        if not self._round_file.exists():
            return None
        leaves, structure = jax.tree.flatten(template)
        with read_archive(self._round_file, "checkpoint") as archive:
            self._require_same_run(archive)
            arrays = [archive.array(f"fit{index}", *leaf.shape) for index, leaf in enumerate(leaves)]
            return State(
                fit=jax.tree.unflatten(structure, arrays),
                rows=archive.array("rows", None, None),
                walkers=archive.array("walkers", None, None),
                step_angle=archive.data("step_angle"),
                validation_answers=archive.array("validation_answers", None),
                history=archive.data("history"),
            )

    def _require_same_run(self, archive: Archive) -> None:
        stored = dict(archive.data("settings"))
        changed = [name for name, digest in self._digests.items() if name in stored and stored[name] != digest]
        if changed:
            raise ModelFileError(
                f"The checkpoint in {self._folder} is from a run with another {', '.join(changed)}. "
                "Use the same settings, or another folder."
            )


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
