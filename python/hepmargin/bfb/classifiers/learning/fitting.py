"""Gradient descent on an objective, for one round of active learning."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.classifiers.learning.dropout_objective import DropoutObjective
from hepmargin.bfb.classifiers.learning.field_objective import FieldObjective
from hepmargin.bfb.classifiers.learning.recipe import Recipe
from hepmargin.bfb.classifiers.learning.soap import scale_by_soap
from hepmargin.bfb.classifiers.networks.weights import Weights
from hepmargin.bfb.jax_settings import jax_settings
from hepmargin.errors import InputError

type Objective = FieldObjective | DropoutObjective

_WARM_UP_STEPS = 100
_AVERAGED_STEPS = 100
_EARLY_AVERAGING = 10  # at first, the average covers only about the last tenth of the steps
_STEPS_PER_REPORT = 50


class Fit(NamedTuple):
    weights: Weights
    average: Weights  # over the last steps. It is what a round delivers, being free of their noise
    optimiser: Any  # its state


class Fitter:
    def __init__(self, objective: Objective, recipe: Recipe) -> None:
        self._objective = objective
        self._recipe = recipe
        self._optimiser = scale_by_soap() if recipe.optimiser == "soap" else optax.scale_by_adam()
        self._compiled_step = jax.jit(self._one_step)

    @jax_settings()
    def initial(self, rng: np.random.Generator) -> Fit:
        weights = {name: values.astype(np.float32) for name, values in self._objective.initial_weights(rng).items()}
        return Fit(weights, weights, self._optimiser.init(weights))

    @jax_settings()
    def fit(
        self, fit: Fit, data: Floats, round_index: int, rng: np.random.Generator, report: Callable[[float], None]
    ) -> tuple[Fit, float]:
        """The fit after one round, and its loss. `report` is told which share of the round's steps is done.

        With patience, the round ends once the loss has not improved for that many steps, and gives its best weights.
        """
        recipe = self._recipe
        steps_before, total_steps = self._schedule(round_index)
        losses = []
        best_step = 0
        best_weights = fit.weights
        for step in range(recipe.steps):
            batch = data if recipe.batch_size is None else data[rng.integers(len(data), size=recipe.batch_size)]
            counts = np.array([steps_before + step, total_steps, len(data)], dtype=np.float32)
            evaluated_weights = fit.weights
            fit, loss = self._compiled_step(fit, batch, counts, np.uint32(rng.integers(2**32)))
            losses.append(float(loss))
            if not np.isfinite(losses[step]):
                raise InputError(f"Training diverged with learning_rate={recipe.learning_rate}. Lower it.")
            if losses[step] < losses[best_step]:
                best_step = step
                best_weights = evaluated_weights
            if recipe.patience is not None and step - best_step >= recipe.patience:
                break
            if step % _STEPS_PER_REPORT == 0:
                report(step / recipe.steps)
        if recipe.patience is not None:
            return jax.device_get(Fit(best_weights, best_weights, fit.optimiser)), losses[best_step]
        return jax.device_get(fit), float(np.mean(losses[-_AVERAGED_STEPS:]))

    def _schedule(self, round_index: int) -> tuple[int, int]:
        """The steps that these weights have had before this round, and those that they will have had in the end."""
        recipe = self._recipe
        if recipe.from_scratch:
            return 0, recipe.steps
        return round_index * recipe.steps, recipe.rounds * recipe.steps

    def _one_step(self, fit: Fit, batch: Array, counts: Array, seed: Array) -> tuple[Fit, Array]:
        step, total_steps, n_points = counts  # they come in one array, which saves transfers
        progress = step / total_steps
        key = jax.random.key(seed, impl="rbg")
        loss, gradients = jax.value_and_grad(self._objective.loss)(fit.weights, batch, key, progress, n_points)
        directions, optimiser = self._optimiser.update(gradients, fit.optimiser)

        rate = jnp.asarray(self._recipe.learning_rate)
        if self._recipe.decay:
            rate *= jnp.minimum((step + 1) / _WARM_UP_STEPS, 1 - progress)

        def moved(values: Array, direction: Array) -> Array:
            is_matrix = values.ndim > 1
            weight_decay = self._recipe.weight_decay if is_matrix else None
            return values - rate * (direction + (weight_decay or 0.0) * values)

        weights = jax.tree.map(moved, fit.weights, directions)
        newest_share = jnp.maximum(1 / _AVERAGED_STEPS, _EARLY_AVERAGING / (step + _EARLY_AVERAGING))
        average = optax.incremental_update(weights, fit.average, newest_share)
        return Fit(weights, average, optimiser), loss
