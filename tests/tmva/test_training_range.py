"""Every route knows the range and the placeholders of the training, as Python does."""

import subprocess

import numpy as np
import pytest
import ROOT

from hepmargin import svm
from samples import two_clouds
from tmva_jobs import names_for, read, run_factory, run_standalone

EVENTS, LABELS = two_clouds(600, 3)
EVENTS[::3, 1] = -99
EVENTS[:, 2] = np.float32(100) + EVENTS[:, 2].astype(np.float32)  # a mass in GeV
NAMES = names_for(EVENTS)
IN_MEV = EVENTS * [1, 1, 1000]
OUTSIDE = "x2 lies outside the range of the training"


def through_svm_reader(path, events, allow_outside=False):
    reader = ROOT.HepMargin.SvmReader(str(path))
    if allow_outside:
        reader.AllowOutside()
    frame = ROOT.RDF.FromNumpy({name: column.copy() for name, column in zip(NAMES, events.T, strict=True)})
    return reader.Define(frame, "score").AsNumpy(["score"])["score"]


@pytest.mark.parametrize("options", ["", "VarTransform=N"])
def test_the_edge_and_the_placeholder_on_every_route(options):
    job = run_factory(options, EVENTS, LABELS)
    beyond = np.array([[1e4, 0.5, 100], [0.3, -99, 100], [0.3, 0.5, -5]])
    same = np.array([[EVENTS[:, 0].max(), 0.5, 100], [0.3, np.nan, 100], [0.3, 0.5, EVENTS[:, 2].min()]])
    expected = svm.load(job.weights()).predict_proba(same)[:, 1]
    np.testing.assert_allclose(read(job.weights(), beyond), expected, atol=1e-4)
    np.testing.assert_allclose(through_svm_reader(job.weights(), beyond), expected, atol=1e-4)
    np.testing.assert_allclose(run_standalone(job.standalone(), beyond, NAMES), expected, atol=1e-4)


def test_another_unit_is_refused_on_every_route():
    job = run_factory("", EVENTS, LABELS)
    with pytest.raises(Exception, match=OUTSIDE):
        read(job.weights(), IN_MEV)
    with pytest.raises(Exception, match=OUTSIDE):
        through_svm_reader(job.weights(), IN_MEV)
    with pytest.raises(subprocess.CalledProcessError) as failure:
        run_standalone(job.standalone(), IN_MEV, NAMES)
    assert OUTSIDE in failure.value.stderr.decode()


def test_those_who_ask_get_the_edge():
    at_edge = np.column_stack([EVENTS[:, :2], np.full(600, EVENTS[:, 2].max())])
    job = run_factory("AllowOutside", EVENTS, LABELS)
    np.testing.assert_allclose(read(job.weights(), IN_MEV), read(job.weights(), at_edge))
    strict = run_factory("", EVENTS, LABELS).weights()
    np.testing.assert_allclose(through_svm_reader(strict, IN_MEV, True), through_svm_reader(strict, at_edge))


def test_a_reader_counts_what_is_unlike_the_training():
    svm.SVC().fit(EVENTS, LABELS).save("svm.xml")
    reader = ROOT.HepMargin.SvmReader("svm.xml")
    for event in [0, 0, 100], [50, -99, 100], [np.nan, 0, 1e5], [-999, 0, 100]:
        reader(ROOT.RVecD(event))
    counts = reader.UnlikeTraining()
    assert (counts.events, list(counts.outside), list(counts.newlyMissing)) == (4, [1, 0, 1], [2, 0, 0])
