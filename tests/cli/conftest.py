import json
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from hepmargin import cli, svm
from samples import two_clouds


class Outcome(NamedTuple):
    code: int
    out: str
    err: str
    warnings: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def hepmargin(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder. A first argument with blanks is split at them."""
    monkeypatch.chdir(tmp_path)

    def run(words, *more):
        with warnings.catch_warnings(record=True, action="always") as caught:
            code = cli.run([*words.split(), *map(str, more)])
        return Outcome(code, *capsys.readouterr(), "\n".join(str(one.message) for one in caught))

    return run


@pytest.fixture
def events(tmp_path):
    """events.csv, whose best AUC is 0.921."""
    values, labels = two_clouds(800, 3)
    frame = pd.DataFrame(values, columns=["mass", "pt", "eta"])
    frame.insert(0, "EventNumber", np.arange(800, dtype=np.uint64) + 2**63)
    frame["Label"] = np.where(labels, "s", "b")
    frame["w"] = np.random.default_rng(0).uniform(0.5, 2, 800)
    frame.to_csv(tmp_path / "events.csv", index=False)
    return frame


@pytest.fixture
def model(events, tmp_path):
    """The SVM in svm.weights.xml."""
    fitted = svm.SVC().fit(events[["mass", "pt", "eta"]], events["Label"] == "s")
    fitted.save(tmp_path / "svm.weights.xml")
    return fitted


@pytest.fixture
def scan(tmp_path):
    """scan.csv, with points of the inert doublet. Returns them, and whether the closed form calls them bounded."""
    points = np.random.default_rng(0).uniform([0, 0, -1, -1, -1], 1, (6000, 5))
    frame = pd.DataFrame(points, columns=["l1", "l2", "l3", "l4", "l5"])
    frame.to_csv(tmp_path / "scan.csv", index=False)
    l1, l2, l3, l4, l5 = points.T
    return frame, l3 + np.minimum(0, l4 - np.abs(l5)) + np.sqrt(l1 * l2) > 0
