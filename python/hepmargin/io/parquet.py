"""Reads and writes Parquet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from hepmargin.errors import InputError
from hepmargin.io.chunk import Chunk, flattened, rows_per_chunk


class ParquetSource:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.notes: list[str] = []
        self.fields: dict[str, pa.Field] = {}
        self._parents: dict[str, str] = {}
        with self._opened() as file:
            gaps = _columns_with_gaps(file.metadata)
            for parent in file.schema_arrow:
                for name, array in flattened(parent.name, pa.nulls(0, parent.type)).items():
                    if name in self.fields:
                        raise InputError(f"{path} has several columns named {name}. Give each its own name.")
                    self.fields[name] = pa.field(
                        name, array.type, nullable=name in gaps or pa.types.is_null(array.type)
                    )
                    self._parents[name] = parent.name

    def pieces(self, columns: Sequence[str], chunk_bytes: int) -> Iterator[Callable[[], Chunk]]:
        parents = list(dict.fromkeys(self._parents[name] for name in columns))
        with self._opened() as file:
            total, start = file.metadata.num_rows, 0
            stored = sum(file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups))
            size = rows_per_chunk(chunk_bytes, max(stored / max(total, 1), 8 * len(columns)))
            for batch in file.iter_batches(size, columns=parents, use_threads=False):
                yield partial(self._chunk, batch, columns, start, (start + len(batch)) / total)
                start += len(batch)
        if not start:
            empty = {name: pa.nulls(0, self.fields[name].type) for name in columns}
            yield partial(Chunk, empty, str(self._path), np.arange(0))

    def _chunk(self, batch: Any, columns: Sequence[str], start: int, done: float) -> Chunk:
        found: dict[str, Any] = {}
        for name, array in zip(batch.schema.names, batch.columns, strict=True):
            found |= flattened(name, array)
        rows = np.arange(start, start + len(batch))
        return Chunk({name: found[name] for name in columns}, f"{self._path}, row", rows, done)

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


def _columns_with_gaps(metadata: Any) -> set[str]:
    groups = (metadata.row_group(k) for k in range(metadata.num_row_groups))
    columns = (group.column(k) for group in groups for k in range(group.num_columns))
    return {column.path_in_schema for column in columns if column.is_stats_set and column.statistics.null_count}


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
            repeating = [field.name for field in batch.schema if not pa.types.is_floating(field.type)]
            self._raw = pa.OSFile(bytes(self._path), "wb")
            self._file = pq.ParquetWriter(self._raw, batch.schema, use_dictionary=repeating, write_page_checksum=True)
        if len(batch):
            self._file.write_batch(batch)

    def close(self) -> None:
        if self._file is not None:
            with self._raw:
                self._file.close()
