"""Files to and from dicts of arrays."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hepmargin.errors import InputError, InputWarning
from hepmargin.io.arrow import Array, from_numpy, is_block, is_list, is_text, to_numpy
from hepmargin.io.chunk import Chunk, flattened
from hepmargin.io.expressions.expression import Expression
from hepmargin.io.expressions.functions import is_lists
from hepmargin.io.inputs import Inputs, Table, conformed
from hepmargin.io.names import column_names
from hepmargin.io.outputs import Output
from hepmargin.runtime.files import PathName

type Columns = dict[str, Any]

_WRITTEN_ROWS = 2**17


def warn_of(notes: Iterable[str]) -> None:
    for note in dict.fromkeys(notes):
        warnings.warn(note, InputWarning, stacklevel=3)


class _Selection:
    def __init__(self, inputs: Inputs, columns: Sequence[str] | None) -> None:
        self.table = Table(inputs)
        if columns is None:
            self.table.note_extra_columns()
        texts = [columns] if isinstance(columns, str) else columns
        texts = list(dict.fromkeys([*self.table.names, *self.table.files.define] if texts is None else texts))
        self._wanted = dict(zip(texts, self.table.variables(texts), strict=True))
        self.plain = list(dict.fromkeys(one.column for one in self._wanted.values() if one.column))
        warn_of(self.table.notes)

    def chunks(self) -> Iterator[dict[str, Array]]:
        fields = self.table.fields(self.plain)

        def arrays(chunk: Chunk) -> dict[str, Array]:
            plain = conformed(chunk, fields)

            def array(one: Expression) -> Array:
                return plain[one.column] if one.column else from_numpy(one(chunk))

            return {name: array(one) for name, one in self._wanted.items()}

        return self.table.map(arrays, [name for one in self._wanted.values() for name in one.columns])


def read(inputs: Inputs, columns: Sequence[str] | None = None) -> Columns:
    """The files as a dict of NumPy arrays, with Awkward arrays for lists of varying length.

    `columns` are names in any letter case, or expressions, and become the keys. By default they are all the columns.
    """
    selection = _Selection(inputs, columns)
    chunks = selection.table.with_uniform_types(selection.plain, lambda: list(selection.chunks()))
    return {name: _values(name, [chunk.pop(name) for chunk in chunks]) for name in list(chunks[0])}


def iterate(inputs: Inputs, columns: Sequence[str] | None = None) -> Iterator[Columns]:
    """What `read` gives, a chunk at a time."""
    selection = _Selection(inputs, columns)
    selection.table.settle_types(selection.plain)
    return ({name: _values(name, [array]) for name, array in chunk.items()} for chunk in selection.chunks())


def write(path: PathName, *tables: Any, names: Sequence[str] | None = None, **columns: Any) -> None:
    """Write tables side by side to a ROOT tree, CSV or Parquet, followed by the columns that are keywords.

    A table is a dict of arrays, a data frame, or an Arrow, Awkward or NumPy record table. It may also be a matrix,
    whose columns `names` names.
    """
    arrays: dict[str, Array] = {}
    for table in *tables, columns:
        for name, values in _named(table, names).items():
            if name in arrays:
                raise InputError(f"Two columns are named {name}. Give each its own name.")
            arrays |= flattened(name, _array(name, values))
    lengths = {name: len(array) for name, array in arrays.items()}
    if len(set(lengths.values())) != 1:
        raise InputError(f"A table needs at least one column, and all of one length, but the lengths are {lengths}.")
    fields = [
        pa.field(name, array.type, nullable=bool(array.null_count) or pa.types.is_null(array.type))
        for name, array in arrays.items()
    ]
    total = max(lengths.values())
    with Output(path).opened() as writer:
        for start in range(0, max(total, 1), _WRITTEN_ROWS):
            part = {name: array.slice(start, _WRITTEN_ROWS) for name, array in arrays.items()}
            rows = np.arange(start, min(start + _WRITTEN_ROWS, total))
            writer.append(writer.encode(Chunk(part, "row", rows), fields))
    warn_of(writer.notes)


def _values(name: str, parts: Sequence[Array]) -> Any:
    array = pa.concat_arrays([part.cast(pa.large_string()) if is_text(part.type) else part for part in parts])
    if is_block(array.type):
        return np.require(to_numpy(array), requirements="W")
    if not is_list(array.type):
        try:
            return array.to_numpy(zero_copy_only=False)
        except pa.ArrowException as error:
            raise InputError(f"The column {name} is not UTF-8 text. Name the columns to read without it.") from error
    import awkward as ak

    return ak.from_arrow(array)


def _named(table: Any, names: Sequence[str] | None) -> dict[str, Any]:
    if (own := column_names(table)) is not None:
        if len(set(own)) < len(own):
            raise InputError("Two columns of a table have the same name. Give each its own.")
        return {str(name): table[name] for name in own}
    values = np.asarray(table)
    if names is None or values.shape[1:] != (len(names),) or len(set(names)) < len(names):
        raise InputError(f"The array has shape {values.shape}. Give names= with a distinct name for each column.")
    return dict(zip(names, values.T, strict=True))


def _array(name: str, values: Any) -> Array:
    try:
        if is_lists(values):
            import awkward as ak

            return ak.to_arrow(values, extensionarray=False, string_to32=True)
        if isinstance(values, np.ndarray) and not np.ma.isMaskedArray(values):
            return from_numpy(values) if values.ndim else pa.array(values.item())
        array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values)
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
    except (TypeError, ValueError, OverflowError, pa.ArrowException) as error:
        raise InputError(f"The column {name} cannot be written: {error}") from error
