"""What validation asks of any scikit-learn estimator: its parameters, the keywords of its fit, and its scores."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import sklearn
from sklearn.base import clone, is_regressor

from hepmargin.errors import InputError
from hepmargin.stats.columns import Floats


def require_estimator(estimator: Any) -> None:
    if isinstance(estimator, type) or not hasattr(estimator, "fit") or not hasattr(estimator, "get_params"):
        raise InputError(f"{estimator!r} is not a scikit-learn estimator. Give one, such as svm.SVC().")


def require_params(estimator: Any, names: Iterable[str]) -> None:
    known = estimator.get_params()
    for name in names:
        if name not in known:
            raise InputError(f"{type(estimator).__name__} has no parameter {name!r}. It has {', '.join(known)}.")


def with_params(estimator: Any, params: Mapping[str, Any]) -> Any:
    """An unfitted copy with these parameters."""
    require_params(estimator, params)
    return clone(estimator).set_params(**params)


def fit_keyword(estimator: Any, name: str) -> str | None:
    """The keyword under which `fit` takes a column such as sample_weight, if it does."""
    if hasattr(estimator, "named_steps"):  # a pipeline
        step_name, last_step = estimator.steps[-1]
        keyword = fit_keyword(last_step, name)
        if keyword is None:
            return None
        return name if sklearn.get_config()["enable_metadata_routing"] else f"{step_name}__{keyword}"

    parameters = inspect.signature(estimator.fit).parameters
    if name in parameters:
        return name
    wrapped = getattr(estimator, "estimator", None) or getattr(estimator, "regressor", None)
    passes_keywords_on = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    if wrapped is not None and passes_keywords_on:
        return fit_keyword(wrapped, name)
    return None


def score_events(model: Any, X: Any, outputs: int) -> Floats:
    """A column for each output. Two classes have one, in which high means signal."""
    if is_regressor(model):
        return np.asarray(model.predict(X), np.float64).reshape(-1, 1)
    methods = ["decision_function", "predict_proba"]
    if outputs > 1:  # a decision function may then have a column for each pair of classes
        methods = ["predict_proba", "decision_function"]
    for method in methods:
        if hasattr(model, method):
            scores = np.asarray(getattr(model, method)(X), np.float64)
            return scores.reshape(len(scores), -1)[:, -outputs:]
    predicted = np.asarray(model.predict(X))
    return (predicted[:, None] == model.classes_[-outputs:]).astype(np.float64)
