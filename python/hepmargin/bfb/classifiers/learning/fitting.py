"""Gradient descent on an objective, for one round of active learning."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
import optax
from jax import Array

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.classifiers.learning.objectives import Objective
from hepmargin.bfb.classifiers.learning.recipe import Recipe
from hepmargin.bfb.classifiers.learning.soap import scale_by_soap
from hepmargin.bfb.classifiers.networks.blocks import Weights
from hepmargin.bfb.jax_settings import jax_settings
from hepmargin.errors import InputError

_WARM_UP = 100
_AVERAGED_STEPS = 100


class Fit(NamedTuple):
    weights: Weights
    average: Weights  # over the last steps. It is what a round delivers, being free of their noise
    optimiser: Any


class Fitter:
    def __init__(self, objective: Objective, recipe: Recipe) -> None:
        self._objective, self._recipe = objective, recipe
        self._optimiser = scale_by_soap() if recipe.optimiser == "soap" else optax.scale_by_adam()
        self._step = jax.jit(self._one_step)

    @jax_settings()
    def initial(self, rng: np.random.Generator) -> Fit:
        weights = {name: value.astype(np.float32) for name, value in self._objective.initial(rng).items()}
        return Fit(weights, weights, self._optimiser.init(weights))

    @jax_settings()
    def fit(
        self, fit: Fit, data: Floats, round_index: int, rng: np.random.Generator, report: Callable[[float], None]
    ) -> tuple[Fit, float]:
        """The fit after one round, and its loss. `report` hears which share of the round's steps is done."""
        recipe = self._recipe
        done, total = (
            (0, recipe.steps) if recipe.from_scratch else (round_index * recipe.steps, recipe.rounds * recipe.steps)
        )
        best, best_loss, best_step, losses = fit.weights, np.inf, 0, []
        for step in range(recipe.steps):
            rows = data if recipe.batch_size is None else data[rng.integers(len(data), size=recipe.batch_size)]
            before = fit.weights
            clock = np.array([done + step, total, len(data)], dtype=np.float32)
            fit, loss = self._step(fit, rows, clock, np.uint32(rng.integers(2**32)))
            losses.append(float(loss))
            if not np.isfinite(losses[-1]):
                raise InputError(f"Training diverged with learning_rate={recipe.learning_rate}. Lower it.")
            if losses[-1] < best_loss:
                best, best_loss, best_step = before, losses[-1], step
            if recipe.patience is not None and step - best_step >= recipe.patience:
                break
            if step % 50 == 0:
                report(step / recipe.steps)
        if recipe.patience is not None:
            return jax.device_get(Fit(best, best, fit.optimiser)), best_loss
        return jax.device_get(fit), float(np.mean(losses[-_AVERAGED_STEPS:]))

    def _one_step(self, fit: Fit, rows: Array, clock: Array, seed: Array) -> tuple[Fit, Array]:
        step, total, n_points = clock
        key = jax.random.key(seed, impl="rbg")
        loss, gradients = jax.value_and_grad(self._objective.loss)(fit.weights, rows, key, step / total, n_points)
        directions, optimiser = self._optimiser.update(gradients, fit.optimiser)
        rate = jax.numpy.asarray(self._recipe.learning_rate)
        if self._recipe.decay:
            rate *= jax.numpy.minimum((step + 1) / _WARM_UP, 1 - step / total)
        shrinking = self._recipe.weight_decay or 0.0
        weights = jax.tree.map(lambda w, d: w - rate * (d + shrinking * (w.ndim > 1) * w), fit.weights, directions)
        share = jax.numpy.maximum(1 / _AVERAGED_STEPS, 10 / (step + 10))
        return Fit(weights, optax.incremental_update(weights, fit.average, share), optimiser), loss
