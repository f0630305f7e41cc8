"""Streams files through a model, and writes their columns with the model's beside them."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import from_numpy
from hepmargin.io.chunk import Chunk
from hepmargin.io.column_types import cast_columns
from hepmargin.io.expressions.expression import columns_of, evaluate_all
from hepmargin.io.inputs import Files, Inputs, Location
from hepmargin.io.names import find_name, repeated
from hepmargin.io.outputs import DEFAULT_TREE, Output, Writer
from hepmargin.io.table import Table, warn_of
from hepmargin.io.written import Written
from hepmargin.runtime.cluster import Client, Workers, connected
from hepmargin.runtime.files import PathName, require_new
from hepmargin.runtime.progress import part_of_work, progress_line, report_done

type Matrix = NDArray[np.float64]
type NewColumns = dict[str, NDArray[Any]]

_CHUNKS_ON_CLUSTER = 6


class RowFault(NamedTuple):
    """A row that cannot be used, and why."""

    row: int
    reason: str

    def error(self, chunk: Chunk) -> InputError:
        return InputError(f"{chunk.place(self.row)}: {self.reason}")


class ColumnMaker(ABC):
    """A model as `apply_model` sees it: it makes new columns from variables. It is pickled to reach a cluster."""

    activity: str  # for the progress line
    variables: Sequence[str]
    remedy = ""  # follows the error for a missing column
    like_ttree_draw = False  # whether the variables were computed by ROOT in the training

    @abstractmethod
    def first_fault(self, values: Matrix) -> RowFault | None: ...

    @abstractmethod
    def __call__(self, values: Matrix) -> NewColumns:
        """A row's result must not depend on the other rows."""

    def run(self, values: Matrix, workers: Workers) -> tuple[NewColumns, Any]:
        """The new columns of a chunk, and a summary of them that `+` joins to the next."""
        return workers.by_rows(self, values), 0

    def check(self, summary: Any) -> None:  # noqa: B027
        """May refuse an output by the summary of all its rows, before it takes the place of any earlier one."""

    def threads(self) -> int | None:
        """How many chunks to work on at once, if not one for each core."""
        return None


@dataclass(frozen=True)
class _Totals:
    """Of some consecutive rows that were written."""

    rows: int
    new_columns: list[str]
    comment_lines: int
    summary: Any
    notes: Sequence[str]

    def __add__(self, later: "_Totals") -> "_Totals":
        return _Totals(
            rows=self.rows + later.rows,
            new_columns=self.new_columns,
            comment_lines=self.comment_lines + later.comment_lines,
            summary=self.summary + later.summary,
            notes=[*self.notes, *later.notes],
        )


def apply_model(
    model: ColumnMaker,
    inputs: Inputs,
    out: Output | PathName,
    client: Client,
    progress: bool | None,
    *,
    also_read: Iterable[PathName] = (),
    also_written: Iterable[PathName] = (),
) -> tuple[Written, Any]:
    """Write the inputs with the model's columns. Returns what was written, and the model's summary of all rows.

    With one output, this process reads and writes, and a cluster's workers get only numbers. With an output for each
    input, each file is the whole task of one worker.
    """
    began = time.perf_counter()
    files = Files.of(inputs)
    output = Output.of(out)
    outputs = [output.for_input(location) for location in files.locations] if output.is_pattern else [output]
    paths = [each.location.path for each in outputs]

    written = [*paths, *also_written]
    read = [*(location.path for location in files.locations), *also_read]
    require_new(written, read)
    if clashes := repeated(os.path.realpath(path) for path in written):
        hint = " Tell them apart with {name}, {folder} or {tree}." if output.is_pattern else ""
        raise InputError(f"Several outputs would be written to {clashes[0]}.{hint}")

    with connected(client) as workers, progress_line(model.activity, progress) as show:
        if output.is_pattern:
            totals = _write_each_file(model, files, outputs, workers, show)
        else:
            totals = _OutputJob(model, files, output, workers).run(show)
    warn_of(totals.notes)
    seconds = time.perf_counter() - began
    return Written(paths, totals.rows, totals.new_columns, totals.comment_lines, seconds), totals.summary


