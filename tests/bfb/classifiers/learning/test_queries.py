import numpy as np
import pytest

from bfb.closed_forms import two_doublets, uniform
from hepmargin import bfb
from hepmargin.bfb import sampling
from hepmargin.bfb.classifiers.learning.queries import QUERIES, select


@pytest.mark.parametrize("query", QUERIES)
def test_every_query_but_random_picks_points_near_the_boundary(query):
    classifier, oracle = bfb.pretrained("2hdm"), bfb.Oracle(bfb.potential("2hdm"))
    pool = sampling.near_boundary(two_doublets, uniform(5000, 10), 20_000, steps=2)
    pool /= np.linalg.norm(pool, axis=1, keepdims=True)
    distance = np.median(abs(oracle.minimise(select(classifier.network, pool, 10, query)).margin))
    assert (distance > 2e-3) == (query == "random")
