"""The regressor."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags

import hepmargin._core as core
from hepmargin.stats.columns import Floats
from hepmargin.svm.estimator import CoreSample, KernelMachine
from hepmargin.svm.tables import named_columns


class SVR(RegressorMixin, KernelMachine):
    """ε-insensitive support vector regression, of one target or several. Other parameters are as in SVC.

    With `scale=False` it solves libsvm's problem, and the fitted attributes mean what those of scikit-learn's SVR do.

    Args:
        epsilon: The residual that costs nothing, in the target's units. None is 1% of each target's standard
            deviation, or 0.1 with `scale=False`.
        scale: Whether to standardise each variable and target. C then counts in standard deviations of the target.
        balance: Whether to scale the weights so that the mean cost per event is C. None follows `scale`.
    """

    def __init__(
        self,
        kernel: str = "rbf",
        C: float = 1.0,
        gamma: float | ArrayLike | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        tol: float = 1e-3,
        epsilon: float | None = None,
        scale: bool = True,
        balance: bool | None = None,
        redact: bool = False,
        max_support_vectors: int | None = None,
        n_jobs: int | None = None,
        missing: float | None = -999.0,
        negative_weights: str = "cancel",
        max_iter: int | None = None,
        random_state: int | None = 0,
        verbose: bool | None = None,
        allow_outside: bool = False,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.epsilon = epsilon
        self.scale = scale
        self.balance = balance
        self.redact = redact
        self.max_support_vectors = max_support_vectors
        self.n_jobs = n_jobs
        self.missing = missing
        self.negative_weights = negative_weights
        self.max_iter = max_iter
        self.random_state = random_state
        self.verbose = verbose
        self.allow_outside = allow_outside

    def _balances(self) -> bool:
        return self.scale if self.balance is None else self.balance

    def _sample(self, X: Any, y: Any, sample_weight: Any) -> CoreSample:
        events, values, weights = self._training_input(X, y, sample_weight, multi_output=True, y_numeric=True)
        self._has_one_dimensional_y = values.ndim == 1
        targets = np.ascontiguousarray(values.reshape(len(events), -1), dtype=np.float64)
        return CoreSample(events, self._variables(), weights, [], np.empty(0, np.int32), targets)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on an array of shape (events, variables), or on a table. `y` has one column per target."""
        y, names = named_columns(y)
        sample = self._sample(X, y, sample_weight)
        names = names or [f"y{k}" for k in range(sample.targets.shape[1])]
        model = self._train(sample)
        self._adopt(core.WeightFile(model, self._options(), classes=[], targets=names))
        return self

    def _adopt(self, file: core.WeightFile) -> None:
        super()._adopt(file)
        machines = file.model.machines
        self.n_support_ = np.array([len(self.support_vectors_)], dtype=np.int32)
        self.intercept_ = np.array([machine.intercept for machine in machines])
        self.dual_coef_ = np.zeros((len(machines), len(self.support_vectors_)))
        for row, machine in zip(self.dual_coef_, machines, strict=True):
            row[machine.support] = machine.coefficients

    def _describe(self, file: core.WeightFile) -> None:
        super()._describe(file)
        self.balance = file.options["Balance"] == "True"
        self._has_one_dimensional_y = len(file.model.machines) == 1

    def predict(self, X: Any) -> Floats:
        """Each event's targets, shaped as `y` was."""
        responses = self._evaluate(X, decisions=False)
        return responses[:, 0] if self._has_one_dimensional_y else responses

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
