"""Turns what users pass into the plain columns that the C++ core takes."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hepmargin.errors import InputError

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Ids = NDArray[np.uint64]


def unmasked(values: Any) -> Any:
    """NumPy's conversions drop a mask, and would use the values beneath it. Here they become NaN."""
    masked = hasattr(type(values), "filled") and np.ma.is_masked(values)  # spares others the import of numpy.ma
    return values.astype(np.float64).filled(np.nan) if masked else values


def floats(values: ArrayLike, what: str) -> Floats:
    try:
        return np.asarray(unmasked(values), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} are not an array of numbers: {error}") from error


def one_dimensional(values: ArrayLike, what: str) -> NDArray[Any]:
    array = np.asarray(unmasked(values))
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"The {what} have the shape {array.shape}. Give one value per event.")
    return np.ascontiguousarray(array)


def column(values: ArrayLike, what: str) -> Floats:
    return one_dimensional(floats(values, what), what)


def weight_column(weights: ArrayLike | None) -> Floats:
    """The core takes no weights as an empty column."""
    if weights is None:
        return np.empty(0)
    if not len(given := column(weights, "weights")):
        raise InputError("The weights are empty. Give one per event, or None.")
    return given


def encode(labels: ArrayLike) -> tuple[NDArray[Any], Floats]:
    """The distinct labels in rising order, and each event's place among them."""
    array = one_dimensional(labels, "labels")
    if not len(array):
        raise InputError("The sample is empty: there are no labels.")
    if array.dtype.kind in "biuf":  # two numeric labels, the usual case, need no sort
        low, high = array.min(), array.max()
        if np.isnan(low):
            raise InputError("A label is NaN. Remove such events first.")
        is_high = array == high
        if low != high and np.all(is_high | (array == low)):
            return np.array([low, high]), is_high.astype(np.float64)
        if array.dtype.kind in "iu" and int(high) - int(low) < 2**16:  # nor do numbered classes
            offsets = np.subtract(array, low, dtype=np.int64, casting="unsafe")
            present = np.bincount(offsets) > 0
            classes = np.add(np.flatnonzero(present), low, dtype=array.dtype, casting="unsafe")
            return classes, (np.cumsum(present) - 1.0)[offsets]
    try:
        classes, places = np.unique(array, return_inverse=True)
    except TypeError as error:
        raise InputError(f"The labels are of mixed types, or some are missing: {error}") from error
    return classes, places.astype(np.float64)


def signal_column(labels: ArrayLike) -> Floats:
    classes, places = encode(labels)
    if len(classes) != 2:
        raise InputError(
            f"The labels take {len(classes)} value(s), starting with {classes[:5].tolist()}. "
            "Give two: background, and a greater one for signal."
        )
    return places


def count(value: Any, what: str, bits: int = 31) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = -1
    if not 0 <= number < 2**bits:
        raise InputError(f"{what} is {value!r}. Give a whole number from 0 to 2^{bits} − 1.")
    return number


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


def fold_column(fold: ArrayLike) -> NDArray[np.int32]:
    numbers = column(fold, "fold numbers")
    if not np.all((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**31)):
        raise InputError("The fold numbers are not all whole numbers. Number the folds from 0.")
    return numbers.astype(np.int32)
