"""Applies a weight file to the events in files."""

from typing import Any

import numpy as np

import hepmargin._core as core
from hepmargin.io.inputs import Inputs
from hepmargin.io.outputs import Output
from hepmargin.io.written import Written
from hepmargin.runtime.cluster import Client
from hepmargin.runtime.files import PathName
from hepmargin.svm.columns import element_names
from hepmargin.svm.weight_file import read_weight_file
from hepmargin.workflows.apply_model import Matrix, Model, NewColumns, extend


def apply_files(
    weights: PathName, inputs: Inputs, out: Output | PathName, *, client: Client = None, progress: bool | None = None
) -> Written:
    """Write the inputs with the column `score`: the probability of signal, or a regression's target.

    With more classes or targets, each has a column `score_NAME`. Variables that the weight file gives as expressions
    are computed from the columns.
    """
    return extend(_Scorer(read_weight_file(weights)), inputs, out, client, progress, also_read=[weights])[0]


def infinite_value(values: Matrix, variables: list[str]) -> tuple[int, str] | None:
    if not np.isinf(values).any():
        return None
    row, column = np.argwhere(np.isinf(values))[0]
    return row, f"{variables[column]} is infinite. Leave such rows out with --cut, or make them NaN for 'not measured'."


class _Scorer(Model):
    activity = "Applying"
    remedy = " To compute a variable from other columns, give --define NAME=EXPRESSION."
    variables: list[str]

    def __init__(self, file: Any) -> None:
        self._file = file
        self.variables = element_names(file.model.variables)
        self.as_drawn = file.from_tmva
        outputs = file.targets or (file.classes if len(file.classes) > 2 else [""])
        self._names = ["score"] if len(outputs) == 1 else [f"score_{name}" for name in element_names(outputs)]

    def fault(self, values: Matrix) -> tuple[int, str] | None:
        return infinite_value(values, self.variables)

    def __call__(self, values: Matrix) -> NewColumns:
        responses = self._file.model.evaluate(values, False, 0, lambda _: None)
        return dict(zip(self._names, responses.T, strict=True))

    def __getstate__(self) -> str:
        return self._file.xml()

    def __setstate__(self, xml: str) -> None:
        vars(self).update(vars(_Scorer(core.WeightFile.parse(xml))))
