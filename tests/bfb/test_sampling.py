import numpy as np
import pytest
from scipy.stats import kstest

from bfb.closed_forms import uniform
from hepmargin.bfb import sampling


@pytest.mark.parametrize("dimension", [3, 10])
def test_the_cap_angle_covers_its_share(dimension):
    angle = sampling.cap_angle(0.05, dimension)
    assert (uniform(200_000, dimension)[:, 0] > np.cos(angle)).mean() == pytest.approx(0.05, abs=0.002)


def test_rotation_angles_are_normal():
    start = uniform(1, 6)
    turned = sampling.rotated(start, 5000, 0.3, np.random.default_rng(0))
    assert kstest(np.arccos(np.minimum(turned @ start[0], 1)) / 0.3, "halfnorm").pvalue > 0.01
