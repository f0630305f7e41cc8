"""Samples on which a plain SVM gives a wrong model with no sign."""

import itertools
import logging

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from hepmargin import svm
from hepmargin.errors import InputError
from samples import two_clouds

TEST_EVENTS, TEST_LABELS = two_clouds(6000, seed=100)


def probability(model, events):
    return model.predict_proba(events)[:, 1]


def with_tagger(size, seed, placeholders):
    """A tagger from 0 to 1 that is undefined in a third of the events, and a variable of noise."""
    random = np.random.default_rng(seed)
    labels = random.integers(2, size=size)
    tagger = np.where(labels, random.beta(4, 1.5, size), random.beta(1.5, 4, size))
    tagger = np.where(random.random(size) < 0.35, np.resize(placeholders, size), tagger)
    return np.column_stack([tagger, random.normal(size=size)]), labels


@pytest.mark.parametrize("placeholders", [[-99], [-9999], [-10], [9999], [-99.9], [-99, -9999], [-999, -99, 999]])
def test_any_placeholder_is_as_good_as_the_usual_one(placeholders):
    usual = svm.SVC().fit(*with_tagger(2000, 0, [-999]))
    expected = probability(usual, with_tagger(2000, 1, [-999])[0])
    model = svm.SVC().fit(*with_tagger(2000, 0, placeholders))
    model.save("svm.weights.xml")
    events, labels = with_tagger(2000, 1, placeholders)
    found = probability(svm.load("svm.weights.xml"), events.astype(np.float32))
    assert roc_auc_score(labels, found) == pytest.approx(roc_auc_score(labels, expected), abs=0.01)
    assert np.abs(found - expected).mean() < 0.03


def test_ordinary_values_are_no_placeholders():
    random = np.random.default_rng(0)
    columns = [
        random.integers(2, size=2000),
        random.poisson(0.05, 2000),
        random.choice([-1, 1], 2000),
        np.maximum(random.exponential(30, 2000) - 10, 0),
        np.round(random.lognormal(0, 1, 2000)),
    ]
    model = svm.SVC().fit(np.column_stack(columns), random.integers(2, size=2000))
    assert [note for note in model.notes_ if "placeholder" in note] == []


@pytest.mark.parametrize("masses", [[0.10566], [0.000511], [0.000511] * 3 + [0.10566]])
def test_a_recomputed_mass_counts_as_constant(masses):
    def with_mass(events):
        momentum = 5 + 20 * np.abs(events[:, 3])
        energy = np.hypot(momentum, np.resize(masses, len(events)))
        return np.column_stack([events, np.sqrt(energy**2 - momentum**2)])

    events, labels = two_clouds(2000)
    model = svm.SVC().fit(with_mass(events), labels)
    in_double = probability(model, with_mass(TEST_EVENTS))
    np.testing.assert_allclose(probability(model, with_mass(TEST_EVENTS).astype(np.float32)), in_double, atol=0.005)
    assert roc_auc_score(TEST_LABELS, in_double) > 0.89
    assert ("x4 is constant" in " ".join(model.notes_)) == (len(masses) == 1)


def test_a_variable_with_a_huge_offset_is_no_rounding_noise():
    events, labels = two_clouds(2000)
    model = svm.SVC().fit(events + 1e9, labels)
    assert roc_auc_score(TEST_LABELS, probability(model, TEST_EVENTS + 1e9)) > 0.89


@pytest.mark.parametrize("settings", [{}, {"class_weight": None}, {"C": 0.05}, {"max_support_vectors": 20}])
def test_probabilities_match_the_purities_of_boolean_variables(settings):
    random = np.random.default_rng(0)
    events = random.integers(2, size=(8000, 4))
    labels = random.random(8000) < expit(events @ [1.5, -1, 0.7, 0] + events[:, 0] * events[:, 3] - 0.8)
    model = svm.SVC(**settings).fit(events, labels)
    odds = 1 if "class_weight" in settings else np.sum(~labels) / np.sum(labels)
    for cell in itertools.product([0, 1], repeat=4):
        of_cell = labels[(events == cell).all(axis=1)]
        purity = odds * of_cell.sum() / (odds * of_cell.sum() + np.sum(~of_cell))
        assert probability(model, [cell])[0] == pytest.approx(purity, abs=0.03)


