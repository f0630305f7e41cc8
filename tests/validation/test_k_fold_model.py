"""A cross-validation as one model in Python: who scores an event, and what is saved."""

import pickle
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from hepmargin import svm, validation
from hepmargin.errors import InputError, ModelFileError
from samples import two_clouds

EVENTS, LABELS = two_clouds(300, 3)
IDS = np.uint64(2**63 + 5) + np.arange(300, dtype=np.uint64)
TABLE = pd.DataFrame(EVENTS, columns=["a", "b", "c"]).assign(number=IDS)


def saved(result, **keywords):
    result.save("svm.xml", **keywords)
    return svm.load("svm.xml")


def by_each_fold(result, events):
    return np.array([fold.predict_proba(events)[:, 1] for fold in result.estimators])


@pytest.mark.parametrize("event_id", [None, IDS], ids=["by variables", "by id"])
@pytest.mark.parametrize("folds", [4, np.arange(300) % 3, validation.KFold(3, repeats=2)], ids=["k", "own", "repeats"])
def test_no_event_is_scored_by_a_fold_that_trained_on_it(folds, event_id):
    result = validation.cross_validate(svm.SVC(), EVENTS, LABELS, folds=folds, event_id=event_id)
    model = saved(result)
    for same in model, pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(same.predict_proba(EVENTS, event_id)[:, 1], result.scores)
    np.testing.assert_array_equal(result.apply(EVENTS, event_id), result.scores)

    new, new_ids = two_clouds(600, 3, seed=5)[0], None if event_id is None else np.arange(600)
    candidates = by_each_fold(result, new)
    if isinstance(folds, validation.KFold):
        candidates = ((candidates[:3, None] + candidates[3:]) / 2).reshape(9, -1)
    scores = model.predict_proba(new, new_ids)[:, 1]
    is_chosen = candidates == scores
    assert np.all(is_chosen.sum(axis=0) == 1)
    np.testing.assert_allclose(is_chosen.mean(axis=1), 1 / len(candidates), atol=0.07)
    np.testing.assert_array_equal(result.apply(new, new_ids), scores)

    model.average = True
    np.testing.assert_allclose(model.predict_proba(new, new_ids)[:, 1], by_each_fold(result, new).mean(axis=0))
    np.testing.assert_array_equal(model.predict_proba(EVENTS, event_id)[:, 1], result.scores)
    assert saved(result, average=True).average


def test_single_and_double_precision_get_the_same_fold():
    events = np.random.default_rng(0).normal(size=(2300, 3))
    result = validation.cross_validate(svm.SVC(gamma=3), events[:300], LABELS)
    model = saved(result)
    np.testing.assert_allclose(model.predict_proba(events.astype(np.float32)), model.predict_proba(events), atol=1e-4)


def test_the_id_is_named_and_needed():
    result = validation.cross_validate(svm.SVC(), TABLE, LABELS, event_id="number")
    model = saved(result)
    assert (model.event_id, list(model.feature_names_in_)) == ("number", ["a", "b", "c"])
    np.testing.assert_array_equal(model.predict_proba(TABLE)[:, 1], result.scores)
    np.testing.assert_array_equal(result.apply(TABLE), result.scores)
    np.testing.assert_array_equal(result.apply(TABLE.rename(columns={"number": "n"}), "n"), result.scores)
    np.testing.assert_array_equal(model.predict(TABLE), result.scores > 0.5)
    decisions = np.array([fold.decision_function(TABLE) for fold in result.estimators])
    np.testing.assert_array_equal(model.decision_function(TABLE), decisions[result.fold, np.arange(300)])
    assert model.predict_proba(TABLE[:0]).shape == (0, 2)
    for apply in model.predict_proba, model.predict, model.decision_function, result.apply:
        for events in EVENTS, TABLE.drop(columns="number"):
            with pytest.raises(InputError, match="event id number"):
                apply(events)
    with pytest.raises(InputError, match="5 event ids for 300 events"):
        model.predict(TABLE, IDS[:5])

    assert saved(validation.cross_validate(svm.SVC(), EVENTS, LABELS, event_id=TABLE["number"])).event_id == "number"
    unnamed = validation.cross_validate(svm.SVC(), EVENTS, LABELS, event_id=IDS)
    assert saved(unnamed).event_id == "event_id"
    assert saved(unnamed, event_id='a<b & "c"').event_id == 'a<b & "c"'
    with pytest.raises(InputError, match="trained without event ids"):
        saved(validation.cross_validate(svm.SVC(), EVENTS, LABELS)).predict(EVENTS, IDS)


