"""Streams files through a model, and writes their columns with the model's beside them."""

import operator
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import from_numpy
from hepmargin.io.chunk import Chunk
from hepmargin.io.column_types import cast_columns
from hepmargin.io.expressions.expression import Expression, columns_of, evaluate_all
from hepmargin.io.expressions.functions import RootVersion
from hepmargin.io.inputs import Files, Inputs
from hepmargin.io.names import find_name, repeated
from hepmargin.io.other_objects import carry_over_objects
from hepmargin.io.output_plan import PlannedFile, plan_outputs
from hepmargin.io.outputs import DEFAULT_TREE, Output, OutputFile, Writer
from hepmargin.io.table import Table, warn_of
from hepmargin.io.tree_weight import TREE_WEIGHT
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
    root_version: RootVersion | None = None  # of the ROOT that computed the variables in the training, if one did

    def expressions(self, table: Table) -> list[Expression]:
        """What the model reads from each row."""
        return table.variables(self.variables, self.remedy, self.root_version)

    def values(self, expressions: Sequence[Expression], chunk: Chunk) -> Matrix:
        """The same as numbers, which the other methods get."""
        return evaluate_all(expressions, chunk)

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
    other_trees: Sequence[str] = ()

    def __add__(self, later: "_Totals") -> "_Totals":
        return _Totals(
            rows=self.rows + later.rows,
            new_columns=self.new_columns,
            comment_lines=self.comment_lines + later.comment_lines,
            summary=self.summary + later.summary,
            notes=[*self.notes, *later.notes],
            other_trees=[*self.other_trees, *later.other_trees],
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
    planned = plan_outputs(files, output)
    paths = [Path(file.output.path) for file in planned]

    written = [*paths, *also_written]
    read = [*(location.path for location in files.locations), *also_read]
    require_new(written, read)
    if clashes := repeated(os.path.realpath(path) for path in written):
        raise InputError(f"Several outputs would be written to {clashes[0]}.")

    with connected(client) as workers, progress_line(model.activity, progress) as show:
        if output.is_pattern:
            totals = _write_each_file(model, files, planned, workers, show)
        else:
            totals = _write_file(model, files, planned[0], workers, show)
    warn_of(totals.notes)
    seconds = time.perf_counter() - began
    other_trees = list(dict.fromkeys(totals.other_trees))
    result = Written(paths, totals.rows, totals.new_columns, totals.comment_lines, seconds, other_trees=other_trees)
    return result, totals.summary


def _write_each_file(
    model: ColumnMaker, files: Files, planned: Sequence[PlannedFile], workers: Workers, show: Callable[[str], None]
) -> _Totals:
    if workers.remote:  # a worker has another working directory
        planned = [file.with_absolute_paths() for file in planned]
    write = partial(_write_file_alone, model, replace(files, paths=[]))
    totals = None
    for finished, of_file in enumerate(workers.map(write, planned, queued=True), start=1):
        totals = of_file if totals is None else totals + of_file
        show(f"{finished:,} of {len(planned):,} files")
        report_done(finished / len(planned))
    assert totals is not None  # there is at least one input
    return totals


def _write_file_alone(model: ColumnMaker, options: Files, planned: PlannedFile) -> _Totals:
    with part_of_work(0, 0):  # the progress goes by whole files
        return _write_file(model, options, planned, Workers(), show=lambda _: None)


def _write_file(
    model: ColumnMaker, options: Files, planned: PlannedFile, workers: Workers, show: Callable[[str], None]
) -> _Totals:
    """`options` tells how to read the inputs."""
    jobs = [
        _TableJob(model, Table(replace(options, paths=locations)), planned.output, tree, workers)
        for tree, locations in planned.inputs.items()
    ]
    trees = [job.tree for job in jobs]
    if twice := repeated(trees):
        raise InputError(f"Several outputs would be written to {planned.output.path}:{twice[0]}. Name each tree.")
    with planned.output.opened(trees) as file:
        left_out = carry_over_objects([job.table for job in jobs], file, planned.output.path)
        of_tables = []
        for index, job in enumerate(jobs):
            with part_of_work(index / len(jobs), (index + 1) / len(jobs)):
                of_tables.append(job.run(file, show))
    totals = reduce(operator.add, of_tables)
    return replace(totals, notes=[*totals.notes, *left_out.notes], other_trees=left_out.trees)


class _EncodedChunk(NamedTuple):
    data: Any  # for the writer
    share_read: float
    totals: _Totals


class _TableJob:
    """Writes one table. Without a name for its `tree`, that is named as the input's."""

    def __init__(self, model: ColumnMaker, table: Table, output: Output, tree: str | None, workers: Workers) -> None:
        self.table = table
        self.tree = tree or table.sources[0].tree.partition(";")[0] or DEFAULT_TREE
        self._model = model
        self._output = output
        self._workers = workers
        self._variables = model.expressions(self.table)
        if output.keep is None:
            self.table.note_extra_columns()
            self._kept = self.table.names
        else:
            self._kept = list(dict.fromkeys(self.table.column(name) for name in output.keep))
        self._weight = 1.0
        if table.has_tree_weights:
            self._keep_tree_weights()

    def run(self, file: OutputFile, show: Callable[[str], None]) -> _Totals:
        return self.table.with_uniform_types(self._kept, partial(self._write, file, show))

    def _keep_tree_weights(self) -> None:
        """As the weight of the output's tree if they are all one, and otherwise as a column."""
        sources = self.table.sources
        is_one_weight = all(
            source.weight == sources[0].weight and TREE_WEIGHT not in source.fields for source in sources
        )
        if is_one_weight and self._output.is_root:
            self._weight = sources[0].weight
            if self._output.keep is None:
                self._kept = [name for name in self._kept if name != TREE_WEIGHT]
        elif TREE_WEIGHT in self._kept:
            self.table.notes.append(f"The weights of the input's trees are written as the column {TREE_WEIGHT}.")
        else:
            self.table.notes.append(f"The weights of the input's trees are left out. Add {TREE_WEIGHT} to --keep.")

    def _write(self, file: OutputFile, show: Callable[[str], None]) -> _Totals:
        fields = self.table.fields(self._kept)
        columns = [*self._kept, *columns_of(self._variables)]
        totals = None
        with file.table(self.tree, self._weight) as writer:
            encode = partial(self._encode, writer, fields)
            with closing(self.table.map(encode, columns, self._threads())) as chunks:
                for chunk in chunks:
                    writer.append(chunk.data)
                    totals = chunk.totals if totals is None else totals + chunk.totals
                    show(f"{totals.rows:,} rows")
                    report_done(chunk.share_read)
            assert totals is not None  # every source gives at least one chunk
            self._model.check(totals.summary)
        notes = dict.fromkeys([*self.table.notes, *totals.notes, *writer.notes])
        return replace(totals, notes=list(notes))

    def _threads(self) -> int | None:
        if self._model.threads() is None and self._workers.remote:
            return _CHUNKS_ON_CLUSTER
        return self._model.threads()

    def _encode(self, writer: Writer, fields: Sequence[pa.Field], chunk: Chunk) -> _EncodedChunk:
        values = self._model.values(self._variables, chunk)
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
