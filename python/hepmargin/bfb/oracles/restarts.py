"""The paper's oracle (Algorithm 1), and its way of choosing the number of restarts (Algorithm 2)."""

import warnings
from collections.abc import Callable
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.arguments import require_positive, require_seed, require_whole
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.jax_settings import jax_settings
from hepmargin.bfb.oracles.labelling import OracleLike, label_function
from hepmargin.bfb.oracles.oracle import Labels
from hepmargin.bfb.parallel import for_slices
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.bfb.potentials.symmetry import unfixed_fields
from hepmargin.bfb.sampling import sphere
from hepmargin.errors import InputError
from hepmargin.runtime.cluster import Client, connected

_BATCH = 128


class RestartOracle:
    """Projected gradient descent from up to `n_iter` random fields, until one ends at V ≤ 0.

    As in the paper's package, the gauge is fixed and the precision is single. All points share the same random starts.
    """

    def __init__(
        self, potential: Potential, n_iter: int = 100, seed: int = 0, tol: float = 1e-3, max_steps: int = 500
    ) -> None:
        require_whole("n_iter", n_iter, 1, 10**6)
        require_whole("max_steps", max_steps, 1, 10**6)
        require_positive("tol", tol)
        require_seed(seed)
        self.potential, self.n_iter = require_potential(potential), n_iter
        self._arguments = (potential, n_iter, seed, tol, max_steps)
        self._kept = unfixed_fields(potential.quartic)
        self._quartic = potential.quartic.restricted(self._kept)
        self._starts = sphere(n_iter, len(self._kept), np.random.default_rng(seed)).astype(np.float32)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # jaxopt announces on import that it is finished
            import jaxopt
        solver = jaxopt.ProjectedGradient(
            self._value, jaxopt.projection.projection_l2_sphere, maxiter=max_steps, tol=tol, implicit_diff=False
        )

        def descend(start: Array, weights: Array) -> Array:
            # As separate numbers, the fields and weights vectorise across points, which is many times faster.
            return jnp.stack(solver.run(tuple(start), 1.0, tuple(weights)).params)

        self._descend = jax.jit(jax.vmap(descend, in_axes=(None, 0)))

    def label(self, points: PointsLike, *, client: Client = None) -> Labels:
        given = Points(points, self.potential.couplings)
        with connected(client) as workers:
            if workers.remote:
                return Labels(**workers.by_rows(lambda rows: vars(self.label(rows)), given.given()))
        result = Labels(np.ones(len(given), dtype=bool), np.full((len(given), self.potential.n_fields), np.nan))
        for start in self._starts:
            self._restart(start, given, result)
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return RestartOracle, self._arguments

    def _restart(self, start: Floats, given: Points, result: Labels) -> None:
        """One more descent for each point that still passes for bounded."""
        survivors = np.flatnonzero(result.bounded)

        def descend(part: slice) -> None:
            rows = survivors[part]
            weights = self._quartic.expand(given.unit(rows))
            padded = np.resize(weights.astype(np.float32), (_BATCH, weights.shape[1]))
            with jax_settings():
                fields = np.asarray(self._descend(start, padded), dtype=np.float64)[: len(rows)]
            negative = (weights * self._quartic.products(fields)).sum(axis=1) <= 0
            result.bounded[rows[negative]] = False
            result.witness[rows[negative]] = 0.0
            result.witness[np.ix_(rows[negative], self._kept)] = fields[negative]

        for_slices(len(survivors), _BATCH, descend)

    def _value(self, field: tuple[Array, ...], weights: tuple[Array, ...]) -> Array:
        terms = zip(weights, self._quartic.monomials.tolist(), strict=True)
        return reduce(jnp.add, (w * (field[a] * field[b]) * (field[c] * field[d]) for w, (a, b, c, d) in terms))


def calibrate_restarts(
    make_oracle: Callable[[int], OracleLike],
    points: Floats,
    start: int = 50,
    step: int = 50,
    repeats: int = 5,
    limit: int = 2000,
) -> int:
    """The fewest restarts whose labels stay the same through `repeats` further rises of `step`."""
    for name, value in (("step", step), ("start", start), ("repeats", repeats), ("limit", limit)):
        require_whole(name, value, 1)
    best, labels = start, label_function(make_oracle(start))(points)
    for restarts in range(start + step, limit + 1, step):
        new = label_function(make_oracle(restarts))(points)
        if not np.array_equal(new, labels):
            best, labels = restarts, new
        elif restarts == best + repeats * step:
            return best
    raise InputError(f"The labels did not settle within {limit} restarts; they last changed at {best}. Raise limit.")
