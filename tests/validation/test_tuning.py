import numpy as np
import pytest
import sklearn.svm
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from hepmargin import svm, validation
from hepmargin.errors import InputError


def ring(n=600, noise_variables=0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 2 + noise_variables))
    return X, np.hypot(X[:, 0], X[:, 1]) + rng.normal(0, 0.3, n) < 1.2


def held_out_auc(model, **shape):
    X, y = ring(4000, seed=99, **shape)
    return roc_auc_score(y, model.decision_function(X))


class Bowl(RegressorMixin, BaseEstimator):
    """Its error is least at a = 30, b = 0.02 and k = 4, in a valley that lies across the axes."""

    def __init__(self, a=1.0, b=1.0, k=1):
        self.a, self.b, self.k = a, b, k

    def fit(self, X, y):
        return self

    def predict(self, X):
        u, v = np.log(self.a / 30), np.log(self.b / 0.02)
        return np.full(len(X), 1 + 0.05 * (u + v) ** 2 + 0.02 * (u - v) ** 2 + 0.1 * (self.k - 4) ** 2)


def test_minuit_finds_a_known_minimum():
    y = np.random.default_rng(0).normal(0, 0.1, 400)
    found = validation.tune(Bowl(), y[:, None], y, space={"a": (1e-3, 1e3), "b": (1e-4, 1e2), "k": (1, 9)})
    assert found.params == pytest.approx({"a": 30, "b": 0.02, "k": 4}, rel=0.15)
    assert len(found.history) < 50


@pytest.mark.parametrize(
    ("estimator", "precision"), [(sklearn.svm.SVC(), 1e-12), (svm.SVC(scale=False, class_weight=None), 3e-3)]
)
def test_the_grid_equals_scikit_learns(estimator, precision):
    X, y = ring()
    fold = np.arange(len(y)) % 4
    found = validation.tune(
        estimator, X, y, method="grid", folds=fold, space={"C": (0.1, 10, 3), "gamma": (0.1, 10, 3)}
    )
    grid = {"C": [0.1, 1, 10], "gamma": [0.1, 1, 10]}
    peer = GridSearchCV(sklearn.svm.SVC(), grid, scoring="roc_auc", cv=PredefinedSplit(fold)).fit(X, y).cv_results_
    merits = {(round(one.params["C"], 9), round(one.params["gamma"], 9)): one.merit for one in found.history}
    expected = {
        (one["C"], one["gamma"]): merit for one, merit in zip(peer["params"], peer["mean_test_score"], strict=True)
    }
    assert merits == pytest.approx(expected, abs=precision)
    assert found.history[found.best].merit == max(merits.values())


def test_a_search_is_seeded_free_of_the_thread_count_and_refits():
    X, y = ring()
    first, again, other = (validation.tune(svm.SVC(n_jobs=n), X, y, seed=s) for n, s in ((1, 0), (2, 0), (2, 1)))
    assert first.history == again.history != other.history
    np.testing.assert_array_equal(
        first.estimator.decision_function(X), svm.SVC(**first.params).fit(X, y).decision_function(X)
    )


def test_the_search_leaves_a_flat_start():
    X = np.random.default_rng(0).random((3000, 2))
    y = np.floor(8 * X).sum(axis=1) % 2
    found = validation.tune(svm.SVC(), X[:1500], y[:1500], folds=3)
    assert roc_auc_score(y[1500:], found.estimator.decision_function(X[1500:])) > 0.9


def test_multi_gaussian_starts_as_rbf_and_drops_useless_variables():
    X, y = ring(noise_variables=10)
    rbf, multi = (validation.tune(svm.SVC(kernel=kernel), X, y) for kernel in ("rbf", "multigauss"))
    assert multi.history[0].merit == pytest.approx(rbf.history[0].merit, abs=1e-4)
    assert min(multi.params["gamma"][:2]) > 5 * max(multi.params["gamma"][2:])
    assert held_out_auc(multi.estimator, noise_variables=10) > held_out_auc(rbf.estimator, noise_variables=10) + 0.02


def test_thirty_widths_do_no_worse_than_one_on_higgs_events(higgs):
    train, test = slice(0, None, 2), slice(1, None, 2)
    aucs = []
    for kernel in "rbf", "multigauss":
        model = validation.tune(svm.SVC(kernel=kernel), higgs.all[train], higgs.y[train], higgs.w[train]).estimator
        aucs.append(roc_auc_score(higgs.y[test], model.decision_function(higgs.all[test]), sample_weight=higgs.w[test]))
    assert aucs[1] > aucs[0] - 0.002 > 0.9


