"""Files that an earlier version wrote in format 1. They must keep opening, so never write them anew."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from bfb.closed_forms import inert_doublet, uniform
from hepmargin import bfb
from tmva_jobs import ROOT, read

STORED = Path(__file__).parent / "format_1"
POINTS = np.array([[1, 1, -1, 0, 0], [1, 4, -1.5, -0.3, 0.2], [2, 1, 0.5, 0.1, 0.3], [1, 1, -1.1, 0, 0]])
# From the reference pass in double precision.
FIELDS = [0.393962, 0.417921, 1.0, 0.0]
DROPOUT = [0.367983, 0.356777, 0.989664, 0.277665]


def test_a_classifier_folder():
    assert bfb.load(STORED / "classifier").predict(POINTS).probability == pytest.approx(FIELDS, abs=1e-4)
    reader = ROOT.HepMargin.BfbReader(str(STORED / "classifier"))
    assert [reader(point) for point in POINTS] == pytest.approx(FIELDS, abs=1e-4)


def test_a_weight_file():
    assert bfb.load(STORED).predict(POINTS).probability == pytest.approx(DROPOUT, abs=1e-5)
    events = np.insert(POINTS[:, ::-1], 1, 125, axis=1)
    responses = read(STORED / "BFB.weights.xml", events, ["l5", "mass", "l4", "l3", "lambda2", "l1"])
    assert responses == pytest.approx(DROPOUT, abs=1e-5)


def test_an_oracle():
    oracle, points = bfb.Oracle.load(STORED / "oracle.xml"), uniform(500, 5)
    assert (oracle.potential, oracle.seed, len(oracle.bank)) == (bfb.potential("inert-doublet"), 3, 12)
    assert np.array_equal(oracle.label(points).bounded, inert_doublet(points))


def test_proofs():
    proofs = bfb.Proofs.load(STORED / "proofs.xml")
    assert len(proofs.points) == 7
    assert np.array_equal(proofs.status, np.where(inert_doublet(proofs.points), "bounded", "unbounded"))


def test_a_checkpoint_goes_on_from_its_first_round(tmp_path):
    shutil.copytree(STORED / "checkpoint", tmp_path, dirs_exist_ok=True)
    sizes = {"survey_points": 40, "initial_points": 20, "pool_points": 40, "query_points": 10, "validation_points": 20}
    options = sizes | {"recipe": "labels", "layers": 1, "width": 4, "members": 2, "steps": 20, "rounds": 2}
    history = bfb.train(
        bfb.potential("2-singlets"), query=lambda p: p.std(axis=1), checkpoint=tmp_path, **options
    ).history
    assert [entry["points"] for entry in history] == [24, 34]
    assert repr(history[0]["seconds"]) in (STORED / "checkpoint/round.xml").read_text()
