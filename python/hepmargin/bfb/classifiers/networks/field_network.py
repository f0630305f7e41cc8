"""The default network. It proposes fields, and its estimate of the margin is the lowest V among them.

    x ──► hidden layers h ──► fields φ_j ──► gradient steps ──► lowest V ──► logits
    │            │                                                ▲            ▲
    │            └──► features g ──► Bayesian layer ──────────────│────────────┘
    └──► V of the fixed fields, F ────────────────────────────────┘

With x the unit point:

    u = unit(x P)                     P removes the direction of the cone's axis, along which minima do not move
    h = silu(… silu(u W₀ + b₀) …)
    φ_j = unit(h W + b)_j             one field for each head j
    φ_j ← unit(φ_j − η ∇V(φ_j))       once for each learned step length η
    F = min x·q(φ) over a few fixed fields
    V = min(F, x·q(φ_j) for each head, before and after each step)
    g = softplus(h Wₑ + bₑ)
    centre = V − g·w                  g·w estimates the excess of V over the true margin. Bounded if centre > 0
    logit = min(centre ± (g D + d)_t, F + 20)    two members for each column t of the posterior sample D

V is in units of the logit. docs/bfb-training.md gives the reasons for this design, and docs/bfb-files.md the name of
each weight. In the functions here, each array has the points along its last axis.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from hepmargin.bfb.archive import Archive
from hepmargin.bfb.arrays import Booleans, Floats, Integers
from hepmargin.bfb.classifiers.networks.batching import BatchedFunction
from hepmargin.bfb.classifiers.networks.weights import Weights, count_layers, for_computing, for_storing
from hepmargin.bfb.model_format import MAX_ABOVE_FIXED
from hepmargin.bfb.potentials.gradients import derivative_table, gradient
from hepmargin.bfb.potentials.quartic import Monomial

_CLEARLY_NEGATIVE = -0.05  # in logits: a hundred times the rounding of V

# The outputs of the forward pass
_LOWEST = 0
_CENTRE = 1
_FIXED = 2
_DEVIATIONS = slice(3, None)


class FieldNetwork:
    name = "fields"

    def __init__(self, weights: Weights, monomials: Integers, unfixed: Integers) -> None:
        self.weights = for_computing(weights)
        self.monomials = monomials  # of the proposed fields
        self.unfixed = unfixed  # the places of those among all fields; the gauge sets the others to zero
        self._forward_pass = _compiled_pass(tuple(tuple(monomial) for monomial in monomials.tolist()))

    def label(self, points: Floats) -> Booleans:
        return self._outputs(points)[_CENTRE] > 0

    def logits(self, points: Floats) -> tuple[Booleans, Floats]:
        """The label, and the logit of each member of the posterior. They come in pairs around the label's logit."""
        outputs = self._outputs(points).astype(np.float64, order="C")
        centre = outputs[_CENTRE]
        members = np.concatenate([centre + outputs[_DEVIATIONS], centre - outputs[_DEVIATIONS]])
        return centre > 0, np.minimum(members, outputs[_FIXED] + MAX_ABOVE_FIXED).T

    def rules_out(self, points: Floats) -> Booleans:
        """Where a proposed field is a witness, so that the point is certainly not bounded."""
        return self._outputs(points)[_LOWEST] < _CLEARLY_NEGATIVE

    def entries(self) -> dict[str, Any]:
        return {
            "network": self.name,
            "layers": count_layers(self.weights),
            **for_storing(self.weights),
            "monomials": self.monomials.astype(np.int32),
            "unfixed": self.unfixed.astype(np.int32),
        }

    @staticmethod
    def from_archive(archive: Archive, n_couplings: int) -> "FieldNetwork":
        weights = {"projection": archive.array("projection", n_couplings, n_couplings)}
        width = n_couplings
        for layer in range(archive.data("layers")):
            kernel = archive.array(f"kernel{layer}", width, None)
            width = kernel.shape[1]
            weights[f"kernel{layer}"] = kernel
            weights[f"bias{layer}"] = archive.array(f"bias{layer}", width)

        monomials = archive.array("monomials", None, 4)
        n_fields, n_heads = archive.array("field_bias", None, None).shape
        n_features, n_pairs = archive.array("deviation_kernel", None, None).shape
        if monomials.dtype.kind != "i" or monomials.min() < 0 or monomials.max() >= n_fields:
            raise ValueError("the monomials do not fit the fields")
        shapes: dict[str, tuple[int | None, ...]] = {
            "field_kernel": (width, n_fields, n_heads),
            "field_bias": (n_fields, n_heads),
            "coefficients": (n_couplings, len(monomials)),
            "fixed_planes": (n_couplings, None),
            "steps": (None,),
            "feature_kernel": (width, n_features),
            "feature_bias": (n_features,),
            "excess": (n_features,),
            "deviation_kernel": (n_features, n_pairs),
            "deviation_bias": (n_pairs,),
        }
        for name, shape in shapes.items():
            weights[name] = archive.array(name, *shape)
        return FieldNetwork(weights, monomials, archive.array("unfixed", n_fields))

    def __reduce__(self) -> tuple[Any, ...]:
        """The compiled function is made anew in another process."""
        return FieldNetwork, (self.weights, self.monomials, self.unfixed)

    def _outputs(self, points: Floats) -> Floats:
        return self._forward_pass(self._weights_on_device, points).T

    @cached_property
    def _weights_on_device(self) -> Weights:
        return jax.device_put(self.weights)


