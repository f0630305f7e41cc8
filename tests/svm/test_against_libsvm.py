"""With scale=False and class_weight=None, the solver must find libsvm's optimum."""

import os
import subprocess
import sys

import numpy as np
import pytest
import sklearn.svm
from scipy.spatial.distance import cdist

import samples
from hepmargin import svm

KERNELS = ["linear", "rbf", "multigauss", "poly", "rbf*poly", "linear+multigauss", "rbf*poly+multigauss"]


def gram(kernel, a, b, gammas, degree=2):
    """Python's own arithmetic reads the expression."""
    basic = {
        "linear": a @ b.T,
        "poly": (a @ b.T + 1) ** degree,
        "rbf": np.exp(-cdist(a, b, "sqeuclidean") / a.shape[1]),
        "multigauss": np.exp(-cdist(a, b, "sqeuclidean", w=gammas)),
    }
    return eval(kernel, {}, basic)


def dual_objective(model, matrix, targets, epsilon=0.0):
    beta = np.zeros(len(targets))
    beta[model.support_] = model.dual_coef_[0]
    return beta @ matrix @ beta / 2 - beta @ targets + epsilon * np.abs(beta).sum()


def standardised(sample, size):
    events, labels, _ = sample()
    chosen = np.random.default_rng(0).permutation(len(labels))[:size]
    return (events[chosen] - events.mean(0)) / events.std(0), labels[chosen]


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("sample", [samples.resonance, samples.higgs_to_taus, samples.magic, samples.uci_higgs])
def test_dual_objective(sample, kernel):
    events, labels = standardised(sample, 1000)
    gammas = np.linspace(0.2, 2, events.shape[1]) / events.shape[1]
    matrix = gram(kernel, events, events, gammas)
    reference = sklearn.svm.SVC(kernel="precomputed").fit(matrix, labels)
    gamma = gammas if "multigauss" in kernel else None
    model = svm.SVC(kernel, gamma=gamma, degree=2, scale=False, class_weight=None).fit(events, labels)
    assert model.converged_
    signs = 2.0 * labels - 1
    assert dual_objective(model, matrix, signs) == pytest.approx(dual_objective(reference, matrix, signs), rel=1e-4)
    by_formula = matrix[:, model.support_] @ model.dual_coef_[0] + model.intercept_[0]
    np.testing.assert_allclose(model.decision_function(events), by_formula, atol=3e-5 * by_formula.std())
    np.testing.assert_array_equal(model.support_vectors_, events[model.support_])


@pytest.mark.parametrize("seed", range(24))
def test_optimality_holds_in_double_precision(seed):
    """libsvm's stopping rule, checked from scratch for random sizes, kernels, costs, weights and tolerances."""
    random = np.random.default_rng(seed)
    size, variables = int(10 ** random.uniform(0.7, 3.4)), random.integers(2, 12)
    events, labels = samples.two_clouds(size, variables, seed, random.uniform(0.25, 0.75))
    kernel, cost, tol = KERNELS[seed % 7], 10 ** random.uniform(-2, 3), 10 ** random.uniform(-7, -2)
    weights, gammas = 10 ** random.uniform(-3, 0, size), random.uniform(0, 1, variables)
    gamma = gammas if "multigauss" in kernel else None
    model = svm.SVC(kernel, cost, gamma, degree=2, tol=tol, scale=False, class_weight=None, redact=seed % 2 == 1)
    model.fit(events, labels, weights)
    beta, signs = np.zeros(size), 2.0 * labels - 1
    beta[model.support_] = model.dual_coef_[0]
    low, high = np.minimum(signs * cost * weights, 0), np.maximum(signs * cost * weights, 0)
    gradient = gram(kernel, events, events, gammas) @ beta - signs
    assert model.converged_
    assert np.all((low <= beta) & (beta <= high))
    assert abs(beta.sum()) < 1e-9 * np.abs(beta).sum()
    assert gradient[beta > low].max() - gradient[beta < high].min() < tol


@pytest.mark.parametrize(("cost", "epsilon"), [(1, 0.1), (30, 0.3), (0.01, 0)])
def test_regression(cost, epsilon):
    events, _ = samples.two_clouds(1200)
    random = np.random.default_rng(1)
    targets = np.sin(events[:, 0]) + events[:, 1] ** 2 + 0.2 * random.normal(size=len(events))
    weights = random.uniform(0.1, 2, len(events))
    reference = sklearn.svm.SVR(C=cost, epsilon=epsilon, gamma=0.25).fit(events, targets, weights)
    model = svm.SVR(C=cost, epsilon=epsilon, scale=False).fit(events, targets, weights)
    matrix = gram("rbf", events, events, None)
    expected = dual_objective(reference, matrix, targets, epsilon)
    assert dual_objective(model, matrix, targets, epsilon) == pytest.approx(expected, rel=1e-4)
    np.testing.assert_allclose(model.predict(events), reference.predict(events), atol=0.02)


@pytest.mark.parametrize("classes", [2, 4])
def test_fitted_attributes_have_libsvms_layout(classes):
    random = np.random.default_rng(2)
    labels = random.integers(classes, size=400)
    events = random.normal(size=(400, 4)) + 2 * np.eye(4)[labels]
    weights = {0: 3.0, 1: 0.5}
    reference = sklearn.svm.SVC(gamma=0.25, tol=1e-9, class_weight=weights).fit(events, labels)
    model = svm.SVC(tol=1e-9, scale=False, class_weight=weights).fit(events, labels)
    np.testing.assert_array_equal(model.support_, reference.support_)
    np.testing.assert_array_equal(model.n_support_, reference.n_support_)
    np.testing.assert_allclose(model.dual_coef_, reference.dual_coef_, atol=1e-3)
    np.testing.assert_allclose(model.intercept_, reference.intercept_, atol=1e-4)
    assert np.mean(model.predict(events) == reference.predict(events)) > 0.95


def test_defaults_standardise_and_balance():
    events, labels = samples.two_clouds(800, signal_share=0.2)
    events = events * [1, 10, 1000, 0.1] + 50
    weights = 1 / np.bincount(labels)[labels]
    mean = np.average(events, axis=0, weights=weights)
    scaled = (events - mean) / np.sqrt(np.average((events - mean) ** 2, axis=0, weights=weights))
    reference = sklearn.svm.SVC(gamma=0.25, class_weight="balanced", tol=1e-6).fit(scaled, labels)
    decisions = svm.SVC(tol=1e-6).fit(events, labels).decision_function(events)
    np.testing.assert_allclose(decisions, reference.decision_function(scaled), atol=1e-4)


@pytest.mark.parametrize("target", ["AVX2", "portable"])
def test_other_instruction_sets(target):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__, "-k", "optimality or layout"]
    run = subprocess.run(command, env=os.environ | {"HEPMARGIN_SIMD": target}, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
