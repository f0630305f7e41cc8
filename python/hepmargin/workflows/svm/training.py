"""From files of events to a weight file and a report."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from hepmargin import report, validation
from hepmargin.errors import InputError
from hepmargin.io.inputs import Files, Inputs
from hepmargin.io.names import listed
from hepmargin.io.table import warn_of
from hepmargin.report.document import PAGE_MARK, report_paths
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName, atomic_write, make_folder, require_new, require_ours, written_together
from hepmargin.runtime.progress import progress_line
from hepmargin.svm.classification import SVC
from hepmargin.svm.tables import as_records
from hepmargin.workflows.svm.events import RoleColumns
from hepmargin.workflows.svm.sample import read_sample

WEIGHT_FILE = "svm.weights.xml"
REPORT_FILE = "report.html"

_MANY_EVENTS = 200_000


@dataclass(frozen=True)
class Trained:
    """The figures are from cross-validation, with any tuning repeated inside each fold."""

    weights: Path
    report: Path
    variables: list[str]  # as TMVA::Reader::AddVariable takes them
    signal_events: int
    background_events: int
    effective_events: dict[str, float]  # Kish's effective sample size of each class
    auc: float
    auc_error: float
    fold_auc: list[float]
    generalised: bool | None
    verdict: str
    params: dict[str, Any]  # those that were tuned
    support_vectors: int
    converged: bool
    notes: list[str]
    seconds: float
    model: SVC = field(repr=False)

    def __str__(self) -> str:
        lines = [
            f"Trained on {self.signal_events:,} signal and {self.background_events:,} background events "
            f"in {self.seconds:.1f} s, keeping {self.support_vectors:,} support vectors.",
            f"Variables: {listed(self.variables)}.",
        ]
        signal, background = self.effective_events["signal"], self.effective_events["background"]
        if (round(signal), round(background)) != (self.signal_events, self.background_events):
            lines.insert(1, f"With their weights, the effective sample sizes are {signal:,.0f} and {background:,.0f}.")
        tuned = [f"{name} = {value:.3g}" for name, value in self.params.items() if np.ndim(value) == 0]
        if tuned:
            lines.append(f"Tuned: {', '.join(tuned)}.")
        lines.append(f"AUC = {self.auc:.4f} ± {self.auc_error:.4f} over {len(self.fold_auc)} folds. {self.verdict}")
        lines.append(f"The weight file is {self.weights}, and the report is {self.report}.")
        return "\n".join(lines)


def train_files(
    inputs: Inputs | None = None,
    *,
    out: PathName,
    label: str | None = None,
    signal: object = None,
    signal_input: Inputs | None = None,
    background_input: Inputs | None = None,
    variables: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    weight: str | None = None,
    event_id: str | None = None,
    estimator: SVC | None = None,
    tune: bool = False,
    merit: str | None = None,
    folds: int = 5,
    seed: int = 0,
    client: Client = None,
    progress: bool | None = None,
) -> Trained:
    """Cross-validate an SVM, train it on all events, and write OUT/svm.weights.xml and OUT/report.html.

    Give `inputs` with the column `label`, whose value `signal`, or list of values, marks the signal, or else
    `signal_input` and `background_input`.

    `variables`, `weight`, `label` and `event_id` are columns or expressions. By default the
    variables are the columns of numbers, but for `exclude` and those that look like ids, weights or labels.
    """
    began = time.perf_counter()
    groups = _input_groups(inputs, label, signal, signal_input, background_input)
    weight_path = Path(out) / WEIGHT_FILE
    report_path = Path(out) / REPORT_FILE
    input_paths = [location.path for group in groups for location in group.locations]
    require_new([weight_path, *report_paths(report_path)], input_paths)
    require_ours(weight_path, 'name="Creator" value="hepmargin"')
    require_ours(report_path, PAGE_MARK)
    if estimator is None:
        estimator = SVC(random_state=seed)
    estimator = clone(estimator).set_params(verbose=False)

    with connected(client) as workers, progress_line("Training", progress) as show:
        show("reading")
        sample = read_sample(groups, RoleColumns(weight, label, event_id), signal, variables, exclude)
        if len(sample.events) > _MANY_EVENTS and estimator.max_support_vectors is None:
            sample.notes.append(
                f"An exact fit to {len(sample.events):,} events takes time quadratic in their number. "
                "With --max-support-vectors 1000 it is linear."
            )
        warn_of(sample.notes)
        make_folder(out)

        show(f"cross-validating in {folds} folds")
        X = as_records(sample.events, sample.titles)
        y = sample.is_signal.astype(int)
        fitter = validation.Tuned(estimator, seed=seed, merit=merit) if tune else estimator
        result = validation.cross_validate(fitter, X, y, sample.weights, folds, sample.ids, seed, client=workers)

        show("fitting all events")
        fitted = workers.call(partial(result.task.fit, fitter))
        tuning = fitted.tuning_ if tune else None
        model: SVC = tuning.estimator if tuning else fitted

        show("writing the report")
        with written_together():
            with atomic_write(weight_path) as draft:
                model.save(draft, sample.variables)
            page = report.from_results({"KernelSVM": result}, report_path, tuning=tuning, notes=sample.notes)
    if not model.converged_ and workers.remote:  # the fit's own warning stayed on the worker
        warn_of(["The fit did not converge. Lower C."])

    verdict = page.figures["models"][0]["verdict"]
    return Trained(
        weights=weight_path,
        report=report_path,
        variables=sample.variables,
        signal_events=int(y.sum()),
        background_events=int(len(y) - y.sum()),
        effective_events=page.figures["models"][0]["effective_events"],
        auc=float(result.auc),
        auc_error=result.auc.error,
        fold_auc=result.fold_auc.tolist(),
        generalised=verdict["generalised"],
        verdict=verdict["text"],
        params=tuning.params if tuning else {},
        support_vectors=len(model.support_vectors_),
        converged=model.converged_,
        notes=[*sample.notes, *model.notes_],
        seconds=time.perf_counter() - began,
        model=model,
    )


def _input_groups(
    inputs: Inputs | None,
    label: str | None,
    signal: object,
    signal_input: Inputs | None,
    background_input: Inputs | None,
) -> list[Files]:
    """The files that have a label, or else those of the signal and those of the background."""
    uses_label = inputs is not None or label is not None or signal is not None
    uses_two_inputs = signal_input is not None or background_input is not None
    if inputs is not None and label is not None and signal is not None and not uses_two_inputs:
        return [Files.of(inputs)]
    if signal_input is not None and background_input is not None and not uses_label:
        return [Files.of(signal_input), Files.of(background_input)]
    raise InputError(
        "Give either inputs with --label and --signal, or --signal-input and --background-input. "
        "Each of the last two takes one input, so put quotes around a glob."
    )
