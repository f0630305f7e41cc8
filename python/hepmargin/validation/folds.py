"""The ways to divide a sample into training and test events."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hepmargin.errors import InputError
from hepmargin.stats.columns import Floats, core, count, fold_column, one_dimensional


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
type Ids = NDArray[np.uint64]


def id_column(event_id: ArrayLike | None) -> Ids:
    """The ids with all their 64 bits. No ids give an empty column."""
    if event_id is None:
        return np.empty(0, np.uint64)
    # NumPy would turn a list with numbers on both sides of 2⁶³ into floats.
    ids = one_dimensional(
        np.asarray(event_id, dtype=object if isinstance(event_id, list | tuple) else None), "event ids"
    )
    if len(ids) and ids.dtype.kind in "iu":
        return ids.astype(np.uint64)
    if len(ids) and all(isinstance(one, int | np.integer) and -(2**63) <= int(one) < 2**64 for one in ids):
        return np.array([int(one) % 2**64 for one in ids], np.uint64)
    if ids.dtype.kind == "O" and all(isinstance(one, float) for one in ids):
        ids = ids.astype(np.float64)
    exact_below = 2.0 ** (np.finfo(ids.dtype).nmant + 1) if ids.dtype.kind == "f" else 0
    if len(ids) and exact_below and np.all((ids == np.floor(ids)) & (np.abs(ids) < exact_below)):
        return ids.astype(np.int64).astype(np.uint64)
    raise InputError(
        f"The {len(ids)} event ids are of type {ids.dtype}. Give one 64-bit integer per event: "
        "a large id in floating point has already lost bits."
    )


def _partition(splitter: Any, classes: Floats, ids: Ids) -> NDArray[np.int64]:
    """Each event's fold according to one of scikit-learn's splitters."""
    fold = np.full(len(classes), -1)
    for number, (train, test) in enumerate(splitter.split(classes, classes, *([ids] if len(ids) else []))):
        if np.any(fold[test] >= 0) or len(train) + len(test) != len(fold):
            raise InputError(f"{splitter!r} does not test each event once. Use hepmargin's KFold or HoldOut.")
        fold[test] = number
    return fold


def make_splits(folds: Folds, classes: Floats, seed: int, ids: Ids, *, inner: bool = False) -> Any:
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
