"""What the members of a posterior say together: a probability, and measures of doubt."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.oracles.labelling import as_labels

MEASURES = ("mutual_information", "entropy", "variation_ratio", "variance")
LEVELS = 1000  # quantiles are kept in steps of 0.1%


@dataclass(frozen=True)
class Prediction:
    bounded: Booleans
    probability: Floats  # the members' mean
    entropy: Floats  # of that mean, in nats: all doubt
    mutual_information: Floats  # the part of the entropy that comes from the members' disagreement
    variation_ratio: Floats  # the share of members outside the majority
    variance: Floats  # of the members' probabilities


def summarise(bounded: Booleans, logits: Floats) -> Prediction:
    """Works with the probability of the other label, so that a doubt of 1e-300 still ranks above one of 1e-301."""
    against = np.multiply(logits.T, np.where(bounded, -1.0, 1.0), order="C")  # a row for each member
    dissents, sizes = against > 0, np.minimum(np.abs(against), 700.0)
    odds = np.exp(-sizes)
    smaller = odds / (1 + odds)
    other = np.where(dissents, 1 - smaller, smaller)
    mean = _mean(other)
    entropy = -mean * np.log(mean) - (1 - mean) * np.log1p(-mean)
    information = np.maximum(entropy - _mean(np.log1p(odds) + sizes * smaller), 0.0)
    information[sizes.min(axis=0) == 700.0] = 0.0
    dissent, probability = dissents.mean(axis=0), np.where(bounded, 1 - mean, mean)
    variance = _mean(np.square(other - mean))
    return Prediction(bounded, probability, entropy, information, np.minimum(dissent, 1 - dissent), variance)


def _mean(rows: Floats) -> Floats:
    """Added in one order. NumPy's own order depends on the number of points."""
    return reduce(np.add, rows) / len(rows)


def quantiles(prediction: Prediction) -> Floats:
    """Shape (measures, predicted class, levels). A class that was never predicted is doubtful throughout."""
    table = np.full((len(MEASURES), 2, LEVELS + 1), -1.0)
    for row, measure in zip(table, MEASURES, strict=True):
        for label in np.unique(prediction.bounded):
            values = np.sort(getattr(prediction, measure)[prediction.bounded == label])
            row[int(label)] = values[np.arange(LEVELS + 1) * (len(values) - 1) // LEVELS]
    return table


def above_quantile(prediction: Prediction, table: Floats, share: float, measure: str) -> Booleans:
    """The points whose doubt is within the highest `share` of their predicted class."""
    level = round((1 - share) * LEVELS)
    thresholds = table[MEASURES.index(measure), :, level] if level else np.full(2, -1.0)
    return getattr(prediction, measure) > thresholds[prediction.bounded.astype(int)]


def f1_score(truth: ArrayLike, labels: ArrayLike) -> float:
    """The harmonic mean of precision and recall for "bounded". It is 1 if neither has a bounded point."""
    count = np.size(truth)
    truth, labels = as_labels(truth, count, "The true labels"), as_labels(labels, count, "The labels")
    positives = np.count_nonzero(truth) + np.count_nonzero(labels)
    return float(2 * np.count_nonzero(truth & labels) / positives) if positives else 1.0
