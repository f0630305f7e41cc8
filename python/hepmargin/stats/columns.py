"""Turns what users pass into the plain columns that the C++ core takes."""

import importlib
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hepmargin.errors import InputError

core: Any = importlib.import_module("hepmargin._core").stats

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]


def floats(values: ArrayLike, what: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} are not an array of numbers: {error}") from error


def one_dimensional[T: np.generic](array: NDArray[T], what: str) -> NDArray[T]:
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
    array = one_dimensional(np.asarray(labels), "labels")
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


def fold_column(fold: ArrayLike) -> NDArray[np.int32]:
    numbers = column(fold, "fold numbers")
    if not np.all((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**31)):
        raise InputError("The fold numbers are not all whole numbers. Number the folds from 0.")
    return numbers.astype(np.int32)
