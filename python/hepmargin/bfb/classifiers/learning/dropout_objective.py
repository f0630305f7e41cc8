"""How the paper's network is trained: its first weights, its loss, and its sample of the posterior.

The loss is the cross-entropy under concrete dropout, which relaxes each mask to a smooth function of the dropout rate
so that the rate can be learned. The weight "dropped" holds the logit of each layer's rate.
"""

from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from scipy.special import expit

from hepmargin.bfb.classifiers.learning.recipe import Recipe
from hepmargin.bfb.classifiers.networks.dropout_network import DropoutNetwork, one_pass
from hepmargin.bfb.classifiers.networks.weights import Weights

_TEMPERATURE = 0.1  # of the relaxation
_FIRST_RATE = 0.1


def prior_term(kernel: Array, rate_logit: Array | None, prior_length: float) -> Array:
    """One layer's term in the paper's Eq. 16. `rate_logit` is that of the dropout on the layer's inputs, if any."""
    if rate_logit is None:
        return prior_length**2 / 2 * jnp.sum(kernel**2)
    rate = jax.nn.sigmoid(rate_logit)
    entropy = jax.nn.softplus(rate_logit) - rate * rate_logit
    return prior_length**2 * (1 - rate) / 2 * jnp.sum(kernel**2) - len(kernel) * entropy


class DropoutObjective:
    """A row of training data is a point and its label."""

    def __init__(self, n_couplings: int, recipe: Recipe) -> None:
        self._n_couplings = n_couplings
        self._recipe = recipe

    def initial_weights(self, rng: np.random.Generator) -> Weights:
        width = self._recipe.width
        sizes = [self._n_couplings] + [width] * self._recipe.layers
        weights = {}
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            weights[f"kernel{layer}"] = rng.normal(scale=(2 / inputs) ** 0.5, size=(inputs, outputs))
        weights["output"] = rng.normal(scale=width**-0.5, size=width)
        weights["dropped"] = np.full(self._recipe.layers, np.log(_FIRST_RATE / (1 - _FIRST_RATE)))
        return weights

    def loss(self, weights: Weights, rows: Array, key: Array, progress: Array, n_points: Array) -> Array:
        rate_logits = jnp.asarray(weights["dropped"])
        masks = self._relaxed_masks(rate_logits, rows, key)
        logits = one_pass(weights, list(masks), rows[:, :-1])
        prior = self._prior(weights, rate_logits)
        return optax.sigmoid_binary_cross_entropy(logits, rows[:, -1]).mean() + prior / n_points

    def network(self, weights: Weights, rng: np.random.Generator) -> DropoutNetwork:
        """The trained weights, with a fixed mask for each member."""
        final = {name: values for name, values in weights.items() if name != "dropped"}
        for layer, rate in enumerate(expit(weights["dropped"])):
            kept = rng.random((self._recipe.members, self._recipe.width)) >= rate
            final[f"mask{layer}"] = kept / (1 - rate)
        return DropoutNetwork(final)

    def _relaxed_masks(self, rate_logits: Array, rows: Array, key: Array) -> Array:
        """With the shape (layers, rows, width), and divided by the share that is kept."""
        noise = jax.random.logistic(key, (len(rate_logits), len(rows), self._recipe.width), rows.dtype)
        kept = jax.nn.sigmoid(-(rate_logits[:, None, None] + noise) / _TEMPERATURE)
        return kept / jax.nn.sigmoid(-rate_logits)[:, None, None]

    def _prior(self, weights: Weights, rate_logits: Array) -> Array:
        """Each layer's dropout acts on the inputs of the next kernel, so the first kernel has none."""
        length = self._recipe.prior_length
        later_kernels = [weights[f"kernel{layer}"] for layer in range(1, len(rate_logits))] + [weights["output"]]
        total = prior_term(weights["kernel0"], None, length)
        for kernel, rate_logit in zip(later_kernels, rate_logits, strict=True):
            total += prior_term(kernel, rate_logit, length)
        return total
