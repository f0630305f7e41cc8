"""Turns what users pass into the plain columns that the C++ core takes."""

import operator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hepmargin.errors import InputError

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Ids = NDArray[np.uint64]

_MAX_SPAN_OF_NUMBERED_CLASSES = 2**16


def unmasked(values: Any) -> Any:
    """NumPy's conversions drop a mask, and would use the values beneath it. Here they become NaN."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.ma.filled(values.astype(np.float64), np.nan)
    return values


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
    given = column(weights, "weights")
    if not len(given):
        raise InputError("The weights are empty. Give one per event, or None.")
    return given


def encode_labels(labels: ArrayLike) -> tuple[NDArray[Any], Floats]:
    """The distinct labels in rising order, and each event's index among them."""
    array = one_dimensional(labels, "labels")
    if not len(array):
        raise InputError("The sample is empty: there are no labels.")
    if array.dtype.kind in "biuf" and (encoded := _encode_without_sorting(array)):
        return encoded
    try:
        classes, indices = np.unique(array, return_inverse=True)
    except TypeError as error:
        raise InputError(f"The labels are of mixed types, or some are missing: {error}") from error
    return classes, indices.astype(np.float64)


def _encode_without_sorting(labels: NDArray[Any]) -> tuple[NDArray[Any], Floats] | None:
    """For the usual labels: two numbers, or numbered classes. np.unique would take longer than most statistics."""
    low, high = labels.min(), labels.max()
    if np.isnan(low):
        raise InputError("A label is NaN. Remove such events first.")
    is_high = labels == high
    if low != high and np.all(is_high | (labels == low)):
        return np.array([low, high]), is_high.astype(np.float64)
    if labels.dtype.kind not in "iu" or int(high) - int(low) >= _MAX_SPAN_OF_NUMBERED_CLASSES:
        return None
    offsets = np.subtract(labels, low, dtype=np.int64, casting="unsafe")
    is_present = np.bincount(offsets) > 0
    classes = np.add(np.flatnonzero(is_present), low, dtype=labels.dtype, casting="unsafe")
    index_of_offset = np.cumsum(is_present) - 1.0
    return classes, index_of_offset[offsets]


def whole_number(value: Any, what: str, bits: int = 31) -> int:
    """An argument that the core takes as an unsigned integer of this size."""
    with suppress(TypeError):
        number = operator.index(value)
        if 0 <= number < 2**bits:
            return number
    raise InputError(f"{what} is {value!r}. Give a whole number from 0 to 2^{bits} − 1.")


def id_column(event_id: ArrayLike | None) -> Ids:
    """The ids with all their 64 bits. No ids give an empty column."""
    if event_id is None:
        return np.empty(0, np.uint64)
    if isinstance(event_id, list | tuple):  # NumPy would turn numbers on both sides of 2⁶³ into floats
        event_id = np.array(event_id, dtype=object)
    ids = one_dimensional(np.asarray(event_id), "event ids")
    if len(ids) and ids.dtype.kind in "iu":
        return ids.astype(np.uint64)
    if len(ids) and all(_fits_64_bits(number) for number in ids):
        return np.array([int(number) % 2**64 for number in ids], np.uint64)
    if ids.dtype == object and all(isinstance(number, float) for number in ids):
        ids = ids.astype(np.float64)
    if len(ids) and ids.dtype.kind == "f" and _are_exact_integers(ids):
        return ids.astype(np.int64).astype(np.uint64)
    raise InputError(
        f"The {len(ids)} event ids are of type {ids.dtype}. Give one 64-bit integer per event: "
        "a large id in floating point has already lost bits."
    )


def _fits_64_bits(number: object) -> bool:
    return isinstance(number, int | np.integer) and -(2**63) <= int(number) < 2**64


def _are_exact_integers(values: NDArray[np.floating[Any]]) -> bool:
    """Whether they are whole, and small enough for their type to tell each from the next."""
    exact_below = 2.0 ** (np.finfo(values.dtype).nmant + 1)
    return bool(np.all((values == np.floor(values)) & (np.abs(values) < exact_below)))


def fold_column(fold: ArrayLike) -> NDArray[np.int32]:
    numbers = column(fold, "fold numbers")
    if not np.all((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**31)):
        raise InputError("The fold numbers are not all whole numbers. Number the folds from 0.")
    return numbers.astype(np.int32)
