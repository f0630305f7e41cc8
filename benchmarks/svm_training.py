"""Exact training and batch prediction, beside scikit-learn-intelex."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import sklearn.svm
import sklearnex.svm
from sklearn.metrics.pairwise import rbf_kernel

from event_samples import Floats, standardised
from hepmargin import svm

type Result = dict[str, Any]

PEER_CACHE_MB = 16_000
EPSILON = 0.1


@dataclass(frozen=True)
class Case:
    sample: str
    events: int
    kernel: str = "rbf"
    cost: float = 1
    narrowness: float = 1  # gamma times the number of variables
    degree: int = 3

    def __str__(self) -> str:
        shape = ""
        if "poly" in self.kernel:
            shape = f" {self.degree}"
        elif self.narrowness != 1:
            shape = f" γd={self.narrowness:g}"
        return f"{self.sample} {self.events:,} {self.kernel}{shape} C={self.cost:g}"


# The solver's constants were set on cases like these.
TUNING = [
    Case("htt6", 10_000),
    Case("htt6", 9998, cost=1000),
    Case("htt6", 9998, cost=10, narrowness=10),
    Case("htt6", 9998, "linear"),
    Case("htt30", 9998, narrowness=10),
    Case("magic", 19_020),
    Case("magic", 19_020, cost=100),
    Case("magic", 19_020, cost=0.1, narrowness=0.1),
    Case("magic", 10_000, "poly", 0.1),
    Case("uci", 20_000),
    Case("uci", 10_000, cost=100),
    Case("mass", 9998, cost=10),
    Case("htt6", 50_000),
]
# Nothing is ever tuned on these.
HELD_OUT = [
    Case("htt12", 15_000, cost=3, narrowness=3),
    Case("htt20", 12_000, cost=300, narrowness=0.3),
    Case("htt30", 25_000, cost=0.3),
    Case("htt9", 20_000, "multigauss", 20),
    Case("htt16", 14_000, "linear", 5),
    Case("magic", 15_000, cost=500, narrowness=0.2),
    Case("magic", 12_000, cost=2, narrowness=20),
    Case("uci", 13_000, cost=8, narrowness=4),
    Case("uci", 11_000, "poly", 0.1, degree=2),
    Case("mass", 20_000, cost=2, narrowness=2),
    Case("htt8", 100_000, cost=0.5),
]
# Only libsvm runs these kernels, from a matrix.
COMPOSITE = [Case("htt6", 10_000, "rbf*poly", degree=1), Case("magic", 10_000, "rbf+linear")]


def timed[T](work: Callable[[], T]) -> tuple[float, T]:
    """The best of up to five runs: short work is repeated until it has taken a second."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def _objective(model: Any, support: Floats, targets: Floats, regression: bool) -> float:
    beta = model.dual_coef_[0].astype(float)
    decisions = model.predict(support) if regression else model.decision_function(support)
    kernel_sums = decisions - model.intercept_[0]
    epsilon = EPSILON if regression else 0
    return float(beta @ kernel_sums / 2 - beta @ targets[model.support_] + epsilon * np.abs(beta).sum())


def ours(case: Case, variables: int) -> Any:
    """Set to solve libsvm's problem. A classifier also calibrates its probabilities, which the peer does not."""
    gamma: Any = case.narrowness / variables
    if case.kernel == "multigauss":
        gamma = gamma * np.linspace(0.2, 1.8, variables)
    settings: Result = {"kernel": case.kernel, "C": case.cost, "gamma": gamma, "degree": case.degree, "scale": False}
    if case.sample == "mass":
        return svm.SVR(epsilon=EPSILON, verbose=False, **settings)
    return svm.SVC(class_weight=None, verbose=False, **settings)


def compare(case: Case, precisions: tuple[Any, ...] = (np.float32, np.float64)) -> Result:
    """The peer runs in single precision, which is faster, unless that misses the objective by more than 1e-4."""
    events, targets = standardised(case.sample, case.events)
    regression = case.sample == "mass"
    model = ours(case, events.shape[1])
    seconds, _ = timed(lambda: model.fit(events, targets))
    objective = _objective(model, events[model.support_], targets, regression)
    probes = events[:20_000]
    apply = "predict" if regression else "decision_function"
    predict_seconds, _ = timed(lambda: getattr(model, apply)(probes))

    # A multi-Gaussian is an RBF on stretched variables.
    stretched = events * np.sqrt(model.gamma) if case.kernel == "multigauss" else events
    kernel = case.kernel.replace("multigauss", "rbf")
    gamma = model.gamma if case.kernel == "rbf" else 1
    peer_class = sklearnex.svm.SVR if regression else sklearnex.svm.SVC
    peer = peer_class(kernel=kernel, C=case.cost, gamma=gamma, degree=case.degree, coef0=1, cache_size=PEER_CACHE_MB)
    for precision in precisions:
        x, y = stretched.astype(precision), targets.astype(precision)
        peer_seconds, _ = timed(partial(peer.fit, x, y))
        excess = (_objective(peer, x[peer.support_], targets, regression) - objective) / abs(objective)
        if excess < 1e-4:
            break
    peer_predict_seconds, _ = timed(lambda: getattr(peer, apply)(x[: len(probes)]))
    return {
        "case": str(case),
        "seconds": seconds,
        "peer_seconds": peer_seconds,
        "ratio": peer_seconds / seconds,
        "prediction_ratio": peer_predict_seconds / predict_seconds,
        "peer_precision": precision.__name__,
        "peer_objective_excess": excess,
        "converged": model.converged_,
    }


def compare_with_libsvm(case: Case) -> Result:
    events, targets = standardised(case.sample, case.events)
    seconds, _ = timed(lambda: ours(case, events.shape[1]).fit(events, targets))

    def libsvm() -> None:
        peer = sklearn.svm.SVC(C=case.cost, gamma=1 / events.shape[1], cache_size=PEER_CACHE_MB)
        if case.kernel == "rbf":
            peer.fit(events, targets)
            return
        gaussian, dot = rbf_kernel(events), events @ events.T
        matrix = gaussian * (dot + 1) ** case.degree if "*" in case.kernel else gaussian + dot
        peer.set_params(kernel="precomputed").fit(matrix, targets)

    peer_seconds, _ = timed(libsvm)
    return {"case": str(case), "seconds": seconds, "peer_seconds": peer_seconds, "ratio": peer_seconds / seconds}


def tuning() -> Iterator[Result]:
    return map(compare, TUNING)


def held_out() -> Iterator[Result]:
    return map(compare, HELD_OUT)


def double() -> Iterator[Result]:
    """The peer in double precision, as NumPy's default type makes it, and as accurate as our decisions are."""
    return (compare(case, (np.float64,)) for case in HELD_OUT if case.events <= 15_000)


def libsvm() -> Iterator[Result]:
    return map(compare_with_libsvm, [TUNING[0], *COMPOSITE])
