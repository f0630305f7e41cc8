"""Finds the symmetries that a potential has for all couplings, and fixes the gauge with them."""

import numpy as np

from hepmargin.bfb.arrays import Booleans, Floats, Integers, largest_entries
from hepmargin.bfb.potentials.gradients import derivative_table
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.sampling import trial_fields

_ZERO = 1e-10
_RANK_TOLERANCE = 1e-7
_SPARE_EQUATIONS = 20  # of each kind, beyond the number of unknowns


def rotations(quartic: Quartic) -> Floats:
    """A basis of the antisymmetric matrices T with ∇V·Tφ = 0: the generators of the continuous symmetries.

    Each random field, with random couplings, gives one linear equation for the entries of T above its diagonal.
    The generators are the null space of those equations.
    """
    n_fields = quartic.n_fields
    if n_fields == 1:
        return np.zeros((0, 1, 1))
    i, j = np.triu_indices(n_fields, 1)
    rng = np.random.default_rng(0)
    count = len(i) + _SPARE_EQUATIONS
    # Trial fields have components at zero, so that a large term of V does not hide a small one in every equation.
    fields = np.concatenate([rng.normal(size=(count, n_fields)), trial_fields(n_fields, count, rng)])
    points = rng.normal(size=(len(fields), quartic.n_couplings)) / largest_entries(quartic.coefficients)
    gradients = _scaled_gradients(quartic, points, fields)
    equations = gradients[:, i] * fields[:, j] - gradients[:, j] * fields[:, i]

    _, singular_values, vectors = np.linalg.svd(equations, full_matrices=False)
    solutions = vectors[singular_values <= _ZERO * np.sqrt(len(equations))]
    generators = np.zeros((len(solutions), n_fields, n_fields))
    generators[:, i, j] = solutions
    generators[:, j, i] = -solutions
    return generators


def reflections(quartic: Quartic) -> Floats:
    """Rows of ±1 that generate the changes of sign of the fields under which V is invariant.

    Each monomial must have an even number of flipped factors. That is solved by Gaussian elimination modulo 2.
    """
    flips = np.eye(quartic.n_fields, dtype=np.int64)  # 1 where a field changes sign
    for monomial in quartic.monomials:
        odd = np.flatnonzero(flips[:, monomial].sum(axis=1) % 2)
        if len(odd):
            pivot = odd[0]
            flips[odd[1:]] ^= flips[pivot]
            flips = np.delete(flips, pivot, axis=0)
    return 1.0 - 2.0 * flips


def unfixed_fields(quartic: Quartic) -> Integers:
    """The indices of the fields that remain when the symmetries have rotated as many as they can to zero.

    On each orbit φ_i has a maximum, where φ is orthogonal to T e_i for every generator T. So every field whose
    axis is such a T e_i can be set to zero without losing a value of V. The rest may have a symmetry left.
    """
    kept = np.arange(quartic.n_fields)
    while True:
        generators = rotations(quartic.restricted(kept))
        if len(generators) == 0:
            return kept
        choices = [_axes_in_span(generators[:, :, i]) for i in range(len(kept))]
        removable = max(choices, key=np.count_nonzero)
        if not removable.any():
            return kept
        kept = kept[~removable]


def _scaled_gradients(quartic: Quartic, points: Floats, fields: Floats) -> Floats:
    """∇V for each row, divided by the size that ∇V·φ would have if no terms cancelled."""
    table = derivative_table(quartic.monomials.tolist(), quartic.n_fields)
    gradients = _sum_of_terms(table, quartic.expand(points).T, fields.T)
    uncancelled = _sum_of_terms(table, np.abs(quartic.coefficients.T) @ np.abs(points.T), np.abs(fields.T))
    sizes = uncancelled.max(axis=0) * np.linalg.norm(fields, axis=1)
    return (gradients / np.maximum(sizes, 1e-300)).T


def _sum_of_terms(table: Integers, coefficients: Floats, phi: Floats) -> Floats:
    total = np.zeros_like(phi)
    for group in table:
        total += sum(power[:, None] * coefficients[m] * phi[a] * phi[b] * phi[c] for power, m, a, b, c in group)
    return total


def _axes_in_span(vectors: Floats) -> Booleans:
    """Whether each axis lies in the span of the rows: its projection onto that span then has length one."""
    _, singular_values, directions = np.linalg.svd(vectors, full_matrices=False)
    basis = directions[singular_values > _RANK_TOLERANCE]
    return np.abs(np.square(basis).sum(axis=0) - 1) < _ZERO
