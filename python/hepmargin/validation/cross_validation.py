"""Cross-validation."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import _safe_indexing

from hepmargin import stats
from hepmargin._core import Ensemble
from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.runtime.cluster import Client, connected
from hepmargin.runtime.files import PathName
from hepmargin.runtime.progress import progress_line
from hepmargin.stats.columns import Floats, Integers
from hepmargin.svm.event_ids import ids_for
from hepmargin.validation.estimators import fitted_svm, score_events, verbosity
from hepmargin.validation.folds import Folds, LeavePOut, make_splits
from hepmargin.validation.identity import as_numbers
from hepmargin.validation.task import Task, scores_by_split


@dataclass(frozen=True)
class CrossValidation:
    """Every fold, their mean and their spread. There is no best fold: picking one is picking a fluctuation.

    With more than two classes, scores have a column per class and figures are means over each class against the rest.
    """

    _scores: Floats
    _train_scores: Floats
    fold: Integers  # the first fold that held the event out, or -1
    merit_name: str  # AUC, or RMSE for a regressor
    merit: stats.Estimate  # over all folds
    fold_merit: Floats  # NaN for a fold that lacks a class
    spread: float  # the standard deviation over folds
    pooled: stats.Estimate  # of all scores together, as if they came from one model
    estimators: list[Any] = field(repr=False)  # one per fold; leave-p-out keeps none
    task: Task = field(repr=False)
    _held_out_by: NDArray[np.int32] = field(repr=False)  # for each event in turn, the fold of each repeat

    @property
    def scores(self) -> Floats:
        """Each event's probability of signal, out of fold. It is NaN for an event that was never held out."""
        self.task.require_signal()
        return self._scores

    @property
    def train_scores(self) -> Floats:
        """The same from one of the models that trained on the event."""
        self.task.require_signal()
        return self._train_scores

    def _require_merit(self, name: str) -> None:
        if self.merit_name != name:
            raise AttributeError(f"This cross-validation measures {self.merit_name}, not {name}.")

    @property
    def auc(self) -> stats.Estimate:
        self._require_merit("AUC")
        return self.merit

    @property
    def fold_auc(self) -> Floats:
        self._require_merit("AUC")
        return self.fold_merit

    @property
    def rmse(self) -> stats.Estimate:
        self._require_merit("RMSE")
        return self.merit

    def output(self, output: int) -> tuple[Floats, Floats, Floats]:
        """The truth, the training scores and the out-of-fold scores for one class against the rest."""

        def column_of(scores: Floats) -> Floats:
            return scores.reshape(len(scores), -1)[:, output].copy()

        return self.task.truths[output], column_of(self.train_scores), column_of(self.scores)

    def significance(self, merit: str = "AMS", output: int = 0) -> stats.Selection:
        """The AMS, or "Significance" for s/√(s+b), with each fold's cut chosen on the other folds."""
        truth, _, scores = self.output(output)
        if np.any(self.fold < 0):
            raise InputError("A hold-out has no other folds to choose the cut on. Use k folds.")
        return stats.out_of_fold_cut(truth, scores, self.fold, self.task.weights_or_none, self.task.merit(merit).name)

    def verdict(self, confidence: float = 0.95, output: int = 0) -> stats.Verdict:
        """Test the training scores against the out-of-fold ones."""
        found = core.test_generalisation(*self.output(output), self.task.weights, confidence, self.task.regression)
        return stats.Verdict.of(found, confidence)

    def apply(self, X: Any, event_id: str | ArrayLike | None = None, *, average: bool = False) -> Floats:
        """Score each event with one fold, and never with one that trained on it. With repeats, one fold of each.

        If the folds go by ids, X must have their column, or else `event_id` holds them or names another. With
        `average`, an event that was not in the sample gets the average of all folds.
        """
        choice = self._fold_choice(self.task.id_name, average)
        self.task.require_signal()
        ids = ids_for(X, event_id, self.task.id_name if len(self.task.ids) else None)
        X = self.task.variables_in(X)
        events = X.shape[0]
        variables = np.empty((events, 0)) if len(self.task.ids) else as_numbers(X)
        sums = np.zeros((events, len(self.task.outputs)))
        counts = np.zeros((events, 1))
        for model, chosen in zip(self.estimators, choice.events_of_models(variables, ids), strict=True):
            rows = chosen.astype(np.intp)
            if len(rows):
                sums[rows] += score_events(model, _safe_indexing(X, rows), self.task.outputs)
                counts[rows] += 1
        return _squeezed(sums / counts)

    def save(
        self,
        path: PathName,
        variables: Sequence[str] | None = None,
        *,
        event_id: str | None = None,
        average: bool = False,
    ) -> None:
        """Write the folds of a cross-validated SVC or SVR as one weight file, which scores events as `apply` does.

        `variables` is as in `SVC.save`. `event_id` is the name under which every route looks for the id. By default it
        is that of the column or Series that the ids came from, or else "event_id".
        """
        if len(self.estimators) == 1:
            raise InputError("The one model of a hold-out is biased on the events that it trained on. Use k folds.")
        if event_id is not None and not (isinstance(event_id, str) and event_id and len(self.task.ids)):
            raise InputError("Here event_id is the name of the ids that were given to cross_validate.")
        folds = [fitted_svm(estimator)._file_to_save(variables) for estimator in self.estimators]
        choice = self._fold_choice(event_id or self.task.id_name, average, as_svm_input=True)
        Ensemble(folds, choice).write(os.fspath(path))

    def _fold_choice(self, id_name: str, average: bool, *, as_svm_input: bool = False) -> core.FoldChoice:
        """A weight file knows the number of variables even if it goes by ids."""
        if not self.estimators:
            raise InputError("Leave-p-out keeps no models to apply. Use k folds.")
        variables = as_numbers(self.task.X) if as_svm_input else self.task.variables_to_compare()
        choice = core.FoldChoice(variables, self.task.ids, id_name, self._held_out_by, len(self.estimators))
        choice.averages_new = bool(average)
        return choice

    def __str__(self) -> str:
        text = f"{self.merit_name} = {self.merit:.4f} ± {self.merit.error:.4f}"
        if np.isfinite(self.spread):
            text += f" over {len(self.fold_merit)} folds (spread {self.spread:.4f})"
        return text


