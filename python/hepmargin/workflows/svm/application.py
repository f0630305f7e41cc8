"""Applies a weight file to the events in files."""

from collections.abc import Callable
from dataclasses import replace

import hepmargin._core as core
from hepmargin.io.inputs import Inputs
from hepmargin.io.outputs import Output
from hepmargin.io.written import Written
from hepmargin.runtime.cluster import Client, Workers
from hepmargin.runtime.files import PathName
from hepmargin.svm.ranges import RangeCounts, by_variable
from hepmargin.svm.tables import element_names
from hepmargin.svm.weight_file import read_weight_file
from hepmargin.workflows.apply_model import ColumnMaker, Matrix, NewColumns, RowFault, apply_model
from hepmargin.workflows.svm.events import first_infinite_value

_ROWS_TO_JUDGE = 10  # a file is a whole sample, so fewer will do than in an event loop


def apply_files(
    weights: PathName,
    inputs: Inputs,
    out: Output | PathName,
    *,
    allow_outside: bool = False,
    client: Client = None,
    progress: bool | None = None,
) -> Written:
    """Write the inputs with the column `score`: the probability of signal, or a regression's target.

    With more classes or targets, each has a column `score_NAME`. Variables that the weight file gives as expressions
    are computed from the columns. If most rows lie outside the range of the training in one variable, that is an error
    unless `allow_outside` is set.
    """
    file = read_weight_file(weights)
    scorer = _Scorer(file, allow_outside or file.options["AllowOutside"] == "True")
    written, counts = apply_model(scorer, inputs, out, client, progress, also_read=[weights])
    return replace(
        written,
        outside=by_variable(file.model, counts.outside),
        newly_missing=by_variable(file.model, counts.newly_missing),
        remarks=counts.to_core().describe(file.model),
    )


class _Scorer(ColumnMaker):
    activity = "Applying"
    remedy = " To compute a variable from other columns, give --define NAME=EXPRESSION."

    def __init__(self, file: core.WeightFile, allow_outside: bool) -> None:
        self._file = file
        self._allow_outside = allow_outside
        self.variables = element_names(file.model.variables)
        self.like_ttree_draw = file.from_tmva

    def first_fault(self, values: Matrix) -> RowFault | None:
        return first_infinite_value(values, self.variables)

    def __call__(self, values: Matrix) -> NewColumns:
        responses = self._file.model.evaluate(values, False, 0, lambda _: None)
        if responses.shape[1] == 1:
            return {"score": responses[:, 0]}
        outputs = element_names(self._file.targets or self._file.classes)
        return {f"score_{name}": column for name, column in zip(outputs, responses.T, strict=True)}

    def run(self, values: Matrix, workers: Workers) -> tuple[NewColumns, RangeCounts]:
        return workers.by_rows(self, values), RangeCounts.of(self._file.model, values)

    def check(self, summary: RangeCounts) -> None:
        if not self._allow_outside:
            summary.to_core().require_most_inside(self._file.model, _ROWS_TO_JUDGE)

    def __reduce__(self) -> tuple[Callable[[str, bool], "_Scorer"], tuple[str, bool]]:
        """The model reaches a cluster's workers as the text of its weight file."""
        return _scorer_from_xml, (self._file.xml(), self._allow_outside)


def _scorer_from_xml(xml: str, allow_outside: bool) -> _Scorer:
    return _Scorer(core.WeightFile.parse(xml), allow_outside)
