"""How well a classifier's labels match the true ones."""

import numpy as np
from numpy.typing import ArrayLike

from hepmargin.bfb.arrays import Booleans
from hepmargin.bfb.oracles.labelling import as_labels


def f1_score(truth: ArrayLike, labels: ArrayLike) -> float:
    """The harmonic mean of precision and recall for "bounded". It is 1 if neither has a bounded point."""
    count = np.size(truth)
    actual = as_labels(truth, count, "The true labels")
    predicted = as_labels(labels, count, "The labels")
    positives = np.count_nonzero(actual) + np.count_nonzero(predicted)
    if positives == 0:
        return 1.0
    return float(2 * np.count_nonzero(actual & predicted) / positives)


def validation_scores(truth: Booleans, labels: Booleans, doubtful: Booleans) -> dict[str, float]:
    """The figures in `Classifier.validation`."""
    return {
        "bounded_points": int(truth.sum()),
        "f1": f1_score(truth, labels),
        "precision": float(truth[labels].mean()) if labels.any() else 1.0,
        "recall": float(labels[truth].mean()) if truth.any() else 1.0,
        "f1_without_doubtful": f1_score(truth[~doubtful], labels[~doubtful]),
    }
