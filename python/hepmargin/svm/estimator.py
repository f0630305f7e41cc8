"""What the classifier and the regressor share: their options, their input and their weight file."""

import copy
import logging
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

import hepmargin._core as core
from hepmargin.errors import HepMarginError, InputError
from hepmargin.runtime.files import PathName, atomic_write
from hepmargin.stats.columns import Floats, unmasked
from hepmargin.svm.columns import element_names, named_columns
from hepmargin.svm.progress import solver_progress

# The parameters that go to the core as they are, with the type that they come back as from a weight file.
_PLAIN_OPTIONS: dict[str, tuple[str, type]] = {
    "C": ("C", float),
    "degree": ("Order", int),
    "coef0": ("Theta", float),
    "epsilon": ("Epsilon", float),
    "tol": ("Tol", float),
    "scale": ("Scale", bool),
    "missing": ("Missing", float),
    "negative_weights": ("NegWeights", str),
    "max_iter": ("MaxIter", int),
    "redact": ("Redact", bool),
    "max_support_vectors": ("MaxSupportVectors", int),
    "random_state": ("Seed", int),
}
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


def _parsed(text: str, kind: type) -> Any:
    if text == "None":
        return None
    return text == "True" if kind is bool else text.lower() if kind is str else kind(text)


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
    _file: core.WeightFile

    def _balances(self) -> bool:
        raise NotImplementedError

    def _sample(self, X: Any, y: Any, sample_weight: Any) -> CoreSample:
        raise NotImplementedError

    def _options(self) -> dict[str, str]:
        """The parameters as the core's options, which it checks."""
        options = {name: str(getattr(self, name)) for name in _PLAIN_OPTIONS if hasattr(self, name)}
        if options["random_state"] == "None":
            del options["random_state"]
        if options["missing"] == "nan":
            options["missing"] = "None"
        options |= {"kernel": str(self.kernel), "Balance": str(self._balances()), "Threads": str(self._threads())}
        if np.ndim(self.gamma) == 0:  # type: ignore[arg-type]
            return options | {"gamma": str(self.gamma)}
        if "multigauss" not in options["kernel"].lower():
            raise InputError(f"gamma has a value per variable, which needs kernel='multigauss', not {self.kernel!r}.")
        return options | {"GammaList": ",".join(map(str, np.ravel(self.gamma)))}  # type: ignore[arg-type]

    def _threads(self) -> int:
        if self.n_jobs is None:
            return 0
        if not isinstance(self.n_jobs, int | np.integer) or self.n_jobs == 0 or self.n_jobs > 1024:
            raise InputError(f"n_jobs={self.n_jobs!r} cannot be used. Give 1 to 1024 threads, or -1 or None for all.")
        return self.n_jobs if self.n_jobs > 0 else max(core.allowed_threads() + 1 + self.n_jobs, 1)

    def _training_input(self, X: Any, y: Any, sample_weight: Any, **target_rules: Any) -> tuple[Floats, Any, Floats]:
        """Check the input, and record its columns. Until the fit succeeds, the estimator counts as not fitted."""
        for name in [name for name in vars(self) if name.endswith("_") or name == "_file"]:
            delattr(self, name)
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

    def _variables(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", [f"x{k}" for k in range(self.n_features_in_)]))

    def _train(self, sample: CoreSample) -> core.Model:
        with solver_progress("Training", self.verbose) as progress:
            fit = core.train(*sample, self._options(), progress)
        self.notes_: list[str] = fit.notes
        self.support_: NDArray[np.int32] = fit.support_events
        for note in self.notes_:
            logging.getLogger("hepmargin.svm").info(note)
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
        options = file.options
        estimator = cls()
        for name, (option, kind) in _PLAIN_OPTIONS.items():
            if hasattr(estimator, name):
                setattr(estimator, name, _parsed(options[option], kind))
        listed = options["Kernel"].lower() in ("sum", "prod")
        estimator.kernel = options["KernelList" if listed else "Kernel"].lower()
        estimator.gamma = _parsed(options["Gamma"], float)
        if options["GammaList"] != "None" and "multigauss" in estimator.kernel:
            estimator.gamma = [float(gamma) for gamma in options["GammaList"].split(",")]
        variables = element_names(file.model.variables)
        estimator.n_features_in_ = len(variables)
        if variables != estimator._variables():
            estimator.feature_names_in_ = np.array(variables, dtype=object)
        estimator._adopt(file)
        return estimator

    def _evaluate(self, X: Any, *, decisions: bool) -> Floats:
        check_is_fitted(self)
        matrix, _ = named_columns(X, self._variables() if hasattr(self, "feature_names_in_") else None)
        with input_errors():
            events = check_array(matrix, estimator=self, input_name="X", ensure_min_samples=0, **_ARRAY_RULES)
        if events.shape[1] != self.n_features_in_:
            name, count = type(self).__name__, self.n_features_in_
            raise InputError(f"X has {events.shape[1]} features, but {name} is expecting {count} features as input.")
        with solver_progress("Applying", self.verbose) as progress:
            return self._file.model.evaluate(events, decisions, self._threads(), progress)

    @property
    def feature_importances_(self) -> Floats:
        """Each variable's share of the change in the decision when it alone is shuffled."""
        check_is_fitted(self)
        return np.array(self._file.model.rank_variables(self._threads()))

    def compress(self, max_support_vectors: int) -> Self:
        """A copy with at most this many support vectors, fitted to this model's decisions. It needs no events."""
        check_is_fitted(self)
        smaller = copy.copy(self).set_params(max_support_vectors=max_support_vectors)
        vars(smaller).pop("support_", None)
        file = core.WeightFile(self._file.model, smaller._options(), [], [])  # checks the budget
        with solver_progress("Compressing", self.verbose) as progress:
            model = file.model.compress(int(max_support_vectors), self._threads(), progress)
        smaller._adopt(self._file.with_model(model))
        return smaller

    def _named_file(self, variables: Sequence[str] | None) -> core.WeightFile:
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
        self._named_file(variables).write(os.fspath(path))

    def save_class(self, path: PathName, name: str = "KernelSVM") -> None:
        """Write a C++ class `Read<name>` that applies the model without ROOT or hepmargin."""
        source = self._named_file(None).model.standalone_class(name)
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
            file = core.WeightFile.parse(xml)
            self._file = core.WeightFile(file.model, file.options, file.classes, file.targets, file.labels, frame)
