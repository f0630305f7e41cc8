"""Programs that read a report's JSON of format 1 must find every entry of it in a later report, with its type."""

import json
from pathlib import Path

import numpy as np
import pytest

from hepmargin import bfb, io, report, svm, validation
from samples import CHECKOUT


def validation_report():
    y = np.arange(24) % 2
    X, model = np.random.default_rng(0).normal(size=(24, 1)).round(1) + y[:, None], svm.SVC()
    results = {name: validation.cross_validate(model, X, y, folds=2) for name in ("first", "second")}
    tuning = validation.tune(model, X, y, method="grid", folds=2, space={"C": (1, 2, 2)})
    scan = validation.jackknife(model, X, y, parameter="C", values=[1], strata=2)
    report.from_results(results, "report.html", tuning=tuning, jackknife=scan, notes=["A note."])


def scan_report():
    potential = bfb.Potential.from_text("real: s, t\ncouplings: a, b\nV = a s^4 + b t^4")
    io.write("scan.csv", np.random.default_rng(0).integers([-2, 1], [3, 6], (50, 2)), names=potential.couplings)
    bfb.label_files(potential, "scan.csv", "out.csv", report="report.html")


def entries(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else (("[]", item) for item in value)
        return {entry for key, item in items for entry in entries(item, f"{path}/{key}")}
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)} if value is not None else set()


@pytest.mark.parametrize("write", [validation_report, scan_report])
def test_format_1(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stored = json.loads((CHECKOUT / "tests/validation/format_1" / f"{write.__name__}.json").read_text())
    write()
    written = json.loads(Path("report.json").read_text())
    assert (written["format"], written["format_version"]) == (stored["format"], 1)
    assert not entries(stored) - entries(written)
