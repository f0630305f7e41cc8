"""SvmReader: one model for every thread of an RDataFrame."""

import subprocess
import sys

import numpy as np
import pytest
import ROOT

from hepmargin import svm
from samples import two_clouds
from tmva_jobs import run_factory, write_tree

EVENTS, LABELS = two_clouds(400)


def test_column_on_several_threads():
    events, _ = two_clouds(50_000, seed=1)
    events[::9, 1] = np.nan
    model = svm.SVC().fit(EVENTS, LABELS)
    model.save("svm.xml")
    for part, rows in enumerate(np.array_split(np.arange(len(events)), 4)):
        write_tree(f"part{part}.root", {"row": rows} | {f"x{k}": events[rows, k] for k in range(4)})
    program = """
import ROOT, numpy as np
ROOT.EnableImplicitMT(2)
frame = ROOT.HepMargin.SvmReader("svm.xml").Define(ROOT.RDataFrame("events", "part*.root"), "score")
np.savez("scores.npz", **frame.AsNumpy(["row", "score"]))
"""
    subprocess.run([sys.executable, "-c", program], check=True)
    with np.load("scores.npz") as result:
        np.testing.assert_array_equal(result["score"][result["row"].argsort()], model.predict_proba(events)[:, 1])


def test_expressions_arrays_and_several_responses():
    write_tree("events.root", {"x": EVENTS})
    frame = ROOT.RDataFrame("events", "events.root")
    weights = run_factory("", EVENTS, LABELS, declare=lambda loader: loader.AddVariablesArray("x", 4)).weights()
    scores = ROOT.HepMargin.SvmReader(str(weights)).Define(frame, "score").AsNumpy(["score"])["score"]
    np.testing.assert_array_equal(scores, svm.load(weights).predict_proba(EVENTS)[:, 1])

    model = svm.SVR().fit(EVENTS[:, :2] * [1, 2], EVENTS[:, 2:])
    model.save("svr.xml")
    reader = ROOT.HepMargin.SvmReader("svr.xml")
    defined = reader.DefineResponses(frame, "targets", ["x[0]", "2 * x[1]"]).Define("second", "targets[1]")
    np.testing.assert_array_equal(defined.AsNumpy(["second"])["second"], model.predict(EVENTS[:, :2] * [1, 2])[:, 1])
    with pytest.raises(Exception, match="no column x0"):
        reader.DefineResponses(frame, "targets")


def test_a_systematic_variation_reaches_the_score():
    model = svm.SVC().fit(EVENTS, LABELS)
    model.save("svm.xml")
    write_tree("events.root", {f"x{k}": EVENTS[:, k] for k in range(4)})
    varied = ROOT.RDataFrame("events", "events.root").Vary("x0", "ROOT::RVecF{2 * x0}", ["up"])
    frame = ROOT.HepMargin.SvmReader("svm.xml").Define(varied, "score")
    assert sorted(map(str, frame.GetColumnNames())) == ["score", "x0", "x1", "x2", "x3"]
    sums = ROOT.RDF.Experimental.VariationsFor(frame.Sum["double"]("score"))
    assert sums["x0:up"] == pytest.approx(model.predict_proba(EVENTS * [2, 1, 1, 1])[:, 1].sum())


def test_a_columns_name_is_never_read_as_an_expression():
    columns = {"a": EVENTS[:, 0], "b": EVENTS[:, 1], "a-b": EVENTS[:, 2]}
    svm.SVC().fit(columns, LABELS).save("svm.xml")
    write_tree("events.root", columns)
    with pytest.raises(Exception, match="a-b would be read as an expression"):
        ROOT.HepMargin.SvmReader("svm.xml").Define(ROOT.RDataFrame("events", "events.root"), "score")
