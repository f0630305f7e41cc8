"""The native method BFB in TMVA's Factory and Reader, and in RDataFrame."""

import subprocess
import sys
from array import array
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bfb.closed_forms import two_doublets, uniform
from bfb.reference import measures, members, random_classifier
from hepmargin import bfb
from hepmargin.bfb.sampling import near_boundary
from tmva_jobs import ROOT, read, run_factory, write_tree

CLASSIFIER = bfb.pretrained("2hdm")
NAMES = list(CLASSIFIER.couplings)
POINTS = np.vstack([near_boundary(two_doublets, uniform(20_000, 10), 300, steps=9), uniform(100, 10)])
POINTS = POINTS.astype(np.float32).astype(float)
EXPECTED = measures(members(CLASSIFIER, POINTS))


@pytest.fixture(autouse=True)
def _scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def close(found, expected):
    return np.allclose(found, expected, atol=1e-4, rtol=0)


def factory(options, variables=None, **settings):
    """The tree has the couplings as x0 to x9."""
    variables = variables or [f"{name} := x{k}" for k, name in enumerate(NAMES)]

    def declare(loader):
        for variable in variables:
            loader.AddVariable(variable, "F")

    sample = (POINTS, two_doublets(POINTS).astype(int), None)
    return run_factory({"bfb": ("BFB", options)}, *sample, test=sample, declare=declare, **settings)


def test_a_factory_matches_variables_by_name_and_writes_a_whole_model():
    CLASSIFIER.save("my <&> models: 100%/2hdm")
    order = np.random.default_rng(0).permutation(10)
    variables = ["x0+x1", *(f"{NAMES[k].upper()} := x{k}" for k in order)]
    job = factory("!H:Model=my <&> models%3A 100%25/2hdm", variables, classes={"Background": 0, "Signal": 1})
    tested = job.tested()
    assert close(tested["bfb"], CLASSIFIER.predict(tested).probability)

    Path("my <&> models: 100%/2hdm/model.xml").unlink()
    events = np.column_stack([np.zeros(len(POINTS)), POINTS[:, order]])
    assert close(read(job.weights("bfb"), events, ["x0+x1", *(f"x{k}" for k in order)]), EXPECTED["probability"])
    assert close(ROOT.HepMargin.BfbReader(str(job.weights("bfb")))(events[0]), EXPECTED["probability"][0])
    assert close(bfb.load(job.weights("bfb")).predict(POINTS).probability, EXPECTED["probability"])
    assert "class Readbfb" in job.standalone("bfb").read_text()


def test_a_factory_can_give_another_output():
    classifier = replace(CLASSIFIER, potential=replace(CLASSIFIER.potential, name="<&>"))
    job = factory(f"Model={classifier.export_tmva('out')}:Output=Entropy")
    assert bfb.load(job.weights("bfb")).potential.name == "<&>"
    assert close(read(job.weights("bfb"), POINTS, [f"x{k}" for k in range(10)]), EXPECTED["entropy"])


@pytest.mark.parametrize(
    ("options", "variables", "message"),
    [
        ("", None, "needs the option Model"),
        ("Model=nowhere", None, "nowhere: There is no such"),
        ("Model=2hdm:Output=Logit", None, "no output 'Logit'"),
        ("Model=2hdm:Gamma=1", None, "no option Gamma"),
        ("Model=2hdm:VarTransform=N", None, "Leave out VarTransform"),
        ("Model=2hdm", ["l1 := x0", "x1"], "No variable is the coupling l2"),
        ("Model=2hdm", ["l1 := x0", "l1 := x1"], "l1 matches 2 variables"),
    ],
)
def test_what_a_factory_cannot_use_is_named(options, variables, message):
    CLASSIFIER.save("2hdm")
    with pytest.raises(Exception, match=message):
        factory(options, variables)


@pytest.mark.parametrize("kind", ["fields", "dropout"])
def test_a_reader_gives_the_probability_and_its_spread(kind):
    classifier = random_classifier(kind, 1)
    reader, slots = ROOT.TMVA.Reader("Silent:Error"), [array("f", [0]) for _ in range(11)]
    for name, slot in zip(NAMES, slots, strict=False):
        reader.AddVariable(name, slot)
    reader.AddSpectator("mass", slots[10])
    reader.BookMVA("bfb", classifier.export_tmva("out"))
    for point, probabilities in zip(POINTS[:50], members(classifier, POINTS), strict=False):
        for slot, value in zip(slots, point, strict=False):
            slot[0] = value
        assert close([reader.EvaluateMVA("bfb"), reader.GetMVAError()], [probabilities.mean(), probabilities.std()])
    assert close(reader.EvaluateMVA(ROOT.std.vector["double"](point), "bfb"), probabilities.mean())
    slots[1][0] = np.inf
    with pytest.raises(Exception, match="l2 = inf"):
        reader.EvaluateMVA("bfb")


