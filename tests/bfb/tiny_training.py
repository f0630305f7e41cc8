"""A potential with a closed form, and options with which a run on it takes a few seconds."""

from bfb.closed_forms import inert_doublet, uniform
from hepmargin import bfb

INERT = bfb.potential("inert-doublet")
SMALL = {"survey_points": 2000, "initial_points": 1000, "pool_points": 5000, "query_points": 500}
TINY = SMALL | {"layers": 2, "width": 24, "members": 8, "steps": 200, "rounds": 3, "validation_points": 5000}


def f1(classifier, closed_form=inert_doublet, count=50_000):
    points = uniform(count, len(classifier.couplings), seed=7)
    return bfb.f1_score(closed_form(points), classifier.label(points))
