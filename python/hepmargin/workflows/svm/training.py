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
from hepmargin.io.tables import warn_of
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName, make_folder, require_new
from hepmargin.runtime.progress import progress_line
from hepmargin.svm.classification import SVC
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
        tuned = [f"{name} = {value:.3g}" for name, value in self.params.items() if np.ndim(value) == 0]
        lines = [
            f"Trained on {self.signal_events:,} signal and {self.background_events:,} background events "
            f"in {self.seconds:.1f} s, keeping {self.support_vectors:,} support vectors.",
            f"Variables: {listed(self.variables)}.",
            *[f"Tuned: {', '.join(tuned)}."] * bool(tuned),
            f"AUC = {self.auc:.4f} ± {self.auc_error:.4f} over {len(self.fold_auc)} folds. {self.verdict}",
            f"The weight file is {self.weights}, and the report is {self.report}.",
        ]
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

    Give `inputs` with the column `label`, whose value `signal` marks the signal, or else `signal_input` and
    `background_input`. `variables`, `weight`, `label` and `event_id` are columns or expressions. By default the
    variables are the columns of numbers, but for `exclude` and those that look like ids, weights or labels.
    """
    began = time.perf_counter()
    given = [one is not None for one in (inputs, label, signal, signal_input, background_input)]
    if given not in ([True] * 3 + [False] * 2, [False] * 3 + [True] * 2):
        raise InputError(
            "Give either inputs with --label and --signal, or --signal-input and --background-input. "
            "Each of the last two takes one input, so put quotes around a glob."
        )
    groups = [Files.of(one) for one in (inputs, signal_input, background_input) if one is not None]
    paths = Path(out) / WEIGHT_FILE, Path(out) / REPORT_FILE
    require_new([*paths, paths[1].with_suffix(".json")], [one.path for group in groups for one in group.locations])
    chosen = clone(SVC(random_state=seed) if estimator is None else estimator).set_params(verbose=False)

    with connected(client) as workers, progress_line("Training", progress) as show:
        show("reading")
        sample = read_sample(groups, label, signal, variables, exclude, weight, event_id)
        if len(sample.events) > _MANY_EVENTS and chosen.max_support_vectors is None:
            sample.notes.append(
                f"An exact fit to {len(sample.events):,} events takes time quadratic in their number. "
                "With --max-support-vectors 1000 it is linear."
            )
        warn_of(sample.notes)
        make_folder(out)
        X = np.rec.fromarrays(sample.events.T, dtype=[(title, np.float64) for title in sample.titles])
        y = sample.is_signal.astype(int)
        fitter = validation.Tuned(chosen, seed=seed, merit=merit) if tune else chosen
        show(f"cross-validating in {folds} folds")
        result = validation.cross_validate(fitter, X, y, sample.weights, folds, sample.ids, seed, client=workers)
        show("fitting all events")
        fitted = workers.call(partial(result.task.fit, fitter))
        tuning = fitted.tuning_ if tune else None
        model: SVC = tuning.estimator if tuning else fitted
        show("writing the report")
        model.save(paths[0], sample.variables)
        page = report.from_results({"KernelSVM": result}, paths[1], tuning=tuning, notes=sample.notes)
    if not model.converged_ and workers.remote:
        warn_of(["The fit did not converge. Lower C."])

    verdict = page.figures["models"][0]["verdict"]
    return Trained(
        *paths,
        variables=sample.variables,
        signal_events=int(y.sum()),
        background_events=int(len(y) - y.sum()),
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
