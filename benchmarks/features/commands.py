"""The command line, from start to exit, beside a script that reads and writes the same files with uproot."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from features import bfb, svm, validation
from features.inputs import CLASSIFIED, VARIABLES, Events, event_file, peer_file, scan_file, svm_file
from features.row import Row

_FOLDER = Path(__file__).parents[1]


def _command(line: str) -> Callable[[Any], object]:
    return lambda given: subprocess.run(["hepmargin", *line.format(given).split()], check=True)


def _script(function: str) -> Callable[[Any], object]:
    code = f"import sys; sys.path.insert(0, {str(_FOLDER)!r}); from features.commands import *; {function}(sys.argv[1])"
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
    svm.peer().fit(given.x, given.label, sample_weight=given.weight)


def apply(path: str) -> None:
    _add_column(path, svm.peer_model().decision_function, VARIABLES)


def label(path: str) -> None:
    _add_column(path, lambda scan: bfb.restart_labels(scan, CLASSIFIED))


def predict(path: str) -> None:
    _add_column(path, bfb.keras_passes)


def certify(path: str) -> None:
    _add_column(path, lambda scan: bfb.plain_programs(scan, CLASSIFIED) or scan[:, 0])  # type: ignore[func-returns-value]


def _with_models(size: int) -> str:
    svm_file(svm.TRAINED_ON), peer_file(svm.TRAINED_ON)
    return event_file(size)


def _row(name: str, beside: str, size: int, prepare: Callable[[int], str], arguments: str) -> Row:
    return Row(f"`{name}`", "command", beside, size, prepare, _command(f"{name} {arguments}"), _script(name.split()[1]))


ROWS = [
    Row("`--help`", "command", "`pip --help`", 0, int, _command("--help"), lambda _: subprocess.run(["pip", "--help"])),
    _row(
        "svm train",
        svm.INTELEX,
        2000,
        event_file,
        f"{{}} --label label --signal 1 --weight weight --variables {','.join(VARIABLES)} --out trained",
    ),
    _row("svm apply", svm.INTELEX, 30_000, _with_models, f"model{svm.TRAINED_ON}.weights.xml {{}} --out out.root"),
    _row("bfb label", "`RestartOracle`", 1000, scan_file, f"{CLASSIFIED} {{}} --out out.root"),
    _row("bfb predict", bfb.KERAS, 5000, scan_file, f"{CLASSIFIED} {{}} --out out.root"),
    _row("bfb certify", "plain programs", 10, scan_file, f"{CLASSIFIED} {{}} --out out.root"),
]
