"""Cross-validation, tuning and the statistics in Python."""

from typing import Any, NamedTuple

import numpy as np

import hepmargin
from features.inputs import Events, Floats, events
from features.row import Peer, Row, Work
from features.svm import INTELEX, peer

EDGES = np.linspace(-3, 3, 41)
STRATA = 10


class TwoSamples(NamedTuple):
    a: Floats
    b: Floats
    weights_a: Floats
    weights_b: Floats


class Guesses(NamedTuple):
    classes: Any
    predicted: Any
    weights: Floats


def _validate(function: str, **settings: Any) -> Work:
    def work(given: Events) -> None:
        validate = getattr(hepmargin.validation, function)
        validate(hepmargin.svm.SVC(), given.x, given.label, given.weight, **settings)

    return work


def cross_predict(given: Events) -> Any:
    from sklearn.model_selection import cross_val_predict

    x = given.x.astype(np.float32)
    return cross_val_predict(peer(), x, given.label, method="decision_function", params={"sample_weight": given.weight})


def _grid_search(given: Events) -> None:
    from sklearn.model_selection import GridSearchCV

    search = GridSearchCV(peer(), {"C": [0.3, 3, 30], "gamma": [0.01, 0.03, 0.1]}, scoring="roc_auc")
    search.fit(given.x.astype(np.float32), given.label, sample_weight=given.weight)


def _peer_jackknife(given: Events) -> None:
    x = given.x.astype(np.float32)
    rows = np.arange(len(x))
    stratum = rows // 2 % STRATA
    for dropped in range(-1, STRATA):  # the first fit drops none
        kept = stratum != dropped
        train = kept & (rows % 2 == 0)
        peer().fit(x[train], given.label[train], sample_weight=given.weight[train]).decision_function(x[kept])


def _auc(given: Events) -> None:
    hepmargin.stats.roc_auc(given.label, given.x[:, 0], given.weight)


def _sklearn_auc(given: Events) -> None:
    from sklearn.metrics import roc_auc_score

    roc_auc_score(given.label, given.x[:, 0], sample_weight=given.weight)


def _halves(size: int) -> TwoSamples:
    made = events(size)
    return TwoSamples(*np.split(made.target, 2), *np.split(made.weight, 2))


def _ks(samples: TwoSamples) -> None:
    hepmargin.stats.ks_test(samples.a, samples.b)


def _scipy_ks(samples: TwoSamples) -> None:
    from scipy.stats import ks_2samp

    ks_2samp(samples.a, samples.b)


def _weighted_ks(samples: TwoSamples) -> None:
    hepmargin.stats.ks_test(*samples)


def _scipy_weighted_ks(samples: TwoSamples) -> None:
    """SciPy has no weighted test, so this is its permutation test on the weighted distance."""
    from scipy.stats import permutation_test

    values = np.concatenate([samples.a, samples.b])
    weights = np.concatenate([samples.weights_a, samples.weights_b])
    order = values.argsort()

    def distance(rows_of_a: Any, _: Any) -> float:
        in_a = np.zeros(len(values), bool)
        in_a[rows_of_a] = True
        a = np.cumsum((weights * in_a)[order])
        b = np.cumsum((weights * ~in_a)[order])
        return float(np.abs(a / a[-1] - b / b[-1]).max())

    permutation_test(np.split(np.arange(len(values)), 2), distance, n_resamples=999, rng=0)


def _histograms(samples: TwoSamples) -> None:
    stats = hepmargin.stats
    a = stats.histogram(samples.a, EDGES, samples.weights_a)
    b = stats.histogram(samples.b, EDGES, samples.weights_b)
    stats.histogram_test(a, b)


def _scipy_histograms(samples: TwoSamples) -> None:
    from scipy.stats import chi2_contingency

    a, _ = np.histogram(samples.a, EDGES, weights=samples.weights_a)
    b, _ = np.histogram(samples.b, EDGES, weights=samples.weights_b)
    chi2_contingency([a + 1, b + 1])  # it refuses an empty bin


def _guesses(size: int) -> list[Guesses]:
    """Of the even events and of the odd ones."""
    made = events(size)
    predicted = np.digitize(made.x[:, 0], [-0.6, 0, 0.6])
    halves = slice(0, None, 2), slice(1, None, 2)
    return [Guesses(made.classes[half].copy(), predicted[half].copy(), made.weight[half].copy()) for half in halves]


def _confusion(halves: list[Guesses]) -> None:
    matrices = [hepmargin.stats.confusion_matrix(*half) for half in halves]
    hepmargin.stats.confusion_test(*matrices)


def _scipy_confusion(halves: list[Guesses]) -> None:
    from scipy.stats import chi2_contingency
    from sklearn.metrics import confusion_matrix

    matrices = [confusion_matrix(half.classes, half.predicted, sample_weight=half.weights) for half in halves]
    chi2_contingency([matrix.ravel() for matrix in matrices])


_JACKKNIFE = _validate("jackknife", parameter="C", values=[1], strata=STRATA)

ROWS = [
    Row("Cross-validation", "Python", 2000, events, _validate("cross_validate"), Peer(INTELEX, cross_predict)),
    Row("Tuning", "Python", 800, events, _validate("tune"), Peer(f"{INTELEX}, 3×3 grid", _grid_search)),
    Row("Jackknife", "Python", 2000, events, _JACKKNIFE, Peer(INTELEX, _peer_jackknife)),
    Row("AUC", "Python", 100_000, events, _auc, Peer("scikit-learn", _sklearn_auc)),
    Row("KS test", "Python", 100_000, _halves, _ks, Peer("SciPy", _scipy_ks)),
    Row("Weighted KS test", "Python", 10_000, _halves, _weighted_ks, Peer("SciPy, permuted", _scipy_weighted_ks)),
    Row("Tail test", "Python", 10_000, _halves, lambda samples: hepmargin.stats.tail_test(*samples)),
    Row("Histogram test", "Python", 100_000, _halves, _histograms, Peer("NumPy, SciPy", _scipy_histograms)),
    Row("Confusion test", "Python", 100_000, _guesses, _confusion, Peer("scikit-learn, SciPy", _scipy_confusion)),
]
