"""Streams files through a model, and writes their columns with the model's beside them."""

import operator
import os
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hepmargin.errors import InputError
from hepmargin.io.arrow import from_numpy
from hepmargin.io.chunk import Chunk
from hepmargin.io.inputs import Files, Inputs, Location, Table, conformed, matrix
from hepmargin.io.names import find_name
from hepmargin.io.outputs import DEFAULT_TREE, Output, Writer
from hepmargin.io.tables import warn_of
from hepmargin.io.written import Written
from hepmargin.runtime.cluster import Client, Workers, connected
from hepmargin.runtime.files import PathName, require_new
from hepmargin.runtime.progress import progress_line

type Matrix = NDArray[np.float64]
type NewColumns = dict[str, NDArray[Any]]

_CHUNKS_ON_CLUSTER = 6


class Model(ABC):
    """Makes new columns from some variables. It is pickled to reach a cluster's workers."""

    activity: str
    variables: Sequence[str]
    remedy = ""  # follows the error for a missing column
    as_drawn = False  # whether the variables were computed by ROOT in the training

    @abstractmethod
    def fault(self, values: Matrix) -> tuple[int, str] | None:
        """The first row that cannot be used, and why."""

    @abstractmethod
    def __call__(self, values: Matrix) -> NewColumns:
        """A row's result must not depend on the other rows."""

    def run(self, values: Matrix, workers: Workers) -> tuple[NewColumns, Any]:
        """The new columns of a chunk, and a tally of them that `+` joins to the next."""
        return workers.by_rows(self, values), 0

    def threads(self) -> int | None:
        """How many chunks to work on at once, if not one for each core."""
        return None


@dataclass(frozen=True)
class _Part:
    rows: int
    columns: list[str]
    comment_lines: int
    tally: Any
    notes: Sequence[str] = ()

    def __add__(self, later: "_Part") -> "_Part":
        rows, comments = self.rows + later.rows, self.comment_lines + later.comment_lines
        return _Part(rows, self.columns, comments, self.tally + later.tally, [*self.notes, *later.notes])


def extend(
    model: Model,
    inputs: Inputs,
    out: Output | PathName,
    client: Client,
    progress: bool | None,
    *,
    also_read: Iterable[PathName] = (),
    also_written: Iterable[PathName] = (),
) -> tuple[Written, Any]:
    """Write the inputs with the model's columns. Returns a summary, and the model's tally.

    With one output, this process reads and writes, and a cluster's workers get only numbers. With an output for each
    input, each file is the whole task of one worker.
    """
    began, files, output = time.perf_counter(), Files.of(inputs), Output.of(out)
    outputs = [output.for_input(one) for one in files.locations] if output.is_pattern else [output]
    paths = [one.location.path for one in outputs]
    written = [*paths, *also_written]
    require_new(written, [*(one.path for one in files.locations), *also_read])
    if shared := [path for path, count in Counter(map(os.path.realpath, written)).items() if count > 1]:
        hint = " Tell them apart with {name}, {folder} or {tree}." * output.is_pattern
        raise InputError(f"Several outputs would be written to {shared[0]}.{hint}")
    with connected(client) as workers, progress_line(model.activity, progress) as show:
        if output.is_pattern:
            total = _each_file(model, files, outputs, workers, show)
        else:
            total = _Job(model, files, output, workers).run(show)
    warn_of(total.notes)
    return Written(paths, total.rows, total.columns, total.comment_lines, time.perf_counter() - began), total.tally


def _each_file(
    model: Model, files: Files, outputs: Sequence[Output], workers: Workers, show: Callable[[str], None]
) -> _Part:
    def anywhere(path: PathName) -> Path:
        return Path(path).expanduser().absolute() if workers.remote else Path(path)

    jobs = [
        (replace(files, paths=[Location(anywhere(one.path), one.tree)]), replace(out, path=anywhere(out.path)))
        for one, out in zip(files.locations, outputs, strict=True)
    ]

    def parts() -> Iterable[_Part]:
        for done, part in enumerate(workers.map(partial(_one_file, model), jobs, queued=True), start=1):
            show(f"{done:,} of {len(jobs):,} files")
            yield part

    return reduce(operator.add, parts())


def _one_file(model: Model, job: tuple[Files, Output]) -> _Part:
    return _Job(model, *job, Workers()).run(lambda _: None)


class _Job:
    def __init__(self, model: Model, files: Files, output: Output, workers: Workers) -> None:
        self._model, self._output, self._workers = model, output, workers
        self._table = table = Table(files)
        self._variables = table.variables(model.variables, model.remedy, model.as_drawn)
        if output.keep is None:
            table.note_extra_columns()
        self._kept = table.names if output.keep is None else list(dict.fromkeys(map(table.column, output.keep)))

    def run(self, show: Callable[[str], None]) -> _Part:
        return self._table.with_uniform_types(self._kept, partial(self._write, show))

    def _write(self, show: Callable[[str], None]) -> _Part:
        table, fields = self._table, self._table.fields(self._kept)
        columns = [*self._kept, *(name for one in self._variables for name in one.columns)]
        threads = self._model.threads() or (_CHUNKS_ON_CLUSTER if self._workers.remote else None)
        tree = getattr(table.sources[0], "tree", DEFAULT_TREE).partition(";")[0]
        total: _Part | None = None
        with (
            self._output.opened(tree) as writer,
            closing(table.map(partial(self._work, writer, fields), columns, threads)) as results,
        ):
            for encoded, done, part in results:
                writer.append(encoded)
                total = total + part if total else part
                show(f"{done:.0%}, {total.rows:,} rows")
        assert total is not None  # every source gives at least one chunk
        return replace(total, notes=list(dict.fromkeys([*table.notes, *total.notes, *writer.notes])))

    def _work(self, writer: Writer, fields: Sequence[pa.Field], chunk: Chunk) -> tuple[Any, float, _Part]:
        values = matrix(self._variables, chunk)
        if fault := self._model.fault(values):
            raise InputError(f"{chunk.place(fault[0])}: {fault[1]}")
        if writer.needs_uniform_types:
            chunk = replace(chunk, columns=conformed(chunk, fields))
        found, tally = self._model.run(values, self._workers)
        new = {self._output.prefix + name: from_numpy(column) for name, column in found.items()}

        names, notes = {name: name for name in self._kept}, []
        for name in self._kept:
            while find_name(names[name], new) or (names[name] != name and names[name] in names):
                names[name] += "_input"
            if names[name] != name:
                notes.append(f"The input has a column {name} already, which is written as {names[name]}.")
        kept = chunk.renamed(names)
        fields = [one.with_name(names[one.name]) for one in fields]
        fields += [pa.field(name, array.type, nullable=False) for name, array in new.items()]
        encoded = writer.encode(replace(kept, columns={**kept.columns, **new}), fields)
        return encoded, chunk.done, _Part(len(chunk), list(new), chunk.comment_lines, tally, notes)
