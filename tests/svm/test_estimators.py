"""The Python face: scikit-learn's conventions, tables, files and errors."""

import signal
import subprocess
import sys
import threading
import time

import awkward as ak
import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from hepmargin import svm
from hepmargin.errors import HepMarginError, InputError
from samples import two_clouds


def checks_that_cannot_apply(estimator):
    if not estimator._balances():
        return {}
    reason = "balancing sets the mean cost per event to C, so repeating an event raises the total and a weight does not"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks(
    [svm.SVC(), svm.SVR(), svm.SVC(class_weight=None), svm.SVR(balance=False)],
    expected_failed_checks=checks_that_cannot_apply,
    xfail_strict=True,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_pipeline_and_grid_search():
    events, labels = two_clouds()
    search = GridSearchCV(make_pipeline(StandardScaler(), svm.SVC()), {"svc__gamma": [0.1, 100]}, scoring="roc_auc")
    assert search.fit(events, labels).best_params_ == {"svc__gamma": 0.1}
    assert search.best_score_ == pytest.approx(0.921, abs=0.03)


TABLES = {
    "pandas": pd.DataFrame,
    "dict": dict,
    "awkward": ak.Array,
    "structured": lambda columns: pd.DataFrame(columns).to_records(index=False),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_columns_are_matched_by_name(table):
    events, labels = two_clouds()
    columns = dict(zip(["pt", "eta", "fields", "mass"], events.T, strict=True))
    model = svm.SVC().fit(table(columns), labels)
    assert list(model.feature_names_in_) == list(columns)
    reordered = {"id": np.arange(len(labels))} | dict(reversed(columns.items()))
    expected = svm.SVC().fit(events, labels).decision_function(events)
    np.testing.assert_array_equal(model.decision_function(table(reordered)), expected)
    with pytest.raises(InputError, match=r"no column mass.*Is it 'Mass'\?"):
        model.predict(table({name.replace("mass", "Mass"): column for name, column in columns.items()}))


def test_array_columns_and_nulls():
    events, labels = two_clouds()
    events[::7, 0] = np.nan
    expected = svm.SVC().fit(events, labels).decision_function(events)
    nullable = pd.DataFrame(events, columns=list("abcd")).astype("Float64")
    arrays = {"first": np.ma.masked_invalid(events[:, 0]), "jets": events[:, 1:]}
    for table in (nullable, arrays, ak.Array(arrays)):
        np.testing.assert_array_equal(svm.SVC().fit(table, labels).decision_function(table), expected)
    with pytest.raises(InputError, match="Column jets does not hold a fixed count"):
        svm.SVC().fit(ak.Array({"jets": [[1.0], [2.0, 3.0]]}), [0, 1])


@pytest.mark.parametrize("kernel", ["rbf", "linear", "rbf*poly+multigauss"])
def test_result_depends_on_neither_threads_nor_order_nor_batch(kernel):
    events, labels = two_clouds(3000)
    expected = svm.SVC(kernel, degree=1, n_jobs=1).fit(events, labels).predict_proba(events)
    order = np.random.default_rng(0).permutation(len(labels))
    model = svm.SVC(kernel, degree=1, n_jobs=3).fit(events, labels)
    np.testing.assert_array_equal(model.predict_proba(events), expected)
    np.testing.assert_array_equal([model.predict_proba(events[[i]])[0] for i in range(9)], expected[:9])
    np.testing.assert_allclose(model.fit(events[order], labels[order]).predict_proba(events), expected, atol=1e-5)


@pytest.mark.parametrize("labels", [["b", "s"], [-1, 1], [False, True], ["<a>", 'q"&', "z"]])
def test_saved_classifier_reads_back_bit_for_bit(labels):
    events, index = two_clouds()
    events[::5, 1], events[::7, 2], events[:, 3] = np.nan, -999, np.exp(4 * events[:, 3])
    y = np.array(labels)[(index + (events[:, 0] > 1)) % len(labels)]
    table = pd.DataFrame(events, columns=["a<b", 'c&"d', "e*/f", "μ"])
    model = svm.SVC("rbf*poly+multigauss", C=2.5, gamma=[0.1, 0.2, 0.3, 0], degree=2).fit(table, y)
    model.save("svm.weights.xml")
    loaded = svm.load("svm.weights.xml")
    assert loaded.get_params() == model.get_params()
    np.testing.assert_array_equal(loaded.predict_proba(table[table.columns[::-1]]), model.predict_proba(table))
    np.testing.assert_array_equal(loaded.predict(table), model.predict(table))
    np.testing.assert_array_equal(loaded.dual_coef_, model.dual_coef_)
    np.testing.assert_array_equal(loaded.support_vectors_, model.support_vectors_)


def test_saved_regressor_reads_back_bit_for_bit():
    events, _ = two_clouds()
    model = svm.SVR().fit(events, np.c_[events[:, 0] ** 2, 1e6 + events[:, 1]])
    model.save("svr.xml")
    np.testing.assert_array_equal(svm.load("svr.xml").predict(events), model.predict(events))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"C": 0}, "C=0 cannot be used"),
        ({"C": np.inf}, "C=inf"),
        ({"gamma": "abc"}, "gamma=abc"),
        ({"gamma": -1}, "gamma=-1"),
        ({"gamma": [1, 2, 3, 4]}, "needs kernel='multigauss'"),
        ({"kernel": "multigauss", "gamma": [1, 2]}, "has 2 values, but there are 4 variables"),
        ({"kernel": "sigmoid"}, '"sigmoid" is not a kernel'),
        ({"kernel": "rbf*(poly"}, "bracket"),
        ({"kernel": "(" * 10_000}, "limit is 500"),
        ({"kernel": "*".join(["(rbf+poly)"] * 9)}, "more than 32 terms"),
        ({"degree": 2.5}, "degree=2.5"),
        ({"tol": 0}, "tol=0"),
        ({"n_jobs": 0}, "n_jobs=0"),
        ({"class_weight": "auto"}, "class_weight='auto'"),
        ({"class_weight": {2: 1}}, "class_weight names 2"),
        ({"kernel": "poly", "degree": 50, "C": 1e100}, "overflow"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(InputError, match=message):
        svm.SVC(**parameters).fit(*two_clouds(50))


def test_bad_samples():
    events, labels = two_clouds(50)
    infinite = events.copy()
    infinite[7, 2] = np.inf
    for arguments, message in [
        ((infinite, labels), "x2 is infinite in event 7"),
        ((events, labels, 0 * labels), "weights are zero"),
        ((events, labels, labels), "Class 0 is empty"),
        ((events, labels, 1 - 2 * labels), "Class 1 has weights that sum to -25"),
        ((events, labels, np.where(labels, 1, np.nan)), "weight nan"),
        ((events, 0 * labels), "only one class"),
        ((events[:0], labels[:0]), "0 sample"),
        ((events, labels[1:]), "inconsistent numbers"),
    ]:
        with pytest.raises(HepMarginError, match=message):
            svm.SVC().fit(*arguments)
    with pytest.raises(ValueError, match="x2 is infinite in event 7"):
        svm.SVC().fit(events, labels).predict(infinite)


def test_a_failed_save_keeps_the_earlier_file(tmp_path):
    model = svm.SVC().fit(*two_clouds(50))
    with pytest.raises(InputError, match=r"must end in \.xml"):
        model.save("svm.weights")
    (tmp_path / "taken.xml").mkdir()
    with pytest.raises(HepMarginError, match=r"Cannot write taken\.xml"):
        model.save("taken.xml")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.xml"]


def test_a_fit_lets_other_threads_run():
    events, labels = two_clouds(50_000)
    worker = threading.Thread(target=svm.SVC(n_jobs=1).fit, args=(events, labels))
    worker.start()
    turns = 0
    while worker.is_alive():
        time.sleep(0.001)
        turns += 1
    assert turns > 50


def test_a_long_fit_shows_progress_and_stops_on_ctrl_c(ctrl_c):
    program = """
import numpy as np
from hepmargin import svm
random = np.random.default_rng(0)
try:
    svm.SVC(C=1e4, verbose=True).fit(random.normal(size=(300_000, 8)), random.integers(2, size=300_000))
except KeyboardInterrupt:
    print("stopped")
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=-1, stderr=-1, text=True) as process:
        try:
            assert "Training" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20)[0] == "stopped\n"
        finally:
            process.kill()


def test_a_process_may_fork_after_a_fit():
    program = """
import multiprocessing, numpy as np
from hepmargin import svm
events = np.random.default_rng(0).normal(size=(5000, 3))
def size(_): return len(svm.SVC(n_jobs=2).fit(events, events[:, 0] > 0).support_)
expected = size(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(size, [0]) == [expected]
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=120, check=False).returncode == 0
