"""A sample, and how any scikit-learn estimator is fitted to a part of it and asked for scores."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import batched
from typing import Any

import numpy as np
import sklearn
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone, is_regressor
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed

from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.runtime.cluster import Workers
from hepmargin.stats.columns import Floats, column, encode, id_column, one_dimensional, weight_column
from hepmargin.svm.columns import named_columns

type Rows = NDArray[np.uint64]
type Fit = tuple[Any, Floats, Floats]  # the model if it is kept, and its scores of unseen and of seen events


def _keyword(estimator: Any, name: str) -> str | None:
    """The keyword under which `fit` takes this column, if it does."""
    if hasattr(estimator, "named_steps"):  # importing Pipeline takes half a second
        step, last = estimator.steps[-1]
        inner = _keyword(last, name)
        return inner and (name if sklearn.get_config()["enable_metadata_routing"] else f"{step}__{inner}")
    parameters = inspect.signature(estimator.fit).parameters
    if name in parameters:
        return name
    wrapped = getattr(estimator, "estimator", None) or getattr(estimator, "regressor", None)
    passes_on = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return _keyword(wrapped, name) if passes_on and wrapped is not None else None


def as_table(X: Any) -> Any:
    """Something whose rows can be picked. Named columns without a shape, as uproot gives them, become records."""
    if hasattr(X, "shape"):
        return X
    matrix, names = named_columns(X)
    return np.rec.fromarrays(matrix.T, dtype=[(name, np.float64) for name in names]) if names else np.asarray(X)


def check_params(estimator: Any, names: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in estimator.get_params()]:
        known = ", ".join(estimator.get_params())
        raise InputError(f"{type(estimator).__name__} has no parameter {unknown[0]!r}. It has {known}.")


def with_params(estimator: Any, params: dict[str, Any]) -> Any:
    """An unfitted copy with these parameters."""
    check_params(estimator, params)
    return clone(estimator).set_params(**params)


def score_events(model: Any, X: Any, outputs: int) -> Floats:
    """A column for each output. Two classes have one, in which high means signal."""
    if is_regressor(model):
        return np.asarray(model.predict(X), np.float64).reshape(-1, 1)
    for method in ("decision_function", "predict_proba")[:: 1 if outputs == 1 else -1]:
        if hasattr(model, method):
            scores = np.asarray(getattr(model, method)(X), np.float64)
            return scores.reshape(len(scores), -1)[:, -outputs:]
    return (np.asarray(model.predict(X))[:, None] == model.classes_[-outputs:]).astype(np.float64)


class Task:
    def __init__(
        self, estimator: Any, X: Any, y: ArrayLike, weights: ArrayLike | None, event_id: ArrayLike | None
    ) -> None:
        if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in ("fit", "get_params")):
            raise InputError(f"{estimator!r} is not a scikit-learn estimator. Give one, such as svm.SVC().")
        self.X = as_table(X)
        self.y = one_dimensional(y, "labels")
        self.weights = weight_column(weights)
        self.ids = id_column(event_id)
        if not len(self.y):
            raise InputError("The sample is empty: there are no events.")
        for what, size in ("rows of X", (*self.X.shape, 0)[0]), ("weights", len(self.weights) or len(self.y)):
            if size != len(self.y):
                raise InputError(f"There are {size} {what} for {len(self.y)} labels. Give one per event.")

        self.regression: bool = is_regressor(estimator)
        if self.regression:
            self.labels, self.classes, self.truths = [""], np.zeros(len(self.y)), [column(self.y, "targets")]
        else:
            names, self.classes = encode(self.y)
            if len(names) < 2:
                raise InputError(f"Every event has the label {names[0]}. Give both signal and background.")
            if self.y.dtype.kind == "f" and len(names) > 2 and np.any(names != np.floor(names)):
                raise InputError("The labels are continuous, but the estimator is a classifier. Give a regressor.")
            first = int(len(names) == 2)
            self.labels = [str(name) for name in names[first:]]
            self.truths = [(self.classes == k).astype(np.float64) for k in range(first, len(names))]
        for truth in self.truths:  # refuses bad weights and targets before any time goes into fitting
            self.merit()(truth, np.zeros(len(truth)), self.weights)

        self._columns = {}
        for name, values in ("sample_weight", self.weights), ("event_id", self.ids):
            if len(values) and (keyword := _keyword(estimator, name)):
                self._columns[keyword] = values
            elif len(values) and name == "sample_weight":
                message = f"{type(estimator).__name__} takes no weights: they count in the figures, but not in the fit."
                warnings.warn(message, stacklevel=3)

    def merit(self, name: str | None = None) -> core.Merit:
        merit = core.Merit(str(name or ("RMSE" if self.regression else "AUC")))
        if merit.is_regression != self.regression:
            kind = "regressor. Give RMSE." if self.regression else "classifier. Give AUC or AMS."
            raise InputError(f"The figure of merit {merit.name} does not suit a {kind}")
        return merit

    def fit(self, estimator: Any, rows: Rows | None = None) -> Any:
        chosen = slice(None) if rows is None else rows.astype(np.intp)
        columns = {keyword: values[chosen] for keyword, values in self._columns.items()}
        return clone(estimator).fit(_safe_indexing(self.X, chosen), self.y[chosen], **columns)

    def score(self, model: Any, rows: Rows) -> Floats:
        if not len(rows):
            return np.empty((0, len(self.truths)))
        return score_events(model, _safe_indexing(self.X, rows.astype(np.intp)), len(self.truths))

    def run(
        self,
        estimators: Sequence[Any],
        splits: core.Splits,
        also: Callable[[int], Rows] | None,
        n_jobs: int | None,
        workers: Workers,
        *,
        keep: bool = False,
    ) -> Iterator[list[Fit]]:
        """For each estimator, a fit to each split. It scores the test events, and the events that `also` names."""
        nothing = np.empty(0, np.uint64)
        work = partial(self._run_one, keep)
        for group in [estimators] if workers.remote else [[estimator] for estimator in estimators]:
            jobs = (
                (estimator, *splits.at(index), also(index) if also else nothing)
                for estimator in group
                for index in range(len(splits))
            )
            fits = workers.map(work, jobs) if workers.remote else Parallel(n_jobs=n_jobs)(map(delayed(work), jobs))
            yield from map(list, batched(fits, len(splits)))

    def _run_one(self, keep: bool, job: tuple[Any, Rows, Rows, Rows]) -> Fit:
        estimator, train, test, also = job
        model = self.fit(estimator, train)
        return model if keep else None, self.score(model, test), self.score(model, also)
