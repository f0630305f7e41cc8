"""The same descent, compiled by JAX. It takes most of a second to start, and then a tenth of the time for each step."""

from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np

from hepmargin.bfb.arrays import Floats, Integers
from hepmargin.bfb.jax_settings import fold, jax_settings, processor, require_unforked
from hepmargin.bfb.oracles.descent import Descent
from hepmargin.bfb.potentials.quartic import Quartic

_LANES = 256  # a block's arrays then fit the cache


class CompiledDescent(Descent):
    """Every block is filled up to one shape, so a lane's arithmetic does not depend on its neighbours."""

    def __init__(self, quartic: Quartic) -> None:
        super().__init__(quartic, fold)
        require_unforked()
        compiler = ThreadPoolExecutor(1)  # compiling takes longer than most searches, so two are done side by side
        self._compiled = compiler.submit(self._compile, len(quartic.monomials), quartic.n_fields)
        compiler.shutdown(wait=False)

    def _advance(self, weights: Floats, owners: Integers, state: Floats) -> Floats:
        padded = np.minimum(np.arange(-(-len(owners) // _LANES) * _LANES), len(owners) - 1).reshape(-1, _LANES)
        with jax_settings(double=True):
            steps = self._compiled.result()
            return np.hstack([steps(weights[owners[lanes]].T, state[lanes].T) for lanes in padded]).T[: len(owners)]

    def _compile(self, n_monomials: int, n_fields: int) -> jax.stages.Compiled:
        # A block is far too small to occupy a GPU.
        with jax_settings(double=True), jax.default_device(processor()):
            shapes = (jax.ShapeDtypeStruct((rows, _LANES), np.float64) for rows in (n_monomials, n_fields + 1))
            return jax.jit(self._steps).lower(*shapes).compile()
