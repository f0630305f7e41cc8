"""SvmReader: one model for every thread of an RDataFrame."""

import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
import ROOT

from hepmargin import io, svm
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


def test_a_column_may_have_any_name():
    """ROOT itself renames the columns in an expression to var0, var1, ..."""
    names = ["var2", "var1", "var0", "var10", "η", "2lep", "a-b", "a", "b", "double", "jet.pt"]
    events, labels = two_clouds(400, len(names))
    columns = dict(zip(names, events.T.copy(), strict=True))
    model = svm.SVC().fit(columns, labels)
    model.save("svm.xml")
    write_tree("events.root", columns)
    frame, reader = ROOT.RDataFrame("events", "events.root"), ROOT.HepMargin.SvmReader("svm.xml")
    expressions = ["var2 + 0 * var0", "var1 * (var0 == var0)", "(var0)", "var10", "2 * η / 2", "-(-2lep)", *names[6:]]
    for given in [], names, expressions:
        scores = reader.Define(frame, "score", given).AsNumpy(["score"])["score"]
        np.testing.assert_array_equal(scores, model.predict_proba(columns)[:, 1])

    varied = reader.Define(frame.Vary("var1", "ROOT::RVecF{2 * var1}", ["up"]), "score")
    sums = ROOT.RDF.Experimental.VariationsFor(varied.Sum["double"]("score"))
    assert sums["var1:up"] == pytest.approx(model.predict_proba(columns | {"var1": 2 * events[:, 1]})[:, 1].sum())


def test_an_element_that_an_event_lacks_is_not_measured():
    jets = np.arange(400) % 3
    columns = {
        "jet_pt[0]": np.where(jets > 0, EVENTS[:, 0], np.nan),
        "jet_pt[1]": np.where(jets > 1, EVENTS[:, 1], np.nan),
        "met": EVENTS[:, 2],
    }
    model = svm.SVC().fit(columns, LABELS)
    model.save("svm.xml")
    jet_pt = ak.unflatten(EVENTS[:, :2][np.arange(2) < jets[:, None]], jets)
    io.write("events.root", jet_pt=jet_pt, met=EVENTS[:, 2])
    frame, reader = ROOT.RDataFrame("events", "events.root"), ROOT.HepMargin.SvmReader("svm.xml")
    for given in [], ["jet_pt[0]", "2 * jet_pt[1] / 2", "met + 0 * jet_pt.size()"]:
        scores = reader.Define(frame, "score", given).AsNumpy(["score"])["score"]
        np.testing.assert_array_equal(scores, model.predict_proba(columns)[:, 1])
    for given in ["jet_pt", "met", "met"], ["met[0]", "met", "met"]:
        with pytest.raises(Exception, match="which the model cannot read"):
            reader.Define(frame, "score", given)
