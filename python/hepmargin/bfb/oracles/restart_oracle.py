"""The paper's oracle (its Algorithm 1): projected gradient descent from random fields."""

import warnings
from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.arguments import require_positive, require_seed, require_whole
from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.jax_settings import jax_settings
from hepmargin.bfb.oracles.oracle import Labels
from hepmargin.bfb.parallel import Columns, compute_columns, for_slices
from hepmargin.bfb.points import Points, PointsLike
from hepmargin.bfb.potentials.potential import Potential, require_potential
from hepmargin.bfb.potentials.symmetry import unfixed_fields
from hepmargin.bfb.sampling import sphere
from hepmargin.runtime.cluster import Client

with warnings.catch_warnings():
    warnings.simplefilter("ignore", DeprecationWarning)  # jaxopt announces on import that it is no longer maintained
    import jaxopt

_BATCH = 128  # points in one compiled call
_SPHERE_RADIUS = 1.0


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
        self.potential = require_potential(potential)
        self.n_iter = n_iter
        self._arguments = (potential, n_iter, seed, tol, max_steps)
        self._unfixed = unfixed_fields(potential.quartic)
        self._quartic = potential.quartic.restricted(self._unfixed)
        self._starts = sphere(n_iter, len(self._unfixed), np.random.default_rng(seed)).astype(np.float32)
        solver = jaxopt.ProjectedGradient(
            self._value, jaxopt.projection.projection_l2_sphere, maxiter=max_steps, tol=tol, implicit_diff=False
        )

        def descend(start: Array, coefficients: Array) -> Array:
            # As separate numbers, the fields and coefficients vectorise across points, which is many times faster.
            solution = solver.run(tuple(start), _SPHERE_RADIUS, tuple(coefficients))
            return jnp.stack(solution.params)

        self._descend = jax.jit(jax.vmap(descend, in_axes=(None, 0)))

    def label(self, points: PointsLike, *, client: Client = None) -> Labels:
        """A label for each point, and a witness for each that is rejected. `client` names a Dask cluster to work on."""
        given = Points(points, self.potential.couplings)
        return Labels(**compute_columns(self._label, given, client))

    def __reduce__(self) -> tuple[Any, ...]:
        """The compiled descent is made anew in another process."""
        return RestartOracle, self._arguments

    def _label(self, points: Points) -> Columns:
        labels = Labels(np.ones(len(points), dtype=bool), np.full((len(points), self.potential.n_fields), np.nan))
        for start in self._starts:
            self._restart(start, points, labels)
        return vars(labels)

    def _restart(self, start: Floats, points: Points, labels: Labels) -> None:
        """One more descent for each point that still passes for bounded. It updates `labels`."""
        survivors = np.flatnonzero(labels.bounded)

        def descend(part: slice) -> None:
            rows = survivors[part]
            coefficients = self._quartic.expand(points.unit(rows))
            padded = np.resize(coefficients.astype(np.float32), (_BATCH, coefficients.shape[1]))
            with jax_settings():
                fields = np.asarray(self._descend(start, padded), dtype=np.float64)[: len(rows)]
            values = (coefficients * self._quartic.monomial_values(fields)).sum(axis=1)
            rejected = rows[values <= 0]
            labels.bounded[rejected] = False
            labels.witness[rejected] = 0.0
            labels.witness[np.ix_(rejected, self._unfixed)] = fields[values <= 0]

        for_slices(len(survivors), _BATCH, descend)

    def _value(self, phi: tuple[Array, ...], coefficients: tuple[Array, ...]) -> Array:
        terms = (
            coefficient * (phi[a] * phi[b]) * (phi[c] * phi[d])
            for coefficient, (a, b, c, d) in zip(coefficients, self._quartic.monomials.tolist(), strict=True)
        )
        return reduce(jnp.add, terms)