@pytest.mark.parametrize(
    ("kernel", "names"),
    [
        ("linear", {"C"}),
        ("poly", {"C", "coef0", "degree"}),
        ("rbf*poly", {"C", "gamma", "coef0", "degree"}),
        ("rbf+multigauss", {"C", "gamma"}),
    ],
)
def test_every_parameter_of_the_kernel_is_searched(kernel, names):
    found = validation.tune(svm.SVC(kernel=kernel), *ring(300), folds=3)
    assert set(found.params) == names
    assert all(len({trial.params[name] for trial in found.history}) > 1 for name in found.history[0].params)
    assert kernel == "linear" or held_out_auc(found.estimator) > 0.93


@pytest.mark.parametrize("merit", ["AMS", "Significance", "Efficiency@0.9"])
def test_other_figures_with_negative_weights(merit):
    X, y = ring(1000)
    w = np.where(y, 0.2, 10) * np.where(np.arange(1000) % 11, 1, -1)
    assert held_out_auc(validation.tune(svm.SVC(gamma=50), X, y, w, merit=merit).estimator) > 0.92


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_the_ranges_follow_the_units_of_variables_and_weights(kernel):
    X, y = ring()
    found = validation.tune(svm.SVC(kernel=kernel, scale=False, class_weight=None), 10 * X, y, np.full(len(y), 1e-7))
    X, y = ring(2000, seed=1)
    assert roc_auc_score(y, found.estimator.decision_function(10 * X)) > 0.93
    assert kernel == "poly" or 1e-2 <= 1e-7 * found.params["C"] <= 1e3


def test_regression_and_more_classes():
    X = ring(1000)[0]
    target = np.sin(4 * X[:, 0])
    found = validation.tune(svm.SVR(), X[:500], target[:500], folds=3)
    assert found.merit_name == "RMSE"
    errors = [
        root_mean_squared_error(target[500:], model.predict(X[500:]))
        for model in (found.estimator, svm.SVR().fit(X[:500], target[:500]))
    ]
    assert errors[0] < errors[1] / 2
    classes = np.digitize(target, [-0.5, 0.5])
    assert validation.tune(svm.SVC(), X[:500], classes[:500], folds=3).estimator.score(X[500:], classes[500:]) > 0.75


def test_usual_parameters_of_other_estimators():
    X, y = ring(300)
    assert validation.tune(DecisionTreeClassifier(random_state=0), X, y).params["max_depth"] in range(3, 8)
    found = validation.tune(make_pipeline(StandardScaler(), sklearn.svm.SVC()), 1000 * X, y, np.ones(300))
    assert set(found.params) == {"svc__C", "svc__gamma"}


def test_nested_auc_is_a_half_without_signal():
    pulls = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, y, ids = rng.normal(size=(200, 5)), rng.random(200) < 0.5, np.arange(200) if seed % 2 else None
        found = validation.nested_cross_validate(svm.SVC(kernel="multigauss"), X, y, None, 3, ids, inner_folds=3)
        pulls.append((found.auc - 0.5) / found.auc.error)
    print(f"pulls {np.mean(pulls):.2f} ± {np.std(pulls):.2f}")
    assert abs(np.mean(pulls)) < 2 / np.sqrt(12)
    assert np.abs(pulls).max() < 3


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (svm.SVC(), {"method": "genetic"}, "Minuit or Grid"),
        (sklearn.svm.SVC(), {"method": "genetic"}, "minuit or grid"),
        (svm.SVC(), {"space": {"cost": (1, 2)}}, "no parameter 'cost'"),
        (svm.SVC(), {"space": {"C": (2, 1)}}, "rising order"),
        (svm.SVC(), {"space": {"C": [1, 2, 4]}}, "low, high"),
        (svm.SVC(), {"space": {}}, "no parameter to tune"),
        (svm.SVC(), {"space": {"C": (1, 2, 200), "gamma": (1, 2, 200)}, "method": "grid"}, "at most 10000"),
        (svm.SVC(), {"merit": "RMSE"}, "does not suit"),
        (svm.SVC(), {"folds": 500}, "signal events for 500 folds"),
        (GaussianNB(), {}, "space="),
    ],
)
def test_bad_requests_are_named(estimator, options, message):
    with pytest.raises(InputError, match=message):
        validation.tune(estimator, *ring(), **options)
