"""Reads and writes Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.chunk import Chunk, PendingChunk, flattened, flattened_columns, rows_per_chunk


class ParquetSource:
    tree = ""
    weight = 1.0

    def __init__(self, path: Path) -> None:
        self._path = path
        self.notes: list[str] = []
        self.fields: dict[str, pa.Field] = {}
        self._parents: dict[str, str] = {}  # the file's column that each of ours is, or is a member of
        with self._opened() as file:
            with_nulls = _columns_with_nulls(file.metadata)
            for parent in file.schema_arrow:
                for name, array in flattened(parent.name, pa.nulls(0, parent.type)).items():
                    if name in self.fields:
                        raise InputError(f"{path} has several columns named {name}. Give each its own name.")
                    nullable = name in with_nulls or pa.types.is_null(array.type)
                    self.fields[name] = pa.field(name, array.type, nullable)
                    self._parents[name] = parent.name

    def pending_chunks(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[PendingChunk]:
        parents = list(dict.fromkeys(self._parents[name] for name in columns))
        rows_read = 0
        with self._opened() as file:
            total_rows = file.metadata.num_rows
            total_bytes = sum(file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups))
            size = rows_per_chunk(chunk_bytes, len(columns), total_bytes, total_rows)
            for batch in file.iter_batches(size, columns=parents, use_threads=False):
                rows = np.arange(rows_read, rows_read + len(batch))
                rows_read += len(batch)
                yield partial(self._chunk, batch, columns, rows, rows_read / total_rows)
        if rows_read == 0:
            empty = {name: pa.nulls(0, self.fields[name].type) for name in columns}
            yield partial(Chunk, empty, str(self._path), np.arange(0))

    def _chunk(self, batch: Any, columns: Sequence[str], rows: NDArray[np.int64], share_read: float) -> Chunk:
        arrays = dict(zip(batch.schema.names, batch.columns, strict=True))
        return Chunk(flattened_columns(arrays, columns), f"{self._path}, row", rows, share_read)

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        """With a small buffer, a row group is read a page at a time, however large it is."""
        try:
            with (
                pa.OSFile(bytes(self._path)) as raw,
                pq.ParquetFile(raw, buffer_size=2**16, pre_buffer=False, page_checksum_verification=True) as file,
            ):
                yield file
        except (OSError, UnicodeError, pa.ArrowException) as error:
            raise InputError(f"{self._path} is damaged or unfinished: {str(error).splitlines()[0]}") from error


def _columns_with_nulls(metadata: Any) -> set[str]:
    names = set()
    for group_index in range(metadata.num_row_groups):
        group = metadata.row_group(group_index)
        for column_index in range(group.num_columns):
            column = group.column(column_index)
            if column.is_stats_set and column.statistics.null_count:
                names.add(column.path_in_schema)
    return names


class ParquetWriter:
    needs_uniform_types = True

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: Any = None
        self.notes: list[str] = []

    def encode(self, chunk: Chunk, fields: Sequence[pa.Field]) -> Any:
        return pa.RecordBatch.from_arrays(list(chunk.columns.values()), list(chunk.columns))

    def append(self, batch: Any) -> None:
        if self._file is None:
            # A dictionary of values pays only where they repeat, which floats seldom do.
            repeating = [field.name for field in batch.schema if not pa.types.is_floating(field.type)]
            self._raw = pa.OSFile(bytes(self._path), "wb")
            self._file = pq.ParquetWriter(self._raw, batch.schema, use_dictionary=repeating, write_page_checksum=True)
        if len(batch):
            self._file.write_batch(batch)

    def close(self) -> None:
        if self._file is not None:
            with self._raw:
                self._file.close()

    abandon = close
