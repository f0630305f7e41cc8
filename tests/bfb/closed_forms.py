"""Published conditions for boundedness, as references that share nothing with the oracle."""

import numpy as np


def _root(x):
    return np.sqrt(np.maximum(x, 0))


def copositive(a):
    """Kannike, arXiv:1205.3781, for symmetric matrices of shape (n, 3, 3)."""
    d = _root(np.einsum("nii->in", a))
    off = [a[:, 1, 2], a[:, 0, 2], a[:, 0, 1]]
    b = [off[k] + d[(k + 1) % 3] * d[(k + 2) % 3] for k in range(3)]
    last = d.prod(axis=0) + sum(off[k] * d[k] for k in range(3)) + _root(2 * np.prod(b, axis=0))
    return (d > 0).all(axis=0) & (np.min(b, axis=0) > 0) & (last > 0)


def _matrices(rows):
    return np.moveaxis(np.array(rows), -1, 0)


def three_singlets(points):
    a11, a12, a13, a22, a23, a33 = points.T
    return copositive(_matrices([[a11, a12, a13], [a12, a22, a23], [a13, a23, a33]]))


def inert_doublet(points):
    l1, l2, l3, l4, l5 = points.T
    return (l1 > 0) & (l2 > 0) & (l3 + np.minimum(0, l4 - abs(l5)) + _root(l1 * l2) > 0)


def two_doublets_and_singlet(points):
    l1, l2, l3, l4, l5, l6, l7, l8 = points.T
    mixed = l3 + np.minimum(0, l4 - abs(l5))
    return copositive(_matrices([[l1, mixed, l7 / 2], [mixed, l2, l8 / 2], [l7 / 2, l8 / 2, l6 / 4]]))


def two_doublets(points):
    """Ivanov and Silva, arXiv:1507.05100."""
    l1, l2, l3, l4, r5, i5, r6, i6, r7, i7 = points.T
    e = [
        [(l1 + l2) / 2 + l3, r6 + r7, -(i6 + i7), (l1 - l2) / 2],
        [-(r6 + r7), -l4 - r5, i5, -(r6 - r7)],
        [i6 + i7, i5, -l4 + r5, i6 - i7],
        [-(l1 - l2) / 2, -(r6 - r7), i6 - i7, l3 - (l1 + l2) / 2],
    ]
    values, vectors = np.linalg.eig(_matrices(e))
    top = vectors[np.arange(len(points)), :, values.real.argmax(axis=1)].real
    timelike = top[:, 0] ** 2 > (top[:, 1:] ** 2).sum(axis=1)
    return (values.imag == 0).all(axis=1) & (values.real.max(axis=1) > 0) & timelike


def three_doublets_u1u1(points):
    """Faro and Ivanov, arXiv:1907.01963."""
    a11, a22, a33, a12, a13, a23, p12, p13, p23 = points.T
    a = _matrices([[a11, a12, a13], [a12, a22, a23], [a13, a23, a33]])
    p = _matrices([[0 * p12, p12, p13], [p12, 0 * p12, p23], [p13, p23, 0 * p12]])
    bounded = copositive(a)
    for k in range(3):
        bounded &= copositive(a + p * ((np.arange(3) == k)[:, None] | (np.arange(3) == k)))
    d0 = _matrices([[p12 * p13 / p23, p12, p13], [p12, p12 * p23 / p13, p23], [p13, p23, p13 * p23 / p12]]) / 2
    r = abs(np.stack([p23, p13, p12], axis=1))[:, :, None] * (1 - np.eye(3))
    return bounded & ((p12 * p13 * p23 > 0) | copositive(r.mT @ (a + d0) @ r))


def seesaw(points):
    """arXiv:1508.02323."""
    l0, l1, l2, l3, l4 = points.T
    simple = (l0 > 0) & (l2 + l3 > 0) & (l2 + l3 / 2 > 0) & (l1 + np.minimum(0, l4) + _root(l0 * (l2 + l3)) > 0)
    inner = 2 * l1 + l4 + _root((2 * l0 * l3 - l4**2) * (2 * l2 / l3 + 1)) > 0
    return simple & ((_root(l0) * l3 <= abs(l4) * _root(l2 + l3)) | inner)


def georgi_machacek(points):
    """Hartling, Kumar and Logan, arXiv:1404.2640."""
    l1, l2, l3, l4, l5 = points.T
    bounded = (l1 > 0) & (l4 + l3 / 3 > 0) & (l4 + l3 > 0)
    rows = np.flatnonzero(bounded)
    l1, l2, l3, l4, l5 = points[rows].T
    for t in [*np.linspace(0, 2 * np.pi, 721), np.arccos(-1 / 3), -np.arccos(-1 / 3)]:
        b = 0.25 + 0.75 * np.cos(t)
        omega = (1 - b) / 6 + np.sqrt(2) / 4 * np.sin(t)
        bounded[rows] &= l2 > omega * l5 - 2 * _root(l1 * ((1 / 3 + b * b / 1.5) * l3 + l4))
    return bounded


CLOSED_FORMS = {
    "2hdm": two_doublets,
    "2hdm-singlet": two_doublets_and_singlet,
    "3-singlets": three_singlets,
    "3hdm-u1u1": three_doublets_u1u1,
    "georgi-machacek": georgi_machacek,
    "inert-doublet": inert_doublet,
    "type-ii-seesaw": seesaw,
}


def uniform(count, dimension, seed=0):
    points = np.random.default_rng(seed).normal(size=(count, dimension))
    return points / np.linalg.norm(points, axis=1, keepdims=True)
