"""Unbinned tests of whether two samples come from one distribution."""

from numpy.typing import ArrayLike

from hepmargin._core import stats as core
from hepmargin.stats.columns import Floats, column, weight_column
from hepmargin.stats.labels import signal_column
from hepmargin.stats.results import TestResult, Verdict


def _samples(
    a: ArrayLike, b: ArrayLike, weights_a: ArrayLike | None, weights_b: ArrayLike | None
) -> tuple[Floats, Floats, Floats, Floats]:
    return column(a, "values of a"), column(b, "values of b"), weight_column(weights_a), weight_column(weights_b)


def ks_test(
    a: ArrayLike, b: ArrayLike, weights_a: ArrayLike | None = None, weights_b: ArrayLike | None = None
) -> TestResult:
    """The Kolmogorov–Smirnov test. The statistic is the largest gap between the cumulative distributions."""
    return TestResult.of(core.ks_test(*_samples(a, b, weights_a, weights_b)))


def tail_test(
    a: ArrayLike, b: ArrayLike, weights_a: ArrayLike | None = None, weights_b: ArrayLike | None = None
) -> TestResult:
    """Compare the fractions beyond a series of cuts in both tails.

    The statistic is the largest difference in standard deviations. The p-value allows for the look-elsewhere effect.
    """
    return TestResult.of(core.tail_test(*_samples(a, b, weights_a, weights_b)))


def generalisation_test(
    y_train: ArrayLike,
    score_train: ArrayLike,
    y_test: ArrayLike,
    score_test: ArrayLike,
    weights_train: ArrayLike | None = None,
    weights_test: ArrayLike | None = None,
    *,
    confidence: float = 0.95,
    regression: bool = False,
    signal: object = None,
) -> Verdict:
    """Run every test of overtraining on a model's scores of its training events and of other events."""

    def scored_events(y: ArrayLike, score: ArrayLike, weights: ArrayLike | None) -> core.ScoredEvents:
        truth = column(y, "targets") if regression else signal_column(y, signal)
        return core.ScoredEvents(truth, column(score, "scores"), weight_column(weights))

    train = scored_events(y_train, score_train, weights_train)
    test = scored_events(y_test, score_test, weights_test)
    return Verdict.of(core.test_generalisation(train, test, confidence, regression), confidence)
