"""What the classifier and the regressor share: their options, their input and their weight file."""

import copy
import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

import hepmargin._core as core
from hepmargin.errors import HepMarginError, InputError
from hepmargin.io.names import column_names
from hepmargin.runtime.files import PathName, atomic_write
from hepmargin.stats.columns import Floats, Ids, id_column, unmasked
from hepmargin.svm.parameters import from_options, thread_count, to_options
from hepmargin.svm.progress import solver_progress
from hepmargin.svm.ranges import CHECKS_RANGE
from hepmargin.svm.tables import default_names, element_names, named_columns
from hepmargin.svm.weight_file import training_root_version

_LOG = logging.getLogger("hepmargin.svm")
_ARRAY_RULES: dict[str, Any] = {"dtype": np.float64, "order": "C", "ensure_all_finite": False}


@contextmanager
def input_errors() -> Iterator[None]:
    """Turn scikit-learn's complaints about input into hepmargin's, which are ValueErrors too."""
    try:
        yield
    except HepMarginError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from error


class Settings(Protocol):
    """What an estimator says about how it is applied."""

    n_jobs: int | None
    verbose: bool | None
    allow_outside: bool


def evaluate(settings: Settings, model: core.Ensemble, events: Floats, ids: Ids, *, decisions: bool) -> Floats:
    """The responses or the decision values, once the events have passed the range check."""
    with solver_progress("Applying", settings.verbose) as progress:
        results = model.evaluate(events, ids, decisions, thread_count(settings.n_jobs), progress)
    if not CHECKS_RANGE.get():
        return results
    counts = core.RangeCounts.of(model.range_model, events)
    if not settings.allow_outside:
        counts.require_most_inside(model.range_model)
    for sentence in counts.describe(model.range_model):
        _LOG.info(sentence)
    return results


class CoreSample(NamedTuple):
    """Training events, as the core's `train` and `tune_svm` take them."""

    events: Floats
    variables: list[str]
    weights: Floats
    classes: list[str]  # none in regression
    labels: NDArray[np.int32]
    targets: Floats


