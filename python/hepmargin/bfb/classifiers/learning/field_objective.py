"""How the default network is trained: its first weights, its loss, and its sample of the posterior.

With m the true margin and q* its gradient, the loss of one point has three parts:

    proposal      e (1 + 1000 min(e, 0.01)),  where e = V − m for the head with the lowest V
    guidance      (1 − progress)⁴ (V − m + 2 |q − q*|²)  for the head whose q is nearest to q*
    last stage    V − m after the gradient steps, and −log of the likelihood that the Bayesian layer gives to it

The last stage trains only weights of its own. V is divided by the typical length of q throughout, and each array has
the points along its last axis.
"""

from functools import reduce

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.lax import stop_gradient

from hepmargin.bfb.arrays import Floats, unit
from hepmargin.bfb.classifiers.learning.dropout_objective import prior_term
from hepmargin.bfb.classifiers.learning.recipe import Recipe
from hepmargin.bfb.classifiers.networks import field_network
from hepmargin.bfb.classifiers.networks.field_network import FieldNetwork
from hepmargin.bfb.classifiers.networks.weights import Weights
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.potentials.symmetry import unfixed_fields
from hepmargin.bfb.sampling import trial_fields

_HEADS_PER_FIELD = 4
_MAX_DEFAULT_HEADS = 48
_FEATURES = 16
_FIXED_FIELDS = 96

_TAIL_WEIGHT = 1000.0  # so a large miss counts up to eleven times over
_LARGE_MISS = 0.01
_GRADIENT_WEIGHT = 2.0
_LAST_STAGE_ROWS = 32  # of a batch: enough for its few weights

_V_PER_LOGIT = 4e-4  # single precision then fixes a probability to 1e-4
_LEAST_SPREAD = 0.02  # of the posterior, in logits

_TRAINING_ONLY = ("log_steps", "log_excess", "dropped")


