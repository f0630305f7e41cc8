"""The SVM in Python, with its default options. The peers get standardised input in single precision."""

from functools import cache, partial
from typing import Any

import numpy as np

from features.inputs import VARIABLES, Events, events, peer_file, svm_file
from features.row import Peer, Row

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
    x = (given.x * stretch).astype(np.float32)
    peer(labels == "target", **settings).fit(x, getattr(given, labels), sample_weight=given.weight)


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
    return Events(made.x, made.target, np.where(np.arange(size) % 7 == 0, -made.weight, made.weight))


@cache
def _model(size: int) -> Any:
    from hepmargin import svm

    return svm.load(svm_file(size))


@cache
def peer_model(size: int = TRAINED_ON) -> Any:
    import joblib

    return joblib.load(peer_file(size))


def _with_models(size: int) -> Events:
    svm_file(TRAINED_ON)
    peer_file(TRAINED_ON)
    return events(size, seed=1)


def _load(path: str) -> None:
    from hepmargin import svm

    svm.load(path)


def _predict(given: Events) -> None:
    _model(TRAINED_ON).predict_proba(given.x)


def _predict_peer(given: Events) -> None:
    peer_model().decision_function(given.x.astype(np.float32))


def _training(feature: str, size: int, other: Peer | None = None, **settings: Any) -> Row:
    """Beside intelex with the same settings, unless an `other` peer is given."""
    same_settings = Peer(INTELEX, partial(_fit_peer, **settings))
    return Row(feature, "Python", size, events, partial(_fit, **settings), other or same_settings)


_STRETCHED_RBF = Peer(INTELEX, partial(_fit_peer, stretch=np.sqrt(WIDTHS), gamma=1))

ROWS = [
    _training("Linear", 3000, kernel="linear"),
    _training("RBF", 3000),
    _training("Polynomial", 2000, kernel="poly", degree=2, gamma=1, C=0.1),
    _training("Multi-Gaussian", 3000, _STRETCHED_RBF, kernel="multigauss", gamma=WIDTHS),
    _training("Sum", 1200, Peer("libsvm", partial(_fit_libsvm, combine=np.add)), kernel="rbf+linear"),
    _training("Product", 1200, Peer("libsvm", partial(_fit_libsvm, combine=np.multiply)), kernel="rbf*linear"),
    _training("Regression", 3000, labels="target"),
    _training("Four classes", 3000, labels="classes"),
    _training("Budget of 200", 20_000, Peer("Nystroem", _fit_nystroem), max_support_vectors=200),
    Row("Negative weights", "Python", 3000, _with_negative_weights, _fit),
    Row("Prediction", "Python", 30_000, _with_models, _predict, Peer(INTELEX, _predict_peer)),
    Row("Saving", "Python", 5000, _model, lambda model: model.save("saved.xml")),
    Row("Standalone class", "Python", 5000, _model, lambda model: model.save_class("a.C")),
    Row("Loading", "Python", 5000, svm_file, _load),
]
