"""The paper's network: ReLU layers without biases, so scale-invariant, with dropout after each hidden layer."""

from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.archive import Archive
from hepmargin.bfb.arrays import Booleans, Floats
from hepmargin.bfb.classifiers.networks import precision
from hepmargin.bfb.classifiers.networks.blocks import Blockwise, Weights


class DropoutNetwork:
    """Its posterior sample is a fixed set of masks, one row for each pass, already divided by the share kept."""

    name = "dropout"

    def __init__(self, weights: Weights) -> None:
        self.weights = precision.for_computing(weights)

    def label(self, points: Floats) -> Booleans:
        return self.logits(points)[0]

    def logits(self, points: Floats) -> tuple[Booleans, Floats]:
        """The label, and the logit of each pass."""
        logits = _ALL_PASSES(self._on_device, points).astype(np.float64)
        return np.tanh(logits / 2).mean(axis=1) > 0, logits  # the mean probability is above ½

    def rules_out(self, points: Floats) -> Booleans:
        """Nowhere: this network finds no witness."""
        return np.zeros(len(points), dtype=bool)

    def entries(self) -> dict[str, Any]:
        return {"layers": len(self.weights) // 2, **precision.for_storing(self.weights)}

    @staticmethod
    def from_archive(archive: Archive, n_couplings: int) -> "DropoutNetwork":
        weights, passes = {}, len(archive.array("mask0", None, None))
        width = n_couplings
        for layer in range(archive.data("layers")):
            weights[f"kernel{layer}"] = kernel = archive.array(f"kernel{layer}", width, None)
            width = kernel.shape[1]
            weights[f"mask{layer}"] = archive.array(f"mask{layer}", passes, width)
        return DropoutNetwork(weights | {"output": archive.array("output", width)})

    def keras_logits(self, wiring: Any, x: Any) -> Any:
        """The passes' logits from stock Keras layers, for the unit point `x`."""
        w, layers = self.weights, wiring.layers
        h = layers.RepeatVector(len(w["mask0"]))(x)
        for k in range(len(w) // 2):
            mask = layers.EinsumDense("btf,tf->btf", w[f"mask{k}"].shape)
            h = wiring.apply(mask, wiring.dense(h, w[f"kernel{k}"], activation="relu"), w[f"mask{k}"])
        return layers.Flatten()(wiring.dense(h, w["output"][:, None]))

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the copy on a device, which another process may not have."""
        return DropoutNetwork, (self.weights,)

    @cached_property
    def _on_device(self) -> Weights:
        return jax.device_put(self.weights)


def logit(w: Weights, masks: list[Array], x: Array) -> Array:
    """One pass, for one point in each row."""
    for k, mask in enumerate(masks):
        x = jax.nn.relu(x @ w[f"kernel{k}"]) * mask
    return x @ w["output"]


def _all_passes(w: Weights, x: Array) -> Array:
    masks = [jnp.asarray(w[f"mask{k}"]) for k in range(len(w) // 2)]
    return jax.lax.map(lambda one: logit(w, one, x.T), masks)


_ALL_PASSES = Blockwise(_all_passes, 256)
