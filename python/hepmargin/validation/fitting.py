"""Gets the events' weights and ids to the `fit` of any scikit-learn estimator, however deeply it is nested."""

import inspect
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import sklearn
from numpy.typing import NDArray

# These pass nothing on to their members without scikit-learn's metadata routing.
_NEED_ROUTING = {"OneVsOneClassifier", "OneVsRestClassifier", "OutputCodeClassifier"}


class Fitter:
    """Fits estimators like the one that it was made for, in this process or in any other.

    `columns` has "sample_weight" and "event_id", where the events have them.
    """

    def __init__(self, estimator: Any, columns: Mapping[str, NDArray[Any]]) -> None:
        user_routes = sklearn.get_config()["enable_metadata_routing"]
        self._routes = bool(user_routes) or any(_needs_routing(part) for part in _parts(estimator))
        self._by_keyword = {}
        for name, values in columns.items():
            keyword = _routed_keyword(estimator, name) if self._routes else _keyword(estimator, name)
            if keyword:
                self._by_keyword[keyword] = values
        if "sample_weight" in columns:
            self._warn_of_unweighted(estimator)

    def fit(self, estimator: Any, X: Any, y: Any, rows: Any) -> Any:
        """Fits the estimator itself, and no copy. `X` and `y` hold the given rows of the sample."""
        columns = {keyword: values[rows] for keyword, values in self._by_keyword.items()}
        with sklearn.config_context(enable_metadata_routing=self._routes):  # a cluster's worker has its own setting
            if self._routes:
                for name in columns:
                    _request(estimator, name)
            return estimator.fit(X, y, **columns)

    def _warn_of_unweighted(self, estimator: Any) -> None:
        if self._routes:
            unweighted = [part for part in _final_predictors(estimator) if not _takes(part.fit, "sample_weight")]
        else:
            unweighted = [] if _keyword(estimator, "sample_weight") else [estimator]
        for part in unweighted:
            message = f"{type(part).__name__} takes no weights: they count in the figures, but not in the fit."
            warnings.warn(message, stacklevel=5)


def _parts(estimator: Any) -> list[Any]:
    """The estimator, and all those inside it."""
    values = estimator.get_params(deep=True).values()
    return [estimator, *(value for value in values if hasattr(value, "fit") and not isinstance(value, type))]


def _final_predictors(estimator: Any) -> Iterator[Any]:
    """The parts that predict, and have no parts of their own."""
    for part in _parts(estimator):
        if hasattr(part, "predict") and len(_parts(part)) == 1:
            yield part


def _takes(method: Any, name: str) -> bool:
    return name in inspect.signature(method).parameters


def _needs_routing(part: Any) -> bool:
    """A voting or stacking ensemble gives every member the same keyword, which a pipeline among them refuses."""
    class_names = {kind.__name__ for kind in type(part).__mro__}
    return bool(class_names & _NEED_ROUTING) or "estimators" in part.get_params(deep=False)


def _keyword(estimator: Any, name: str) -> str | None:
    """The keyword under which `fit` takes a column without metadata routing, if it does."""
    if hasattr(estimator, "named_steps"):  # a pipeline
        step_name, last_step = estimator.steps[-1]
        keyword = _keyword(last_step, name)
        return f"{step_name}__{keyword}" if keyword else None
    if _takes(estimator.fit, name):
        return name
    wrapped = getattr(estimator, "estimator", None) or getattr(estimator, "regressor", None)
    parameters = inspect.signature(estimator.fit).parameters.values()
    passes_keywords_on = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    if wrapped is not None and passes_keywords_on:
        return _keyword(wrapped, name)
    return None


def _routed_keyword(estimator: Any, name: str) -> str | None:
    """With metadata routing a column keeps its name, but some part must take it."""
    is_taken = any(hasattr(part, "predict") and _takes(part.fit, name) for part in _parts(estimator))
    return name if is_taken else None


def _request(estimator: Any, name: str) -> None:
    """Has every part that predicts ask for the column, and no transformer. What the user has asked for stays."""
    for part in _parts(estimator):
        for method in "fit", "score":
            set_request = getattr(part, f"set_{method}_request", None)
            if set_request is None or not _takes(getattr(part, method), name):
                continue
            requests = getattr(part._get_metadata_request(), method).requests
            if requests.get(name) is None:
                set_request(**{name: hasattr(part, "predict")})
        if name == "sample_weight" and isinstance(getattr(part, "scoring", None), str):  # of a search
            from sklearn.metrics import get_scorer  # slow to import, and only a search needs it

            part.scoring = get_scorer(part.scoring).set_score_request(sample_weight=True)
