"""Between Arrow and NumPy, by their buffers. Arrow's own conversions import pandas, which takes a third of a second."""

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
    return innermost(kind.value_type) if is_list(kind) else kind


def is_block(kind: DataType) -> bool:
    """Whether each row is a number, or numbers in a fixed shape: what `to_numpy` takes."""
    return is_block(kind.value_type) if pa.types.is_fixed_size_list(kind) else is_number(kind)


def numpy_type(kind: DataType) -> np.dtype[Any]:
    if pa.types.is_boolean(kind):
        return np.dtype(bool)
    letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    return np.dtype(f"{letter}{kind.bit_width // 8}")


def to_numpy(array: Array) -> NDArray[Any]:
    """Numbers, with a row for each list of a fixed size. With gaps they become floats, and each gap NaN."""
    if pa.types.is_fixed_size_list(array.type):
        size = array.type.list_size
        values = to_numpy(array.values.slice(array.offset * size, len(array) * size))
        return values.reshape(len(array), size, *values.shape[1:])
    if array.null_count:
        floats = array if pa.types.is_floating(array.type) else array.cast(pa.float64(), safe=False)
        return np.where(to_numpy(floats.is_valid()), _values(floats), np.nan)
    return _values(array.cast(pa.uint8())).view(bool) if pa.types.is_boolean(array.type) else _values(array)


def _values(array: Array) -> NDArray[Any]:
    return np.frombuffer(array.buffers()[1] or b"", numpy_type(array.type), array.offset + len(array))[array.offset :]


def from_numpy(values: NDArray[Any]) -> Array:
    if values.dtype.kind not in "biuf":
        return pa.array(values)
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    if values.ndim > 1:
        inner = from_numpy(values.reshape(values.shape[0] * values.shape[1], *values.shape[2:]))
        return pa.Array.from_buffers(pa.list_(inner.type, values.shape[1]), len(values), [None], children=[inner])
    if values.dtype.kind == "b":
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def strings(data: Any, offsets: NDArray[Any]) -> Array:
    """The pieces of UTF-8 `data` between the offsets."""
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data))


def literal(text: str) -> Any:
    data = text.encode()
    return strings(data, np.array([0, len(data)]))[0]


def joined_bytes(cells: Array) -> Any:
    """The bytes of all the strings, one after another."""
    if not len(cells):
        return pa.py_buffer(b"")
    offsets = np.frombuffer(cells.buffers()[1], np.int32)
    return cells.buffers()[2][int(offsets[cells.offset]) : int(offsets[cells.offset + len(cells)])]


def matches(cells: Array, pattern: str) -> NDArray[np.bool_]:
    """Where a string holds the regular expression. A gap does not."""
    found = pc.match_substring_regex(cells, pattern)
    return to_numpy(pc.and_kleene(found, found.is_valid()))
