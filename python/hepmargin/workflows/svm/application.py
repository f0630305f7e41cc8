"""Applies a weight file to the events in files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import hepmargin._core as core
from hepmargin.io.chunk import Chunk
from hepmargin.io.expressions.expression import Expression
from hepmargin.io.inputs import Inputs
from hepmargin.io.outputs import Output
from hepmargin.io.table import Table
from hepmargin.io.written import Written
from hepmargin.runtime.cluster import Client, Workers
from hepmargin.runtime.files import PathName
from hepmargin.stats.columns import Ids
from hepmargin.svm.ranges import RangeCounts, by_variable
from hepmargin.svm.tables import element_names
from hepmargin.svm.weight_file import read_weight_file, training_root_version
from hepmargin.workflows.apply_model import ColumnMaker, Matrix, NewColumns, RowFault, apply_model
from hepmargin.workflows.svm.events import first_infinite_value, ids_in

_ROWS_TO_JUDGE = 10  # a file is a whole sample, so fewer will do than in an event loop


def apply_files(
    weights: PathName,
    inputs: Inputs,
    out: Output | PathName,
    *,
    allow_outside: bool = False,
    average: bool = False,
    client: Client = None,
    progress: bool | None = None,
) -> Written:
    """Write the inputs with the column `score`: the probability of signal, or a regression's target.

    With more classes or targets, each has a column `score_NAME`. Variables that the weight file gives as expressions
    are computed from the columns. If most rows lie outside the range of the training in one variable, that is an error
    unless `allow_outside` is set.

    Of a k-fold model, each row gets a fold that did not train on it. With `average`, a row that was not in the sample
    gets the average of all folds.
    """
    model = read_weight_file(weights)
    if average:
        model = model.with_average(True)
    scorer = _Scorer(model, allow_outside or model.first.options["AllowOutside"] == "True")
    written, counts = apply_model(scorer, inputs, out, client, progress, also_read=[weights])
    return replace(
        written,
        outside=by_variable(model.range_model, counts.outside),
        newly_missing=by_variable(model.range_model, counts.newly_missing),
        remarks=counts.to_core().describe(model.range_model),
    )


class _Scorer(ColumnMaker):
    """If the model needs an id, its two 32-bit halves follow the variables in each row, where they are exact."""

    activity = "Applying"
    remedy = " To compute a variable from other columns, give --define NAME=EXPRESSION."

    def __init__(self, model: core.Ensemble, allow_outside: bool) -> None:
        self._model = model
        self._allow_outside = allow_outside
        file = model.first
        self._outputs = element_names(file.targets or file.classes)
        self.variables = element_names(file.model.variables)
        self.root_version = training_root_version(file)

    def expressions(self, table: Table) -> list[Expression]:
        expressions = super().expressions(table)
        if name := self._model.id_name:
            remedy = (
                f" The model's folds go by the event id {name}, and no event is scored without it."
                f" If it has another name here, give --define {name}=COLUMN."
            )
            expressions.append(table.expression(name, remedy=remedy))
        return expressions

    def values(self, expressions: Sequence[Expression], chunk: Chunk) -> Matrix:
        if not self._model.id_name:
            return super().values(expressions, chunk)
        *variables, event_id = expressions
        halves = ids_in(chunk, event_id).view(np.uint32).reshape(-1, 2)
        return np.hstack([super().values(variables, chunk), halves])

    def _events_and_ids(self, values: Matrix) -> tuple[Matrix, Ids]:
        events, halves = np.hsplit(values, [len(self.variables)])
        return np.ascontiguousarray(events), halves.astype(np.uint32).ravel().view(np.uint64)

    def first_fault(self, values: Matrix) -> RowFault | None:
        return first_infinite_value(values, self.variables)

    def __call__(self, values: Matrix) -> NewColumns:
        responses = self._model.evaluate(*self._events_and_ids(values), False, 0, lambda _: None)
        if responses.shape[1] == 1:
            return {"score": responses[:, 0]}
        return {f"score_{name}": column for name, column in zip(self._outputs, responses.T, strict=True)}

    def run(self, values: Matrix, workers: Workers) -> tuple[NewColumns, RangeCounts]:
        events, _ = self._events_and_ids(values)
        return workers.by_rows(self, values), RangeCounts.of(self._model.range_model, events)

    def check(self, summary: RangeCounts) -> None:
        if not self._allow_outside:
            summary.to_core().require_most_inside(self._model.range_model, _ROWS_TO_JUDGE)
