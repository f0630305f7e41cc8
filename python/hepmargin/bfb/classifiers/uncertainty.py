"""What the members of a posterior say together: a probability, and measures of doubt."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.model_format import MEASURES

LEVELS = 1000  # quantiles are kept in steps of 0.1%
QUANTILES_SHAPE = (len(MEASURES), 2, LEVELS + 1)  # measure, predicted class, level

_MAX_LOGIT = 700.0  # exp(−700) is still a normal number in double precision
_BELOW_ANY_DOUBT = -1.0


@dataclass(frozen=True)
class Prediction:
    bounded: Booleans
    probability: Floats  # the members' mean
    entropy: Floats  # of that mean, in nats: all doubt
    mutual_information: Floats  # the part of the entropy that comes from the members' disagreement
    variation_ratio: Floats  # the share of members outside the majority
    variance: Floats  # of the members' probabilities


def summarise(bounded: Booleans, logits: Floats) -> Prediction:
    """From the labels, and from logits of shape (points, members).

    It works with the probability of the other label, so that a doubt of 1e-300 still ranks above one of 1e-301.
    """
    # From here on, arrays have a row for each member.
    logits_of_other = np.multiply(logits.T, np.where(bounded, -1.0, 1.0), order="C")
    disagrees = logits_of_other > 0
    confidence = np.minimum(np.abs(logits_of_other), _MAX_LOGIT)
    odds = np.exp(-confidence)
    smaller_probability = odds / (1 + odds)
    probability_of_other = np.where(disagrees, 1 - smaller_probability, smaller_probability)
    member_entropies = np.log1p(odds) + confidence * smaller_probability

    mean = _mean_of_members(probability_of_other)
    entropy = -mean * np.log(mean) - (1 - mean) * np.log1p(-mean)
    mutual_information = np.maximum(entropy - _mean_of_members(member_entropies), 0.0)
    all_clipped = confidence.min(axis=0) == _MAX_LOGIT
    mutual_information[all_clipped] = 0.0
    disagreeing_share = disagrees.mean(axis=0)
    return Prediction(
        bounded=bounded,
        probability=np.where(bounded, 1 - mean, mean),
        entropy=entropy,
        mutual_information=mutual_information,
        variation_ratio=np.minimum(disagreeing_share, 1 - disagreeing_share),
        variance=_mean_of_members(np.square(probability_of_other - mean)),
    )


def quantiles(prediction: Prediction) -> Floats:
    """The quantiles of each measure in each predicted class. A class that was never predicted is always doubtful."""
    table = np.full(QUANTILES_SHAPE, _BELOW_ANY_DOUBT)
    for index, measure in enumerate(MEASURES):
        for label in np.unique(prediction.bounded):
            values = np.sort(getattr(prediction, measure)[prediction.bounded == label])
            ranks = np.arange(LEVELS + 1) * (len(values) - 1) // LEVELS
            table[index, int(label)] = values[ranks]
    return table


def above_quantile(prediction: Prediction, table: Floats, share: float, measure: str) -> Booleans:
    """The points whose doubt is within the highest `share` of their predicted class."""
    level = round((1 - share) * LEVELS)
    if level == 0:  # the whole class
        return getattr(prediction, measure) > _BELOW_ANY_DOUBT
    threshold_of_class = table[MEASURES.index(measure), :, level]
    return getattr(prediction, measure) > threshold_of_class[prediction.bounded.astype(int)]


def _mean_of_members(rows: Floats) -> Floats:
    """Added in one fixed order. NumPy's own order depends on the number of points."""
    return reduce(np.add, rows) / len(rows)
