"""Query strategies: scores by which the points of a pool compete to be labelled."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.classifiers.networks import Network
from hepmargin.bfb.classifiers.uncertainty import summarise
from hepmargin.bfb.parallel import for_slices
from hepmargin.errors import InputError

type Query = str | Callable[[Floats], Floats]  # a function gets the probabilities, as (points, members)

_MEASURES = {
    "bald": "mutual_information",
    "entropy": "entropy",
    "variation_ratio": "variation_ratio",
    "variance": "variance",
}
QUERIES = (*_MEASURES, "committee", "random")


def select(network: Network, pool: Floats, count: int, query: Query) -> Floats:
    """The `count` points with the highest scores. Among equals, those nearest to the boundary come first."""
    if query == "random":
        return pool[:count]
    scores, distances = np.empty((2, len(pool)))

    def score(rows: slice) -> None:
        bounded, logits = network.logits(pool[rows])
        distances[rows] = np.abs(logits.mean(axis=1))
        if callable(query):
            scores[rows] = _checked(query(expit(logits)), len(logits))
        elif query == "committee":  # the gap between the two members that disagree most
            against = np.where(bounded[:, None], -logits, logits)
            scores[rows] = expit(against.max(axis=1)) - expit(against.min(axis=1))
        else:
            scores[rows] = getattr(summarise(bounded, logits), _MEASURES[query])

    for_slices(len(pool), 8192, score)
    return pool[np.lexsort((distances, -scores))[:count]]


def _checked(scores: Floats, count: int) -> Floats:
    if np.shape(scores) != (count,) or np.isnan(scores).any():
        raise InputError(f"The query must give one score, and no NaN, for each of {count} points: got {scores!r}.")
    return scores
