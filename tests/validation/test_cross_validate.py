import itertools
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics, model_selection
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from hepmargin import svm, validation
from hepmargin.errors import InputError


def sample(n=600, shift=1.0, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < 0.3).astype(int)
    return rng.normal(size=(n, 3)) + shift * y[:, None], y, rng.lognormal(size=n)


def test_scores_and_figures_equal_scikit_learns_on_the_same_folds():
    X, y, w = sample()
    found = validation.cross_validate(LogisticRegression(), X, y, w)
    folds = model_selection.PredefinedSplit(found.fold)
    expected = model_selection.cross_val_predict(
        LogisticRegression(), X, y, cv=folds, method="predict_proba", params={"sample_weight": w}
    )[:, 1]
    np.testing.assert_allclose(found.scores, expected)
    aucs = [metrics.roc_auc_score(y[i], expected[i], sample_weight=w[i]) for _, i in folds.split()]
    np.testing.assert_allclose(found.fold_auc, aucs)
    assert (found.auc, found.spread) == pytest.approx((np.mean(aucs), np.std(aucs, ddof=1)))
    assert found.pooled == pytest.approx(metrics.roc_auc_score(y, expected, sample_weight=w))
    assert json.loads(json.dumps(found.auc)) == found.auc


def test_folds_are_stratified_and_follow_the_seed():
    X, y, _ = sample(203)
    first, again, other = (validation.cross_validate(GaussianNB(), X, y, folds=7, seed=s).fold for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert all(np.ptp(np.bincount(first[chosen])) <= 1 for chosen in (y == 0, y == 1, y >= 0))


@pytest.mark.parametrize(("start", "step"), [(0, 10), (2**53, 1), (2**63 - 100, 1), (-150, 1), (7, 2**40)])
def test_an_events_fold_depends_on_all_of_its_id_and_on_nothing_else(start, step):
    X, y, _ = sample()
    ids = [start + step * (i // 2) for i in range(len(y))]
    fold = validation.cross_validate(GaussianNB(), X, y, event_id=ids).fold
    assert np.array_equal(fold[::2], fold[1::2])
    assert np.bincount(fold, minlength=5).min() > 70
    assert np.mean(fold[2::2] == fold[:-2:2]) < 0.3
    part = slice(400, 100, -1)
    assert np.array_equal(
        validation.cross_validate(GaussianNB(), X[part], y[part], event_id=ids[part], seed=9).fold, fold[part]
    )


def test_folds_of_ids_never_change():
    """Stored models rely on them. The values follow from SplitMix64's published constants."""

    def scramble(bits):
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            bits = (bits ^ bits >> shift) * factor % 2**64
        return bits ^ bits >> 31

    X, y, _ = sample(100)
    fold = validation.cross_validate(GaussianNB(), X, y, event_id=np.arange(100)).fold
    assert fold.tolist() == [scramble(one ^ 0xE220A8397B1DCDAF) % 5 for one in range(100)]


def test_scikit_learns_splitters_and_columns_from_uproot():
    X, y, _ = sample()
    splitter = model_selection.StratifiedKFold(3, shuffle=True, random_state=0)
    found = validation.cross_validate(svm.SVC(), {"a": X[:, 0], "b c": X[:, 1]}, y, folds=splitter)
    expected = model_selection.cross_val_score(svm.SVC(), X[:, :2], y, scoring="roc_auc", cv=splitter)
    np.testing.assert_allclose(found.fold_auc, expected)
    assert found.estimators[0].feature_names_in_.tolist() == ["a", "b c"]


def test_repeats_average_the_scores_of_independent_deals():
    X, y, _ = sample()
    once, thrice = (validation.cross_validate(GaussianNB(), X, y, folds=validation.KFold(4, r)) for r in (1, 3))
    assert np.array_equal(thrice.fold_auc[:4], once.fold_auc)
    assert len(set(thrice.fold_auc)) == 12
    assert 0 < np.abs(thrice.scores - once.scores).mean() < 0.02


def test_hold_out():
    X, y, _ = sample()
    found = validation.cross_validate(GaussianNB(), X, y, folds=validation.HoldOut(0.25))
    held = found.fold == 0
    assert (y[held].sum(), held.sum()) == pytest.approx((y.sum() / 4, 150), abs=1)
    np.testing.assert_allclose(found.scores[held], GaussianNB().fit(X[~held], y[~held]).predict_proba(X[held])[:, 1])
    assert np.array_equal(np.isnan(found.scores), ~held)
    assert np.array_equal(np.isnan(found.train_scores), held)


@pytest.mark.parametrize("p", [1, 2])
def test_leave_p_out_tries_every_combination(p):
    X, y = sample(12)[0], np.arange(12) % 2
    expected = [[] for _ in y]
    for held in map(list, itertools.combinations(range(12), p)):
        model = GaussianNB().fit(np.delete(X, held, 0), np.delete(y, held))
        for event, score in zip(held, model.predict_proba(X[held])[:, 1], strict=True):
            expected[event].append(score)
    found = validation.cross_validate(GaussianNB(), X, y, folds=validation.LeavePOut(p))
    np.testing.assert_allclose(found.scores, np.mean(expected, axis=1))
    assert 0 <= found.auc <= 1


def test_without_signal_the_auc_is_a_half_within_its_error():
    pulls = []
    for seed in range(150):
        auc = validation.cross_validate(GaussianNB(), *sample(300, 0, seed)).auc
        pulls.append((auc - 0.5) / auc.error)
    assert abs(np.mean(pulls)) < 0.25
    assert 0.7 < np.std(pulls) < 1.1


def test_apply_gives_known_events_their_unseen_fold_and_new_ones_the_average():
    X, y, _ = sample(shift=0)
    ids = 2**60 + np.arange(len(y))
    found = validation.cross_validate(DecisionTreeClassifier(random_state=0), X, y, event_id=ids)
    np.testing.assert_array_equal(found.apply(X, ids), found.scores)
    average = np.mean([model.predict_proba(X)[:, 1] for model in found.estimators], axis=0)
    np.testing.assert_allclose(found.apply(X, ids + 10**6, average=True), average)


def test_a_model_that_generalises_is_seldom_called_overtrained():
    passed = []
    for seed in range(40):
        X, y, w = sample(seed=seed)
        passed.append(validation.cross_validate(GaussianNB(), X, y, w).verdict().generalised)
        passed.append(validation.cross_validate(Ridge(), X[:, 1:], X[:, 0], w).verdict().generalised)
    assert np.mean(passed) >= 0.9


def test_a_model_that_memorises_is_called_overtrained():
    X, y, w = sample(2000)
    verdict = validation.cross_validate(RandomForestClassifier(10, random_state=0), X, y, w).verdict(0.99)
    assert not verdict.generalised
    assert verdict.text.startswith("Overtrained at the 99% confidence level")


def test_tables_text_labels_and_pipelines_with_weights():
    X, y, w = sample()
    table = pd.DataFrame(X, columns=list("abc"), index=np.arange(len(y))[::-1])
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(alpha=1e-6, tol=1e-9))
    found = validation.cross_validate(pipeline, table, pd.Series(np.where(y, "s", "b")), w)
    np.testing.assert_allclose(found.scores, validation.cross_validate(pipeline[-1], X, y, w).scores, atol=1e-4)
    with pytest.warns(UserWarning, match="takes no weights"):
        validation.cross_validate(KNeighborsClassifier(), X, y, w)


def test_regression_and_more_classes():
    X, y, w = sample()
    target = X[:, 0] + np.random.default_rng(1).normal(0, 0.3, len(y))
    found = validation.cross_validate(Ridge(), X, target, w)
    assert found.rmse == pytest.approx(metrics.root_mean_squared_error(target, found.scores, sample_weight=w))
    classes = np.digitize(target, [0, 1])
    found = validation.cross_validate(LogisticRegression(), X, classes)
    assert found.pooled == pytest.approx(metrics.roc_auc_score(classes, found.scores, multi_class="ovr"))


def test_jackknife_shows_the_gap_opening_with_depth():
    X, y, w = sample(3000)
    tree = DecisionTreeClassifier(random_state=0)
    found = validation.jackknife(tree, X, y, w, parameter="max_depth", values=np.array([1, 12]), merit="AUC")
    assert abs(found.gap[0]) < 3 * found.gap_error[0]
    assert found.gap[1] > 3 * found.gap_error[1]
    ams = validation.jackknife(tree, X, y, w, parameter="max_depth", values=[12], strata=4)
    assert ams.train[0] > ams.validation[0] > 0


def test_jackknife_error_of_a_steady_model_is_the_statistical_error():
    X, y, _ = sample(2000)
    found = validation.jackknife(GaussianNB(), X, y, parameter="var_smoothing", values=[1e-9], strata=50, merit="AUC")
    half = validation.cross_validate(GaussianNB(), X, y, folds=validation.HoldOut())
    assert found.validation_error[0] == pytest.approx(half.auc.error, rel=0.3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.arange(600) < 3}, "only 3 signal events for 5 folds"),
        ({"X": np.empty((0, 3)), "y": []}, "empty"),
        ({"y": np.ones(600)}, "both signal and background"),
        ({"y": np.arange(600) / 7}, "continuous"),
        ({"X": np.zeros((5, 3))}, "5 rows of X for 600 labels"),
        ({"sample_weight": np.zeros(600)}, "sum to 0"),
        ({"folds": 1}, "at least 2 folds"),
        ({"folds": model_selection.ShuffleSplit()}, "each event once"),
        ({"folds": 2.5}, "whole number"),
        ({"folds": validation.LeavePOut(3)}, "at most 100000"),
        ({"folds": validation.HoldOut(1)}, "between 0 and 1"),
        ({"folds": np.arange(600) % 2, "event_id": np.arange(600) // 2}, "keep equal event ids together"),
        ({"event_id": np.zeros(600, int)}, "different ids"),
        ({"event_id": np.arange(600.0) + 2**60}, "lost bits"),
        ({"event_id": [1, 2]}, "2 event ids for 600"),
        ({"estimator": None}, "not a scikit-learn estimator"),
    ],
)
def test_bad_input_is_named(change, message):
    X, y, _ = sample()
    with pytest.raises(InputError, match=message):
        validation.cross_validate(**{"estimator": GaussianNB(), "X": X, "y": y} | change)
