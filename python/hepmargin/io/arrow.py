"""Questions about Arrow's types, and conversions that also cover lists of a fixed size."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Array = Any  # of Arrow, which ships no types
type DataType = Any


def is_number(kind: DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind))


def is_text(kind: DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_list(kind: DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def innermost(kind: DataType) -> DataType:
    """The type of the items, however deep they lie in lists."""
    while is_list(kind):
        kind = kind.value_type
    return kind


def is_rectangular(kind: DataType) -> bool:
    """Whether each row is a number, or numbers in a fixed shape: what `to_numpy` takes."""
    while pa.types.is_fixed_size_list(kind):
        kind = kind.value_type
    return is_number(kind)


def to_numpy(array: Array) -> NDArray[Any]:
    """Numbers, with a further axis for lists of a fixed size. With nulls they become floats, and each null NaN."""
    if pa.types.is_fixed_size_list(array.type):
        size = array.type.list_size
        items = to_numpy(array.values.slice(array.offset * size, len(array) * size))
        return items.reshape(len(array), size, *items.shape[1:])
    if array.null_count and not pa.types.is_floating(array.type):
        array = array.cast(pa.float64(), safe=False)
    return array.to_numpy(zero_copy_only=False)


def from_numpy(values: NDArray[Any]) -> Array:
    """Each axis of numbers after the first becomes lists of a fixed size."""
    if values.dtype.kind not in "biuf":
        return pa.array(values)
    if values.ndim == 1:
        return pa.array(values.astype(values.dtype.newbyteorder("="), copy=False))
    rows, size, *item_shape = values.shape
    items = from_numpy(values.reshape(rows * size, *item_shape))
    # FixedSizeListArray.from_arrays cannot count the rows of empty lists.
    return pa.Array.from_buffers(pa.list_(items.type, size), rows, [None], children=[items])


def matches(cells: Array, pattern: str) -> NDArray[np.bool_]:
    """Where a string holds the regular expression. A null does not."""
    return to_numpy(pc.match_substring_regex(cells, pattern).fill_null(False))
