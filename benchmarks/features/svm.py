"""The SVM in Python, with its default options. The peers get standardised input in single precision."""

import functools
import os
from typing import Any

import numpy as np

from features.inputs import VARIABLES, Events, events, peer_file, svm_file
from features.row import Row

INTELEX = "intelex"
GAMMA = 1 / len(VARIABLES)
WIDTHS = GAMMA * np.linspace(0.3, 1.7, len(VARIABLES))
TRAINED_ON = 10_000


def _fit(given: Events, labels: str = "label", **settings: Any) -> None:
    from hepmargin import svm

    kind = svm.SVR if labels == "target" else svm.SVC
    kind(**settings).fit(given.x, getattr(given, labels), sample_weight=given.weight)


def peer(regression: bool = False, **settings: Any) -> Any:
    from sklearnex.svm import SVC, SVR

    settings = {"gamma": GAMMA, "coef0": 1, "cache_size": 8000} | settings
    return SVR(epsilon=0.01, **settings) if regression else SVC(class_weight="balanced", **settings)


def _fit_peer(given: Events, labels: str = "label", stretch: Any = 1, **settings: Any) -> None:
    kept = given.weight > 0
    x, y = (given.x * stretch).astype(np.float32), getattr(given, labels)
    peer(labels == "target", **settings).fit(x[kept], y[kept], sample_weight=given.weight[kept])


def _fit_libsvm(given: Events, combine: Any) -> None:
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.svm import SVC

    matrix = combine(rbf_kernel(given.x), given.x @ given.x.T)
    SVC(kernel="precomputed", class_weight="balanced").fit(matrix, given.label, sample_weight=given.weight)


def _fit_nystroem(given: Events) -> None:
    from sklearn.kernel_approximation import Nystroem
    from sklearn.svm import LinearSVC

    features = Nystroem(gamma=GAMMA, n_components=200, random_state=0).fit_transform(given.x)
    LinearSVC(class_weight="balanced").fit(features, given.label, sample_weight=given.weight)


def _with_negative_weights(size: int) -> Events:
    made = events(size)
    return Events(made.x, made.target, np.where(np.arange(size) % 7, 1, -1) * made.weight)


@functools.cache
def _model(size: int) -> Any:
    from hepmargin import svm

    return svm.load(svm_file(size))


@functools.cache
def peer_model(size: int = TRAINED_ON) -> Any:
    import joblib

    return joblib.load(peer_file(size))


def _with_models(size: int) -> Events:
    svm_file(TRAINED_ON), peer_file(TRAINED_ON)
    return events(size, seed=1)


def _load(path: str) -> None:
    from hepmargin import svm

    svm.load(path)


def _write_text(model: Any) -> None:
    np.savetxt("model.txt", np.c_[model.support_vectors_, model.dual_coef_.T], "%.17g")


def _as_text(size: int) -> str:
    if not os.path.exists(f"{svm_file(size)}.txt"):
        _write_text(_model(size))
        os.rename("model.txt", f"{svm_file(size)}.txt")
    return svm_file(size)


def _load_text(path: str) -> None:
    from sklearn.svm import SVC

    SVC().support_vectors_ = np.loadtxt(f"{path}.txt")


def _fits(feature: str, size: int = 3000, prepare: Any = events, **settings: Any) -> Row:
    return Row(
        feature, "Python", INTELEX, size, prepare, lambda e: _fit(e, **settings), lambda e: _fit_peer(e, **settings)
    )


ROWS = [
    _fits("Linear", kernel="linear"),
    _fits("RBF"),
    _fits("Polynomial", 2000, kernel="poly", degree=2, gamma=1, C=0.1),
    Row(
        "Multi-Gaussian",
        "Python",
        INTELEX,
        3000,
        events,
        lambda e: _fit(e, kernel="multigauss", gamma=WIDTHS),
        lambda e: _fit_peer(e, stretch=np.sqrt(WIDTHS), gamma=1),
    ),
    Row(
        "Sum",
        "Python",
        "libsvm",
        1200,
        events,
        lambda e: _fit(e, kernel="rbf+linear"),
        lambda e: _fit_libsvm(e, np.add),
    ),
    Row(
        "Product",
        "Python",
        "libsvm",
        1200,
        events,
        lambda e: _fit(e, kernel="rbf*linear"),
        lambda e: _fit_libsvm(e, np.multiply),
    ),
    _fits("Regression", labels="target"),
    _fits("Four classes", labels="classes"),
    _fits("Negative weights", prepare=_with_negative_weights),
    Row(
        "Budget of 200", "Python", "Nystroem", 20_000, events, lambda e: _fit(e, max_support_vectors=200), _fit_nystroem
    ),
    Row(
        "Prediction",
        "Python",
        INTELEX,
        30_000,
        _with_models,
        lambda e: _model(TRAINED_ON).predict_proba(e.x),
        lambda e: peer_model().decision_function(e.x.astype(np.float32)),
    ),
    Row("Saving", "Python", "`savetxt`", 5000, _model, lambda model: model.save("saved.xml"), _write_text),
    Row("Standalone class", "Python", "`savetxt`", 5000, _model, lambda model: model.save_class("a.C"), _write_text),
    Row("Loading", "Python", "`loadtxt`", 5000, _as_text, _load, _load_text),
]
