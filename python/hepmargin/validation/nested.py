"""Nested cross-validation: the figure of a tuned model, from events that the tuning never saw."""

from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from hepmargin.runtime.cluster import Client
from hepmargin.validation.cross_validation import CrossValidation, cross_validate
from hepmargin.validation.folds import Folds
from hepmargin.validation.space import Space
from hepmargin.validation.tuning import tune


def _delegated(name: str) -> Any:
    """A method that calls the tuned estimator's, and exists only if that has one of this name."""

    def method(self: "Tuned", X: Any) -> Any:
        check_is_fitted(self)
        return getattr(self.tuning_.estimator, name)(X)

    method.__name__ = name
    return available_if(lambda self: hasattr(self.estimator, name))(method)


class Tuned(MetaEstimatorMixin, BaseEstimator):
    """An estimator that tunes itself whenever it is fitted. The arguments are `tune`'s; its result is `tuning_`."""

    def __init__(
        self,
        estimator: Any,
        method: str = "minuit",
        folds: Folds = 5,
        seed: int = 0,
        space: Space | None = None,
        merit: str | None = None,
        signal: object = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.folds = folds
        self.seed = seed
        self.space = space
        self.merit = merit
        self.signal = signal

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None, event_id: str | ArrayLike | None = None
    ) -> Self:
        self.tuning_ = tune(X=X, y=y, sample_weight=sample_weight, event_id=event_id, **self.get_params(deep=False))
        return self

    @property
    def classes_(self) -> Any:
        return self.tuning_.estimator.classes_

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """That of the tuned estimator: the accuracy of a classifier, or R² of a regressor."""
        check_is_fitted(self)
        return self.tuning_.estimator.score(X, y, sample_weight=sample_weight)

    predict = _delegated("predict")
    predict_proba = _delegated("predict_proba")
    decision_function = _delegated("decision_function")

    def __sklearn_tags__(self) -> Any:
        return get_tags(self.estimator)


def nested_cross_validate(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    folds: Folds = 5,
    event_id: str | ArrayLike | None = None,
    seed: int = 0,
    *,
    inner_folds: Folds = 5,
    method: str = "minuit",
    space: Space | None = None,
    merit: str | None = None,
    signal: object = None,
    n_jobs: int | None = None,
    client: Client = None,
) -> CrossValidation:
    """Cross-validate "tune, then fit" as a whole. Each fold's search is `result.estimators[k].tuning_`."""
    tuned = Tuned(estimator, method, inner_folds, seed, space, merit, signal)
    return cross_validate(tuned, X, y, sample_weight, folds, event_id, seed, n_jobs=n_jobs, client=client)
