"""Finds a proof for each point: the oracle's witness, a combination of proven points, or a sum of squares."""

from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import chain, combinations, islice, product
from math import comb

import numpy as np
from scipy.optimize import nnls

from hepmargin.bfb.arguments import require_seed
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.oracles.oracle import Oracle, UncompiledOracle
from hepmargin.bfb.parallel import single_threaded_blas
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.bfb.potentials.symmetry import rotations
from hepmargin.bfb.proofs.blocks import invariant_blocks
from hepmargin.bfb.proofs.checker import Combination
from hepmargin.bfb.proofs.program import Program, count_unknowns
from hepmargin.bfb.proofs.record import Proofs, Squares
from hepmargin.errors import InputError
from hepmargin.runtime.cluster import Client, Workers, connected

MAX_MONOMIALS = 1000  # the side of a Gram matrix
MAX_UNKNOWNS = 2500

_ANCHORS = 1000  # proven points that combinations are sought among
_LITTLE_WORK = 200_000  # points × fields × monomials: NumPy has searched these before JAX would be ready
_AHEAD = 4  # programs in one task on a cluster


def certify(
    potential: Potential, points: PointsLike, seed: int = 0, multiplier: bool | None = None, *, client: Client = None
) -> Proofs:
    """Prove each point "bounded" or "unbounded", exactly as given. One with no proof is "undecided".

    Where V is no sum of squares, `multiplier` tries |φ|² V. By default it does if the potential has a continuous
    symmetry, which keeps that program small. `client` names a Dask cluster to work on.
    """
    require_seed(seed)
    given = Points(points, require_potential(potential).couplings).given().copy()
    few = len(given) * potential.n_fields * len(potential.quartic.monomials) <= _LITTLE_WORK
    oracle = _oracle(UncompiledOracle if few else Oracle, potential, seed)
    if multiplier is None:
        multiplier = len(rotations(potential.quartic)) > 0
    with connected(client) as workers, single_threaded_blas():
        labels = oracle.label(given, learn=False, client=workers)
        proofs = Proofs(potential, given, labels.witness, {}, {})
        rows = np.flatnonzero(labels.bounded)
        # Outermost first: the others may lie between them.
        rows = rows[oracle.minimise(given[rows], client=workers).margin.argsort(kind="stable")]
        if len(rows) and _program(potential, 2) is None:
            raise InputError(
                f"A proof for {potential.name} needs more than {MAX_UNKNOWNS} unknowns, even with its symmetries. "
                "Use Oracle for a potential of this size."
            )
        pairs = np.hstack([given, labels.witness])[~labels.bounded]
        proofs.witness[~labels.bounded] = workers.by_rows(partial(_exact_witnesses, potential), pairs)["witness"]
        _prove_bounded(proofs, rows.tolist(), (2, 3) if multiplier else (2,), workers)
    return proofs


@lru_cache(maxsize=8)
def _oracle(kind: type[Oracle], potential: Potential, seed: int) -> Oracle:
    return kind(potential, seed)


def _exact_witnesses(potential: Potential, pairs: Floats) -> dict[str, Floats]:
    """Each row holds a point and its witness. One that the checker refuses is replaced, by NaN if need be."""
    points, witness = np.hsplit(pairs.copy(), [len(potential.couplings)])
    proofs = Proofs(potential, points, witness, {}, {})
    for row in range(len(points)):
        if not proofs.holds(row):
            _prove_flat(proofs, row)
    return {"witness": witness}


def _prove_bounded(proofs: Proofs, rows: list[int], degrees: tuple[int, ...], workers: Workers) -> None:
    """A cluster finds squares ahead of their need, for rows that the anchors so far miss. The proofs are the same."""
    anchors: list[int] = []
    ahead: dict[int, tuple[int, Squares] | None] = {}
    for place, row in enumerate(rows):
        if _prove_between(proofs, row, anchors):
            continue
        if row not in ahead:
            later = (other for other in islice(rows, place + 1, None) if _weights(proofs, other, anchors) is None)
            batch = [row, *islice(later, _AHEAD * workers.width if workers.remote else 0)]
            tasks = np.array_split(proofs.points[batch], min(len(batch), workers.width))
            found = workers.map(partial(_sums_of_squares, proofs.potential, degrees), tasks)
            ahead = dict(zip(batch, chain.from_iterable(found), strict=True))
        if (proof := ahead[row]) and _adopt(proofs, row, *proof):
            anchors += [row] * (len(anchors) < _ANCHORS)


