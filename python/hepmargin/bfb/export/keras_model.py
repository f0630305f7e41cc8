"""A classifier as a Keras model: from the couplings to the probability, and a measure of doubt.

`pykeras` runs this module in another process, with the arguments NETWORK.npz TARGET PACKAGE MEASURE.
"""

import importlib
import sys
from typing import Any

import numpy as np

from hepmargin.bfb.export.keras_layers import StockLayers, Tensor
from hepmargin.bfb.export.keras_networks import NetworkEntries, member_logits

_STEEP = 1e20  # times a logit, then clipped to [0, 1], it is a step


def keras_model(network: NetworkEntries, keras: Any, measure: str | None = None) -> Any:
    """Its first output is the probability of "bounded", TMVA's signal. The second is the rest of 1, or a measure."""
    stock = StockLayers(keras)
    n_couplings = len(network["kernel0"])
    couplings = keras.Input((n_couplings,), name="couplings")
    logits = member_logits(stock, network, _unit_point(keras.layers, couplings))
    probabilities = stock.activation("sigmoid", logits)
    if measure:
        mean = stock.mean(probabilities)
        outputs = keras.layers.Concatenate()([mean, _doubt(stock, measure, logits, probabilities)])
    else:
        n_members = logits.shape[-1]
        mean_and_minus_mean = np.tile([1.0, -1.0], (n_members, 1)) / n_members
        outputs = stock.dense(probabilities, mean_and_minus_mean, bias=np.array([0.0, 1.0]))
    model = keras.Model(couplings, outputs)
    model.compile(optimizer=keras.optimizers.SGD(0.0), loss="mean_squared_error", weighted_metrics=[])
    return model


def _unit_point(layers: Any, couplings: Tensor) -> Tensor:
    """The point at length one, from any length that single precision holds.

    UnitNormalization lengthens a vector by 10⁶ at most, and gives zero above 10¹⁹. So one path lengthens the point in
    steps, and one shrinks it first. Each gives the point times a factor, and one of the factors is large enough.
    """

    def scale_and_normalise(vector: Tensor, factor: float) -> Tensor:
        return layers.UnitNormalization()(layers.Rescaling(factor)(vector))

    if_short = scale_and_normalise(layers.UnitNormalization()(couplings), 2.0**60)
    if_long = scale_and_normalise(couplings, 2.0**-70)
    return scale_and_normalise(layers.Add()([if_short, if_long]), 2.0**40)


def _doubt(stock: StockLayers, measure: str, logits: Tensor, probabilities: Tensor) -> Tensor:
    layers = stock.layers
    if measure == "variation_ratio":
        votes = layers.ReLU(max_value=1.0)(layers.Rescaling(_STEEP)(logits))
        share_for = stock.mean(votes)
        share_against = layers.Rescaling(-1.0, 1.0)(share_for)
        return layers.Minimum()([share_for, share_against])

    if measure in ("variance", "spread"):
        n_members = logits.shape[-1]
        offsets = layers.Subtract()([probabilities, stock.mean(probabilities, copies=n_members)])
        if measure == "variance":
            return stock.mean(layers.Multiply()([offsets, offsets]))
        # There is no layer for a root, but v·unit(v) is the length of v.
        length = layers.Dot(axes=1)([offsets, layers.UnitNormalization()(offsets)])
        return layers.Rescaling(n_members**-0.5)(length)

    of_mean_bounded, of_members_bounded = _entropy_terms(stock, logits, sign=1.0)
    of_mean_unbounded, of_members_unbounded = _entropy_terms(stock, logits, sign=-1.0)
    entropy = layers.Add()([of_mean_bounded, of_mean_unbounded])
    if measure == "entropy":
        return layers.ReLU()(entropy)
    mean_entropy_of_members = layers.Add()([of_members_bounded, of_members_unbounded])
    return layers.ReLU()(layers.Subtract()([entropy, mean_entropy_of_members]))


def _entropy_terms(stock: StockLayers, logits: Tensor, sign: float) -> tuple[Tensor, Tensor]:
    """With p = sigmoid(sign × logit) for one label: −p log p of the mean p, and the mean of −p log p."""
    layers = stock.layers
    p = stock.activation("sigmoid", logits, sign)
    minus_log_p = stock.activation("softplus", logits, -sign)

    # There is no layer for a logarithm, but log Σ exp(a) is max(a) − max(log_softmax(a)), here with a = log p.
    largest_log_p = stock.largest(layers.Rescaling(-1.0)(minus_log_p))
    largest_log_share = stock.largest(stock.activation("log_softmax", minus_log_p, -1.0))
    minus_log_sum = layers.Subtract()([largest_log_share, largest_log_p])
    minus_log_mean = layers.Rescaling(1.0, float(np.log(logits.shape[-1])))(minus_log_sum)

    of_mean = layers.Multiply()([stock.mean(p), minus_log_mean])
    of_members = stock.mean(layers.Multiply()([p, minus_log_p]))
    return of_mean, of_members


def _main(network_file: str, target: str, package: str, measure: str) -> None:
    with np.load(network_file) as arrays:
        network = dict(arrays)
    keras_model(network, importlib.import_module(package), measure).save(target)


if __name__ == "__main__":
    _main(*sys.argv[1:])
