"""Splits the monomials of one degree by a potential's symmetries, so that one large Gram matrix becomes small blocks.

If V is a sum of squares, averaging over its symmetries gives an invariant Gram matrix. That commutes with a random
symmetric element of the group's algebra, so it is block-diagonal in that element's eigenspaces. Eigenspaces that
the group maps onto each other hold copies of the same block.
"""

import numpy as np
from scipy.linalg import qr

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.potentials.symmetry import reflections, rotations
from hepmargin.bfb.proofs.monomials import Monomials, monomials

_DEGENERATE = 1e-8  # eigenvalues this close are one
_OVERLAP_TOLERANCE = 1e-6


def invariant_blocks(quartic: Quartic, degree: int) -> list[Floats]:
    """For each block, orthonormal bases in z of all its copies, with the shape (copies, monomials, size).

    z holds each monomial times the root of its orderings, so that rotations of the fields preserve its length.
    """
    representation = _representation(quartic, degree)
    rng = np.random.default_rng(0)
    element = _random_element(representation, rng)
    unassigned = _eigenspaces(element + element.T)
    blocks = []
    while unassigned:
        first = _sparse_basis(unassigned.pop())
        image = _random_element(representation, rng) @ _random_element(representation, rng) @ first
        copies = [first]
        others = []
        for space in unassigned:
            basis = _matching_basis(space, image)
            if basis is None:
                others.append(space)
            else:
                copies.append(basis)
        blocks.append(np.stack(copies))
        unassigned = others
    return blocks


def _representation(quartic: Quartic, degree: int) -> Floats:
    """The matrices by which the identity, each reflection and each generator of rotations act on z."""
    z = monomials(quartic.n_fields, degree)
    matrices: list[Floats] = [np.eye(len(z))]
    for signs in reflections(quartic):
        matrices.append(np.diag(signs[z.indices].prod(axis=1)))
    generators = rotations(quartic)
    as_columns = generators.reshape(len(generators), quartic.n_fields**2).T
    for generator in _sparse_basis(as_columns).T.reshape(generators.shape):
        matrices.append(_action_on_monomials(generator, z))
    return np.array(matrices)


def _action_on_monomials(generator: Floats, z: Monomials) -> Floats:
    """By the product rule, the generator turns each factor of a monomial into each field, one factor at a time."""
    rows = np.arange(len(z))[:, None]
    each_field = np.arange(len(generator))[:, None]
    action = np.zeros((len(z), len(z)))
    for factor in range(z.indices.shape[1]):
        other_factors = np.delete(z.indices, factor, axis=1)
        columns = z.find_products(other_factors, each_field)
        action[rows, columns] += generator[z.indices[:, factor]]
    norms = np.sqrt(z.orderings())
    return norms[:, None] * action / norms


def _random_element(representation: Floats, rng: np.random.Generator) -> Floats:
    """An element of the algebra that the matrices generate: a sum of products of their random combinations."""
    count = len(representation)
    a, b, c, d, e, f = np.tensordot(rng.normal(size=(6, count)) / np.sqrt(count), representation, 1)
    return a + b @ c + d @ e @ f


def _eigenspaces(symmetric: Floats) -> list[Floats]:
    """An orthonormal basis, in columns, for each distinct eigenvalue."""
    values, vectors = np.linalg.eigh(symmetric)
    boundaries = np.flatnonzero(np.diff(values) > _DEGENERATE) + 1
    return np.split(vectors, boundaries, axis=1)


def _sparse_basis(space: Floats) -> Floats:
    """A basis of the same space, along the axes where it can be, which keeps the program sparse.

    Ties and signs are settled, so the result depends on the space alone, and not on how a processor found it.
    """
    tie_breakers = np.linspace(1.01, 1, len(space))
    rotation, triangle, _ = qr(space.T * tie_breakers, mode="economic", pivoting=True)
    return space @ rotation * np.sign(triangle.diagonal())


def _matching_basis(space: Floats, image: Floats) -> Floats | None:
    """The basis of `space` that corresponds to the one with this `image`, or None if the two hold different blocks.

    By Schur's lemma, the projection of the image is either zero or a multiple of an orthogonal matrix.
    """
    if space.shape != image.shape:
        return None
    overlap = space.T @ image
    singular_values = np.linalg.svd(overlap, compute_uv=False)
    largest = singular_values[0]
    if largest < _OVERLAP_TOLERANCE or np.ptp(singular_values) > _OVERLAP_TOLERANCE * largest:
        return None
    return space @ overlap / singular_values.mean()
