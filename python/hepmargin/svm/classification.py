"""The classifier."""

import json
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

import hepmargin._core as core
from hepmargin.errors import InputError, ModelFileError
from hepmargin.stats.columns import Floats, column
from hepmargin.stats.labels import signal_index, unknown_signal
from hepmargin.svm.estimator import CoreSample, KernelMachine, input_errors


class SVC(ClassifierMixin, KernelMachine):
    """A support vector classifier for two or more classes.

    With `scale=False` and `class_weight=None` it solves libsvm's problem, and the fitted attributes mean what those of
    scikit-learn's SVC do. `support_vectors_` is always in the units of the input.

    Args:
        kernel: "linear", "rbf", "multigauss", "poly" for (x·y + coef0)^degree, or such as "rbf*poly+multigauss".
        C: The cost of an event inside the margin.
        gamma: The width of the Gaussians; one per variable for "multigauss". None is 1 / number of variables.
        tol: libsvm's stopping rule.
        scale: Whether to standardise each variable.
        class_weight: "balanced" gives each class the same total cost, with a mean of C per event. With None an event
            costs C times its weight, and a dict multiplies that by a factor for each label.
        redact: Whether to set aside events far from the boundary, and check them afterwards.
        max_support_vectors: A budget on the model's size.
        n_jobs: The number of threads; None is all allowed cores. The result does not depend on it.
        missing: The value that, like NaN, means "not measured". Other placeholders, such as −99, are found. None
            leaves only NaN.
        negative_weights: "cancel" against the nearest events of the same class, or "ignore".
        max_iter: The solver's limit, in steps per event.
        verbose: Whether to show progress. None shows it after two seconds on a terminal, and every 30 in a log.
        signal: Of two labels, the one that a saved model gives the probability of, and that figures call signal. It
            is not needed for numbers, of which the greater is, or for names such as "Signal" and "bkg".
        allow_outside: Whether to score 100 events or more even if most lie outside the range of the training.
    """

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float | ArrayLike | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        tol: float = 1e-3,
        scale: bool = True,
        class_weight: str | Mapping[Any, float] | None = "balanced",
        redact: bool = False,
        max_support_vectors: int | None = None,
        n_jobs: int | None = None,
        missing: float | None = -999.0,
        negative_weights: str = "cancel",
        max_iter: int | None = None,
        random_state: int | None = 0,
        verbose: bool | None = None,
        signal: object = None,
        allow_outside: bool = False,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.scale = scale
        self.class_weight = class_weight
        self.redact = redact
        self.max_support_vectors = max_support_vectors
        self.n_jobs = n_jobs
        self.missing = missing
        self.negative_weights = negative_weights
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose
        self.signal = signal
        self.allow_outside = allow_outside

    def _balances(self) -> bool:
        if self.class_weight is None or isinstance(self.class_weight, Mapping):
            return False
        if self.class_weight != "balanced":
            raise InputError(f"class_weight={self.class_weight!r} cannot be used. Give 'balanced', None or a dict.")
        return True

    def _sample(self, X: Any, y: Any, sample_weight: Any) -> CoreSample:
        events, y, weights = self._training_input(X, y, sample_weight)
        with input_errors():
            check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        classes = self.classes_.tolist()
        if isinstance(self.class_weight, Mapping):
            if unknown := set(self.class_weight) - set(classes):
                raise InputError(f"class_weight names {unknown.pop()!r}, but the classes are {classes}.")
            factors = column([self.class_weight.get(label, 1) for label in classes], "class weights")
            weights = weights * factors[labels]
        self._signal_index = self._find_signal()
        if self._is_reversed:
            labels = 1 - labels
        names = [str(label) for label in self._in_core_order(self.classes_)]
        return CoreSample(events, self._variables(), weights, names, labels.astype(np.int32), np.empty((0, 0)))

    def _find_signal(self) -> int | None:
        """Its place in `classes_`, if there are two classes and it is known."""
        if len(self.classes_) != 2:
            return None
        if self.classes_.tolist() == [0, 1] and self.signal not in (None, 0, 1):
            return None  # one of scikit-learn's ensembles has numbered the labels, and only it knows how
        return signal_index(self.classes_, self.signal)

    @property
    def _is_reversed(self) -> bool:
        """scikit-learn needs `classes_` sorted, but the core's second class is the signal."""
        return self._signal_index == 0

    def _in_core_order(self, by_class: NDArray[Any]) -> NDArray[Any]:
        return by_class[::-1] if self._is_reversed else by_class

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on an array of shape (events, variables), or on a table with named columns."""
        sample = self._sample(X, y, sample_weight)
        labels = json.dumps(self._in_core_order(self.classes_).tolist(), default=str)
        model = self._train(sample)
        self._adopt(core.WeightFile(model, self._options(), classes=sample.classes, targets=[], labels=labels))
        return self

    def _adopt(self, file: core.WeightFile) -> None:
        """The attributes have libsvm's layout, as in scikit-learn. There is a machine for each pair of classes."""
        super()._adopt(file)
        n_classes = len(file.classes)
        class_of_vector = file.model.support_classes
        machines = file.model.machines
        self.n_support_ = np.bincount(class_of_vector, minlength=n_classes).astype(np.int32)
        sign = 1 if n_classes == 2 else -1  # with more than two classes, the first of a pair is the positive one
        self.intercept_ = sign * np.array([machine.intercept for machine in machines])
        # A support vector's column has a row for each class but its own.
        self.dual_coef_ = np.zeros((n_classes - 1, len(class_of_vector)))
        for (first, second), machine in zip(combinations(range(n_classes), 2), machines, strict=True):
            rows = np.where(class_of_vector[machine.support] == first, second - 1, first)
            self.dual_coef_[rows, machine.support] = sign * machine.coefficients
        if self._is_reversed:
            self._reverse_attributes()

    def _reverse_attributes(self) -> None:
        """From the core's order of the two classes to that of `classes_`."""
        background_vectors = self.n_support_[0]
        order = np.roll(np.arange(self.n_support_.sum()), -background_vectors)
        self.support_vectors_ = self.support_vectors_[order]
        if hasattr(self, "support_"):
            self.support_ = self.support_[order]
        self.dual_coef_ = -self.dual_coef_[:, order]
        self.intercept_ = -self.intercept_
        self.n_support_ = self.n_support_[::-1]

    def _describe(self, file: core.WeightFile) -> None:
        super()._describe(file)
        self.class_weight = "balanced" if file.options["Balance"] == "True" else None
        self.classes_ = _stored_labels(file)
        self._signal_index = None
        if len(self.classes_) == 2:
            signal = self.classes_.tolist()[1]
            self.classes_.sort()
            self._signal_index = signal_index(self.classes_, signal)
            if signal_index(self.classes_) != self._signal_index:
                self.signal = signal

    def _file_to_save(self, variables: Sequence[str] | None = None) -> core.WeightFile:
        file = super()._file_to_save(variables)
        if len(self.classes_) == 2 and self._signal_index is None:
            raise unknown_signal(self.classes_, "SVC, and fit it again")
        return file

    def decision_function(self, X: Any) -> Floats:
        """Of two classes, the distance from the boundary, positive for `classes_[1]`. Of more, log-probabilities."""
        if len(getattr(self, "classes_", ())) > 2:
            return np.log(self.predict_proba(X))
        decisions = self._evaluate(X, decisions=True)[:, 0]
        return -decisions if self._is_reversed else decisions

    def predict(self, X: Any) -> NDArray[Any]:
        """Each event's label."""
        decisions = self.decision_function(X)
        if decisions.ndim == 1:
            return self.classes_[(decisions > 0).astype(int)]
        return self.classes_[decisions.argmax(axis=1)]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`, calibrated on held-out events. The signal's is TMVA's response.

        The classes count as in the training: equally with `class_weight="balanced"`, else by their weights.
        """
        return self._probabilities(self._evaluate(X, decisions=False))

    def _probabilities(self, responses: Floats) -> Floats:
        if responses.shape[1] > 1:
            return responses
        if self._is_reversed:
            return np.hstack([responses, 1 - responses])
        return np.hstack([1 - responses, responses])


def _stored_labels(file: core.WeightFile) -> NDArray[Any]:
    """A file from Python keeps the labels with their types. One from TMVA only has the classes' names."""
    if not file.labels:
        return np.array([0, 1] if len(file.classes) == 2 else file.classes)
    try:
        return np.array(json.loads(file.labels)).reshape(len(file.classes))
    except (ValueError, RecursionError) as error:
        raise ModelFileError("The weight file is damaged: its Labels are not one label per class.") from error
