"""The ways to divide a sample into training and test events."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.stats.columns import Floats, Ids, count, fold_column


@dataclass(frozen=True)
class KFold:
    """Stratified k-fold, dealt anew for each repeat."""

    folds: int = 5
    repeats: int = 1


@dataclass(frozen=True)
class HoldOut:
    """One stratified split."""

    test_fraction: float = 0.5


@dataclass(frozen=True)
class LeavePOut:
    """Every way to hold out p events, or p event ids."""

    p: int = 1


type Folds = int | KFold | HoldOut | LeavePOut | ArrayLike


def _partition(splitter: Any, classes: Floats, ids: Ids) -> NDArray[np.int64]:
    """Each event's fold according to one of scikit-learn's splitters."""
    fold = np.full(len(classes), -1)
    try:
        splits = list(splitter.split(classes, classes, *([ids] if len(ids) else [])))
    except ValueError as error:
        raise InputError(f"{splitter!r} cannot split these events, whose groups are their event_id: {error}") from error
    for number, (train, test) in enumerate(splits):
        if np.any(fold[test] >= 0) or len(train) + len(test) != len(fold):
            raise InputError(f"{splitter!r} does not test each event once. Use hepmargin's KFold or HoldOut.")
        fold[test] = number
    return fold


def make_splits(folds: Folds, classes: Floats, seed: int, ids: Ids, *, inner: bool = False) -> core.Splits:
    """`inner` deals ids in another way than an enclosing cross-validation does, which would leave a fold empty."""
    seed = count(seed, "seed", bits=64)
    if isinstance(folds, HoldOut):
        return core.Splits.hold_out(classes, float(folds.test_fraction), seed, ids, inner * 2**32)
    if isinstance(folds, LeavePOut):
        return core.Splits.leave_out(classes, count(folds.p, "p"), ids)
    if hasattr(folds, "get_n_splits"):
        folds = _partition(folds, classes, ids)
    if not isinstance(folds, KFold) and np.ndim(folds) > 0:
        given = fold_column(folds)
        splits = core.Splits.given(classes, given)
        if len(ids) and (len(ids) != len(given) or len(set(zip(ids, given, strict=True))) != len(set(ids))):
            raise InputError("The given folds do not keep equal event ids together. Give either folds or ids.")
        return splits
    k, repeats = (folds.folds, folds.repeats) if isinstance(folds, KFold) else (folds, 1)
    return core.Splits.k_fold(classes, count(k, "folds"), seed, ids, count(repeats, "repeats"), inner * 2**32)
