"""Query strategies: scores by which the points of a pool compete to be labelled."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.networks import Network
from hepmargin.bfb.classifiers.networks.batching import ROWS_PER_CALL
from hepmargin.bfb.classifiers.uncertainty import summarise
from hepmargin.bfb.parallel import for_slices
from hepmargin.errors import InputError

type Query = str | Callable[[Floats], Floats]  # a function gets the probabilities, as (points, members)

_MEASURE_OF_QUERY = {
    "bald": "mutual_information",
    "entropy": "entropy",
    "variation_ratio": "variation_ratio",
    "variance": "variance",
}
QUERIES = (*_MEASURE_OF_QUERY, "committee", "random")


def select(network: Network, pool: Floats, count: int, query: Query) -> Floats:
    """The `count` points with the highest scores. Among equals, those nearest to the boundary come first."""
    if query == "random":
        return pool[:count]
    scores = np.empty(len(pool))
    distances = np.empty(len(pool))

    def score_slice(rows: slice) -> None:
        bounded, logits = network.logits(pool[rows])
        distances[rows] = np.abs(logits.mean(axis=1))
        scores[rows] = _scores(query, bounded, logits)

    for_slices(len(pool), ROWS_PER_CALL, score_slice)
    order = np.lexsort((distances, -scores))
    return pool[order[:count]]


def _scores(query: Query, bounded: Booleans, logits: Floats) -> Floats:
    if callable(query):
        scores = query(expit(logits))
        count = len(logits)
        if np.shape(scores) != (count,) or np.isnan(scores).any():
            raise InputError(f"The query must give one score, and no NaN, for each of {count} points: got {scores!r}.")
        return scores
    if query == "committee":  # the gap between the two members that disagree most
        logits_of_other = np.where(bounded[:, None], -logits, logits)  # small probabilities keep their digits
        return expit(logits_of_other.max(axis=1)) - expit(logits_of_other.min(axis=1))
    return getattr(summarise(bounded, logits), _MEASURE_OF_QUERY[query])
