"""Finds the axis of the cone of bounded couplings: a point deep inside it."""

import numpy as np

from hepmargin.bfb.arrays import Floats, unit
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.sampling import deepest_point
from hepmargin.errors import InputError

_MAX_CUTS = 200
_LEAST_DEPTH = 0.5  # a candidate is accepted once its margin is this share of what the known planes allow


def cone_axis(oracle: Oracle) -> Floats:
    """The unit point with V ∝ |φ|⁴, if the potential has one. Otherwise the cutting-plane method finds a deep one."""
    quartic = oracle.potential.quartic
    planes = quartic.planes(oracle.starting_fields)
    candidate: Floats | None = np.linalg.lstsq(planes, np.ones(len(planes)), rcond=1e-12)[0]
    for _ in range(_MAX_CUTS):
        if candidate is None or not candidate.any():
            break
        minimum = oracle.minimise(candidate)
        upper_bound = (planes @ unit(candidate)).min()
        if minimum.margin[0] > max(0.0, _LEAST_DEPTH * upper_bound):
            return unit(candidate)
        planes = np.concatenate([planes, quartic.planes(minimum.field)])
        candidate = deepest_point(planes)
    raise InputError(f"No point of {oracle.potential.name} is bounded from below, so there is nothing to learn.")
