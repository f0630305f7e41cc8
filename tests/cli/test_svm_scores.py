"""`svm apply` gives the score that the report speaks of, and only for events like those of the training."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

APPLY = "svm apply svm.weights.xml other.csv --out scored.csv"


def test_another_unit_is_refused_and_writes_nothing(hepmargin, events, model):
    events.assign(mass=1000 * events["mass"]).to_csv("other.csv", index=False)
    run = hepmargin(APPLY)
    assert run.code == 2
    assert "of 800 events, mass lies outside the range of the training" in run.err
    assert not list(Path().glob("*scored*"))
    assert hepmargin(f"{APPLY} --allow-outside --json").json["outside"]["mass"] > 790


def test_events_unlike_the_training_are_counted(hepmargin, events, model):
    events.loc[:6, "mass"] = 50
    events.loc[10:12, "pt"] = -999
    events.to_csv("other.csv", index=False)
    found = hepmargin(f"{APPLY} --json").json
    assert (found["outside"], found["newly_missing"]) == ({"mass": 7}, {"pt": 3})
    said = hepmargin(APPLY).out
    assert "mass in 7 of 800 events" in said
    assert "pt in 3 of 800 events" in said


def test_the_effective_sample_sizes_are_reported(hepmargin, events):
    found = hepmargin("svm train events.csv --label Label --signal s --weight w --out model --json").json
    weights = events["w"][events["Label"] == "s"]
    assert found["effective_events"]["signal"] == pytest.approx(weights.sum() ** 2 / np.sum(weights**2))
    assert f"signal {found['effective_events']['signal']:,.0f}" in Path("model/report.html").read_text()


@pytest.mark.parametrize("options", ["", "--event-id none"])
def test_the_reports_cut_gives_the_reports_efficiency(hepmargin, events, options):
    hepmargin(f"svm train events.csv --label Label --signal s --weight w --out model {options}")
    hepmargin("svm apply model/svm.weights.xml events.csv --out scored.csv")
    best = json.loads(Path("model/report.json").read_text())["models"][0]["ams"]
    scored = pd.read_csv("scored.csv")
    assert 0.1 < best["signal_efficiency"] < 0.99
    for label, name in ("s", "signal"), ("b", "background"):
        of_class = scored[scored["Label"] == label]
        efficiency = np.average(of_class["score"] >= best["cut"], weights=of_class["w"])
        assert efficiency == pytest.approx(best[f"{name}_efficiency"], abs=1e-12)
