"""The paper's network: ReLU layers without biases, so scale-invariant, with dropout after each hidden layer.

With x the unit point, pass t computes

    h = relu(h W_k) × mask_k[t]    for each layer k, starting from h = x
    logit_t = h·w
"""

from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.archive import Archive
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.networks.batching import BatchedFunction
from hepmargin.bfb.classifiers.networks.weights import Weights, count_layers, for_computing, for_storing


class DropoutNetwork:
    """Its posterior sample is a fixed set of masks, one row for each pass, already divided by the share kept."""

    name = "dropout"

    def __init__(self, weights: Weights) -> None:
        self.weights = for_computing(weights)

    def label(self, points: Floats) -> Booleans:
        bounded, _ = self.logits(points)
        return bounded

    def logits(self, points: Floats) -> tuple[Booleans, Floats]:
        """The label, and the logit of each pass."""
        logits = _ALL_PASSES(self._weights_on_device, points).astype(np.float64)
        bounded = np.tanh(logits / 2).mean(axis=1) > 0  # tanh(logit/2) is 2p − 1, so the mean p is above ½
        return bounded, logits

    def rules_out(self, points: Floats) -> Booleans:
        """Nowhere: this network finds no witness."""
        return np.zeros(len(points), dtype=bool)

    def entries(self) -> dict[str, Any]:
        return {"network": self.name, "layers": count_layers(self.weights), **for_storing(self.weights)}

    @staticmethod
    def from_archive(archive: Archive, n_couplings: int) -> "DropoutNetwork":
        passes = len(archive.array("mask0", None, None))
        weights = {}
        width = n_couplings
        for layer in range(archive.data("layers")):
            kernel = archive.array(f"kernel{layer}", width, None)
            width = kernel.shape[1]
            weights[f"kernel{layer}"] = kernel
            weights[f"mask{layer}"] = archive.array(f"mask{layer}", passes, width)
        weights["output"] = archive.array("output", width)
        return DropoutNetwork(weights)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the copy on a device, which another process may not have."""
        return DropoutNetwork, (self.weights,)

    @cached_property
    def _weights_on_device(self) -> Weights:
        return jax.device_put(self.weights)


def one_pass(weights: Weights, masks: list[Array], points: Array) -> Array:
    """The logit for the point in each row, with one mask for each layer."""
    hidden = points
    for layer, mask in enumerate(masks):
        hidden = jax.nn.relu(hidden @ weights[f"kernel{layer}"]) * mask
    return hidden @ weights["output"]


def _all_passes(weights: Weights, x: Array) -> Array:
    masks = [jnp.asarray(weights[f"mask{layer}"]) for layer in range(count_layers(weights))]
    return jax.lax.map(lambda masks_of_pass: one_pass(weights, masks_of_pass, x.T), masks)


_ALL_PASSES = BatchedFunction(_all_passes, batch_size=256)