def test_classes_targets_labels_and_tuning():
    kinds = np.array(["low", "middle", "top"])[np.digitize(EVENTS[:, 0], [-0.5, 0.5])]
    result = validation.cross_validate(svm.SVC(), EVENTS, kinds)
    np.testing.assert_array_equal(saved(result).predict_proba(EVENTS), result.scores)
    result = validation.cross_validate(svm.SVR(), EVENTS, EVENTS[:, 0] ** 2)
    np.testing.assert_array_equal(saved(result).predict(EVENTS), result.scores)

    names = np.where(LABELS, "Higgs", "QCD")
    result = validation.nested_cross_validate(svm.SVC(), EVENTS, names, folds=3, inner_folds=3, signal="Higgs")
    model = saved(result)
    assert list(model.classes_) == ["Higgs", "QCD"]
    np.testing.assert_array_equal(model.predict_proba(EVENTS)[:, 0], result.scores)
    assert [fold.C for fold in model.estimators_] == [fold.tuning_.params["C"] for fold in result.estimators]


def test_a_compressed_model_keeps_its_folds():
    result = validation.cross_validate(svm.SVC(), TABLE, LABELS, event_id="number")
    saved(result).compress(10).save("small.xml")
    small = svm.load("small.xml")
    assert max(len(fold.support_vectors_) for fold in small.estimators_) <= 10
    scores = np.array([fold.predict_proba(TABLE)[:, 1] for fold in small.estimators_])
    np.testing.assert_array_equal(small.predict_proba(TABLE)[:, 1], scores[result.fold, np.arange(300)])


def test_the_range_is_that_of_all_folds(caplog):
    model = saved(validation.cross_validate(svm.SVC(), EVENTS, LABELS))
    with caplog.at_level("INFO"):
        model.predict(EVENTS)
    assert "Outside" not in caplog.text
    with pytest.raises(InputError, match="outside the range"):
        model.predict(1000 * EVENTS[:100])
    model.allow_outside = True
    assert len(model.predict(1000 * EVENTS[:100])) == 100


def test_no_file_is_written_where_no_unbiased_model_exists():
    twice = np.tile(EVENTS[:150], (2, 1))
    for message, result in {
        "hold-out": validation.cross_validate(svm.SVC(), EVENTS, LABELS, folds=validation.HoldOut()),
        "Leave-p-out": validation.cross_validate(svm.SVC(), EVENTS[::15], LABELS[::15], folds=validation.LeavePOut()),
        "not DecisionTree": validation.cross_validate(DecisionTreeClassifier(), EVENTS, LABELS),
        "equal variables": validation.cross_validate(svm.SVC(), twice, LABELS, folds=np.arange(300) % 4),
    }.items():
        with pytest.raises(InputError, match=message):
            result.save("svm.xml")
    assert not Path("svm.xml").exists()


