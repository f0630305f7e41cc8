"""Applies a weight file to the events in files."""

from collections.abc import Callable

import hepmargin._core as core
from hepmargin.io.inputs import Inputs
from hepmargin.io.outputs import Output
from hepmargin.io.written import Written
from hepmargin.runtime.cluster import Client
from hepmargin.runtime.files import PathName
from hepmargin.svm.tables import element_names
from hepmargin.svm.weight_file import read_weight_file
from hepmargin.workflows.apply_model import ColumnMaker, Matrix, NewColumns, RowFault, apply_model
from hepmargin.workflows.svm.events import first_infinite_value


def apply_files(
    weights: PathName, inputs: Inputs, out: Output | PathName, *, client: Client = None, progress: bool | None = None
) -> Written:
    """Write the inputs with the column `score`: the probability of signal, or a regression's target.

    With more classes or targets, each has a column `score_NAME`. Variables that the weight file gives as expressions
    are computed from the columns.
    """
    scorer = _Scorer(read_weight_file(weights))
    written, _ = apply_model(scorer, inputs, out, client, progress, also_read=[weights])
    return written


class _Scorer(ColumnMaker):
    activity = "Applying"
    remedy = " To compute a variable from other columns, give --define NAME=EXPRESSION."

    def __init__(self, file: core.WeightFile) -> None:
        self._file = file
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

    def __reduce__(self) -> tuple[Callable[[str], "_Scorer"], tuple[str]]:
        """The model reaches a cluster's workers as the text of its weight file."""
        return _scorer_from_xml, (self._file.xml(),)


def _scorer_from_xml(xml: str) -> _Scorer:
    return _Scorer(core.WeightFile.parse(xml))