class KernelMachine(BaseEstimator):
    """Base of SVC and SVR."""

    kernel: str
    gamma: float | ArrayLike | None
    n_jobs: int | None
    verbose: bool | None
    allow_outside: bool
    _file: core.WeightFile

    # With scikit-learn's metadata routing, weights arrive without being asked for.
    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": True}
    __metadata_request__score: ClassVar[dict[str, bool]] = {"sample_weight": True}

    def _balances(self) -> bool:
        raise NotImplementedError

    def _sample(self, X: Any, y: Any, sample_weight: Any) -> CoreSample:
        raise NotImplementedError

    def _options(self) -> dict[str, str]:
        return to_options(vars(self), self._balances())

    def _training_input(self, X: Any, y: Any, sample_weight: Any, **target_rules: Any) -> tuple[Floats, Any, Floats]:
        """Check the input, and record its columns. Until the fit succeeds, the estimator counts as not fitted."""
        self._forget_fit()
        matrix, names = named_columns(X)
        with input_errors():
            events, y = validate_data(self, matrix, unmasked(y), **_ARRAY_RULES, **target_rules)
            if sample_weight is None:
                weights = np.ones(len(events))
            else:
                weights = check_array(
                    unmasked(sample_weight), ensure_2d=False, input_name="sample_weight", **_ARRAY_RULES
                )
        if weights.shape != (len(events),):
            raise InputError(f"sample_weight has shape {weights.shape}, but there are {len(events)} events.")
        if names:
            self.feature_names_in_ = np.array(names, dtype=object)
        return events, y, weights

    def _forget_fit(self) -> None:
        for name in list(vars(self)):
            if name.endswith("_") or name == "_file":
                delattr(self, name)

    def _variables(self) -> list[str]:
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return default_names(self.n_features_in_)

    def _train(self, sample: CoreSample) -> core.Model:
        with solver_progress("Training", self.verbose) as progress:
            fit = core.train(*sample, self._options(), progress)
        self.notes_: list[str] = fit.notes
        self.support_: NDArray[np.int32] = fit.support_events
        for note in self.notes_:
            _LOG.info(note)
        if not fit.model.status.converged:
            warnings.warn(fit.model.status.describe_unconverged(), ConvergenceWarning, stacklevel=3)
        return fit.model

    def _adopt(self, file: core.WeightFile) -> None:
        """Take a weight file's model, and set the fitted attributes from it."""
        self._file = file
        self.support_vectors_: Floats = file.model.support_vectors
        self.converged_: bool = file.model.status.converged
        self.n_iter_: int = max(file.model.status.steps, 1)

    @classmethod
    def _from_file(cls, file: core.WeightFile) -> Self:
        estimator = cls()
        estimator._describe(file)
        estimator._adopt(file)
        return estimator

    def _describe(self, file: core.WeightFile) -> None:
        """Take from a weight file what `fit` takes from the user: the parameters, and the names in the sample."""
        params = from_options(file.options)
        self.set_params(**{name: params[name] for name in self.get_params() if name in params})
        variables = element_names(file.model.variables)
        self.n_features_in_ = len(variables)
        if variables != default_names(len(variables)):
            self.feature_names_in_ = np.array(variables, dtype=object)

    def _events_in(self, X: Any) -> Floats:
        """The model's variables, as a matrix."""
        check_is_fitted(self)
        wanted: list[str] | None = self._variables()
        if not hasattr(self, "feature_names_in_") and not set(self._variables()) <= set(column_names(X) or ()):
            wanted = None  # a model without names takes the columns in their order
        matrix, _ = named_columns(X, wanted, root_version=training_root_version(self._file))
        with input_errors():
            events = check_array(matrix, estimator=self, input_name="X", ensure_min_samples=0, **_ARRAY_RULES)
        if events.shape[1] != self.n_features_in_:
            raise InputError(  # in the words that scikit-learn's checks ask for
                f"X has {events.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return events

    def _evaluate(self, X: Any, *, decisions: bool) -> Floats:
        events = self._events_in(X)
        return evaluate(self, core.Ensemble(self._file), events, id_column(None), decisions=decisions)

    @property
    def feature_importances_(self) -> Floats:
        """Each variable's share of the change in the decision when it alone is shuffled."""
        check_is_fitted(self)
        return np.array(self._file.model.rank_variables(thread_count(self.n_jobs)))

    def compress(self, max_support_vectors: int) -> Self:
        """A copy with at most this many support vectors, fitted to this model's decisions. It needs no events."""
        check_is_fitted(self)
        smaller = copy.copy(self).set_params(max_support_vectors=max_support_vectors)
        vars(smaller).pop("support_", None)
        file = core.WeightFile(self._file.model, smaller._options(), [], [])  # checks the budget
        with solver_progress("Compressing", self.verbose) as progress:
            model = file.model.compress(int(max_support_vectors), thread_count(self.n_jobs), progress)
        smaller._adopt(self._file.with_model(model))
        return smaller

    def _file_to_save(self, variables: Sequence[str] | None = None) -> core.WeightFile:
        check_is_fitted(self)
        if variables is None:
            return self._file
        if self._file.frame:
            raise InputError("A model that was loaded from a file keeps the variables that the file names.")
        if len(variables) != self.n_features_in_:
            raise InputError(f"There are {len(variables)} names, but the model has {self.n_features_in_} variables.")
        return self._file.renamed(list(variables))

    def save(self, path: PathName, variables: Sequence[str] | None = None) -> None:
        """Write the weight file that TMVA::Reader books and `svm.load` reads. Its name must end in .xml.

        The variables are named as the table's columns were, or x0, x1, ..., unless `variables` names them.
        """
        self._file_to_save(variables).write(os.fspath(path))

    def save_class(self, path: PathName, name: str = "KernelSVM") -> None:
        """Write a C++ class `Read<name>` that applies the model without ROOT or hepmargin."""
        source = core.Ensemble(self._file_to_save()).standalone_class(name)
        with atomic_write(path) as scratch:
            scratch.write_text(source, encoding="utf-8")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_file")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    # scikit-learn and joblib copy estimators by pickling. The model travels as the text of its weight file.
    def __getstate__(self) -> dict[str, Any]:
        state = copy.copy(super().__getstate__())
        if "_file" in state:
            state["_file"] = (self._file.xml(), self._file.frame)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_file" in state:
            xml, frame = state["_file"]
            self._file = file = core.WeightFile.parse(xml)
            if not frame:  # the model was fitted here, so `save` may still rename its variables
                self._file = core.WeightFile(file.model, file.options, file.classes, file.targets, file.labels)
