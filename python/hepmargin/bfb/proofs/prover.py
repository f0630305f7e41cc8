"""Finds a proof for each point. The oracle says which kind to look for, and the checker accepts it or not."""

from functools import lru_cache, partial

import numpy as np

from hepmargin.bfb.arguments import require_seed
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.oracles.oracle import Oracle
from hepmargin.bfb.parallel import Columns, single_threaded_blas
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.bfb.potentials.symmetry import rotations
from hepmargin.bfb.proofs.bounded import prove_bounded, require_provable
from hepmargin.bfb.proofs.proof_set import Proofs
from hepmargin.bfb.proofs.unbounded import exact_witnesses
from hepmargin.runtime.cluster import Client, connected


def certify(
    potential: Potential, points: PointsLike, seed: int = 0, multiplier: bool | None = None, *, client: Client = None
) -> Proofs:
    """Prove each point "bounded" or "unbounded", exactly as given. One with no proof is "undecided".

    Where V is no sum of squares, `multiplier` tries |φ|² V. By default it does if the potential has a continuous
    symmetry, which keeps that program small. `client` names a Dask cluster to work on.
    """
    require_seed(seed)
    require_potential(potential)
    given = Points(points, potential.couplings).given().copy()
    oracle = _oracle(potential, seed)
    if multiplier is None:
        multiplier = len(rotations(potential.quartic)) > 0
    degrees = (2, 3) if multiplier else (2,)

    with connected(client) as workers, single_threaded_blas():
        labels = oracle.label(given, learn=False, client=workers)
        proofs = Proofs(potential, given, labels.witness)
        accepted = np.flatnonzero(labels.bounded)
        rejected = np.flatnonzero(~labels.bounded)
        if len(accepted):
            require_provable(potential)

        with_witnesses = np.hstack([given[rejected], labels.witness[rejected]])
        proofs.witness[rejected] = workers.by_rows(partial(_witness_column, potential), with_witnesses)["witness"]

        # The points nearest the boundary go first, since the others may lie between them.
        margins = oracle.minimise(given[accepted], client=workers).margin
        nearest_first = accepted[margins.argsort(kind="stable")]
        prove_bounded(proofs, nearest_first.tolist(), degrees, workers)
    return proofs


@lru_cache(maxsize=8)
def _oracle(potential: Potential, seed: int) -> Oracle:
    return Oracle(potential, seed)


def _witness_column(potential: Potential, rows: Floats) -> Columns:
    """A worker's task. Each row holds a point, and then the oracle's witness."""
    points, witnesses = np.hsplit(rows, [len(potential.couplings)])
    return {"witness": exact_witnesses(potential, points, witnesses)}
