"""Cross-validation, tuning and the statistics in Python."""

from typing import Any

import numpy as np

import hepmargin
from features.inputs import Events, events
from features.row import Row
from features.svm import INTELEX, peer

EDGES = np.linspace(-3, 3, 41)


def _validate(name: str, **settings: Any) -> Any:
    return lambda e: getattr(hepmargin.validation, name)(hepmargin.svm.SVC(), e.x, e.label, e.weight, **settings)


def cross_predict(given: Events) -> Any:
    from sklearn.model_selection import cross_val_predict

    x, weights = given.x.astype(np.float32), {"sample_weight": given.weight}
    return cross_val_predict(peer(), x, given.label, method="decision_function", params=weights)


def _grid_search(given: Events) -> None:
    from sklearn.model_selection import GridSearchCV

    search = GridSearchCV(peer(), {"C": [0.3, 3, 30], "gamma": [0.01, 0.03, 0.1]}, scoring="roc_auc")
    search.fit(given.x.astype(np.float32), given.label, sample_weight=given.weight)


def _jackknife(given: Events) -> None:
    x, rows = given.x.astype(np.float32), np.arange(len(given.x))
    for stratum in range(-1, 10):
        kept = rows // 2 % 10 != stratum
        train = kept & (rows % 2 == 0)
        peer().fit(x[train], given.label[train], sample_weight=given.weight[train]).decision_function(x[kept])


def _auc(given: Events) -> None:
    from sklearn.metrics import roc_auc_score

    roc_auc_score(given.label, given.x[:, 0], sample_weight=given.weight)


def _halves(size: int) -> list[Any]:
    made = events(size)
    return [*np.split(made.target, 2), *np.split(made.weight, 2)]


def _scipy() -> Any:
    import scipy.stats

    return scipy.stats


def _permuted_ks(halves: list[Any]) -> None:
    """SciPy has no weighted test, so this is its permutation test on the weighted distance."""
    values, weights = np.concatenate(halves[:2]), np.concatenate(halves[2:])
    order = values.argsort()

    def distance(first: Any, _: Any) -> float:
        chosen = np.zeros(len(values), bool)
        chosen[first] = True
        a, b = (np.cumsum((weights * side)[order]) for side in (chosen, ~chosen))
        return float(np.abs(a / a[-1] - b / b[-1]).max())

    _scipy().permutation_test(np.split(np.arange(len(values)), 2), distance, n_resamples=999, rng=0)


def _histograms(halves: list[Any]) -> None:
    stats = hepmargin.stats
    stats.histogram_test(stats.histogram(halves[0], EDGES, halves[2]), stats.histogram(halves[1], EDGES, halves[3]))


def _guesses(size: int) -> list[list[Any]]:
    """The classes, predictions and weights of each half."""
    made = events(size)
    columns = made.classes, np.digitize(made.x[:, 0], [-0.6, 0, 0.6]), made.weight
    return [[column[k::2].copy() for column in columns] for k in (0, 1)]


def _confusion_test(halves: list[list[Any]]) -> None:
    hepmargin.stats.confusion_test(*(hepmargin.stats.confusion_matrix(*half) for half in halves))


def _contingency(halves: list[list[Any]]) -> None:
    from sklearn.metrics import confusion_matrix

    _scipy().chi2_contingency([confusion_matrix(y, guess, sample_weight=w).ravel() for y, guess, w in halves])


ROWS = [
    Row("Cross-validation", "Python", INTELEX, 2000, events, _validate("cross_validate"), cross_predict),
    Row("Tuning", "Python", f"{INTELEX}, 3×3 grid", 800, events, _validate("tune"), _grid_search),
    Row(
        "Jackknife",
        "Python",
        INTELEX,
        2000,
        events,
        _validate("jackknife", parameter="C", values=[1], strata=10),
        _jackknife,
    ),
    Row(
        "AUC",
        "Python",
        "scikit-learn",
        100_000,
        events,
        lambda e: hepmargin.stats.roc_auc(e.label, e.x[:, 0], e.weight),
        _auc,
    ),
    Row(
        "KS test",
        "Python",
        "SciPy",
        100_000,
        _halves,
        lambda h: hepmargin.stats.ks_test(*h[:2]),
        lambda h: _scipy().ks_2samp(*h[:2]),
    ),
    Row(
        "Weighted KS test",
        "Python",
        "SciPy, permuted",
        10_000,
        _halves,
        lambda h: hepmargin.stats.ks_test(*h),
        _permuted_ks,
    ),
    Row("Tail test", "Python", "the same", 10_000, _halves, lambda h: hepmargin.stats.tail_test(*h), _permuted_ks),
    Row(
        "Histogram test",
        "Python",
        "NumPy, SciPy",
        100_000,
        _halves,
        _histograms,
        lambda h: _scipy().chi2_contingency([np.histogram(h[k], EDGES, weights=h[k + 2])[0] + 1 for k in (0, 1)]),
    ),
    Row("Confusion test", "Python", "scikit-learn, SciPy", 100_000, _guesses, _confusion_test, _contingency),
]
