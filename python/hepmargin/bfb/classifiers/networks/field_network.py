"""The default network. It proposes fields, and its estimate of the margin is the lowest V among them.

A field that is off by δ gives a V that is off by δ², and never too low. What remains, the excess of that V over
the true margin, is estimated by a Bayesian layer. With x the unit point:

    u = unit(x P)                 P removes the direction of the cone's axis, along which minima do not move
    h = silu(… silu(u W₀ + b₀) …)
    φ_j = unit(h W + b)_j         one field for each head
    φ_j ← unit(φ_j − η ∇V(φ_j))   once for each learned step η
    F = the lowest x·q of a few fixed fields, which spare C++ the layers for most points that are not bounded
    V = the lowest x·q(φ_j) met, or F   `coefficients` and `fixed_planes` hold q in units of the logit
    g = softplus(h Wₑ + bₑ)
    logit = V − g·w ± (g D + d)_t for each column t of the posterior sample D, but at most F + 20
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
from hepmargin.bfb.classifiers.networks import precision
from hepmargin.bfb.classifiers.networks.blocks import Blockwise, Weights
from hepmargin.bfb.jax_settings import fold
from hepmargin.bfb.potentials.gradients import Gradient, gradient_terms

_CLEAR = 0.05  # in logits: a hundred times the rounding of V
_LEEWAY = 20.0  # no member may doubt a fixed field whose V is far below zero


class FieldNetwork:
    name = "fields"

    def __init__(self, weights: Weights, monomials: Integers, unfixed: Integers) -> None:
        self.weights = precision.for_computing(weights)
        self.monomials = monomials  # of the proposed fields
        self.unfixed = unfixed  # the places of those among all fields; the gauge sets the others to zero
        self._blockwise = _compiled(tuple(map(tuple, monomials.tolist())))

    def label(self, points: Floats) -> Booleans:
        return self._outputs(points)[:, 1] > 0

    def logits(self, points: Floats) -> tuple[Booleans, Floats]:
        """The label, and the logit of each member of the posterior. They come in pairs around the label's logit."""
        outputs = self._outputs(points).T.astype(np.float64, order="C")
        centre, fixed, deviations = outputs[1], outputs[2], outputs[3:]
        members = np.concatenate([centre + deviations, centre - deviations])
        return centre > 0, np.minimum(members, fixed + _LEEWAY).T

    def rules_out(self, points: Floats) -> Booleans:
        """Where a proposed field is a witness, so that the point is certainly not bounded."""
        return self._outputs(points)[:, 0] < -_CLEAR

    def entries(self) -> dict[str, Any]:
        indices = {"monomials": self.monomials.astype(np.int32), "unfixed": self.unfixed.astype(np.int32)}
        return {"layers": _depth(self.weights), **precision.for_storing(self.weights), **indices}

    @staticmethod
    def from_archive(archive: Archive, n_couplings: int) -> "FieldNetwork":
        weights = {"projection": archive.array("projection", n_couplings, n_couplings)}
        width = n_couplings
        for layer in range(archive.data("layers")):
            weights[f"kernel{layer}"] = kernel = archive.array(f"kernel{layer}", width, None)
            width = kernel.shape[1]
            weights[f"bias{layer}"] = archive.array(f"bias{layer}", width)
        monomials = archive.array("monomials", None, 4)
        n_fields, heads = archive.array("field_bias", None, None).shape
        features, pairs = archive.array("deviation_kernel", None, None).shape
        shapes: dict[str, tuple[int | None, ...]] = {
            "field_kernel": (width, n_fields, heads),
            "field_bias": (n_fields, heads),
            "coefficients": (n_couplings, len(monomials)),
            "fixed_planes": (n_couplings, None),
            "steps": (None,),
            "feature_kernel": (width, features),
            "feature_bias": (features,),
            "excess": (features,),
            "deviation_kernel": (features, pairs),
            "deviation_bias": (pairs,),
        }
        if monomials.dtype.kind != "i" or not 0 <= monomials.min() <= monomials.max() < n_fields:
            raise ValueError("the monomials do not fit the fields")
        weights |= {name: archive.array(name, *shape) for name, shape in shapes.items()}
        return FieldNetwork(weights, monomials, archive.array("unfixed", n_fields))

    def keras_logits(self, wiring: Any, x: Any) -> Any:
        """The members' logits from stock Keras layers, for the unit point `x`."""
        w, layers = self.weights, wiring.layers
        h = layers.UnitNormalization()(wiring.dense(x, w["projection"]))
        for k in range(_depth(w)):
            h = wiring.dense(h, w[f"kernel{k}"], w[f"bias{k}"], "swish")
        n_fields, heads = w["field_bias"].shape
        fields = wiring.dense(
            h, w["field_kernel"].transpose(0, 2, 1).reshape(-1, heads * n_fields), w["field_bias"].T.ravel()
        )
        fixed = wiring.largest(wiring.dense(x, -w["fixed_planes"]))
        deepest = layers.Maximum()([fixed, self._keras_depth(wiring, x, layers.Reshape((heads, n_fields))(fields))])
        features = wiring.dense(h, w["feature_kernel"], w["feature_bias"], "softplus")
        members = np.hstack([w["deviation_kernel"], -w["deviation_kernel"]]) - w["excess"][:, None]
        kernel = np.vstack([np.full((1, members.shape[1]), -1.0), members])
        bias = np.concatenate([w["deviation_bias"], -w["deviation_bias"]])
        logits = wiring.dense(layers.Concatenate()([deepest, features]), kernel, bias)
        return layers.Minimum()([logits, layers.Rescaling(-1.0, _LEEWAY)(fixed)])

    def _keras_depth(self, wiring: Any, x: Any, fields: Any) -> Any:
        """−V. The gradient is the cubic monomials times a matrix that is linear in the couplings, and V = φ·∇V/4."""
        w, layers, n = self.weights, wiring.layers, fields.shape[-1]
        terms = gradient_terms(self.monomials.tolist(), n)
        cubics = sorted({term[2:] for field in terms for term in field})
        kernel = np.zeros((len(w["coefficients"]), len(cubics), n))
        for i, field in enumerate(terms):
            for term in field:
                kernel[:, cubics.index(term[2:]), i] = term[0] * w["coefficients"][:, term[1]]
        matrix, depths = layers.Reshape(kernel.shape[1:])(wiring.dense(x, kernel.reshape(len(kernel), -1))), []
        for step in [*w["steps"], None]:
            fields = layers.UnitNormalization(axis=-1)(fields)
            products = layers.Multiply()([wiring.dense(fields, np.eye(n)[:, pick]) for pick in np.transpose(cubics)])
            gradient = layers.Dot(axes=(2, 1))([products, matrix])
            depths.append(wiring.dense(layers.Multiply()([fields, gradient]), np.full((n, 1), -0.25)))
            if step is not None:
                fields = layers.Add()([fields, wiring.dense(gradient, -step * np.eye(n))])
        return layers.GlobalMaxPooling1D()(layers.Concatenate(axis=1)(depths) if len(depths) > 1 else depths[0])

    def _outputs(self, points: Floats) -> Floats:
        return self._blockwise(self._on_device, points)

    def __reduce__(self) -> tuple[Any, ...]:
        """The compiled function is made anew in another process."""
        return FieldNetwork, (self.weights, self.monomials, self.unfixed)

    @cached_property
    def _on_device(self) -> Weights:
        return jax.device_put(self.weights)


