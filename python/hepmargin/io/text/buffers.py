"""Between a block of text and an Arrow array of its lines, without copying."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.io.arrow import Array


def split_bytes(data: bytes, offsets: NDArray[np.int64]) -> Array:
    """The pieces of UTF-8 `data` between the offsets."""
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(data))


def joined_bytes(strings: Array) -> pa.Buffer:
    """The bytes of all the strings, one after another."""
    if not len(strings):
        return pa.py_buffer(b"")
    _, offset_buffer, data = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32)
    start = int(offsets[strings.offset])
    end = int(offsets[strings.offset + len(strings)])
    return data[start:end]
