"""Weights reach an estimator inside any other."""

import numpy as np
import pytest
import sklearn
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hepmargin import svm, validation
from samples import mislabelled_without_weight, two_clouds

MEMBERS = [("svm", svm.SVC()), ("linear", make_pipeline(StandardScaler(), LogisticRegression()))]
NESTED = [
    VotingClassifier(MEMBERS, voting="soft"),
    StackingClassifier(MEMBERS, cv=2),
    OneVsRestClassifier(svm.SVC()),
    make_pipeline(StandardScaler(), OneVsRestClassifier(svm.SVC())),
    GridSearchCV(VotingClassifier(MEMBERS, voting="soft"), {"svm__C": [1, 2]}, scoring="roc_auc", cv=2),
    VotingClassifier([("tuned", validation.Tuned(svm.SVC(), folds=2, space={"C": (0.5, 2)}))], voting="soft"),
]


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("estimator", NESTED, ids=lambda estimator: type(estimator).__name__)
def test_weights_reach_the_fit(estimator, routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        result = validation.cross_validate(estimator, *mislabelled_without_weight(), folds=2)
    assert result.auc > 0.85


def test_a_member_that_takes_no_weights_is_named():
    voting = VotingClassifier([*MEMBERS, ("near", KNeighborsClassifier())], voting="soft")
    with pytest.warns(UserWarning, match="KNeighborsClassifier takes no weights"):
        validation.cross_validate(voting, *mislabelled_without_weight(), folds=2)


def test_routing_needs_no_request_for_the_weights():
    X, y, weights = mislabelled_without_weight()
    with sklearn.config_context(enable_metadata_routing=True):
        model = OneVsRestClassifier(svm.SVC()).fit(X, y, sample_weight=weights)
    assert np.average(model.predict(X) == y, weights=weights) > 0.8


def test_a_tuned_estimator_has_a_score():
    X, y = two_clouds(300)
    weights = np.random.default_rng(0).uniform(0, 1, 300)
    model = validation.Tuned(svm.SVC(), space={"C": (0.5, 2)}).fit(X, y)
    assert model.score(X, y, weights) == pytest.approx(np.average(model.predict(X) == y, weights=weights))