def hidden_layers(weights: Weights, x: Array) -> Array:
    """h, the last hidden layer."""
    hidden = _unit(weights["projection"].T @ x)
    for layer in range(count_layers(weights)):
        hidden = jax.nn.silu(_affine(weights[f"kernel{layer}"], weights[f"bias{layer}"], hidden))
    return hidden


def proposed_fields(weights: Weights, hidden: Array) -> Array:
    """The unit fields φ_j, with the shape (fields, heads, points)."""
    n_fields, n_heads = weights["field_bias"].shape
    kernel = weights["field_kernel"].reshape(len(hidden), n_fields * n_heads)
    fields = _affine(kernel, weights["field_bias"], hidden)
    return _unit(fields.reshape(n_fields, n_heads, -1))


def features(weights: Weights, hidden: Array) -> Array:
    """g, the inputs of the Bayesian layer."""
    return jax.nn.softplus(_affine(weights["feature_kernel"], weights["feature_bias"], hidden))


def lowest_value(gradient_at: Callable[[Array], Array], fields: Array, step_lengths: Array) -> Array:
    """The lowest V of any head, before or after any of the gradient steps."""

    def step(fields: Array, length: Array) -> tuple[Array, Array]:
        slope = gradient_at(fields)
        lowest_head = (fields * slope).sum(axis=0).min(axis=0) / 4  # V = φ·∇V/4, since V is quartic
        return _unit(fields - length * slope), lowest_head

    # A last step of length zero gives V after all the others.
    _, values = jax.lax.scan(step, fields, jnp.append(step_lengths, 0.0))
    return values.min(axis=0)


def _forward_pass(monomials: tuple[Monomial, ...], weights: Weights, x: Array) -> Array:
    hidden = hidden_layers(weights, x)
    fields = proposed_fields(weights, hidden)
    coefficients = (weights["coefficients"].T @ x)[:, None]  # the same for every head
    gradient_at = partial(gradient, derivative_table(monomials, len(fields)), coefficients)
    fixed = (weights["fixed_planes"].T @ x).min(axis=0)
    lowest = jnp.minimum(lowest_value(gradient_at, fields, weights["steps"]), fixed)
    g = features(weights, hidden)
    deviations = _affine(weights["deviation_kernel"], weights["deviation_bias"], g)
    centre = lowest - weights["excess"] @ g
    return jnp.concatenate([jnp.stack([lowest, centre, fixed]), deviations])


@lru_cache(maxsize=16)
def _compiled_pass(monomials: tuple[Monomial, ...]) -> BatchedFunction:
    return BatchedFunction(partial(_forward_pass, monomials), batch_size=128)


def _affine(kernel: Array, bias: Array, inputs: Array) -> Array:
    return kernel.T @ inputs + bias.reshape(-1, 1)


def _unit(vectors: Array) -> Array:
    return vectors * jax.lax.rsqrt(jnp.maximum((vectors * vectors).sum(axis=0), 1e-12))
