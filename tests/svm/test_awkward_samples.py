"""Samples as analyses have them. The reference is the closed form of `two_clouds`, or a fit on a clean sample."""

import numpy as np
import pytest
import sklearn.svm
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score

from hepmargin import svm
from samples import two_clouds

BEST_AUC = 0.921
TEST_EVENTS, TEST_LABELS = two_clouds(8000, seed=100)


def auc(model, distort=lambda events: events):
    return roc_auc_score(TEST_LABELS, model.predict_proba(distort(TEST_EVENTS))[:, 1])


def test_weight_two_is_a_duplicate_and_weight_zero_is_absent():
    events, labels = two_clouds()
    repeats = np.random.default_rng(0).integers(3, size=len(labels))
    weighted = svm.SVC(class_weight=None).fit(np.where(repeats[:, None], events, np.inf), labels, repeats)
    repeated = svm.SVC(class_weight=None).fit(events.repeat(repeats, axis=0), labels.repeat(repeats))
    np.testing.assert_allclose(weighted.predict_proba(TEST_EVENTS), repeated.predict_proba(TEST_EVENTS), atol=1e-5)
    assert np.abs(repeated.dual_coef_).max() <= 1


def test_each_class_may_have_weights_in_any_unit():
    events, labels = two_clouds(2000)
    weights = 10 ** np.random.default_rng(0).uniform(-6, 0, len(labels))
    model = svm.SVC().fit(events, labels, weights)
    rescaled = svm.SVC().fit(events, labels, weights * np.where(labels, 1e-30, 1e30))
    np.testing.assert_allclose(rescaled.decision_function(events), model.decision_function(events), atol=5e-3)
    assert auc(model) > BEST_AUC - 0.06


