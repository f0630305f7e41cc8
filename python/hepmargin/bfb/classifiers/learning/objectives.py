"""For each network: its first weights, its loss, and how trained weights become a sample of the posterior."""

from functools import reduce

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array
from scipy.special import expit

from hepmargin.bfb.arrays import Floats, unit
from hepmargin.bfb.classifiers.learning.recipe import Recipe
from hepmargin.bfb.classifiers.networks import dropout
from hepmargin.bfb.classifiers.networks import field_network as fields
from hepmargin.bfb.classifiers.networks.blocks import Weights
from hepmargin.bfb.potentials.quartic import Quartic
from hepmargin.bfb.potentials.symmetry import unfixed_fields
from hepmargin.bfb.sampling import trial_fields

type Objective = FieldObjective | DropoutObjective


def _prior(kernel: Array | Floats, dropped: Array | None, length: float) -> Array:
    """One layer's term in the paper's Eq. 16. `dropped` is the logit of the dropout rate of the layer's inputs."""
    if dropped is None:
        return length**2 / 2 * jnp.sum(kernel**2)
    rate = jax.nn.sigmoid(dropped)
    entropy = jax.nn.softplus(dropped) - rate * dropped
    return length**2 * (1 - rate) / 2 * jnp.sum(kernel**2) - len(kernel) * entropy


class DropoutObjective:
    """Cross-entropy with concrete dropout. A row of data is a point and its label."""

    _TEMPERATURE = 0.1

    def __init__(self, n_couplings: int, recipe: Recipe) -> None:
        self._sizes, self._recipe = [n_couplings] + [recipe.width] * recipe.layers, recipe

    def initial(self, rng: np.random.Generator) -> Weights:
        pairs = zip(self._sizes, self._sizes[1:], strict=False)
        weights = {f"kernel{k}": rng.normal(scale=(2 / m) ** 0.5, size=(m, n)) for k, (m, n) in enumerate(pairs)}
        output = rng.normal(scale=self._sizes[-1] ** -0.5, size=self._sizes[-1])
        return weights | {"output": output, "dropped": np.full(self._recipe.layers, np.log(0.1 / 0.9))}

    def loss(self, w: Weights, rows: Array, key: Array, progress: Array, n_points: Array) -> Array:
        dropped = jnp.asarray(w["dropped"])
        noise = jax.random.logistic(key, (len(dropped), len(rows), self._recipe.width), rows.dtype)
        kept = jax.nn.sigmoid(-(dropped[:, None, None] + noise) / self._TEMPERATURE)
        logits = dropout.logit(w, list(kept / jax.nn.sigmoid(-dropped)[:, None, None]), rows[:, :-1])
        kernels = [w[f"kernel{k}"] for k in range(len(dropped))] + [w["output"]]
        prior = sum(_prior(k, d, self._recipe.prior_length) for k, d in zip(kernels, [None, *dropped], strict=True))
        return optax.sigmoid_binary_cross_entropy(logits, rows[:, -1]).mean() + prior / n_points

    def network(self, w: Weights, rng: np.random.Generator) -> dropout.DropoutNetwork:
        shape = (self._recipe.members, self._recipe.width)
        masks = {f"mask{k}": (rng.random(shape) >= p) / (1 - p) for k, p in enumerate(expit(w["dropped"]))}
        return dropout.DropoutNetwork({name: value for name, value in w.items() if name != "dropped"} | masks)