def test_a_hold_out_scores_no_event_that_it_trained_on():
    result = validation.cross_validate(svm.SVC(), EVENTS, LABELS, folds=validation.HoldOut())
    held = result.fold == 0
    np.testing.assert_array_equal(result.apply(EVENTS[held]), result.scores[held])
    with pytest.raises(InputError, match="trained on one of these events"):
        result.apply(EVENTS)


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        ('Format="2" Folds', 'Format="3" Folds', "Upgrade hepmargin"),
        ('Models="3"', 'Models="4"', "has 3 folds"),
        ('Repeats="1"', 'Repeats="0"', "Repeats"),
        ('Events="300"', 'Events="1e18"', "incomplete"),
        (r"(?<=813) \d", " 3", "incomplete"),
        (r"\d+813 ", "-1 ", "incomplete"),
        (r"\d+820 ", "7 ", "not in order"),
        ('EventId="number"', "", "no <ByVariables>"),
        ("(?s)<FoldChoice.*</FoldChoice>", "", "no <FoldChoice>"),
        (r'(?s)(.*)Expression="a"', r'\1Expression="z"', "differ in their variables"),
    ],
)
def test_damage_is_named(pattern, replacement, message):
    validation.cross_validate(svm.SVC(), TABLE, LABELS, folds=3, event_id="number").save("svm.xml")
    Path("svm.xml").write_text(re.sub(pattern, replacement, Path("svm.xml").read_text(), count=1))
    with pytest.raises(ModelFileError, match=message):
        svm.load("svm.xml")


@pytest.fixture(scope="module")
def repeated_noise():
    """Noise in which each signal event is there five times."""
    random = np.random.default_rng(0)
    rows = random.permutation(np.r_[np.repeat(np.arange(400), 5), np.arange(400, 2400)])
    return random.normal(size=(2400, 8))[rows], rows < 400, rows


@pytest.mark.parametrize("folds", [5, validation.KFold(3, repeats=2), validation.HoldOut()])
def test_equal_events_share_a_fold(folds, repeated_noise):
    events, labels, original = repeated_noise
    result = validation.cross_validate(svm.SVC(gamma=0.5), events, labels, folds=folds)
    assert len(set(zip(original, result.fold, strict=True))) == 2400
    tested = result.fold >= 0
    assert roc_auc_score(labels[tested], result.scores[tested]) == pytest.approx(0.5, abs=0.05)


def test_copies_fool_neither_tuning_nor_the_jackknife(repeated_noise):
    events, labels, _ = repeated_noise
    found = validation.tune(svm.SVC(), events, labels, method="grid", space={"gamma": (0.5, 2, 2)})
    assert max(trial.merit for trial in found.history) < 0.55
    scan = validation.jackknife(svm.SVC(), events, labels, parameter="gamma", values=[1], strata=3, merit="AUC")
    assert scan.validation[0] == pytest.approx(0.5, abs=0.05)


def test_equal_events_are_found_in_any_kind_of_table(repeated_noise):
    events, labels, original = repeated_noise
    with_text = pd.DataFrame({"word": original.astype(str), "one": 1.0})
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["word"]))
    for estimator, table in [
        (KNeighborsClassifier(), sparse.csr_matrix(events)),
        (make_pipeline(encoder, DecisionTreeClassifier(max_depth=2)), with_text),
    ]:
        result = validation.cross_validate(estimator, table, labels)
        assert len(set(zip(original, result.fold, strict=True))) == 2400
        np.testing.assert_array_equal(result.apply(table), result.scores)


def test_a_category_is_spread_over_the_folds_but_copies_are_not():
    random = np.random.default_rng(0)
    events = np.r_[np.full((400, 3), -999.0), np.repeat(EVENTS[:1], 400, axis=0), EVENTS[1:]]
    labels = np.r_[random.random(400) < 0.2, np.ones(400, bool), LABELS[1:]]
    result = validation.cross_validate(svm.SVC(), events, labels)
    np.testing.assert_allclose(np.bincount(result.fold[:400]), 80, atol=20)
    assert len(set(result.fold[400:800])) == 1
    np.testing.assert_array_equal(saved(result).predict_proba(events[400:])[:, 1], result.scores[400:])


def test_a_fold_may_lie_outside_the_range_of_the_others():
    events, labels = two_clouds(600, 3)
    period = np.arange(600) % 3
    result = validation.cross_validate(svm.SVC(), np.c_[events, period], labels, folds=period)
    assert roc_auc_score(labels, result.scores) > 0.7