@pytest.mark.parametrize("size", [1500, 12_000])
def test_negative_weights_take_out_what_they_should(size):
    """A false bump of signal among the background, cancelled by other events of negative weight, as NLO terms are."""
    events, labels = two_clouds(size)
    bump = np.random.default_rng(1).normal([-1, -1, 0, 0], 0.5, size=(size // 2, 4))
    weights = np.r_[np.ones(size), np.resize([1.0, -1.0], len(bump))]
    sample = np.r_[events, bump], np.r_[labels, np.ones(len(bump), int)], weights
    cancelled, ignored = svm.SVC().fit(*sample), svm.SVC(negative_weights="ignore").fit(*sample)
    assert cancelled.predict([[-1, -1, 0, 0]]) == 0
    assert ignored.predict([[-1, -1, 0, 0]]) == 1
    assert auc(cancelled) > auc(svm.SVC().fit(events, labels)) - 0.015
    assert f"{len(bump) // 2} events with negative weight were cancelled" in cancelled.notes_[0]


@pytest.mark.parametrize("share", [0.001, 0.999])
def test_one_in_a_thousand(share):
    """With 30 events of one class, chance decides much. So the reference is libsvm, told to balance the classes."""
    events, labels = two_clouds(30_000, signal_share=share)
    model = svm.SVC().fit(events, labels)
    mean, deviation = TEST_EVENTS.mean(axis=0), TEST_EVENTS.std(axis=0)
    reference = sklearn.svm.SVC(gamma=0.25, class_weight="balanced").fit((events - mean) / deviation, labels)
    assert auc(model) > roc_auc_score(TEST_LABELS, reference.decision_function((TEST_EVENTS - mean) / deviation)) - 0.02
    assert auc(svm.SVC(C=0.01).fit(events, labels)) > auc(model) + 0.03, "the manual advises a lower C"


DISTORTIONS = {
    "MeV": lambda x: 1000 * x,
    "offset": lambda x: 1e6 + x,
    "tiny and huge": lambda x: x * [1e-200, 1e200, 1, 1],
    "log-normal": lambda x: np.exp(3 * x),
    "reversed log-normal": lambda x: -np.exp(3 * x),
    "two long tails": lambda x: np.sinh(3 * x),
    "one wild event": lambda x: np.r_[[[1e12] * 4], x[1:]],
    "constant": lambda x: np.c_[x, np.full(len(x), 0.1), np.full(len(x), -999)],
    "integer": lambda x: np.round(2 * x).astype(int),
    "duplicated": lambda x: np.c_[x, x[:, :3]],
    "rare flag": lambda x: np.c_[x, x[:, 3] > 2.8],
}


@pytest.mark.parametrize("distort", DISTORTIONS.values(), ids=DISTORTIONS)
def test_any_shape_of_variable(distort):
    events, labels = two_clouds(2000)
    assert auc(svm.SVC().fit(distort(events), labels), distort) > auc(svm.SVC().fit(events, labels)) - 0.015


@pytest.mark.parametrize("marker", [-999, np.nan])
def test_being_missing_can_be_all_the_information(marker):
    random = np.random.default_rng(0)
    labels = random.integers(2, size=4000)
    events = random.normal(size=(4000, 3))
    events[random.random(4000) < np.where(labels, 0.9, 0.1), 1] = marker
    model = svm.SVC().fit(events[:2000], labels[:2000])
    assert model.score(events[2000:], labels[2000:]) == pytest.approx(0.9, abs=0.02)
    assert model.notes_[0].startswith("x1 is missing in ")
    np.testing.assert_array_equal(*model.decision_function([[0, -999, 0], [0, np.nan, 0]]))


def test_a_variable_missing_only_in_application_counts_as_its_mean():
    events, labels = two_clouds()
    missing, mean = svm.SVC().fit(events, labels).decision_function([[-999, 1, 0, 0], [events[:, 0].mean(), 1, 0, 0]])
    assert missing == pytest.approx(mean, abs=1e-5)


@pytest.mark.parametrize(("class_weight", "share"), [("balanced", 0.5), ("balanced", 0.1), (None, 0.2)])
def test_probabilities_are_the_true_ones(class_weight, share):
    model = svm.SVC("linear", class_weight=class_weight).fit(*two_clouds(20_000, signal_share=share))
    prior = 0 if class_weight else np.log(share / (1 - share))
    truth = expit(np.sqrt(2) * TEST_EVENTS[:, :2].sum(axis=1) + prior)
    assert np.abs(model.predict_proba(TEST_EVENTS)[:, 1] - truth).mean() < 0.015


def test_an_overtrained_model_does_not_claim_certainty():
    random = np.random.default_rng(0)
    events, labels = random.normal(size=(1000, 10)), random.integers(2, size=1000)
    model = svm.SVC(C=100, gamma=1).fit(events, labels)
    assert model.score(events, labels) == 1
    assert np.abs(model.predict_proba(random.normal(size=(1000, 10))) - 0.5).mean() < 0.05


def test_multiclass_probabilities_are_the_true_ones():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=12_000)
    events = random.normal(size=(len(labels), 3)) + 1.5 * np.eye(3)[labels]
    probabilities = svm.SVC("linear").fit(events, labels).predict_proba(events)
    assert np.abs(probabilities - softmax(1.5 * events, axis=1)).mean() < 0.02


def test_ranking_finds_the_variables_that_matter():
    shares = svm.SVC().fit(*two_clouds(2000)).feature_importances_
    assert shares.sum() == pytest.approx(1)
    assert shares[:2].min() > 3 * shares[2:].max()


def test_regression_in_any_units():
    events, _ = two_clouds(2000, variables=2)
    truth = np.c_[1e6 + 1e3 * np.sin(events[:, 0]), 1e-6 * events[:, 1], np.full(2000, 7.0)]
    predicted = svm.SVR().fit(events[:1000], truth[:1000], np.full(1000, 1e-9)).predict(events[1000:])
    assert np.all(np.median(np.abs(predicted - truth[1000:]), axis=0) <= 0.02 * truth.std(axis=0))


def test_a_wide_kernel_with_a_huge_cost():
    model = svm.SVC(C=1e5, gamma=1e-3).fit(*two_clouds(1500))
    assert model.converged_
    assert auc(model) > BEST_AUC - 0.01


def test_a_hopeless_fit_ends_and_says_so():
    events, labels = two_clouds(2000)
    with pytest.warns(ConvergenceWarning, match="has not converged"):
        model = svm.SVC("poly", degree=9, scale=False).fit(100 + 50 * events, labels)
    assert not model.converged_
    model.save("svm.xml")
    assert not svm.load("svm.xml").converged_
