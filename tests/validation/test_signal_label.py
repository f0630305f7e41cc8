"""The signal is the class that the user means, however the labels sort."""

import pickle

import numpy as np
import pytest
import sklearn.svm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import hepmargin._core as core
from hepmargin import report, stats, svm, validation
from hepmargin.errors import InputError
from samples import two_clouds

X, IS_SIGNAL = two_clouds(1500, 3)
WEIGHTS = np.where(IS_SIGNAL, 0.05, 8.0)
PLAIN = [("Signal", "background"), ("S", "b"), ("SIG", "bkg"), ("signal", "ttbar"), ("Higgs", "bkg"), ("10", "9")]
NO_IDS = np.empty(0, np.uint64)


def named(signal, background):
    return np.where(IS_SIGNAL, signal, background)


@pytest.fixture(scope="module")
def by_numbers():
    return validation.cross_validate(svm.SVC(), X, IS_SIGNAL, WEIGHTS, event_id=np.arange(1500))


@pytest.mark.parametrize(("names", "signal"), [*((names, None) for names in PLAIN), (("Higgs", "QCD"), "Higgs")])
def test_names_give_what_numbers_do(names, signal, by_numbers):
    y = named(*names)
    result = validation.cross_validate(svm.SVC(signal=signal), X, y, WEIGHTS, event_id=np.arange(1500))
    np.testing.assert_array_equal(result.scores, by_numbers.scores)
    assert result.significance() == by_numbers.significance()
    assert stats.roc_auc(y, X[:, 0], signal=signal) == pytest.approx(roc_auc_score(IS_SIGNAL, X[:, 0]))


def test_any_estimator_takes_signal_beside_it():
    result = validation.cross_validate(LogisticRegression(), X, named("Higgs", "QCD"), WEIGHTS, signal="Higgs")
    assert roc_auc_score(IS_SIGNAL, result.scores) > 0.9
    margins = validation.cross_validate(sklearn.svm.SVC(), X, named("Higgs", "QCD"), signal="Higgs")
    assert roc_auc_score(IS_SIGNAL, margins.scores) > 0.85


def test_a_saved_model_gives_the_probability_of_signal():
    model = svm.SVC(signal="Higgs").fit(X, named("Higgs", "QCD"))
    expected = svm.SVC().fit(X, IS_SIGNAL).predict_proba(X)[:, 1]
    model.save("svm.weights.xml")
    for same in model, svm.load("svm.weights.xml"), pickle.loads(pickle.dumps(model)):
        assert (same.classes_.tolist(), same.signal) == (["Higgs", "QCD"], "Higgs")
        np.testing.assert_array_equal(same.predict_proba(X)[:, 0], expected)
        np.testing.assert_array_equal(same.predict(X) == "Higgs", expected > 0.5)
        np.testing.assert_array_equal(
            core.Ensemble(same._file).evaluate(X, NO_IDS, False, 0, lambda _: None)[:, 0], expected
        )


def test_fitted_attributes_keep_libsvms_layout_when_the_signal_sorts_first():
    y = named("Signal", "background")[:400]
    reference = sklearn.svm.SVC(gamma=1 / 3, tol=1e-9).fit(X[:400], y)
    model = svm.SVC(tol=1e-9, scale=False, class_weight=None).fit(X[:400], y)
    np.testing.assert_array_equal(model.support_, reference.support_)
    np.testing.assert_array_equal(model.support_vectors_, reference.support_vectors_)
    np.testing.assert_array_equal(model.n_support_, reference.n_support_)
    np.testing.assert_allclose(model.dual_coef_, reference.dual_coef_, atol=1e-3)
    np.testing.assert_allclose(model.decision_function(X), reference.decision_function(X), atol=1e-3)


def test_tuning_for_a_significance_means_the_signal():
    settings = {"merit": "AMS", "space": {"C": (0.1, 10, 3)}, "method": "grid", "event_id": np.arange(1500)}
    expected = validation.tune(svm.SVC(), X, IS_SIGNAL, WEIGHTS, **settings)
    found = validation.tune(svm.SVC(), X, named("Higgs", "QCD"), WEIGHTS, signal="Higgs", **settings)
    assert found.history == expected.history
    assert found.estimator.signal == "Higgs"


def test_other_names_need_signal_only_where_it_matters(by_numbers):
    y = named("Higgs", "QCD")
    model = svm.SVC().fit(X, y)
    result = validation.cross_validate(svm.SVC(), X, y, WEIGHTS, event_id=np.arange(1500))
    assert model.score(X, y) > 0.8
    assert result.auc == pytest.approx(by_numbers.auc, abs=0.001)
    for needs_it in (
        lambda: model.save("svm.weights.xml"),
        lambda: model.save_class("svm.class.C"),
        lambda: result.scores,
        lambda: result.significance(),
        lambda: result.apply(X),
        lambda: report.from_results(result),
        lambda: report.create(svm.SVC(), X, y),
        lambda: report.from_scores(y, X[:, 0], np.arange(1500) % 2),
        lambda: validation.tune(svm.SVC(), X, y, merit="AMS"),
        lambda: validation.jackknife(svm.SVC(), X, y, parameter="C", values=[1]),
        lambda: stats.roc_auc(y, X[:, 0]),
    ):
        with pytest.raises(InputError, match="Give signal='Higgs' or signal='QCD'"):
            needs_it()


def test_a_signal_that_is_no_label_is_refused():
    with pytest.raises(InputError, match="signal='higs' is not a label"):
        svm.SVC(signal="higs").fit(X, named("Higgs", "QCD"))