def test_an_export_takes_any_output_order_and_names():
    names = ("a<b&c>'\"", "λ2", *NAMES[2:])
    classifier = replace(CLASSIFIER, potential=replace(CLASSIFIER.potential, couplings=names))
    variables = [*names[:0:-1], f"{names[0]} := 2 * x"]
    weights = classifier.export_tmva("out", "mutual_information", variables)
    assert close(read(weights, POINTS[:, ::-1], variables), EXPECTED["mutual_information"])
    assert np.array_equal(read(classifier.export_tmva("out", "label"), POINTS, names), EXPECTED["probability"] > 0.5)


@pytest.mark.parametrize(
    ("variables", "message"),
    [(NAMES[::-1], "wrong order"), (NAMES[1:], "lacks the variable l1"), ([*NAMES, "mass"], "too many variables")],
)
def test_a_reader_with_other_variables_is_refused(variables, message):
    with pytest.raises(Exception, match=message):
        read(CLASSIFIER.export_tmva("out"), np.ones((1, len(variables))), variables)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: text.replace('format="1"', 'format="2"'), "Update hepmargin"),
        (lambda text: text.replace('shape="10 10"', 'shape="5 20"'), "projection has shape"),
        (lambda text: text.replace('<Input Expression="l1"', '<Input Expression="x"'), "other variables"),
        (lambda text: text[: text.index("<Weights")] + "</MethodSetup>", "no <Weights>"),
    ],
)
def test_a_damaged_weight_file_is_named(damage, message):
    path = Path(CLASSIFIER.export_tmva("out"))
    path.write_text(damage(path.read_text()))
    with pytest.raises(Exception, match=message):
        read(path, POINTS[:1], NAMES)


def test_a_data_frames_columns_may_be_named_like_roots_own():
    columns = [f"var{number}" for number in range(1, len(NAMES) + 1)]
    write_tree("scan.root", dict(zip(columns, POINTS.T, strict=True)))
    CLASSIFIER.save("2hdm")
    frame = ROOT.HepMargin.BfbReader("2hdm").Define(ROOT.RDataFrame("events", "scan.root"), "p", "Probability", columns)
    assert close(frame.AsNumpy(["p"])["p"], EXPECTED["probability"])


def test_a_data_frame_gives_the_same_on_one_thread_and_two():
    write_tree("scan.root", dict(zip(NAMES, POINTS.T, strict=True)) | {"row": np.arange(len(POINTS))})
    CLASSIFIER.save("2hdm")

    def columns():
        frame = ROOT.HepMargin.BfbReader("2hdm").Define(ROOT.RDataFrame("events", ["scan.root"] * 8), "p")
        frame = ROOT.HepMargin.BfbReader("2hdm").Define(frame, "s", "Spread", [f"2 * {name}" for name in NAMES])
        found = frame.AsNumpy(["row", "p", "s"])
        return np.array([found["p"], found["s"]])[:, np.argsort(found["row"])]

    alone = columns()
    ROOT.EnableImplicitMT(2)
    try:
        assert np.array_equal(columns(), alone)
    finally:
        ROOT.DisableImplicitMT()
    assert close(alone[:, ::8], [EXPECTED["probability"], EXPECTED["spread"]])
    with pytest.raises(Exception, match="no column l1"):
        ROOT.HepMargin.BfbReader("2hdm").Define(ROOT.RDataFrame(1), "p")


def test_doubt_and_witnesses_reach_pyroot():
    classifier = CLASSIFIER.calibrated(POINTS)
    reader = ROOT.HepMargin.BfbReader(classifier.export_tmva("out"))
    predictions = [reader.Predict(point) for point in POINTS]
    assert close([p.mutualInformation for p in predictions], EXPECTED["mutual_information"])
    doubtful = [reader.Classifier().IsDoubtful(p, 0.2) for p in predictions]
    assert (doubtful != classifier.doubtful(classifier.predict(POINTS), 0.2)).sum() <= 2  # those at the two quantiles
    assert classifier.potential(list(reader.Witness(POINTS[-1])), POINTS[-1]) < 0
    assert reader.Witness([1, 1] + [0] * 8).empty()


WITHOUT_PYKERAS = """
import ROOT, hepmargin
ROOT.gSystem.Load("libHepMargin")
ROOT.gSystem.Load("libTMVA")
ROOT.HepMargin.Plugin
path = ROOT.gSystem.GetDynamicPath()
ROOT.gSystem.SetDynamicPath("/nowhere")
assert not ROOT.HepMargin.Plugin.HasPyKeras()
ROOT.gSystem.SetDynamicPath(path)
hepmargin.load_plugin()
ROOT.TMVA.Reader("Silent").BookMVA("keras", "PyKeras.weights.xml")
"""


def test_a_root_without_pykeras_points_to_the_native_method():
    Path("PyKeras.weights.xml").write_text('<?xml version="1.0"?>\n<MethodSetup Method="PyKeras::PyKeras"/>')
    errors = subprocess.run([sys.executable, "-c", WITHOUT_PYKERAS], capture_output=True, text=True, check=False).stderr
    assert "This ROOT has no PyKeras. The native method BFB" in errors
