"""Tests of overtraining on confusion matrices and histograms."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from hepmargin._core import stats as core
from hepmargin.errors import InputError
from hepmargin.stats.columns import Floats, column, encode_labels, floats, one_dimensional, weight_column
from hepmargin.stats.results import TestResult


class Binned(Protocol):
    """A weighted histogram, as uproot and boost-histogram give them."""

    def values(self) -> Any: ...
    def variances(self) -> Any: ...


@dataclass(frozen=True)
class Counts:
    """Weighted counts: the sums of the weights, and of their squares."""

    sumw: Floats
    sumw2: Floats

    def values(self) -> Floats:
        return self.sumw

    def variances(self) -> Floats:
        return self.sumw2


def confusion_matrix(y: ArrayLike, predicted: ArrayLike, weights: ArrayLike | None = None) -> Counts:
    """Rows are true classes and columns predicted ones, in rising order of label."""
    truth = one_dimensional(y, "labels")
    predictions = one_dimensional(predicted, "predictions")
    classes, indices = encode_labels(np.concatenate([truth, predictions]))
    true_indices, predicted_indices = np.split(indices, [len(truth)])
    size = len(classes)
    found = core.confusion_matrix(true_indices, predicted_indices, size, weight_column(weights))
    return Counts(found.sumw.reshape(size, size), found.sumw2.reshape(size, size))


def histogram(values: ArrayLike, edges: ArrayLike, weights: ArrayLike | None = None) -> Counts:
    """The first and last bins also take the values beyond the edges."""
    found = core.histogram(column(values, "values"), column(edges, "edges"), weight_column(weights))
    return Counts(found.sumw, found.sumw2)


def _counts(given: Any) -> core.Counts:
    """Without variances, the core takes the counts for numbers of events."""
    if callable(getattr(given, "variances", None)):
        values, variances = given.values(), given.variances()
    else:
        values, variances = given, None
    sumw = floats(values, "counts")
    sumw2 = np.empty(0) if variances is None else floats(variances, "variances")
    if sumw.ndim not in (1, 2):
        raise InputError(f"The counts have the shape {sumw.shape}. Give one histogram, or a row for each class.")
    return core.Counts(sumw.ravel(), sumw2.ravel(), len(np.atleast_2d(sumw)))


def confusion_test(train_counts: ArrayLike | Binned, test_counts: ArrayLike | Binned) -> TestResult:
    """Test that each true class (row) is classified alike in training and test.

    Plain arrays are numbers of events. For weighted events, pass what `confusion_matrix` returns.
    """
    return TestResult.of(core.confusion_test(_counts(train_counts), _counts(test_counts)))


def histogram_test(train_counts: ArrayLike | Binned, test_counts: ArrayLike | Binned) -> TestResult:
    """Test that two histograms, or two sets with a row for each class, have the same shape.

    Plain arrays are numbers of events. For weighted events, pass what `histogram` returns, or a histogram from uproot.
    """
    return TestResult.of(core.histogram_test(_counts(train_counts), _counts(test_counts)))
