"""Splits the monomials of one degree by a potential's symmetries, so that one large Gram matrix becomes small blocks.

If V is a sum of squares, averaging over its symmetries gives an invariant Gram matrix. That commutes with a random
symmetric element of the group's algebra, so it is block-diagonal in that element's eigenspaces. Eigenspaces that
the group carries into each other hold the same block.
"""

import numpy as np
from scipy.linalg import qr

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.potentials.symmetry import reflections, rotations
from hepmargin.bfb.proofs.monomials import monomials

_ZERO = 1e-8


def invariant_blocks(quartic: Quartic, degree: int) -> list[Floats]:
    """For each block, orthonormal bases in z of all its copies, as (copies, monomials, size).

    z holds each monomial times the root of its orderings, so that rotations of the fields preserve its length.
    """
    actions, rng = _actions(quartic, degree), np.random.default_rng(0)

    def element() -> Floats:
        a, b, c, d, e, f = np.tensordot(rng.normal(size=(6, len(actions))) / np.sqrt(len(actions)), actions, 1)
        return a + b @ c + d @ e @ f

    mixed = element()
    values, vectors = np.linalg.eigh(mixed + mixed.T)
    spaces = np.split(vectors, np.flatnonzero(np.diff(values) > _ZERO) + 1, axis=1)
    blocks = []
    while spaces:
        first = _sparse_basis(spaces.pop())
        carried = element() @ element() @ first
        copies = [_copy(space, carried) for space in spaces]
        blocks.append(np.stack([first, *(copy for copy in copies if copy is not None)]))
        spaces = [space for space, copy in zip(spaces, copies, strict=True) if copy is None]
    return blocks


def _actions(quartic: Quartic, degree: int) -> Floats:
    """How the identity, each generator and each reflection act on z."""
    z = monomials(quartic.n_fields, degree)
    weights, rows = np.sqrt(z.orderings()), np.arange(len(z))[:, None]
    actions = [np.eye(len(z)), *(np.diag(signs[z.indices].prod(axis=1)) for signs in reflections(quartic))]
    generators = rotations(quartic)
    for generator in _sparse_basis(generators.reshape(len(generators), quartic.n_fields**2).T).T.reshape(
        generators.shape
    ):
        action = np.zeros((len(z), len(z)))
        for k in range(degree):  # the product rule: factor k turns into each field
            turned = z.products(np.delete(z.indices, k, axis=1), np.arange(quartic.n_fields)[:, None])
            action[rows, turned] += generator[z.indices[:, k]]
        actions.append(weights[:, None] * action / weights)
    return np.array(actions)


def _sparse_basis(space: Floats) -> Floats:
    """The same space, along the axes where it can be, which keeps the program sparse.

    Ties and signs are settled, so the result depends on the space alone, and not on how a processor found it.
    """
    turn, triangle, _ = qr(space.T * np.linspace(1.01, 1, len(space)), mode="economic", pivoting=True)
    return space @ turn * np.sign(triangle.diagonal())


def _copy(space: Floats, carried: Floats) -> Floats | None:
    """The basis of `space` that matches the one that was `carried`, if the two are copies."""
    if space.shape != carried.shape:
        return None
    overlap = space.T @ carried
    strengths = np.linalg.svd(overlap, compute_uv=False)
    if strengths[0] < 1e-6 or np.ptp(strengths) > 1e-6 * strengths[0]:
        return None
    return space @ overlap / strengths.mean()
