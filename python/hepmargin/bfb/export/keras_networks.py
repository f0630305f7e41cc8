"""The forward pass of each network from stock Keras layers, as docs/bfb-files.md states it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.export.keras_layers import StockLayers, Tensor
from hepmargin.bfb.model_format import MAX_ABOVE_FIXED
from hepmargin.bfb.potentials.gradients import derivative_terms

type NetworkEntries = Mapping[str, Any]  # those of a classifier's file that describe its network


def member_logits(stock: StockLayers, network: NetworkEntries, x: Tensor) -> Tensor:
    """The logit of each member of the posterior, for the unit point `x`."""
    if network["network"] == "dropout":
        return _dropout_logits(stock, network, x)
    return _field_logits(stock, network, x)


def _dropout_logits(stock: StockLayers, network: NetworkEntries, x: Tensor) -> Tensor:
    layers = stock.layers
    hidden = layers.RepeatVector(len(network["mask0"]))(x)  # (batch, passes, features)
    for layer in range(network["layers"]):
        mask = network[f"mask{layer}"]
        hidden = stock.dense(hidden, network[f"kernel{layer}"], activation="relu")
        hidden = stock.with_weights(layers.EinsumDense("btf,tf->btf", mask.shape), hidden, mask)
    return layers.Flatten()(stock.dense(hidden, network["output"][:, None]))


def _field_logits(stock: StockLayers, network: NetworkEntries, x: Tensor) -> Tensor:
    """It works with −V, since Keras can take the largest along an axis, but not the smallest."""
    layers = stock.layers
    hidden = layers.UnitNormalization()(stock.dense(x, network["projection"]))
    for layer in range(network["layers"]):
        hidden = stock.dense(hidden, network[f"kernel{layer}"], network[f"bias{layer}"], "swish")

    n_fields, n_heads = network["field_bias"].shape
    kernel_by_head = network["field_kernel"].transpose(0, 2, 1).reshape(-1, n_heads * n_fields)
    fields = stock.dense(hidden, kernel_by_head, network["field_bias"].T.ravel())
    minus_fixed = stock.largest(stock.dense(x, -network["fixed_planes"]))
    fields = layers.Reshape((n_heads, n_fields))(fields)
    minus_lowest = layers.Maximum()([minus_fixed, _minus_lowest_value(stock, network, x, fields)])

    # One dense layer on −V and the features gives V − g·excess ± (g·deviation_kernel + deviation_bias).
    features = stock.dense(hidden, network["feature_kernel"], network["feature_bias"], "softplus")
    deviations = np.hstack([network["deviation_kernel"], -network["deviation_kernel"]])
    feature_rows = deviations - network["excess"][:, None]
    kernel = np.vstack([np.full((1, feature_rows.shape[1]), -1.0), feature_rows])
    bias = np.concatenate([network["deviation_bias"], -network["deviation_bias"]])
    logits = stock.dense(layers.Concatenate()([minus_lowest, features]), kernel, bias)

    return layers.Minimum()([logits, layers.Rescaling(-1.0, MAX_ABOVE_FIXED)(minus_fixed)])


def _minus_lowest_value(stock: StockLayers, network: NetworkEntries, x: Tensor, fields: Tensor) -> Tensor:
    """The largest −V of any head, before or after any of the gradient steps.

    ∇V is the vector of cubic monomials times a matrix that is linear in the couplings, and V = φ·∇V/4.
    """
    layers = stock.layers
    n_fields = fields.shape[-1]
    identity = np.eye(n_fields)
    cubics, kernel = _gradient_kernel(network, n_fields)
    flat_matrix = stock.dense(x, kernel.reshape(len(kernel), -1))
    matrix = layers.Reshape((len(cubics), n_fields))(flat_matrix)

    step_lengths = network["steps"]
    minus_values = []
    for step in range(len(step_lengths) + 1):
        fields = layers.UnitNormalization(axis=-1)(fields)
        factors = [stock.dense(fields, identity[:, indices]) for indices in np.transpose(cubics)]
        gradient = layers.Dot(axes=(2, 1))([layers.Multiply()(factors), matrix])
        minus_values.append(stock.dense(layers.Multiply()([fields, gradient]), np.full((n_fields, 1), -1 / 4)))
        if step < len(step_lengths):
            fields = layers.Add()([fields, stock.dense(gradient, -step_lengths[step] * identity)])

    if len(minus_values) == 1:  # Concatenate needs two
        return layers.GlobalMaxPooling1D()(minus_values[0])
    return layers.GlobalMaxPooling1D()(layers.Concatenate(axis=1)(minus_values))


def _gradient_kernel(network: NetworkEntries, n_fields: int) -> tuple[list[tuple[int, ...]], Floats]:
    """The cubic monomials in ∇V, and their coefficients with the shape (couplings, cubics, fields)."""
    coefficients = network["coefficients"]
    terms_by_field = derivative_terms(network["monomials"].tolist(), n_fields)
    cubics = sorted({term.remaining for terms in terms_by_field for term in terms})
    kernel = np.zeros((len(coefficients), len(cubics), n_fields))
    for field, terms in enumerate(terms_by_field):
        for term in terms:
            kernel[:, cubics.index(term.remaining), field] = term.power * coefficients[:, term.monomial]
    return cubics, kernel
