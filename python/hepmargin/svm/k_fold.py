"""The model that cross-validation gives: each event is scored by a fold that did not train on it."""

import copy
import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import hepmargin._core as core
from hepmargin.runtime.files import PathName, atomic_write
from hepmargin.runtime.progress import part_of_work, progress_line
from hepmargin.stats.columns import Floats
from hepmargin.svm.classification import SVC
from hepmargin.svm.estimator import KernelMachine, evaluate
from hepmargin.svm.event_ids import ids_for
from hepmargin.svm.regression import SVR


class KFoldModel[Fold: KernelMachine]:
    """Base of KFoldSVC and KFoldSVR, which `svm.load` returns for a k-fold weight file.

    If the folds go by an event id, every method needs it: as a column of the table, or as `event_id`, which holds the
    ids or names their column.

    Attributes:
        estimators_: Each fold's model. One of them alone is biased on most of the sample.
        event_id: The name of the id, or None if events are known by their variables.
        average: Whether an event that was not in the sample gets the average of all folds.
        allow_outside, n_jobs, verbose: As in SVC.
    """

    _fold_type: type[Fold]

    def __init__(self, ensemble: core.Ensemble) -> None:
        self.estimators_ = [self._fold_type._from_file(file) for file in ensemble.folds]
        self._ensemble = ensemble
        self.event_id = ensemble.id_name or None
        self.allow_outside = self._first.allow_outside
        self.n_jobs = self._first.n_jobs
        self.verbose: bool | None = None

    @property
    def _first(self) -> Fold:
        return self.estimators_[0]

    @property
    def average(self) -> bool:
        return self._ensemble.averages_new

    @average.setter
    def average(self, average: bool) -> None:
        self._ensemble = self._ensemble.with_average(bool(average))

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return self._first.feature_names_in_

    @property
    def n_features_in_(self) -> int:
        return self._first.n_features_in_

    @property
    def converged_(self) -> bool:
        return all(fold.converged_ for fold in self.estimators_)

    @property
    def feature_importances_(self) -> Floats:
        """The mean over the folds."""
        return np.mean([fold.feature_importances_ for fold in self.estimators_], axis=0)

    def _evaluate(self, X: Any, event_id: str | ArrayLike | None, *, decisions: bool) -> Floats:
        events = self._first._events_in(X)
        ids = ids_for(X, event_id, self.event_id)
        return evaluate(self, self._ensemble, events, ids, decisions=decisions)

    def compress(self, max_support_vectors: int) -> Self:
        """A copy in which each fold has at most this many support vectors."""
        files = []
        count = len(self.estimators_)
        with progress_line("Compressing", self.verbose):
            for number, fold in enumerate(self.estimators_):
                with part_of_work(number / count, (number + 1) / count):
                    files.append(copy.copy(fold).set_params(n_jobs=self.n_jobs).compress(max_support_vectors)._file)
        return _rebuilt(type(self), self._ensemble.with_folds(files), self._settings())

    def save(self, path: PathName) -> None:
        """Write all folds as one weight file, for TMVA::Reader and every other route. Its name must end in .xml."""
        self._ensemble.write(os.fspath(path))

    def save_class(self, path: PathName, name: str = "KernelSVM") -> None:
        """Write a C++ class `Read<name>` that applies the model without ROOT or hepmargin."""
        with atomic_write(path) as scratch:
            scratch.write_text(self._ensemble.standalone_class(name), encoding="utf-8")

    def _settings(self) -> dict[str, Any]:
        return {"allow_outside": self.allow_outside, "n_jobs": self.n_jobs, "verbose": self.verbose}

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self), self._ensemble, self._settings())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.estimators_)} folds, event_id={self.event_id!r}>"


def _rebuilt[Model: KFoldModel[Any]](kind: type[Model], ensemble: core.Ensemble, settings: dict[str, Any]) -> Model:
    model = kind(ensemble)
    vars(model).update(settings)
    return model


class KFoldSVC(KFoldModel[SVC]):
    """The folds of a cross-validated SVC."""

    _fold_type = SVC

    @property
    def classes_(self) -> NDArray[Any]:
        return self._first.classes_

    def predict_proba(self, X: Any, event_id: str | ArrayLike | None = None) -> Floats:
        """The probability of each of `classes_`. The signal's is TMVA's response."""
        return self._first._probabilities(self._evaluate(X, event_id, decisions=False))

    def decision_function(self, X: Any, event_id: str | ArrayLike | None = None) -> Floats:
        """As in SVC. Each fold has its own scale, so cut on the probability."""
        if len(self.classes_) > 2:
            return np.log(self.predict_proba(X, event_id))
        decisions = self._evaluate(X, event_id, decisions=True)[:, 0]
        return -decisions if self._first._is_reversed else decisions

    def predict(self, X: Any, event_id: str | ArrayLike | None = None) -> NDArray[Any]:
        """Each event's most probable label."""
        return self.classes_[self.predict_proba(X, event_id).argmax(axis=1)]


class KFoldSVR(KFoldModel[SVR]):
    """The folds of a cross-validated SVR."""

    _fold_type = SVR

    def predict(self, X: Any, event_id: str | ArrayLike | None = None) -> Floats:
        """Each event's target, or a column for each of several."""
        responses = self._evaluate(X, event_id, decisions=False)
        return responses[:, 0] if responses.shape[1] == 1 else responses
