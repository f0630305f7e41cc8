"""A labelled sample, and how an estimator is fitted to each of its splits and asked for scores."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import is_regressor
from sklearn.utils import _safe_indexing
from sklearn.utils.parallel import Parallel, delayed

from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.runtime.cluster import Workers
from hepmargin.runtime.progress import part_of_work, report_done
from hepmargin.stats.columns import Floats, column, encode_labels, one_dimensional, weight_column
from hepmargin.stats.labels import signal_index, unknown_signal
from hepmargin.svm.ranges import no_range_check
from hepmargin.svm.tables import as_records, named_columns
from hepmargin.validation.estimators import require_estimator, score_events, signal_of, with_signal
from hepmargin.validation.fitting import Fitter
from hepmargin.validation.identity import as_numbers, names_of, take_ids, with_columns

type Rows = NDArray[np.uint64]


class SplitFit(NamedTuple):
    """The outcome of fitting one split. The scores have a column for each output."""

    model: Any  # None unless it is kept
    test_scores: Floats
    train_scores: Floats  # of the events that `Splits.revisited` names, if they were asked for


class _Job(NamedTuple):
    estimator: Any
    train: Rows
    test: Rows
    train_to_score: Rows


def as_table(X: Any) -> Any:
    """Something whose rows can be picked. Named columns without a shape, as uproot gives them, become records."""
    if hasattr(X, "shape"):
        return X
    matrix, names = named_columns(X)
    return as_records(matrix, names) if names else np.asarray(X)


def scores_by_split(fits: Sequence[SplitFit], output: int) -> list[list[float]]:
    """The test scores of one output, as the core takes them."""
    return [fit.test_scores[:, output].tolist() for fit in fits]


class Task:
    """A sample to classify or to regress.

    An estimator's scores have one output for a target or for two classes, and otherwise one for each class.

    Attributes:
        signal: The label that the user gave as the signal's, if any.
        weights, ids: Empty if none were given.
        id_name: What a saved model calls the id.
        classes: Each event's class as a number, by which folds are stratified. In regression all are 0.
        outputs: The class that each output is the score of. Of two classes it is the signal.
        labels: Each output's name.
        truths: For each output, the target, or else 1 for its class and 0 for the rest.
    """

    def __init__(
        self,
        estimator: Any,
        X: Any,
        y: ArrayLike,
        weights: ArrayLike | None,
        event_id: str | ArrayLike | None,
        signal: object,
    ) -> None:
        require_estimator(estimator)
        X, self.ids, self.id_name = take_ids(X, event_id)
        self.X = as_table(X)
        self.y = one_dimensional(y, "labels")
        self.weights = weight_column(weights)
        self._check_lengths()

        self.regression: bool = is_regressor(estimator)
        self.signal = signal_of(estimator) if signal is None else signal
        self._unknown_signal: InputError | None = None
        if self.regression:
            self.classes = np.zeros(len(self.y))
            self.outputs = [0]
            self.labels = [""]
            self.truths = [column(self.y, "targets")]
        else:
            names, self.classes = encode_labels(self.y)
            _check_classes(names)
            self.outputs = list(range(len(names)))
            if len(names) == 2:
                self.outputs = [self._find_signal(names)]
            self.labels = [str(names[output]) for output in self.outputs]
            self.truths = [(self.classes == output).astype(np.float64) for output in self.outputs]
        for truth in self.truths:  # refuses bad weights and targets before any time goes into fitting
            self.merit()(truth, np.zeros(len(truth)), self.weights)
        columns: dict[str, NDArray[Any]] = {"sample_weight": self.weights, "event_id": self.ids}
        self._fitter = Fitter(estimator, {name: values for name, values in columns.items() if len(values)})

    def _find_signal(self, names: NDArray[Any]) -> int:
        """The AUC is the same whichever class is the signal, so not knowing is an error only in `require_signal`."""
        index = signal_index(names, self.signal)
        if index is None:
            self._unknown_signal = unknown_signal(names, "the SVC, or beside the estimator")
            return 1
        return index

    def require_signal(self) -> None:
        if self._unknown_signal:
            raise self._unknown_signal

    def _check_lengths(self) -> None:
        events = len(self.y)
        if events == 0:
            raise InputError("The sample is empty: there are no events.")
        rows = self.X.shape[0] if self.X.shape else 0
        if rows != events:
            raise InputError(f"There are {rows} rows of X for {events} labels. Give one per event.")
        if len(self.weights) not in (0, events):
            raise InputError(f"There are {len(self.weights)} weights for {events} labels. Give one per event.")

    @property
    def weights_or_none(self) -> Floats | None:
        return self.weights if len(self.weights) else None

    @property
    def weights_or_ones(self) -> Floats:
        return self.weights if len(self.weights) else np.ones(len(self.y))

    def variables_in(self, X: Any) -> Any:
        """Of another table, the columns that this sample has. If it lacks one, it is left to the estimator."""
        wanted, names = names_of(self.X), names_of(X)
        if wanted and names and names != wanted and set(wanted) <= set(names):
            X = with_columns(X, wanted)
        return as_table(X)

    def variables_to_compare(self) -> Floats:
        """Numbers by which events are known if they have no ids. With ids, there are no columns."""
        return np.empty((len(self.y), 0)) if len(self.ids) else as_numbers(self.X)

    def merit(self, name: str | None = None) -> core.Merit:
        """The figure of merit with this name. By default it is AUC, or RMSE in regression."""
        default = "RMSE" if self.regression else "AUC"
        merit = core.Merit(str(name or default))
        if merit.is_regression != self.regression:
            kind = "regressor. Give RMSE." if self.regression else "classifier. Give AUC or AMS."
            raise InputError(f"The figure of merit {merit.name} does not suit a {kind}")
        if merit.name != "AUC":
            self.require_signal()
        return merit

    def fit(self, estimator: Any, rows: Rows | None = None) -> Any:
        """A copy of the estimator, fitted to these rows or to all."""
        chosen = slice(None) if rows is None else rows.astype(np.intp)
        estimator = with_signal(estimator, self.signal)
        return self._fitter.fit(estimator, _safe_indexing(self.X, chosen), self.y[chosen], chosen)

    def score(self, model: Any, rows: Rows) -> Floats:
        if not len(rows):
            return np.empty((0, len(self.truths)))
        with no_range_check():
            return score_events(model, _safe_indexing(self.X, rows.astype(np.intp)), self.outputs)

    def fit_splits(
        self,
        estimators: Sequence[Any],
        splits: core.Splits,
        n_jobs: int | None,
        workers: Workers,
        *,
        score_training: bool = False,
        keep_models: bool = False,
    ) -> Iterator[Sequence[SplitFit]]:
        """For each estimator in turn, its fit to each split."""

        def jobs() -> Iterator[_Job]:
            for estimator in estimators:
                for index in range(len(splits)):
                    train, test = splits.at(index)
                    train_to_score = splits.revisited(index) if score_training else np.empty(0, np.uint64)
                    yield _Job(estimator, train, test, train_to_score)

        work = partial(self._fit_split, keep_models)
        total = len(estimators) * len(splits)

        def in_turn() -> Iterator[SplitFit]:
            for number, job in enumerate(jobs()):
                with part_of_work(number / total, (number + 1) / total):
                    fit = work(job)
                yield fit

        if workers.remote:
            fits: Iterator[SplitFit] = workers.map(work, jobs())
        elif n_jobs is None:
            fits = in_turn()
        else:
            fits = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(work)(job) for job in jobs())
        yield from batched(_reporting(fits, total), len(splits))

    def _fit_split(self, keep_model: bool, job: _Job) -> SplitFit:
        model = self.fit(job.estimator, job.train)
        test_scores = self.score(model, job.test)
        train_scores = self.score(model, job.train_to_score)
        return SplitFit(model if keep_model else None, test_scores, train_scores)


def _reporting(fits: Iterable[SplitFit], total: int) -> Iterator[SplitFit]:
    for finished, fit in enumerate(fits, start=1):
        report_done(finished / total)
        yield fit


def _check_classes(labels: NDArray[Any]) -> None:
    if len(labels) < 2:
        raise InputError(f"Every event has the label {labels[0]}. Give both signal and background.")
    if labels.dtype.kind == "f" and len(labels) > 2 and np.any(labels != np.floor(labels)):
        raise InputError("The labels are continuous, but the estimator is a classifier. Give a regressor.")
