"""The ways to divide a sample into training and test events."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.stats.columns import Floats, Ids, fold_column, whole_number
from hepmargin.validation.task import Task


@dataclass(frozen=True)
class KFold:
    """Stratified k-fold, shuffled anew for each repeat."""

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

# An inner cross-validation must hash the ids in another way than the one around it, or a fold would be empty.
_INNER_SALT = 2**32


def make_splits(folds: Folds, task: Task, seed: int, *, inner: bool = False) -> core.Splits:
    """`inner` is for splits that may lie inside one fold of another cross-validation."""
    classes, ids = task.classes, task.ids
    seed = whole_number(seed, "seed", bits=64)
    salt = _INNER_SALT if inner else 0
    if isinstance(folds, HoldOut):
        return core.Splits.hold_out(classes, float(folds.test_fraction), seed, ids, salt, task.variables_to_compare())
    if isinstance(folds, LeavePOut):
        return core.Splits.leave_out(classes, whole_number(folds.p, "p"), ids, task.variables_to_compare())
    if isinstance(folds, KFold):
        count, repeats = whole_number(folds.folds, "folds"), whole_number(folds.repeats, "repeats")
        return core.Splits.k_fold(classes, count, seed, ids, repeats, salt, task.variables_to_compare())
    if hasattr(folds, "get_n_splits"):
        return _given_splits(_folds_of_splitter(folds, classes, ids), classes, ids)
    if np.ndim(folds) > 0:
        return _given_splits(folds, classes, ids)
    return make_splits(KFold(whole_number(folds, "folds")), task, seed, inner=inner)


def _given_splits(fold_of_event: ArrayLike, classes: Floats, ids: Ids) -> core.Splits:
    fold = fold_column(fold_of_event)
    splits = core.Splits.given(classes, fold)
    if len(ids) and not _each_id_has_one_fold(ids, fold):
        raise InputError("The given folds do not keep equal event ids together. Give either folds or ids.")
    return splits


def _each_id_has_one_fold(ids: Ids, fold: NDArray[np.int32]) -> bool:
    if len(ids) != len(fold):
        return False
    pairs = set(zip(ids, fold, strict=True))
    return len(pairs) == len(set(ids))


def _folds_of_splitter(splitter: Any, classes: Floats, ids: Ids) -> NDArray[np.int64]:
    """Each event's fold according to one of scikit-learn's splitters."""
    try:
        splits = list(splitter.split(classes, classes, ids) if len(ids) else splitter.split(classes, classes))
    except ValueError as error:
        raise InputError(f"{splitter!r} cannot split these events, whose groups are their event_id: {error}") from error
    fold = np.full(len(classes), -1)
    for number, (train, test) in enumerate(splits):
        if np.any(fold[test] >= 0) or len(train) + len(test) != len(fold):
            raise InputError(f"{splitter!r} does not test each event once. Use hepmargin's KFold or HoldOut.")
        fold[test] = number
    return fold
