"""What validation asks of any scikit-learn estimator: its parameters and its scores."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone, is_regressor

from hepmargin.errors import InputError
from hepmargin.stats.columns import Floats
from hepmargin.svm.estimator import KernelMachine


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


def verbosity(estimator: Any) -> bool | None:
    """Whether to show the progress of fitting it many times. Only hepmargin's own estimators have a say."""
    inner = getattr(estimator, "estimator", estimator)
    return inner.verbose if isinstance(inner, KernelMachine) else None


def fitted_svm(estimator: Any) -> KernelMachine:
    """The estimator itself, or the one that it has tuned."""
    inner = estimator.tuning_.estimator if hasattr(estimator, "tuning_") else estimator
    if not isinstance(inner, KernelMachine):
        raise InputError(
            f"A weight file holds hepmargin's SVC or SVR, not {type(inner).__name__}. "
            "Score events with the cross-validation's apply."
        )
    return inner


def signal_of(estimator: Any) -> object:
    """The `signal` of the estimator or of one inside it, if any has been given."""
    given = [value for value in _signal_params(estimator).values() if value is not None]
    return given[0] if given else None


def with_signal(estimator: Any, signal: object) -> Any:
    """An unfitted copy. If `signal` is given, it is that of every part that has one."""
    if signal is None:
        return clone(estimator)
    return with_params(estimator, dict.fromkeys(_signal_params(estimator), signal))


def _signal_params(estimator: Any) -> dict[str, object]:
    return {name: value for name, value in estimator.get_params().items() if name.rpartition("__")[2] == "signal"}


def score_events(model: Any, X: Any, classes: Sequence[int]) -> Floats:
    """A regressor's prediction, or else a column for each of the `classes`, which are places in `model.classes_`.

    The score is the probability wherever the model gives one, as it is in a Reader and in `svm apply`.
    """
    if is_regressor(model):
        return np.asarray(model.predict(X), np.float64).reshape(-1, 1)
    if hasattr(model, "predict_proba"):
        scores = np.asarray(model.predict_proba(X), np.float64)
    elif hasattr(model, "decision_function"):
        scores = np.asarray(model.decision_function(X), np.float64)
        if scores.ndim == 1:
            scores = np.column_stack([-scores, scores])
    else:
        scores = (np.asarray(model.predict(X))[:, None] == model.classes_).astype(np.float64)
    return scores[:, classes]
