"""What labelling, predicting and certifying each add to a chunk of a scan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from hepmargin import bfb
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.points import fault, usable
from hepmargin.bfb.potentials.potential import Potential
from hepmargin.io.names import listed
from hepmargin.report.scan_summary import Census, Group
from hepmargin.runtime.cluster import Workers
from hepmargin.workflows.apply_model import Matrix, Model, NewColumns

if TYPE_CHECKING:
    from hepmargin.bfb.classifiers.classifier import Classifier


def remedy(couplings: Sequence[str]) -> str:
    return f" The couplings are {listed(couplings)}. To rename or fix one, give --define NAME=EXPRESSION."


@dataclass
class Scanner(Model):
    potential: Potential
    keep_invalid: bool
    sampled: bool

    method = ""

    def __post_init__(self) -> None:
        self.variables, self.remedy = self.potential.couplings, remedy(self.potential.couplings)

    def fault(self, values: Matrix) -> tuple[int, str] | None:
        for row in () if self.keep_invalid else np.flatnonzero(~usable(values))[:1]:
            return row, f"the point has {fault(values[row], self.variables)} With --keep-invalid it gets bounded = -1."
        return None

    def run(self, values: Matrix, workers: Workers) -> tuple[NewColumns, Census]:
        valid = usable(values) if self.keep_invalid else np.ones(len(values), bool)
        points = values if valid.all() else values[valid]
        columns, parts = self._columns(points, workers)
        outcomes = {"bounded": columns["bounded"] == 1, "unbounded": columns["bounded"] == 0}
        counts = {name: int(mask.sum()) for name, mask in outcomes.items()}
        counts |= {"undecided": len(points) - sum(counts.values())} if "status" in columns else {}
        counts |= {"invalid": len(values) - len(points)} if self.keep_invalid else {}
        groups = {name: Group.of(points[mask]) for name, mask in outcomes.items() if self.sampled}
        return {name: _spread(column, valid) for name, column in columns.items()}, Census(counts, groups, parts)

    def _columns(self, points: Matrix, workers: Workers) -> tuple[NewColumns, list[Any]]:
        """The new columns of usable points, and any proofs to keep."""
        return workers.by_rows(self, points), []


def _spread(column: Any, valid: Any) -> Any:
    """With a value for each invalid row, and with flags as whole numbers, which ROOT draws and adds up."""
    column = column.astype(np.int32) if column.dtype == bool else column
    if valid.all():
        return column
    whole = np.full(
        (len(valid), *column.shape[1:]), {"f": np.nan, "i": -1, "U": "invalid"}[column.dtype.kind], column.dtype
    )
    whole[valid] = column
    return whole


@dataclass
class Labeller(Scanner):
    oracle: Oracle
    margin: bool
    witness: bool

    activity, method = "Labelling", "the oracle"

    def __call__(self, values: Matrix) -> NewColumns:
        labels = self.oracle.label(values, learn=False)  # a bank that grew would make a row depend on those before it
        columns: NewColumns = {"bounded": labels.bounded}
        columns |= {"margin": self.oracle.minimise(values).margin} if self.margin else {}
        return columns | ({"witness": labels.witness} if self.witness else {})


@dataclass
class Predictor(Scanner):
    classifier: "Classifier"
    oracle: Oracle | None
    labels_only: bool

    activity = "Predicting"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.method = "the network" + ", verified by the oracle" * bool(self.oracle)

    def __call__(self, values: Matrix) -> NewColumns:
        columns: NewColumns = {}
        if not self.labels_only:
            prediction = self.classifier.predict(values)
            columns = vars(prediction) | {"doubtful": self.classifier.doubtful(prediction)}
        if self.oracle:
            return columns | vars(self.classifier.verify(values, oracle=partial(self.oracle.label, learn=False)))
        return columns or {"bounded": self.classifier.label(values)}


@dataclass
class Certifier(Scanner):
    seed: int
    keeps_proofs: bool

    activity, method = "Certifying", "exact proofs"

    def threads(self) -> int:
        return 1  # the checker is Python, which runs in one thread at a time

    def __call__(self, values: Matrix) -> NewColumns:
        return self._columns(values, Workers())[0]

    def _columns(self, points: Matrix, workers: Workers) -> tuple[NewColumns, list[Any]]:
        proofs = bfb.certify(self.potential, points, self.seed, client=workers)
        status = proofs.status
        bounded = np.select([status == "bounded", status == "unbounded"], [1, 0], -1).astype(np.int32)
        return {"bounded": bounded, "status": status}, [proofs] * self.keeps_proofs
