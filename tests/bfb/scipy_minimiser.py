"""Margins for the paper's three potentials that share nothing with the oracle.

The potentials are written out in complex NumPy, not parsed, and SciPy minimises them with no gauge fixed.
"""

from functools import cache

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from bfb.closed_forms import uniform
from hepmargin import bfb
from hepmargin.bfb.sampling import near_boundary

PAPERS_POTENTIALS = ["2hdm", "3hdm-z2z2", "precustodial"]

_RANDOM_STARTS = 16
_DIFFERENCE_STEP = 1e-6


def _complex(parts):
    """Neighbours along the last axis are a real and an imaginary part."""
    return parts[..., ::2] + 1j * parts[..., 1::2]


def _bilinears(phi):
    """K[i, j] = Hi† Hj, for each row of fields."""
    doublets = _complex(phi).reshape(len(phi), -1, 2)
    return np.einsum("nia,nja->ijn", doublets.conj(), doublets)


def _two_doublets(phi, lam):
    k = _bilinears(phi)
    l1, l2, l3, l4 = lam[:4]
    l5, l6, l7 = _complex(lam[4:])
    hermitian = l1 / 2 * k[0, 0] ** 2 + l2 / 2 * k[1, 1] ** 2 + l3 * k[0, 0] * k[1, 1] + l4 * k[0, 1] * k[1, 0]
    others = l5 / 2 * k[0, 1] ** 2 + (l6 * k[0, 0] + l7 * k[1, 1]) * k[0, 1]
    return (hermitian + 2 * others).real


def _three_doublets(phi, lam):
    k = _bilinears(phi)
    value = sum(lam[i] * k[i, i] ** 2 for i in range(3))
    for pair, (i, j) in enumerate([(0, 1), (0, 2), (1, 2)]):
        value += lam[3 + pair] * k[i, i] * k[j, j] + lam[6 + pair] * k[i, j] * k[j, i]
        value += _complex(lam[9:])[pair] * k[i, j] ** 2
    return value.real


def _precustodial(phi, lam):
    h1, h2, a_plus, a_plus_plus, a_zero = _complex(phi[:, :10]).T
    b_zero = phi[:, 10]
    b_plus = phi[:, 11] + 1j * phi[:, 12]
    h = np.array([[h1], [h2]]).transpose(2, 0, 1)
    a = np.array([[a_plus / 2**0.5, -a_plus_plus], [a_zero, -a_plus / 2**0.5]]).transpose(2, 0, 1)
    b = np.array([[b_zero, -b_plus], [-b_plus.conj(), -b_zero]]).transpose(2, 0, 1) / 2**0.5
    h_dagger = h.conj().mT
    a_dagger = a.conj().mT
    sigma2 = np.array([[0, -1j], [1j, 0]])

    def tr(matrices):
        return np.einsum("nii->n", matrices)

    hh, aa, bb = tr(h_dagger @ h), tr(a_dagger @ a), tr(b @ b)
    terms = [
        hh**2 / 4,
        aa**2 / 4,
        tr(a_dagger @ a @ a_dagger @ a) / 4,
        bb**2 / 24,
        hh * aa,
        tr(h_dagger @ a @ a_dagger @ h),
        hh * bb / 2,
        aa * bb / 2,
        tr(a @ b) * tr(a_dagger @ b) / 2,
        0.5j * tr(h.mT @ sigma2 @ a_dagger @ b @ h - h_dagger @ b @ a @ sigma2 @ h.conj()),
    ]
    return (lam @ np.array(terms)).real


# Each takes one row for each set of real fields, and one point.
POTENTIALS = {"2hdm": _two_doublets, "3hdm-z2z2": _three_doublets, "precustodial": _precustodial}


def scipy_margin(name, point):
    """The lowest V/|φ|⁴ that L-BFGS finds from random starts, and from each axis, whose valley can be very narrow."""
    n_fields = bfb.potential(name).n_fields
    offsets = _DIFFERENCE_STEP * np.vstack([np.zeros(n_fields), np.eye(n_fields), -np.eye(n_fields)])

    def value_and_gradient(field):
        phi = field + offsets
        values = POTENTIALS[name](phi, point) / np.square(phi).sum(axis=1) ** 2
        forward, backward = values[1:].reshape(2, n_fields)
        return values[0], (forward - backward) / (2 * _DIFFERENCE_STEP)

    options = {"ftol": 1e-11, "gtol": 1e-7}
    starts = np.vstack([uniform(_RANDOM_STARTS, n_fields), np.eye(n_fields)])
    return min(
        minimize(value_and_gradient, start, jac=True, method="L-BFGS-B", options=options).fun for start in starts
    )


@cache
def points_near_the_boundary(name):
    """400 unit points. The oracle only chooses them: whatever their margins are, any method must find the same."""
    oracle = bfb.Oracle(bfb.potential(name), seed=9)
    wide = uniform(5000, len(oracle.potential.couplings), seed=9)
    points = near_boundary(lambda x: oracle.label(x).bounded, wide, 400, steps=8)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


@cache
def reference_margins(name):
    """The first 16 of those points, and SciPy's margins, among which are both signs."""
    points = points_near_the_boundary(name)[:16]
    with threadpool_limits(1):  # on matrices this small, BLAS's threads only wait for each other
        margins = np.array([scipy_margin(name, point) for point in points])
    assert margins.min() < -1e-5
    assert margins.max() > 1e-5
    return points, margins
