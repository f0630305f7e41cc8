"""Finds the symmetries that a potential has for all couplings, and fixes the gauge with them."""

import numpy as np

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.potentials.gradients import Gradient
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.sampling import trial_fields

_ZERO = 1e-10


def rotations(quartic: Quartic) -> Floats:
    """A basis of the antisymmetric matrices T with ∇V·Tφ = 0: the generators of the continuous symmetries."""
    n = quartic.n_fields
    i, j = np.triu_indices(n, 1)
    if n == 1:
        return np.zeros((0, 1, 1))
    rng = np.random.default_rng(0)
    # Each equation counts at its own size, and some have fields at zero, so that large terms hide no small one.
    fields = np.concatenate([rng.normal(size=(len(i) + 20, n)), trial_fields(n, len(i) + 20, rng)])
    sizes = np.abs(quartic.coefficients).max(axis=1, initial=0.0)
    points = rng.normal(size=(len(fields), len(sizes))) / np.where(sizes > 0, sizes, 1.0)
    slopes = Gradient(quartic.monomials.tolist(), n)
    gradient = slopes(quartic.expand(points).T, fields.T).T
    uncancelled = slopes(np.abs(quartic.coefficients.T) @ np.abs(points.T), np.abs(fields.T)).T
    gradient /= np.maximum(uncancelled.max(axis=1) * np.linalg.norm(fields, axis=1), 1e-300)[:, None]
    _, strengths, rows = np.linalg.svd(
        gradient[:, i] * fields[:, j] - gradient[:, j] * fields[:, i], full_matrices=False
    )
    solutions = rows[strengths <= _ZERO * np.sqrt(len(fields))]
    generators = np.zeros((len(solutions), n, n))
    generators[:, i, j], generators[:, j, i] = solutions, -solutions
    return generators


def reflections(quartic: Quartic) -> Floats:
    """Rows of ±1 that generate the changes of sign of the fields under which V is invariant."""
    flips = np.eye(quartic.n_fields, dtype=np.int64)
    for monomial in quartic.monomials:
        odd = np.flatnonzero(flips[:, monomial].sum(axis=1) % 2)
        if len(odd):  # one step of Gaussian elimination modulo 2
            flips[odd[1:]] ^= flips[odd[0]]
            flips = np.delete(flips, odd[0], axis=0)
    return 1.0 - 2.0 * flips


def unfixed_fields(quartic: Quartic) -> Integers:
    """The fields that remain when the symmetries have rotated as many as they can to zero.

    On each orbit φ_i has a maximum, where φ is orthogonal to T e_i for every generator T. So every field whose
    axis is such a T e_i can be set to zero without losing a value of V. The rest may have a symmetry left.
    """
    kept = np.arange(quartic.n_fields)
    while len(generators := rotations(quartic.restricted(kept))):
        spans = (_span(generators[:, :, i]) for i in range(len(kept)))
        removable = max((np.abs(np.square(span).sum(axis=0) - 1) < _ZERO for span in spans), key=np.count_nonzero)
        if not removable.any():
            break
        kept = kept[~removable]
    return kept


def _span(vectors: Floats) -> Floats:
    _, strengths, rows = np.linalg.svd(vectors, full_matrices=False)
    return rows[strengths > 1e-7]
