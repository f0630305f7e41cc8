"""Labels, predicts and certifies the points in files."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hepmargin import bfb
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.parallel import single_threaded_blas
from hepmargin.errors import InputError
from hepmargin.io.expressions.expression import columns_of, evaluate_all
from hepmargin.io.inputs import Files, Inputs
from hepmargin.io.outputs import Output
from hepmargin.io.table import Table, warn_of
from hepmargin.io.written import Written
from hepmargin.runtime.cluster import Client
from hepmargin.runtime.files import PathName, written_together
from hepmargin.workflows.apply_model import apply_model
from hepmargin.workflows.bfb.loading import as_classifier, as_potential, source_files
from hepmargin.workflows.bfb.scanners import Certifier, Labeller, Predictor, Scanner, missing_coupling_remedy


def label_files(
    potential: bfb.Potential | PathName,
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
    oracle = bfb.Oracle(as_potential(potential), seed, restarts)
    scanner = Labeller(oracle.potential, keep_invalid, report is not None, oracle, margin, witness)
    return _scan(scanner, inputs, out, report, client, progress, source_files(potential))


def predict_files(
    classifier: "bfb.Classifier | PathName",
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
    oracle = bfb.Oracle(model.potential, model.seed) if verify else None
    if verify and model.recipe.get("oracle") == "user":
        raise InputError("This classifier learnt from your own labels, which the built-in oracle cannot verify.")
    scanner = Predictor(model.potential, keep_invalid, report is not None, model, oracle, labels_only)
    return _scan(scanner, inputs, out, report, client, progress, source_files(classifier))


def certify_files(
    potential: bfb.Potential | PathName,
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
    scanner = Certifier(as_potential(potential), keep_invalid, report is not None, seed, proofs is not None)
    return _scan(scanner, inputs, out, report, client, progress, source_files(potential), proofs)


def read_points(potential: bfb.Potential | PathName, inputs: Inputs) -> Floats:
    """The couplings in the files, as an array of shape (n, couplings)."""
    couplings = as_potential(potential).couplings
    table = Table(inputs)
    variables = table.variables(couplings, missing_coupling_remedy(couplings))
    warn_of(table.notes)
    chunks = list(table.map(partial(evaluate_all, variables), columns_of(variables)))
    warn_of(table.notes_on_comments())
    return np.concatenate(chunks)


def _scan(
    scanner: Scanner,
    inputs: Inputs,
    out: Output | PathName,
    report: PathName | None,
    client: Client,
    progress: bool | None,
    model_files: list[Path],
    proofs: PathName | None = None,
) -> Written:
    files = Files.of(inputs)
    other_outputs: list[Path] = []
    if proofs:
        other_outputs.append(Path(proofs))
    if report is not None:
        from hepmargin.report import document, scan  # only a report needs Matplotlib

        other_outputs += document.report_paths(report)

    # Where each input has its own output, those that are finished stay after an error.
    together = nullcontext() if Output.of(out).is_pattern else written_together()
    with together, single_threaded_blas():
        written, summary = apply_model(
            scanner, files, out, client, progress, also_read=model_files, also_written=other_outputs
        )
        if proofs:
            bfb.Proofs.joined(summary.proofs).save(proofs)
        if report is not None:
            input_paths = [location.path for location in files.locations]
            scan.write_scan_report(scanner.potential, scanner.method, input_paths, summary, report)
            written = replace(written, report=Path(report))
    return replace(written, counts=summary.counts)