class FieldObjective:
    """The excess of the lowest proposed V over the margin. A row of data is a point, its margin and its gradient q."""

    _FEATURES = 16
    _FIXED_FIELDS = 96
    _FINISHED_ROWS = 32  # of a batch: enough for the few weights after the proposals
    _GRADIENT_WEIGHT = 2.0
    _TAIL_WEIGHT, _LARGE_MISS = 1000.0, 0.01  # a large miss counts up to eleven times over
    _RESOLUTION = 4e-4  # of V, in units of |q|, per logit: single precision then fixes a probability to 1e-4
    _LEAST_SPREAD = 0.02  # in logits

    def __init__(self, quartic: Quartic, axis: Floats, witnesses: Floats, recipe: Recipe) -> None:
        self._unfixed = unfixed_fields(quartic)
        self._quartic, self._recipe = quartic.restricted(self._unfixed), recipe
        planes = self._quartic.planes(trial_fields(self._quartic.n_fields, 1000, np.random.default_rng(0)))
        self._size = float(np.sqrt(np.square(planes).sum(axis=1).mean()))
        self._coefficients = (self._quartic.coefficients / self._size).astype(np.float32)
        self._fixed_planes = quartic.planes(witnesses[: self._FIXED_FIELDS].astype(np.float64)).T / self._size
        self._projection = (np.eye(len(axis)) - np.outer(unit(axis), unit(axis))).astype(np.float32)
        self._gain = np.float32(np.sqrt(len(axis)))  # gives the first layer inputs of order one

    def initial(self, rng: np.random.Generator) -> Weights:
        width, n = self._recipe.width, self._quartic.n_fields
        heads = self._recipe.heads or min(4 * n, 48)
        weights = {}
        for k, inputs in enumerate([len(self._projection)] + [width] * (self._recipe.layers - 1)):
            weights[f"kernel{k}"] = rng.normal(scale=(2 / inputs) ** 0.5, size=(inputs, width))
            weights[f"bias{k}"] = rng.normal(scale=0.1, size=width)
        return weights | {
            "field_kernel": rng.normal(scale=0.1 * (2 / width) ** 0.5, size=(width, n, heads)),
            "field_bias": rng.normal(scale=0.35, size=(n * heads)),
            "feature_kernel": rng.normal(scale=width**-0.5, size=(width, self._FEATURES)),
            "feature_bias": np.zeros(self._FEATURES),
            "log_steps": np.full(self._recipe.refinements, np.log(0.1)),
            "log_excess": np.full(self._FEATURES, -4.0),
            "dropped": np.zeros(1),
        }

    def loss(self, w: Weights, rows: Array, key: Array, progress: Array, n_points: Array) -> Array:
        """The lowest head is pushed lower. The head nearest the true minimum is drawn to it, less as time goes on."""
        n = len(self._projection)
        x, margin, gradient = rows.T[:n], rows.T[n] / self._size, rows.T[n + 1 :] / self._size
        proposed, hidden = fields.proposals(self._complete(w), x)
        planes = self._all_planes(jax.lax.stop_gradient(proposed))
        lowest = (planes * x[:, None]).sum(axis=0).argmin(axis=0)
        nearest = jnp.square(planes - gradient[:, None]).sum(axis=0).argmin(axis=0)
        heads = jnp.arange(proposed.shape[1])[:, None]
        chosen = self._planes(jnp.stack([(proposed * (heads == j)).sum(axis=1) for j in (lowest, nearest)], axis=1))
        excess = (chosen * x[:, None]).sum(axis=0) - margin
        guidance = excess[1] + self._GRADIENT_WEIGHT * jnp.square(chosen[:, 1] - gradient).sum(axis=0)
        few = [jax.lax.stop_gradient(part[..., : self._FINISHED_ROWS]) for part in (x, margin, proposed, hidden)]
        finish = self._finish(w, *few, n_points=n_points)
        misses = excess[0] * (1 + self._TAIL_WEIGHT * jnp.clip(excess[0], 0.0, self._LARGE_MISS))
        # The last term has weights of its own, so it counts in the gradient but is kept out of the reported loss.
        return (misses + (1 - progress) ** 4 * guidance).mean() + finish - jax.lax.stop_gradient(finish)

    def network(self, w: Weights, rng: np.random.Generator) -> fields.FieldNetwork:
        excess, pairs = np.exp(w["log_excess"]), self._recipe.members // 2
        noise = unit(rng.normal(size=(self._FEATURES + 1, pairs))) * np.sqrt(pairs)
        weights = {
            name: value
            for name, value in self._complete(w).items()
            if name not in ("log_steps", "log_excess", "dropped")
        }
        weights |= {
            "coefficients": self._coefficients / self._RESOLUTION,
            "fixed_planes": self._fixed_planes / self._RESOLUTION,
            "steps": np.exp(w["log_steps"]) * self._RESOLUTION,
            "excess": excess,
            "deviation_kernel": np.exp(w["dropped"] / 2) * excess[:, None] * noise[1:],
            "deviation_bias": self._LEAST_SPREAD * noise[0],
        }
        return fields.FieldNetwork(weights, self._quartic.monomials, self._unfixed)

    def _finish(self, w: Weights, *batch: Array, n_points: Array) -> Array:
        """The loss of the steps that refine the proposals, and of the layer that estimates what is left."""
        x, margin, proposed, hidden = batch
        gradient = jax.grad(lambda f: (self._planes(f) * x[:, None]).sum())
        excess = (fields.lowest_value(gradient, proposed, jnp.exp(w["log_steps"])) - margin) / self._RESOLUTION
        return excess.mean() + self._surprise(w, hidden, jax.lax.stop_gradient(excess), n_points)

    def _surprise(self, w: Weights, hidden: Array, excess: Array, n_points: Array) -> Array:
        """−log of a Laplace density with the mean and spread that dropout on the last layer gives, and the prior.

        Dropping a share p of the terms of a sum adds p/(1−p) times their squares to its variance.
        """
        kernel, dropped = jnp.exp(w["log_excess"]), jnp.asarray(w["dropped"])[0]
        terms = kernel[:, None] * fields.features(w, hidden)
        spread = jnp.sqrt(jnp.exp(dropped) * jnp.square(terms).sum(axis=0) + self._LEAST_SPREAD**2)
        likelihood = jnp.sqrt(2.0) * jnp.abs(excess - terms.sum(axis=0)) / spread + jnp.log(spread)
        return likelihood.mean() + _prior(kernel, dropped, self._recipe.prior_length) / n_points

    def _complete(self, w: Weights) -> Weights:
        bias = w["field_bias"].reshape(w["field_kernel"].shape[1:])
        return w | {"projection": self._projection, "kernel0": self._gain * w["kernel0"], "field_bias": bias}

    def _all_planes(self, proposed: Array) -> Array:
        """q of every head, written out term by term, which is fastest where no gradient is needed."""
        f = list(proposed)
        products = [(f[a] * f[b]) * (f[c] * f[d]) for a, b, c, d in self._quartic.monomials.tolist()]
        zero = jnp.zeros_like(products[0])
        return jnp.stack(
            [reduce(jnp.add, (row[m] * products[m] for m in np.flatnonzero(row)), zero) for row in self._coefficients]
        )

    def _planes(self, chosen: Array) -> Array:
        flat = chosen.reshape(len(chosen), -1)
        a, b, c, d = (pick @ flat for pick in np.eye(len(chosen), dtype=np.float32)[self._quartic.monomials.T])
        return (self._coefficients @ (a * b * c * d)).reshape(-1, *chosen.shape[1:])
