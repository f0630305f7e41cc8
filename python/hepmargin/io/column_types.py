"""Gives a column one type, where its files or its chunks differ."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, DataType, is_list, is_number, is_text
from hepmargin.io.chunk import Chunk


class TypesChanged(Exception):
    """A text file's later rows do not fit the types that its first rows showed."""


def common_type(a: DataType, b: DataType) -> DataType | None:
    """A type for the values of both, if there is one."""
    if a == b or pa.types.is_null(b):
        return a
    if pa.types.is_null(a):
        return b
    if is_list(a) and is_list(b):
        items = common_type(a.value_type, b.value_type)
        return None if items is None else pa.large_list(items)
    if is_number(a) and is_number(b):
        return _common_number_type(a, b)
    if all(is_text(kind) or is_number(kind) for kind in (a, b)):
        return pa.string()
    return None


def _common_number_type(a: DataType, b: DataType) -> DataType:
    wider = np.result_type(a.to_pandas_dtype(), b.to_pandas_dtype())
    both_whole = not (pa.types.is_floating(a) or pa.types.is_floating(b))
    if both_whole and wider.kind == "f":  # NumPy joins int64 and uint64 as floats, which would round an event id
        return pa.uint64()
    return pa.from_numpy_dtype(wider)


def cast_columns(chunk: Chunk, fields: Sequence[pa.Field]) -> dict[str, Array]:
    """These columns of the chunk, in these types."""
    return {field.name: _cast_column(chunk, field.name, field.type) for field in fields}


def _cast_column(chunk: Chunk, name: str, kind: DataType) -> Array:
    array = chunk.columns[name]
    if array.type == kind:
        return array
    if len(array) and common_type(kind, array.type) != kind:
        raise TypesChanged
    if is_text(kind) and name in chunk.spelled:
        return chunk.spelled[name].cast(kind)
    try:
        return array.cast(kind)
    except pa.ArrowInvalid as error:
        raise InputError(
            f"From {chunk.place(0)} on, {name} has {array.type} values that do not fit the {kind} "
            "of other rows. Write CSV, or leave the column out with --keep."
        ) from error
