"""What labelling, predicting and certifying each add to a chunk of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hepmargin import bfb
from hepmargin.bfb.points import fault, usable
from hepmargin.io.names import listed
from hepmargin.report.scan_summary import PointSample, ScanSummary
from hepmargin.runtime.cluster import Workers
from hepmargin.workflows.apply_model import ColumnMaker, Matrix, NewColumns, RowFault

# What an invalid row gets, by NumPy's kind of type.
_INVALID = {"f": np.nan, "i": -1, "U": "invalid"}


def missing_coupling_remedy(couplings: Sequence[str]) -> str:
    return f" The couplings are {listed(couplings)}. To rename or fix one, give --define NAME=EXPRESSION."


@dataclass
class Scanner(ColumnMaker):
    potential: "bfb.Potential"
    keep_invalid: bool
    for_report: bool

    method = ""  # as the report names it

    def __post_init__(self) -> None:
        self.variables = self.potential.couplings
        self.remedy = missing_coupling_remedy(self.potential.couplings)

    def first_fault(self, values: Matrix) -> RowFault | None:
        if self.keep_invalid:
            return None
        invalid_rows = np.flatnonzero(~usable(values))
        if not len(invalid_rows):
            return None
        row = invalid_rows[0]
        reason = f"the point has {fault(values[row], self.variables)} With --keep-invalid it gets bounded = -1."
        return RowFault(row, reason)

    def run(self, values: Matrix, workers: Workers) -> tuple[NewColumns, ScanSummary]:
        is_valid = usable(values) if self.keep_invalid else np.ones(len(values), bool)
        points = values if is_valid.all() else values[is_valid]
        columns, proofs = self._columns_and_proofs(points, workers)

        outcomes = {"bounded": columns["bounded"] == 1, "unbounded": columns["bounded"] == 0}
        counts = {outcome: int(mask.sum()) for outcome, mask in outcomes.items()}
        if "status" in columns:
            counts["undecided"] = len(points) - counts["bounded"] - counts["unbounded"]
        if self.keep_invalid:
            counts["invalid"] = len(values) - len(points)
        samples = {}
        if self.for_report:
            samples = {outcome: PointSample.of(points[mask]) for outcome, mask in outcomes.items()}

        columns = {name: _output_column(column, is_valid) for name, column in columns.items()}
        return columns, ScanSummary(counts, samples, proofs)

    def _columns_and_proofs(self, points: Matrix, workers: Workers) -> tuple[NewColumns, list["bfb.Proofs"]]:
        """The new columns of valid points, and any proofs to keep."""
        return workers.by_rows(self, points), []


def _output_column(of_valid_rows: NDArray[Any], is_valid: NDArray[np.bool_]) -> NDArray[Any]:
    """With a value for each invalid row, and with flags as whole numbers, which ROOT draws and adds up."""
    if of_valid_rows.dtype == bool:
        of_valid_rows = of_valid_rows.astype(np.int32)
    if is_valid.all():
        return of_valid_rows
    shape = (len(is_valid), *of_valid_rows.shape[1:])
    column = np.full(shape, _INVALID[of_valid_rows.dtype.kind], of_valid_rows.dtype)
    column[is_valid] = of_valid_rows
    return column


@dataclass
class Labeller(Scanner):
    oracle: "bfb.Oracle"
    margin: bool
    witness: bool

    activity = "Labelling"
    method = "the oracle"

    def __call__(self, values: Matrix) -> NewColumns:
        labels = self.oracle.label(values, learn=False)  # a bank that grew would make a row depend on those before it
        columns: NewColumns = {"bounded": labels.bounded}
        if self.margin:
            columns["margin"] = self.oracle.minimise(values).margin
        if self.witness:
            columns["witness"] = labels.witness
        return columns


@dataclass
class Predictor(Scanner):
    classifier: "bfb.Classifier"
    oracle: "bfb.Oracle | None"  # which verifies
    labels_only: bool

    activity = "Predicting"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.method = "the network, verified by the oracle" if self.oracle else "the network"

    def __call__(self, values: Matrix) -> NewColumns:
        columns: NewColumns = {}
        if not self.labels_only:
            prediction = self.classifier.predict(values)
            columns |= vars(prediction)
            columns["doubtful"] = self.classifier.doubtful(prediction)
        if self.oracle:
            verification = self.classifier.verify(values, oracle=partial(self.oracle.label, learn=False))
            columns |= vars(verification)
        elif self.labels_only:
            columns["bounded"] = self.classifier.label(values)
        return columns


@dataclass
class Certifier(Scanner):
    seed: int
    keeps_proofs: bool

    activity = "Certifying"
    method = "exact proofs"

    def threads(self) -> int:
        return 1  # the checker is Python, which runs in one thread at a time

    def __call__(self, values: Matrix) -> NewColumns:
        columns, _ = self._columns_and_proofs(values, Workers())
        return columns

    def _columns_and_proofs(self, points: Matrix, workers: Workers) -> tuple[NewColumns, list["bfb.Proofs"]]:
        proofs = bfb.certify(self.potential, points, self.seed, client=workers)
        status = proofs.status
        bounded = np.select([status == "bounded", status == "unbounded"], [1, 0], default=-1).astype(np.int32)
        return {"bounded": bounded, "status": status}, [proofs] if self.keeps_proofs else []