def _write_each_file(
    model: ColumnMaker, files: Files, outputs: Sequence[Output], workers: Workers, show: Callable[[str], None]
) -> _Totals:
    def for_worker(path: PathName) -> Path:
        """A worker has another working directory."""
        return Path(path).expanduser().absolute() if workers.remote else Path(path)

    jobs = []
    for location, output in zip(files.locations, outputs, strict=True):
        one_file = replace(files, paths=[Location(for_worker(location.path), location.tree)])
        jobs.append((one_file, replace(output, path=for_worker(output.path))))

    totals = None
    for finished, of_file in enumerate(workers.map(partial(_write_one_file, model), jobs, queued=True), start=1):
        totals = of_file if totals is None else totals + of_file
        show(f"{finished:,} of {len(jobs):,} files")
        report_done(finished / len(jobs))
    assert totals is not None  # there is at least one input
    return totals


def _write_one_file(model: ColumnMaker, job: tuple[Files, Output]) -> _Totals:
    files, output = job
    with part_of_work(0, 0):  # the progress goes by whole files
        return _OutputJob(model, files, output, Workers()).run(show=lambda _: None)


class _EncodedChunk(NamedTuple):
    data: Any  # for the writer
    share_read: float
    totals: _Totals


class _OutputJob:
    """Writes one output file."""

    def __init__(self, model: ColumnMaker, files: Files, output: Output, workers: Workers) -> None:
        self._model = model
        self._output = output
        self._workers = workers
        self._table = Table(files)
        self._variables = self._table.variables(model.variables, model.remedy, model.like_ttree_draw)
        if output.keep is None:
            self._table.note_extra_columns()
            self._kept = self._table.names
        else:
            self._kept = list(dict.fromkeys(self._table.column(name) for name in output.keep))

    def run(self, show: Callable[[str], None]) -> _Totals:
        return self._table.with_uniform_types(self._kept, partial(self._write, show))

    def _write(self, show: Callable[[str], None]) -> _Totals:
        fields = self._table.fields(self._kept)
        columns = [*self._kept, *columns_of(self._variables)]
        totals = None
        with self._output.opened(self._tree_name()) as writer:
            encode = partial(self._encode, writer, fields)
            with closing(self._table.map(encode, columns, self._threads())) as chunks:
                for chunk in chunks:
                    writer.append(chunk.data)
                    totals = chunk.totals if totals is None else totals + chunk.totals
                    show(f"{totals.rows:,} rows")
                    report_done(chunk.share_read)
            assert totals is not None  # every source gives at least one chunk
            self._model.check(totals.summary)
        notes = dict.fromkeys([*self._table.notes, *totals.notes, *writer.notes])
        return replace(totals, notes=list(notes))

    def _tree_name(self) -> str:
        name, _, _cycle = self._table.sources[0].tree.partition(";")
        return name or DEFAULT_TREE

    def _threads(self) -> int | None:
        if self._model.threads() is None and self._workers.remote:
            return _CHUNKS_ON_CLUSTER
        return self._model.threads()

    def _encode(self, writer: Writer, fields: Sequence[pa.Field], chunk: Chunk) -> _EncodedChunk:
        values = evaluate_all(self._variables, chunk)
        if fault := self._model.first_fault(values):
            raise fault.error(chunk)
        if writer.needs_uniform_types:
            chunk = replace(chunk, columns=cast_columns(chunk, fields))
        results, summary = self._model.run(values, self._workers)
        new = {self._output.prefix + name: from_numpy(column) for name, column in results.items()}

        output_names = _names_beside(new, self._kept)
        notes = [
            f"The input has a column {name} already, which is written as {output_name}."
            for name, output_name in output_names.items()
            if output_name != name
        ]
        kept = chunk.renamed(output_names)
        output_fields = [field.with_name(output_names[field.name]) for field in fields]
        output_fields += [pa.field(name, array.type, nullable=False) for name, array in new.items()]
        data = writer.encode(replace(kept, columns={**kept.columns, **new}), output_fields)
        totals = _Totals(len(chunk), list(new), chunk.comment_lines, summary, notes)
        return _EncodedChunk(data, chunk.share_read, totals)


def _names_beside(new: Collection[str], kept: Sequence[str]) -> dict[str, str]:
    """The name of each kept column in the output: its own, unless a new column has that."""
    output_names = {name: name for name in kept}
    for name in kept:
        candidate = name
        while find_name(candidate, new) or (candidate != name and candidate in output_names):
            candidate += "_input"
        output_names[name] = candidate
    return output_names
