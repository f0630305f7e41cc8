"""Redaction, budgets and compression. The reference is the exact fit, which other tests hold to libsvm."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from hepmargin import svm
from hepmargin.errors import InputError
from samples import two_clouds
from tmva_jobs import read, run_factory


def rings(size, seed=0):
    """No straight cut separates these."""
    random = np.random.default_rng(seed)
    events = random.normal(size=(size, 3))
    return events, (np.hypot(events[:, 0], events[:, 1]) + 0.3 * random.normal(size=size) > 1.2).astype(int)


TEST_EVENTS, TEST_LABELS = rings(5000, seed=1)


def auc(model):
    return roc_auc_score(TEST_LABELS, model.decision_function(TEST_EVENTS))


@pytest.mark.parametrize("estimator", [svm.SVC, svm.SVR])
def test_redaction_is_exact(estimator):
    events, labels = rings(6000)
    plain, redacted = (estimator(tol=1e-5, redact=redact).fit(events, labels) for redact in (False, True))
    apply = "predict" if estimator is svm.SVR else "decision_function"
    np.testing.assert_allclose(getattr(redacted, apply)(TEST_EVENTS), getattr(plain, apply)(TEST_EVENTS), atol=2e-3)


def test_more_free_support_vectors_than_a_subproblem_holds():
    random = np.random.default_rng(0)
    events, labels = random.normal(size=(5000, 25)), random.integers(2, size=5000)
    model = svm.SVC(C=100, scale=False, class_weight=None).fit(events, labels)
    margins = (2 * labels - 1) * model.decision_function(events)
    free = model.support_[np.abs(model.dual_coef_[0]) < 100]
    assert len(free) > 3000
    assert np.abs(margins[free] - 1).max() < 1e-3
    assert np.delete(margins, model.support_).min() > 1 - 1e-3
    assert abs(model.dual_coef_.sum()) < 1e-6


@pytest.mark.parametrize(("kernel", "budget"), [("rbf", 80), ("poly", 80), ("rbf*poly+multigauss", 200)])
def test_a_budget_costs_little(kernel, budget):
    events, labels = rings(8000)
    exact = svm.SVC(kernel, degree=2).fit(events, labels)
    trained, compressed = (
        svm.SVC(kernel, degree=2, max_support_vectors=budget).fit(events, labels),
        exact.compress(budget),
    )
    assert len(exact.support_vectors_) > 2000
    for model in (trained, compressed):
        assert len(model.support_vectors_) <= budget
        assert model.converged_
        assert auc(model) > auc(exact) - 0.003
    assert np.median(np.abs(compressed.decision_function(TEST_EVENTS) - exact.decision_function(TEST_EVENTS))) < 0.03


def test_a_budgeted_fit_is_calibrated_and_the_same_on_any_threads():
    events, labels = two_clouds(30_000, signal_share=0.02)
    one, two = (svm.SVC("linear", max_support_vectors=50, n_jobs=count).fit(events, labels) for count in (1, 2))
    np.testing.assert_array_equal(one.predict_proba(events), two.predict_proba(events))
    assert np.abs(one.predict_proba(events)[:, 1] - expit(np.sqrt(2) * events[:, :2].sum(axis=1))).mean() < 0.03


def test_an_exact_fit_within_the_budget_is_kept():
    events, labels = rings(500)
    exact, budgeted = svm.SVC().fit(events, labels), svm.SVC(max_support_vectors=400).fit(events, labels)
    np.testing.assert_array_equal(budgeted.dual_coef_, exact.dual_coef_)
    np.testing.assert_array_equal(exact.compress(400).dual_coef_, exact.dual_coef_)


@pytest.mark.parametrize("scale", [True, False])
def test_budgeted_regression(scale):
    events, _ = rings(6000)
    targets = np.c_[np.sin(events[:, 0]) + 100, events[:, 1] * events[:, 2]]
    exact = svm.SVR(C=10, epsilon=0.01, scale=scale).fit(events, targets)
    trained = svm.SVR(C=10, epsilon=0.01, scale=scale, max_support_vectors=300).fit(events, targets)
    for model in (trained, exact.compress(300)):
        assert len(model.support_vectors_) <= 300
        assert np.median(np.abs(model.predict(events) - targets), axis=0).max() < 0.02


def test_budgeted_multiclass_and_duplicates():
    events = np.round(rings(6000)[0], 1)
    labels = np.digitize(np.hypot(events[:, 0], events[:, 1]), [0.85, 1.55])
    for model in (svm.SVC(max_support_vectors=150).fit(events, labels), svm.SVC().fit(events, labels).compress(150)):
        assert len(model.support_vectors_) <= 150
        assert model.score(events, labels) > 0.95
    with pytest.raises(InputError, match="at least 3"):
        model.compress(2)
    with pytest.raises(InputError, match="max_support_vectors=0"):
        model.compress(0)


def test_small_models_in_tmva():
    events, labels = rings(3000)
    events = events.astype(np.float32)
    job = run_factory(
        {"small": ("KernelSVM", "MaxSupportVectors=60"), "svm": ("KernelSVM", "Redact:VarTransform=D")}, events, labels
    )
    compressed = svm.load(job.weights()).compress(60)
    compressed.save("compressed.xml")
    for path in (job.weights("small"), "compressed.xml"):
        assert len(svm.load(path).support_vectors_) == 60
        assert roc_auc_score(TEST_LABELS, read(path, TEST_EVENTS)) > auc(svm.load(job.weights())) - 0.005
