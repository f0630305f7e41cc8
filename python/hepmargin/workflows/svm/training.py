"""From files of events to a weight file and a report."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone

from hepmargin import report, validation
from hepmargin._core import notes_on_sample
from hepmargin._core.stats import count_distinct
from hepmargin.errors import InputError
from hepmargin.io.inputs import Files, Inputs
from hepmargin.io.names import listed
from hepmargin.io.table import warn_of
from hepmargin.report.document import PAGE_MARK, report_paths
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName, atomic_write, make_folder, require_new, require_ours, written_together
from hepmargin.runtime.progress import part_of_work, progress_line
from hepmargin.svm.classification import SVC
from hepmargin.svm.estimator import CoreSample
from hepmargin.svm.k_fold import KFoldSVC
from hepmargin.svm.tables import as_records
from hepmargin.svm.weight_file import read_weight_file
from hepmargin.workflows.svm.events import RoleColumns
from hepmargin.workflows.svm.sample import TrainingSample, read_sample

WEIGHT_FILE = "svm.weights.xml"
REPORT_FILE = "report.html"

_MANY_EVENTS = 200_000
_SHARE_OF_FITS = 0.95  # of the time; the rest is the report


@dataclass(frozen=True)
class Trained:
    """A k-fold model, and the figures of the very scores that it gives to its sample."""

    weights: Path
    report: Path
    variables: list[str]  # as TMVA::Reader::AddVariable takes them
    event_id: str | None  # what the folds go by, if not by the variables
    fold_note: str  # the same in words
    signal_events: int
    background_events: int
    effective_events: dict[str, float]  # Kish's effective sample size of each class
    auc: float
    auc_error: float
    fold_auc: list[float]
    generalised: bool | None
    verdict: str
    params: dict[str, Any]  # those that were tuned: the median over the folds, each of which keeps its own
    support_vectors: int  # of the largest fold
    converged: bool
    notes: list[str]
    seconds: float
    model: KFoldSVC = field(repr=False)

    def __str__(self) -> str:
        lines = [
            f"Trained on {self.signal_events:,} signal and {self.background_events:,} background events "
            f"in {self.seconds:.1f} s, with up to {self.support_vectors:,} support vectors in a fold.",
            f"Variables: {listed(self.variables)}.",
            self.fold_note,
        ]
        signal, background = self.effective_events["signal"], self.effective_events["background"]
        if (round(signal), round(background)) != (self.signal_events, self.background_events):
            lines.insert(1, f"With their weights, the effective sample sizes are {signal:,.0f} and {background:,.0f}.")
        tuned = [f"{name} = {value:.3g}" for name, value in self.params.items() if np.ndim(value) == 0]
        if tuned:
            lines.append(f"Tuned in each fold, with the medians {', '.join(tuned)}.")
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
    """Train an SVM in k folds, and write their models to OUT/svm.weights.xml, and OUT/report.html.

    Give `inputs` with the column `label`, whose value `signal`, or list of values, marks the signal, or else
    `signal_input` and `background_input`.

    `variables`, `weight`, `label` and `event_id` are columns or expressions. By default the
    variables are the columns of numbers, but for `exclude` and those that look like ids, weights or labels. Folds go by
    the input's event number, if it has one and `event_id` is not "none".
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
        fit_notes = _notes_on_fit(estimator, X, y, sample.weights)
        fitter = validation.Tuned(estimator, seed=seed, merit=merit) if tune else estimator
        with part_of_work(0, _SHARE_OF_FITS):
            result = validation.cross_validate(fitter, X, y, sample.weights, folds, sample.ids, seed, client=workers)

        show("writing the report")
        fold_note = _how_folds_go(sample)
        with written_together():
            with atomic_write(weight_path) as draft:
                result.save(draft, sample.variables, event_id=sample.id_name)
            page = report.from_results({"KernelSVM": result}, report_path, notes=[*sample.notes, fold_note])
    model = KFoldSVC(read_weight_file(weight_path))
    if not model.converged_ and workers.remote:  # the fit's own warning stayed on the worker
        warn_of(["The fit did not converge. Lower C."])

    verdict = page.figures["models"][0]["verdict"]
    return Trained(
        weights=weight_path,
        report=report_path,
        variables=sample.variables,
        event_id=sample.id_name,
        fold_note=fold_note,
        signal_events=int(y.sum()),
        background_events=int(len(y) - y.sum()),
        effective_events=page.figures["models"][0]["effective_events"],
        auc=float(result.auc),
        auc_error=result.auc.error,
        fold_auc=result.fold_auc.tolist(),
        generalised=verdict["generalised"],
        verdict=verdict["text"],
        params=_median_params(result) if tune else {},
        support_vectors=max(len(fold.support_vectors_) for fold in model.estimators_),
        converged=model.converged_,
        notes=[*sample.notes, *fit_notes],
        seconds=time.perf_counter() - began,
        model=model,
    )


def _notes_on_fit(estimator: SVC, X: Any, y: Any, weights: Any) -> list[str]:
    """From the whole sample, since a fold's notes and errors number the events in their own way."""
    sample: CoreSample = clone(estimator)._sample(X, y, weights)
    return notes_on_sample(*sample, estimator._options())


def _how_folds_go(sample: TrainingSample) -> str:
    if sample.id_name:
        return (
            f"Folds go by the event id {sample.id_name}, so the model needs it wherever it is applied. "
            "To do without, give --event-id none."
        )
    text = (
        "With no event id, the model knows its events by their variables. A systematic variation changes those, and "
        "would get biased scores: for variations, train with --event-id COLUMN."
    )
    distinct = count_distinct(sample.events)
    if 2 * distinct < len(sample.events):
        text += (
            f" Only {distinct:,} of the events differ in their variables. "
            "If they are different events, give an id, so that the folds can tell them apart."
        )
    return text


def _median_params(result: validation.CrossValidation) -> dict[str, Any]:
    by_fold = [estimator.tuning_.params for estimator in result.estimators]
    return {name: np.median([params[name] for params in by_fold], axis=0).tolist() for name in by_fold[0]}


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
