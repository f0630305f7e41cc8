"""The command line, from start to exit, beside a script that reads and writes the same files with uproot."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from features import bfb, svm, validation
from features.inputs import CLASSIFIED, VARIABLES, Events, event_file, peer_file, scan_file, svm_file
from features.row import Peer, Row, Work, size_only

_FOLDER = Path(__file__).parents[1]


def _command(line: str) -> Work:
    """The input takes the place of {} in the line."""
    return lambda given: subprocess.run(["hepmargin", *line.format(given).split()], check=True)


def _script(function: Callable[[str], None]) -> Work:
    """Runs a function of this module in a new Python."""
    imports = f"import sys; sys.path.insert(0, {str(_FOLDER)!r}); from features import commands"
    code = f"{imports}; commands.{function.__name__}(sys.argv[1])"
    return lambda given: subprocess.run([sys.executable, "-c", code, given], check=True)


def _add_column(path: str, compute: Callable[[Any], Any], names: list[str] | None = None) -> None:
    import uproot

    columns = uproot.open(path)["events"].arrays(library="np")
    columns["result"] = compute(np.stack([columns[name] for name in names or columns], axis=1))
    with uproot.recreate("peer.root") as file:
        file.mktree("events", columns)


def train(path: str) -> None:
    import uproot
    from sklearn.metrics import RocCurveDisplay

    columns = uproot.open(path)["events"].arrays(library="np")
    given = Events(np.stack([columns[name] for name in VARIABLES], axis=1), columns["target"], columns["weight"])
    RocCurveDisplay.from_predictions(given.label, validation.cross_predict(given)).figure_.savefig("roc.png")


def apply(path: str) -> None:
    _add_column(path, svm.peer_model().decision_function, VARIABLES)


def label(path: str) -> None:
    _add_column(path, lambda scan: bfb.restart_labels(scan, CLASSIFIED))


def predict(path: str) -> None:
    _add_column(path, bfb.keras_probabilities)


def _with_models(size: int) -> str:
    svm_file(svm.TRAINED_ON)
    peer_file(svm.TRAINED_ON)
    return event_file(size)


_TRAIN = f"svm train {{}} --label label --signal 1 --weight weight --variables {','.join(VARIABLES)} --out trained"
_APPLY = f"svm apply model{svm.TRAINED_ON}.weights.xml {{}} --out out.root"


def _scan(command: str, size: int, peer: Peer | None = None) -> Row:
    work = _command(f"bfb {command} {CLASSIFIED} {{}} --out out.root")
    return Row(f"`bfb {command}`", "command", size, scan_file, work, peer)


ROWS = [
    Row("`--help`", "command", 0, size_only, _command("--help")),
    Row("`svm train`", "command", 2000, event_file, _command(_TRAIN), Peer(svm.INTELEX, _script(train))),
    Row("`svm apply`", "command", 30_000, _with_models, _command(_APPLY), Peer(svm.INTELEX, _script(apply))),
    _scan("label", 1000, Peer(bfb.RESTARTS.name, _script(label))),
    _scan("predict", 5000, Peer(bfb.KERAS.name, _script(predict))),
    _scan("certify", 10),
]