class FieldObjective:
    """A row of training data is a point, its margin, and the margin's gradient q."""

    def __init__(self, quartic: Quartic, axis: Floats, witnesses: Floats, recipe: Recipe) -> None:
        self._recipe = recipe
        self._unfixed = unfixed_fields(quartic)
        self._quartic = quartic.restricted(self._unfixed)
        self._plane_length = _typical_plane_length(self._quartic)
        self._coefficients = (self._quartic.coefficients / self._plane_length).astype(np.float32)
        fixed_fields = witnesses[:_FIXED_FIELDS].astype(np.float64)
        self._fixed_planes = quartic.planes(fixed_fields).T / self._plane_length
        self._projection = (np.eye(len(axis)) - np.outer(unit(axis), unit(axis))).astype(np.float32)
        self._input_gain = np.float32(np.sqrt(len(axis)))  # gives the first layer inputs of order one

    def initial_weights(self, rng: np.random.Generator) -> Weights:
        width = self._recipe.width
        n_fields = self._quartic.n_fields
        n_heads = self._recipe.heads or min(_HEADS_PER_FIELD * n_fields, _MAX_DEFAULT_HEADS)
        weights = {}
        for layer in range(self._recipe.layers):
            inputs = self._quartic.n_couplings if layer == 0 else width
            weights[f"kernel{layer}"] = rng.normal(scale=(2 / inputs) ** 0.5, size=(inputs, width))
            weights[f"bias{layer}"] = rng.normal(scale=0.1, size=width)
        return weights | {
            # A small kernel and a large bias, so that each head starts near a random field of its own.
            "field_kernel": rng.normal(scale=0.1 * (2 / width) ** 0.5, size=(width, n_fields, n_heads)),
            "field_bias": rng.normal(scale=0.35, size=n_fields * n_heads),  # flat: the optimiser takes it as a vector
            "feature_kernel": rng.normal(scale=width**-0.5, size=(width, _FEATURES)),
            "feature_bias": np.zeros(_FEATURES),
            "log_steps": np.full(self._recipe.refinements, np.log(0.1)),
            "log_excess": np.full(_FEATURES, -4.0),
            "dropped": np.zeros(1),  # the logit of the Bayesian layer's dropout rate
        }

    def loss(self, weights: Weights, rows: Array, key: Array, progress: Array, n_points: Array) -> Array:
        n_couplings = self._quartic.n_couplings
        x = rows.T[:n_couplings]
        margin = rows.T[n_couplings] / self._plane_length
        true_plane = rows.T[n_couplings + 1 :] / self._plane_length

        network_weights = self._as_in_network(weights)
        hidden = field_network.hidden_layers(network_weights, x)
        fields = field_network.proposed_fields(network_weights, hidden)

        # Two heads of each point are trained: the lowest at index 0, and the nearest at index 1.
        planes = self._planes(self._lowest_and_nearest(fields, x, true_plane))
        excess = (planes * x[:, None]).sum(axis=0) - margin
        guidance = excess[1] + _GRADIENT_WEIGHT * jnp.square(planes[:, 1] - true_plane).sum(axis=0)
        last_stage = self._last_stage_loss(weights, x, margin, fields, hidden, n_points)
        proposal = excess[0] * (1 + _TAIL_WEIGHT * jnp.clip(excess[0], 0.0, _LARGE_MISS))

        reported = (proposal + (1 - progress) ** 4 * guidance).mean()
        return reported + last_stage - stop_gradient(last_stage)  # which counts in the gradient, but not in the value

    def network(self, weights: Weights, rng: np.random.Generator) -> FieldNetwork:
        """The trained weights in units of the logit, with a fixed sample of the Bayesian layer's noise."""
        n_pairs = self._recipe.members // 2
        noise = unit(rng.normal(size=(1 + _FEATURES, n_pairs))) * np.sqrt(n_pairs)  # each row has a mean square of 1
        excess = np.exp(weights["log_excess"])
        relative_spread = np.exp(weights["dropped"] / 2)  # √(p/(1−p)), for the dropout rate p
        final = {name: values for name, values in self._as_in_network(weights).items() if name not in _TRAINING_ONLY}
        final |= {
            "coefficients": self._coefficients / _V_PER_LOGIT,
            "fixed_planes": self._fixed_planes / _V_PER_LOGIT,
            "steps": np.exp(weights["log_steps"]) * _V_PER_LOGIT,
            "excess": excess,
            "deviation_kernel": relative_spread * excess[:, None] * noise[1:],
            "deviation_bias": _LEAST_SPREAD * noise[0],
        }
        return FieldNetwork(final, self._quartic.monomials, self._unfixed)

    def _as_in_network(self, weights: Weights) -> Weights:
        """The weights of the hidden layers and the heads, in the form that the forward pass takes."""
        return weights | {
            "projection": self._projection,
            "kernel0": self._input_gain * weights["kernel0"],
            "field_bias": weights["field_bias"].reshape(weights["field_kernel"].shape[1:]),
        }

    def _lowest_and_nearest(self, fields: Array, x: Array, true_plane: Array) -> Array:
        """For each point, the field with the lowest V and the one whose q is nearest to the true one."""
        planes = self._planes_without_gradient(fields)
        lowest = (planes * x[:, None]).sum(axis=0).argmin(axis=0)
        nearest = jnp.square(planes - true_plane[:, None]).sum(axis=0).argmin(axis=0)
        heads = jnp.arange(fields.shape[1])[:, None]

        def field_of(head: Array) -> Array:
            is_chosen = heads == head
            return (fields * is_chosen).sum(axis=1)

        return jnp.stack([field_of(lowest), field_of(nearest)], axis=1)

    def _last_stage_loss(
        self, weights: Weights, x: Array, margin: Array, fields: Array, hidden: Array, n_points: Array
    ) -> Array:
        """The loss of the steps that refine the proposals, and of the layer that estimates the excess that is left."""
        x = x[..., :_LAST_STAGE_ROWS]
        margin = margin[..., :_LAST_STAGE_ROWS]
        fields = stop_gradient(fields[..., :_LAST_STAGE_ROWS])
        hidden = stop_gradient(hidden[..., :_LAST_STAGE_ROWS])

        def total_potential(fields: Array) -> Array:
            return (self._planes(fields) * x[:, None]).sum()

        lowest = field_network.lowest_value(jax.grad(total_potential), fields, jnp.exp(weights["log_steps"]))
        excess = (lowest - margin) / _V_PER_LOGIT
        return excess.mean() + self._bayesian_layer_loss(weights, hidden, stop_gradient(excess), n_points)

    def _bayesian_layer_loss(self, weights: Weights, hidden: Array, excess: Array, n_points: Array) -> Array:
        """−log of a Laplace density with the mean and spread that dropout on the layer's inputs gives, and the prior.

        Dropping a share p of the terms of a sum adds p/(1−p) times their squares to its variance.
        """
        kernel = jnp.exp(weights["log_excess"])
        rate_logit = jnp.asarray(weights["dropped"])[0]
        terms = kernel[:, None] * field_network.features(weights, hidden)
        spread = jnp.sqrt(jnp.exp(rate_logit) * jnp.square(terms).sum(axis=0) + _LEAST_SPREAD**2)
        minus_log_likelihood = jnp.sqrt(2.0) * jnp.abs(excess - terms.sum(axis=0)) / spread + jnp.log(spread)
        return minus_log_likelihood.mean() + prior_term(kernel, rate_logit, self._recipe.prior_length) / n_points

    def _planes(self, fields: Array) -> Array:
        """q, with the shape (couplings, heads, points). It uses only matrix products, whose gradients are fast."""
        n_fields, n_heads, n_points = fields.shape
        flat = fields.reshape(n_fields, -1)
        selectors = np.eye(n_fields, dtype=np.float32)[self._quartic.monomials.T]  # one for each of the four factors
        a, b, c, d = (selector @ flat for selector in selectors)
        return (self._coefficients @ (a * b * c * d)).reshape(-1, n_heads, n_points)

    def _planes_without_gradient(self, fields: Array) -> Array:
        """The same, written out term by term, which is faster where no gradient is needed."""
        phi = list(stop_gradient(fields))
        monomials = [(phi[a] * phi[b]) * (phi[c] * phi[d]) for a, b, c, d in self._quartic.monomials.tolist()]
        zero = jnp.zeros_like(monomials[0])
        planes = []
        for coefficients in self._coefficients:
            terms = (coefficients[index] * monomials[index] for index in np.flatnonzero(coefficients))
            planes.append(reduce(jnp.add, terms, zero))
        return jnp.stack(planes)


def _typical_plane_length(quartic: Quartic) -> float:
    """The root mean square of |q| over some unit fields."""
    planes = quartic.planes(trial_fields(quartic.n_fields, 1000, np.random.default_rng(0)))
    return float(np.sqrt(np.square(planes).sum(axis=1).mean()))