def _squeezed(scores: Floats) -> Floats:
    return scores[:, 0] if scores.shape[1] == 1 else scores


def _mean(estimates: list[core.Estimate]) -> stats.Estimate:
    value, error = np.mean([(estimate.value, estimate.error) for estimate in estimates], axis=0).tolist()
    return stats.Estimate(value, error)


def cross_validate(
    estimator: Any,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    folds: Folds = 5,
    event_id: str | ArrayLike | None = None,
    seed: int = 0,
    *,
    signal: object = None,
    n_jobs: int | None = None,
    client: Client = None,
) -> CrossValidation:
    """Fit a copy of the estimator to each fold's training events, and score the events that it did not see.

    `folds` is a number, a `KFold`, `HoldOut` or `LeavePOut`, scikit-learn's k-fold splitters, or each event's own
    fold. With `event_id`, an event's fold depends on its id alone. It holds the ids, or names a column of X, which is
    then no variable. Otherwise folds are stratified and come from `seed`, and equal events share one.
    `signal` is the signal's label, where neither the labels nor the estimator tell. `client` names a Dask cluster to
    fit the folds on.
    """
    task = Task(estimator, X, y, sample_weight, event_id, signal)
    splits = make_splits(folds, task, seed)
    keep_models = not isinstance(folds, LeavePOut)
    with connected(client) as workers, progress_line("Cross-validating", verbosity(estimator)):
        [fits] = task.fit_splits([estimator], splits, n_jobs, workers, score_training=True, keep_models=keep_models)

    train_scores = np.full((len(task.y), len(task.truths)), np.nan)
    for index, fit in enumerate(fits):
        train_scores[splits.revisited(index)] = fit.train_scores
    merit = task.merit()
    outputs = [
        core.summarise(truth, task.weights, splits, scores_by_split(fits, output), merit)
        for output, truth in enumerate(task.truths)
    ]
    return CrossValidation(
        _scores=_squeezed(np.column_stack([output.score for output in outputs])),
        fold=outputs[0].fold.astype(np.int64),
        _train_scores=_squeezed(train_scores),
        merit_name=merit.name,
        merit=_mean([output.merit for output in outputs]),
        fold_merit=np.mean([[fold.value for fold in output.fold_merit] for output in outputs], axis=0),
        spread=float(np.mean([output.spread for output in outputs])),
        pooled=_mean([output.pooled for output in outputs]),
        estimators=[fit.model for fit in fits] if keep_models else [],
        task=task,
        _held_out_by=splits.held_out_by() if keep_models else np.empty(0, np.int32),
    )
