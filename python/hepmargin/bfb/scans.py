"""Labels, predicts and certifies the points in files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hepmargin import bfb
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.census import Census, Group
from hepmargin.bfb.oracle import Oracle
from hepmargin.bfb.points import fault, usable
from hepmargin.bfb.potentials import Potential, require_potential
from hepmargin.bfb.streaming import libraries
from hepmargin.cluster import Client, Workers
from hepmargin.errors import InputError
from hepmargin.io.extension import Matrix, Model, NewColumns, Written, extend
from hepmargin.io.inputs import Files, Inputs, PathName, Table, matrix
from hepmargin.io.outputs import Output
from hepmargin.io.tables import warn_of
from hepmargin.names import listed

if TYPE_CHECKING:
    from hepmargin.bfb.classifier import Classifier


def label_files(
    potential: Potential | PathName,
    inputs: Inputs,
    out: Output | PathName,
    *,
    margin: bool = False,
    witness: bool = False,
    seed: int = 0,
    restarts: int | None = None,
    keep_invalid: bool = False,
    report: PathName | None = None,
    client: Client = None,
    progress: bool | None = None,
) -> Written:
    """Write the inputs with the oracle's column `bounded`, 1 or 0, and on request `margin` and `witness`.

    A row with a coupling that is not finite, or with all zero, is an error. With `keep_invalid` it gets −1 instead.
    `report` names an HTML page to write on the scan.
    """
    found = _potential(potential)
    scanner = _Labeller(found, keep_invalid, report is not None, Oracle(found, seed, restarts), margin, witness)
    return _scan(scanner, inputs, out, report, client, progress, potential)


def predict_files(
    classifier: "Classifier | PathName",
    inputs: Inputs,
    out: Output | PathName,
    *,
    verify: bool = False,
    labels_only: bool = False,
    keep_invalid: bool = False,
    report: PathName | None = None,
    client: Client = None,
    progress: bool | None = None,
) -> Written:
    """Write the inputs with a classifier's `bounded` and, unless `labels_only`, its probability and doubts.

    `classifier` may be a folder, or the name of one that ships. With `verify` the oracle decides wherever the network
    has no witness, and the column `checked` marks those rows. The other arguments are those of `label_files`.
    """
    model = as_classifier(classifier)
    oracle = Oracle(model.potential, model.seed) if verify else None
    if verify and model.recipe.get("oracle") == "user":
        raise InputError("This classifier learnt from your own labels, which the built-in oracle cannot verify.")
    scanner = _Predictor(model.potential, keep_invalid, report is not None, model, oracle, labels_only)
    return _scan(scanner, inputs, out, report, client, progress, classifier)


def certify_files(
    potential: Potential | PathName,
    inputs: Inputs,
    out: Output | PathName,
    *,
    proofs: PathName | None = None,
    seed: int = 0,
    keep_invalid: bool = False,
    report: PathName | None = None,
    client: Client = None,
    progress: bool | None = None,
) -> Written:
    """Write the inputs with `status`, and with `bounded`, which is −1 where that is "undecided".

    `proofs` names a file for `Proofs.load`. The other arguments are those of `label_files`.
    """
    if proofs is not None and (keep_invalid or Output.of(out).is_pattern):
        raise InputError("--proofs needs one output and no --keep-invalid, so that its rows are those of the output.")
    scanner = _Certifier(_potential(potential), keep_invalid, report is not None, seed, proofs is not None)
    return _scan(scanner, inputs, out, report, client, progress, potential, proofs)


def read_points(potential: Potential | PathName, inputs: Inputs) -> Floats:
    """The couplings in the files, as an array of shape (n, couplings)."""
    couplings, table = _potential(potential).couplings, Table(inputs)
    variables = table.variables(couplings, _remedy(couplings))
    warn_of(table.notes)
    columns = [name for one in variables for name in one.columns]
    return np.concatenate(list(table.map(partial(matrix, variables), columns)))


def as_classifier(given: "Classifier | PathName") -> "Classifier":
    """A saved classifier, or else the one that ships under this name."""
    if not isinstance(given, str | os.PathLike):
        return given
    saved = Path(given).is_file() or (Path(given) / "model.xml").exists()
    if saved or str(given).strip().lower() not in bfb.catalogue.names():
        return bfb.load(given)
    try:
        return bfb.pretrained(str(given))
    except InputError as error:
        raise InputError(f"{error} Train one with: hepmargin bfb train {given} --out DIR") from None


def _potential(given: Potential | PathName) -> Potential:
    return bfb.potential(given) if isinstance(given, str | os.PathLike) else require_potential(given)


def _remedy(couplings: Sequence[str]) -> str:
    return f" The couplings are {listed(couplings)}. To rename or fix one, give --define NAME=EXPRESSION."


@dataclass
class _Scanner(Model):
    potential: Potential
    keep_invalid: bool
    sampled: bool

    method = ""

    def __post_init__(self) -> None:
        self.variables, self.remedy = self.potential.couplings, _remedy(self.potential.couplings)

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
class _Labeller(_Scanner):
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
class _Predictor(_Scanner):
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
class _Certifier(_Scanner):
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


def _scan(
    scanner: _Scanner,
    inputs: Inputs,
    out: Output | PathName,
    report: PathName | None,
    client: Client,
    progress: bool | None,
    model: object,
    proofs: PathName | None = None,
) -> Written:
    files, others = Files.of(inputs), [Path(proofs)] if proofs else []
    if report is not None:
        from hepmargin.report import document, scan

        others += document.report_paths(report)
    read = [Path(model), Path(model) / "model.xml"] if isinstance(model, str | os.PathLike) else []
    with libraries().limit(limits=1, user_api="blas"):
        written, census = extend(scanner, files, out, client, progress, also_read=read, also_written=others)
    if proofs:
        bfb.Proofs.joined(census.proofs).save(proofs)
    if report is not None:
        scan.write(scanner.potential, scanner.method, [one.path for one in files.locations], census, report)
    return replace(written, counts=census.counts, report=None if report is None else Path(report))