def test_sparse_cells_of_noise_claim_no_purity():
    random = np.random.default_rng(0)
    model = svm.SVC().fit(random.integers(2, size=(2000, 10)), random.integers(2, size=2000))
    assert np.abs(probability(model, random.integers(2, size=(1000, 10))) - 0.5).mean() < 0.04


@pytest.mark.parametrize("settings", [{}, {"class_weight": None}])
@pytest.mark.parametrize("heavy", [[17], [17, 18, 400]])
def test_a_huge_weight_leaves_a_sound_model(heavy, settings):
    events, labels = two_clouds(4000)
    weights = np.ones(4000)
    weights[heavy] = 1e6
    model = svm.SVC(**settings).fit(events, labels, weights)
    clean = svm.SVC(**settings).fit(events, labels)
    assert (
        roc_auc_score(TEST_LABELS, probability(model, TEST_EVENTS))
        > roc_auc_score(TEST_LABELS, probability(clean, TEST_EVENTS)) - 0.015
    )
    assert any(note.startswith("Event 17 has the weight 1e+06") for note in model.notes_)
    sizes = [round(weights[labels == label].sum() ** 2 / np.sum(weights[labels == label] ** 2)) for label in (0, 1)]
    assert model.notes_[-1] == (
        f"The effective sample size is {sizes[0]} of 2000 events in class 0, {sizes[1]} of 2000 events in class 1."
    )


def test_a_huge_weight_leaves_a_sound_regression():
    events, _ = two_clouds(2000, 2)
    weights = np.where(np.arange(2000) == 5, 1e7, 1)
    model = svm.SVR().fit(events, np.sin(events[:, 0]), weights)
    assert np.median(np.abs(model.predict(TEST_EVENTS[:, :2]) - np.sin(TEST_EVENTS[:, 0]))) < 0.02


def test_a_value_beyond_the_training_is_scored_at_its_edge():
    events, labels = two_clouds(1000, 2)
    model = svm.SVC().fit(events, labels)
    lowest, highest = events[:, 0].min(), events[:, 0].max()
    np.testing.assert_array_equal(
        probability(model, [[1e4, 0], [-500, 0]]), probability(model, [[highest, 0], [lowest, 0]])
    )
    unscaled = svm.SVC("linear", scale=False).fit(events, labels)
    assert unscaled.decision_function([[1e4, 0]]) > 100 * unscaled.decision_function([[highest, 0]])


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_another_unit_is_refused(factor, caplog):
    events, labels = two_clouds(1000, 2)
    events += [100, 0]
    model = svm.SVC().fit({"mass": events[:, 0], "eta": events[:, 1]}, labels)
    other_unit = {"mass": factor * events[:, 0], "eta": events[:, 1]}
    with pytest.raises(InputError, match="In 1000 of 1000 events, mass lies outside the range of the training"):
        model.predict_proba(other_unit)
    with caplog.at_level(logging.INFO):
        assert model.set_params(allow_outside=True).predict_proba(other_unit).shape == (1000, 2)
    assert "mass in 1000 of 1000 events" in caplog.text


@pytest.mark.parametrize("seed", range(4))
def test_predict_agrees_with_the_probability(seed):
    events, labels = two_clouds(2100, seed=seed, signal_share=100 / 2100)
    model = svm.SVC(class_weight=None).fit(events, labels)
    np.testing.assert_array_equal(model.predict(TEST_EVENTS), model.predict_proba(TEST_EVENTS).argmax(axis=1))
    np.testing.assert_array_equal(model.predict(TEST_EVENTS), model.decision_function(TEST_EVENTS) > 0)
