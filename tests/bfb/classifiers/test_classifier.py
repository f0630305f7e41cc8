import re
import tracemalloc
from dataclasses import fields
from functools import cache

import numpy as np
import pandas as pd
import pytest

from bfb.closed_forms import two_doublets, uniform
from bfb.scipy_minimiser import PAPERS_POTENTIALS, reference_margins
from hepmargin import bfb
from hepmargin.bfb.sampling import near_boundary
from hepmargin.errors import InputError, ModelFileError
from hepmargin.plots import bfb as plots
from samples import shared_file

pretrained = cache(bfb.pretrained)
NEAR = near_boundary(two_doublets, uniform(20_000, 10), 10_000, steps=8)


@pytest.mark.parametrize(
    ("name", "whole", "sure"), [("2hdm", 0.995, 0.9995), ("3hdm-z2z2", 0.992, 0.999), ("precustodial", 0.9984, 0.9999)]
)
def test_pretrained_models_have_a_quarter_of_the_papers_errors(name, whole, sure):
    classifier = pretrained(name)
    assert classifier.potential == bfb.potential(name)
    points = uniform(500_000, len(classifier.couplings), seed=11)
    truth = two_doublets(points) if name == "2hdm" else bfb.Oracle(classifier.potential, 1).label(points).bounded
    prediction = classifier.predict(points)
    kept = ~classifier.doubtful(prediction)
    assert bfb.f1_score(truth, prediction.bounded) >= whole
    assert bfb.f1_score(truth[kept], prediction.bounded[kept]) >= sure
    for label in (False, True):
        assert kept[prediction.bounded == label].mean() == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize(("name", "least"), [("2hdm", 0.995), ("3hdm-z2z2", 0.992), ("precustodial", 0.9984)])
def test_pretrained_models_reach_that_f1_against_exact_proofs(name, least):
    classifier = pretrained(name)
    points = uniform(30_000, len(classifier.couplings), seed=12)
    status = bfb.certify(classifier.potential, points).status
    assert set(status) == {"bounded", "unbounded"}
    assert (status == "bounded").sum() > 100
    assert bfb.f1_score(status == "bounded", classifier.label(points)) >= least


@pytest.mark.parametrize("name", PAPERS_POTENTIALS)
def test_verified_labels_equal_scipys(name):
    points, margins = reference_margins(name)
    clear = abs(margins) > 1e-5
    assert np.array_equal(pretrained(name).verify(points[clear]).bounded, margins[clear] > 0)


@pytest.mark.parametrize("name", PAPERS_POTENTIALS)
def test_verified_labels_equal_those_of_the_shared_sample(name):
    table = pd.read_csv(shared_file(f"bfb/near-{name}.csv")).query("abs(margin) > 1e-5")
    assert np.array_equal(pretrained(name).verify(table).bounded, table.margin > 0)


def test_verify_corrects_the_network():
    classifier, truth = pretrained("2hdm"), two_doublets(NEAR)
    assert (classifier.label(NEAR) != truth).any()
    assert np.array_equal(classifier.verify(NEAR).bounded, truth)
    assert classifier.verify(uniform(50_000, 10)).checked.mean() < 0.01


def test_an_answer_does_not_depend_on_batch_position_or_scale():
    classifier = pretrained("2hdm")
    whole, rows = classifier.predict(NEAR), np.random.default_rng(0).permutation(len(NEAR))[:777]
    assert np.array_equal(whole.bounded, classifier.label(NEAR))
    assert np.array_equal(whole.bounded, whole.probability > 0.5)
    for points, chosen in ((NEAR[rows], rows), (NEAR[9000], [9000]), (NEAR[rows] * 2.0**-900, rows), (NEAR[:0], [])):
        part = classifier.predict(points)
        for field in fields(part):
            assert np.allclose(getattr(part, field.name), getattr(whole, field.name)[chosen], rtol=1e-9, atol=0)
    assert np.allclose(classifier.predict(NEAR * 1e200).probability, whole.probability, atol=1e-4, rtol=0)


