"""Labels, predicts and certifies the points in files."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hepmargin import bfb
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.parallel import single_threaded_blas
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.errors import InputError
from hepmargin.io.inputs import Files, Inputs, Table, matrix
from hepmargin.io.outputs import Output
from hepmargin.io.tables import warn_of
from hepmargin.io.written import Written
from hepmargin.runtime.cluster import Client
from hepmargin.runtime.files import PathName
from hepmargin.workflows.apply_model import extend
from hepmargin.workflows.bfb.scanners import Certifier, Labeller, Predictor, Scanner, remedy

if TYPE_CHECKING:
    from hepmargin.bfb.classifiers.classifier import Classifier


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
    scanner = Labeller(found, keep_invalid, report is not None, Oracle(found, seed, restarts), margin, witness)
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
    scanner = Predictor(model.potential, keep_invalid, report is not None, model, oracle, labels_only)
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
    scanner = Certifier(_potential(potential), keep_invalid, report is not None, seed, proofs is not None)
    return _scan(scanner, inputs, out, report, client, progress, potential, proofs)


def read_points(potential: Potential | PathName, inputs: Inputs) -> Floats:
    """The couplings in the files, as an array of shape (n, couplings)."""
    couplings, table = _potential(potential).couplings, Table(inputs)
    variables = table.variables(couplings, remedy(couplings))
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


def _scan(
    scanner: Scanner,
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
    with single_threaded_blas():
        written, census = extend(scanner, files, out, client, progress, also_read=read, also_written=others)
    if proofs:
        bfb.Proofs.joined(census.proofs).save(proofs)
    if report is not None:
        scan.write(scanner.potential, scanner.method, [one.path for one in files.locations], census, report)
    return replace(written, counts=census.counts, report=None if report is None else Path(report))
