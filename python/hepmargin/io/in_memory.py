"""Files to and from dicts of arrays."""

from collections.abc import Iterator, Sequence
from typing import Any

import awkward as ak
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import Array, from_numpy, is_list, is_rectangular, is_text, to_numpy
from hepmargin.io.chunk import MAX_ROWS, Chunk, flattened
from hepmargin.io.column_types import cast_columns
from hepmargin.io.expressions.expression import Expression, columns_of
from hepmargin.io.inputs import Inputs
from hepmargin.io.names import column_names, repeated
from hepmargin.io.outputs import DEFAULT_TREE, Output
from hepmargin.io.table import Table, warn_of
from hepmargin.runtime.files import PathName

type Columns = dict[str, Any]


def read(inputs: Inputs, columns: Sequence[str] | None = None) -> Columns:
    """The files as a dict of NumPy arrays, with Awkward arrays for lists of varying length.

    `columns` are names in any letter case, or expressions, and become the keys. By default they are all the columns.
    """
    request = _Request(inputs, columns)
    chunks = request.table.with_uniform_types(request.plain_columns, lambda: list(request.chunks()))
    result = {}
    for name in list(chunks[0]):
        parts = [chunk.pop(name) for chunk in chunks]  # popped, so that the table is never in memory twice
        result[name] = _from_arrow(name, parts)
    return result


def iterate(inputs: Inputs, columns: Sequence[str] | None = None) -> Iterator[Columns]:
    """What `read` gives, a chunk at a time."""
    request = _Request(inputs, columns)
    request.table.settle_types(request.plain_columns)

    def converted(chunk: dict[str, Array]) -> Columns:
        return {name: _from_arrow(name, [array]) for name, array in chunk.items()}

    return (converted(chunk) for chunk in request.chunks())


def write(path: PathName, *tables: Any, names: Sequence[str] | None = None, **columns: Any) -> None:
    """Write tables side by side to a ROOT tree, CSV or Parquet, followed by the columns that are keywords.

    A table is a dict of arrays, a data frame, or an Arrow, Awkward or NumPy record table. It may also be a matrix,
    whose columns `names` names.
    """
    arrays: dict[str, Array] = {}
    for table in *tables, columns:
        for name, values in _columns_by_name(table, names).items():
            if name in arrays:
                raise InputError(f"Two columns are named {name}. Give each its own name.")
            arrays |= flattened(name, _to_arrow(name, values))
    lengths = {name: len(array) for name, array in arrays.items()}
    if len(set(lengths.values())) != 1:
        raise InputError(f"A table needs at least one column, and all of one length, but the lengths are {lengths}.")
    fields = [
        pa.field(name, array.type, nullable=array.null_count > 0 or pa.types.is_null(array.type))
        for name, array in arrays.items()
    ]
    total = max(lengths.values())
    output = Output(path)
    tree = output.location.tree or DEFAULT_TREE
    with output.opened([tree]) as file, file.table(tree) as writer:
        for start in range(0, max(total, 1), MAX_ROWS):  # a table with no rows is one empty chunk
            part = {name: array.slice(start, MAX_ROWS) for name, array in arrays.items()}
            rows = np.arange(start, min(start + MAX_ROWS, total))
            writer.append(writer.encode(Chunk(part, "row", rows), fields))
    warn_of(writer.notes)


def evaluate(table: Any, expression: Expression) -> NDArray[Any]:
    """The expression's value in each row of a table that `write` would take."""
    columns = {name: _to_arrow(name, table[name]) for name in expression.columns}
    lengths = {len(array) for array in columns.values()}
    if len(lengths) != 1:
        raise InputError(f"{expression.text} needs at least one column, and all of one length.")
    return expression(Chunk(columns, "row", np.arange(lengths.pop())))


class _Request:
    """The columns and expressions that the user asked of a table."""

    def __init__(self, inputs: Inputs, columns: Sequence[str] | None) -> None:
        self.table = Table(inputs)
        if columns is None:
            self.table.note_extra_columns()
            columns = [*self.table.names, *self.table.files.define]
        elif isinstance(columns, str):
            columns = [columns]
        texts = list(dict.fromkeys(columns))
        expressions = self.table.variables(texts)
        self._by_text = dict(zip(texts, expressions, strict=True))
        self.plain_columns = columns_of(expression for expression in expressions if expression.column)
        warn_of(self.table.notes)

    def chunks(self) -> Iterator[dict[str, Array]]:
        fields = self.table.fields(self.plain_columns)

        def evaluate(chunk: Chunk) -> dict[str, Array]:
            plain = cast_columns(chunk, fields)
            arrays = {}
            for text, expression in self._by_text.items():
                arrays[text] = plain[expression.column] if expression.column else from_numpy(expression(chunk))
            return arrays

        return self.table.map(evaluate, columns_of(self._by_text.values()))


def _from_arrow(name: str, parts: Sequence[Array]) -> Any:
    # Only large_string holds more than 2 GB.
    array = pa.concat_arrays([part.cast(pa.large_string()) if is_text(part.type) else part for part in parts])
    if is_rectangular(array.type):
        return np.require(to_numpy(array), requirements=["WRITEABLE"])
    if is_list(array.type):
        return ak.from_arrow(array)
    try:
        return array.to_numpy(zero_copy_only=False)
    except pa.ArrowException as error:
        raise InputError(f"The column {name} is not UTF-8 text. Name the columns to read without it.") from error


def _columns_by_name(table: Any, names: Sequence[str] | None) -> dict[str, Any]:
    """`names` is for a matrix, which has none of its own."""
    own_names = column_names(table)
    if own_names is not None:
        if repeated(own_names):
            raise InputError("Two columns of a table have the same name. Give each its own.")
        return {str(name): table[name] for name in own_names}
    matrix = np.asarray(table)
    if names is None or matrix.shape[1:] != (len(names),) or repeated(names):
        raise InputError(f"The array has shape {matrix.shape}. Give names= with a distinct name for each column.")
    return dict(zip(names, matrix.T, strict=True))


def _to_arrow(name: str, values: Any) -> Array:
    try:
        if isinstance(values, ak.Array):
            return ak.to_arrow(values, extensionarray=False, string_to32=True)
        if isinstance(values, np.ndarray) and not np.ma.isMaskedArray(values):
            return from_numpy(values) if values.ndim else pa.array(values.item())
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = pa.array(values)
        return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    except (TypeError, ValueError, OverflowError, pa.ArrowException) as error:
        raise InputError(f"The column {name} cannot be written: {error}") from error