def test_points_with_full_symmetry_are_classified():
    axis = np.array([1, 1, 1, 0, 0, 0, 0, 0, 0, 0])
    assert pretrained("2hdm").label([axis, -axis]).tolist() == [True, False]


def test_memory_does_not_grow_with_the_points():
    points = np.broadcast_to(NEAR[0].astype(np.float32), (2_000_000, 10))
    pretrained("2hdm").label(points[:1])
    tracemalloc.start()
    labels = pretrained("2hdm").label(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < labels.nbytes + points.nbytes / 2


def test_quantiles_can_be_calibrated_on_a_users_points():
    classifier = pretrained("2hdm").calibrated(NEAR)
    prediction = classifier.predict(NEAR)
    for by in ("mutual_information", "entropy", "variance"):
        doubtful = classifier.doubtful(prediction, 0.1, by)
        assert doubtful[prediction.bounded].mean() == pytest.approx(0.1, abs=0.001)
        assert doubtful[~prediction.bounded].mean() == pytest.approx(0.1, abs=0.001)
    with pytest.raises(InputError, match="share is 5"):
        classifier.doubtful(prediction, 5)


def test_a_saved_model_reads_back_bit_for_bit(tmp_path):
    original = pretrained("2hdm")
    original.save(tmp_path)
    loaded = bfb.load(tmp_path)
    assert np.array_equal(loaded.predict(NEAR).mutual_information, original.predict(NEAR).mutual_information)
    assert (loaded.potential, loaded.seed, loaded.validation) == (original.potential, 0, original.validation)
    assert loaded.history == original.history


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: text.replace('format="1"', 'format="2"'), "Update hepmargin"),
        (lambda text: text.replace("<item>l1<", "<item>l0<"), "couplings fails its checksum"),
        (lambda text: re.sub(r'(name="kernel1"[^>]*>)....', r"\1AAAA", text), "kernel1 fails its checksum"),
        (lambda text: text.replace('name="kernel1"', 'name="other"'), "kernel1 is missing"),
        (lambda text: text.replace('shape="10 10"', 'shape="5 20"'), "projection has shape"),
        (lambda text: text.replace("<hepmargin", '<!DOCTYPE a [<!ENTITY b "c">]><hepmargin'), "document type"),
    ],
)
def test_a_damaged_model_is_named(damage, message, tmp_path):
    pretrained("2hdm").save(tmp_path)
    path = tmp_path / "model.xml"
    path.write_text(damage(path.read_text()))
    with pytest.raises(ModelFileError, match=message):
        bfb.load(tmp_path)


def test_missing_models_are_named(tmp_path):
    with pytest.raises(ModelFileError, match="Cannot read"):
        bfb.load(tmp_path)
    with pytest.raises(InputError, match="2hdm, 3hdm-z2z2, precustodial"):
        bfb.pretrained("../formulas")


def test_plots_show_the_classifiers_numbers(tmp_path):
    classifier = pretrained("2hdm")
    curve = plots.learning_curves(classifier, tmp_path / "curve.png").axes[0].lines[0]
    assert np.allclose(curve.get_ydata(), [1 - entry["f1"] for entry in classifier.history])
    errors = (
        plots.f1_against_doubt(classifier, NEAR, two_doublets(NEAR), tmp_path / "doubt.pdf")
        .axes[0]
        .lines[0]
        .get_ydata()
    )
    assert errors[-1] < errors[0] / 5

    point = dict.fromkeys(classifier.couplings, 0) | {"l1": 1, "l2": 1}
    axes = plots.coupling_slice(classifier, point, ("l3", -2, 2), ("l4", 0.1, 2), tmp_path / "slice.png", 80).axes[0]
    assert np.allclose(axes.collections[-1].get_paths()[0].vertices[:, 0], -1, atol=0.05)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["curve.png", "doubt.pdf", "slice.png"]
    with pytest.raises(InputError, match="no coupling 'l8'"):
        plots.coupling_slice(classifier, point, ("l8", -2, 2), ("l4", 0, 2))