def _adopt(proofs: Proofs, row: int, degree: int, found: Squares) -> bool:
    """Another kind of processor rounds the basis differently. Its squares are checked in ours, or else found again."""
    program = _program(proofs.potential, degree)
    if program is None:
        return False
    _factors(proofs, degree, program)[row] = found.factors[0]
    fits = np.array_equal(found.layout, program.layout)
    holds = fits and (np.array_equal(found.basis, program.basis) or proofs.holds(row))
    return holds or _prove_squares(proofs, row, degree)


def _factors(proofs: Proofs, degree: int, program: Program) -> dict[int, Floats]:
    return proofs.squares.setdefault(degree, Squares(program.basis, program.layout, {})).factors


def _sums_of_squares(
    potential: Potential, degrees: tuple[int, ...], points: Floats
) -> list[tuple[int, Squares] | None]:
    """For each point, the lowest degree that proves it, with the squares as those of row 0."""

    def prove(point: Floats) -> tuple[int, Squares] | None:
        alone = Proofs(potential, point[None], np.full((1, potential.n_fields), np.nan), {}, {})
        return next(((one, alone.squares[one]) for one in degrees if _prove_squares(alone, 0, one)), None)

    with single_threaded_blas():
        return [prove(point) for point in points]


@lru_cache(maxsize=8)
def _program(potential: Potential, degree: int) -> Program | None:
    """None if it is too large."""
    if comb(potential.n_fields + degree - 1, degree) > MAX_MONOMIALS:
        return None
    blocks = invariant_blocks(potential.quartic, degree)
    return Program(potential.quartic, degree, blocks) if count_unknowns(blocks) <= MAX_UNKNOWNS else None


def _prove_squares(proofs: Proofs, row: int, degree: int) -> bool:
    program = _program(proofs.potential, degree)
    if program is None:
        return False
    size, factor = (float(np.abs(x).max()) for x in (proofs.points[row], proofs.potential.quartic.coefficients))
    shift, factors = program.solve(proofs.points[row] / size / factor)
    stored = _factors(proofs, degree, program)
    stored[row] = np.concatenate([[shift / 2 * size * factor, size * factor], factors])
    if shift <= 0 or not proofs.holds(row):
        del stored[row]
    return row in stored


def _prove_between(proofs: Proofs, row: int, anchors: list[int]) -> bool:
    weights = _weights(proofs, row, anchors)
    if weights is None:
        return False
    proofs.combinations[row] = Combination(np.array(anchors)[weights > 0], weights[weights > 0])
    if not proofs.holds(row):
        del proofs.combinations[row]
    return row in proofs.combinations


def _weights(proofs: Proofs, row: int, anchors: list[int]) -> Floats | None:
    """Weights, none negative, that make the point out of the anchors."""
    if not anchors:
        return None
    points = proofs.points[[*anchors, row]]
    sizes = np.abs(points).max(axis=1)
    try:
        weights, distance = nnls((points[:-1] / sizes[:-1, None]).T, points[-1] / sizes[-1])
    except RuntimeError:  # it did not converge
        return None
    with np.errstate(all="ignore"):
        return np.where(weights > 0, weights * (sizes[-1] / sizes[:-1]), 0.0) if distance < 1e-9 else None


def _prove_flat(proofs: Proofs, row: int) -> None:
    """Along a flat direction V is zero, which a rounded field misses. Often a field of small whole numbers hits it."""
    candidates = np.array(list(_simple_fields(proofs.witness[row])))
    point = proofs.points[row] / np.abs(proofs.points[row]).max()
    values = proofs.potential.quartic.planes(candidates / np.abs(candidates).max(axis=1, keepdims=True)) @ point
    for k in np.argsort(values)[:8]:
        proofs.witness[row] = candidates[k]
        if proofs.holds(row):
            return
    proofs.witness[row] = np.nan


def _simple_fields(near: Floats) -> Iterator[Floats]:
    for denominator in (*range(1, 13), 2**20):
        yield np.rint(near / np.abs(near).max() * denominator)
    ratios = [(a, sign * b) for a, b, sign in product((1, 2, 3), (1, 2, 3), (1, -1)) if a != b or a == 1]
    for (u, v), (a, b) in product(combinations(np.eye(len(near)), 2), ratios):
        yield a * u + b * v
