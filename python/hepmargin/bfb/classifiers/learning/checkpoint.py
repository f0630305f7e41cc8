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
from hepmargin.bfb.classifiers.learning.start import Start
from hepmargin.errors import ModelFileError
from hepmargin.runtime.files import PathName, make_folder

_LIMITS = ("max_seconds", "target_f1", "min_f1_change")  # these may change between the parts of a run


@dataclass(frozen=True)
class State:
    fit: Fit
    rows: Floats
    walkers: Floats
    step_angle: float
    validation_answers: Booleans  # the network's, after the last round
    history: list[dict[str, Any]]


class Checkpoint:
    """A folder with start.xml, written once, and round.xml, replaced after each round."""

    def __init__(self, folder: PathName, settings: dict[str, Any]) -> None:
        make_folder(folder)
        self._start, self._round = Path(folder) / "start.xml", Path(folder) / "round.xml"
        self._settings = {
            name: hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
            for name, value in settings.items()
            if name not in _LIMITS
        }

    def save_start(self, start: Start) -> None:
        self._round.unlink(missing_ok=True)
        write_archive(self._start, "checkpoint", {"settings": self._settings, **vars(start)})

    def load_start(self) -> Start | None:
        if not self._start.exists():
            return None
        with read_archive(self._start, "checkpoint") as archive:
            self._require_same_run(archive)
            return Start(
                archive.array("rows", None, None),
                archive.array("walkers", None, None),
                archive.data("angle"),
                archive.text("validation_sample"),
                archive.array("validation_points", None, None),
                archive.array("validation_labels", None),
            )

    def save_state(self, state: State) -> None:
        leaves = {f"fit{k}": leaf for k, leaf in enumerate(jax.tree.leaves(state.fit))}
        rest = {name: value for name, value in vars(state).items() if name != "fit"}
        write_archive(self._round, "checkpoint", {"settings": self._settings, **leaves, **rest})

    def load_state(self, like: Fit) -> State | None:
        if not self._round.exists():
            return None
        leaves, structure = jax.tree.flatten(like)
        with read_archive(self._round, "checkpoint") as archive:
            self._require_same_run(archive)
            return State(
                jax.tree.unflatten(structure, [archive.array(f"fit{k}", *leaf.shape) for k, leaf in enumerate(leaves)]),
                archive.array("rows", None, None),
                archive.array("walkers", None, None),
                archive.data("step_angle"),
                archive.array("validation_answers", None),
                archive.data("history"),
            )

    def _require_same_run(self, archive: Archive) -> None:
        stored = dict(archive.data("settings"))
        if changed := [name for name, value in self._settings.items() if stored.get(name, value) != value]:
            raise ModelFileError(
                f"The checkpoint in {self._start.parent} is from a run with another {', '.join(changed)}. "
                "Use the same settings, or another folder."
            )