def proposals(w: Weights, x: Array) -> tuple[Array, Array]:
    """The unit fields, as (fields, heads, points), and the last hidden layer, for one point in each column."""
    h = _unit(w["projection"].T @ x)
    for k in range(_depth(w)):
        h = jax.nn.silu(w[f"kernel{k}"].T @ h + w[f"bias{k}"][:, None])
    fields = w["field_kernel"].reshape(len(h), -1).T @ h + w["field_bias"].reshape(-1, 1)
    return _unit(fields.reshape(*w["field_bias"].shape, -1)), h


def features(w: Weights, hidden: Array) -> Array:
    return jax.nn.softplus(w["feature_kernel"].T @ hidden + w["feature_bias"][:, None])


def lowest_value(gradient: Callable[[Array], Array], fields: Array, steps: Array) -> Array:
    """The lowest V of any head, before or after any of the steps."""

    def step(fields: Array, length: Array) -> tuple[Array, Array]:
        slope = gradient(fields)
        return _unit(fields - length * slope), (fields * slope).sum(axis=0).min(axis=0) / 4

    return jax.lax.scan(step, fields, jnp.append(steps, 0.0))[1].min(axis=0)


def _unit(vectors: Array) -> Array:
    return vectors * jax.lax.rsqrt(jnp.maximum((vectors * vectors).sum(axis=0), 1e-12))


def _depth(w: Weights) -> int:
    return sum(name.startswith("kernel") for name in w)


@lru_cache(maxsize=16)
def _compiled(monomials: tuple[tuple[int, ...], ...]) -> Blockwise:
    def outputs(w: Weights, x: Array) -> Array:
        fields, hidden = proposals(w, x)
        gradient = partial(Gradient(monomials, len(fields), fold), (w["coefficients"].T @ x)[:, None])
        fixed = (w["fixed_planes"].T @ x).min(axis=0)
        lowest = jnp.minimum(lowest_value(gradient, fields, w["steps"]), fixed)
        g = features(w, hidden)
        deviations = w["deviation_kernel"].T @ g + w["deviation_bias"][:, None]
        return jnp.concatenate([jnp.stack([lowest, lowest - w["excess"] @ g, fixed]), deviations])

    return Blockwise(outputs, 128)
