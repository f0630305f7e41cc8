"""Wires a saved classifier from stock Keras layers. It also runs as: keras_model SAVED TARGET PACKAGE MEASURE."""

import importlib
import sys
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.classifiers.classifier import Classifier, load

_STEEP = 1e20  # times a logit, then clipped to [0, 1], it is a step


class Wiring:
    """Applies frozen layers with given weights, in Keras 3 or tf_keras alike."""

    def __init__(self, keras: Any) -> None:
        self.layers = keras.layers

    def apply(self, layer: Any, inputs: Any, *weights: Floats) -> Any:
        layer.trainable = False
        outputs = layer(inputs)
        layer.set_weights([np.asarray(values, dtype=np.float32) for values in weights])
        return outputs

    def dense(self, inputs: Any, kernel: Floats, bias: Floats | None = None, activation: str | None = None) -> Any:
        layer = self.layers.Dense(kernel.shape[1], activation, use_bias=bias is not None, kernel_initializer="zeros")
        return self.apply(layer, inputs, kernel, *([] if bias is None else [bias]))

    def through(self, activation: str, inputs: Any, factor: float = 1.0) -> Any:
        """The activation of `factor` times each input."""
        return self.layers.Activation(activation)(inputs if factor == 1 else self.layers.Rescaling(factor)(inputs))

    def mean(self, inputs: Any, copies: int = 1) -> Any:
        return self.dense(inputs, np.full((inputs.shape[-1], copies), 1 / inputs.shape[-1]))

    def largest(self, inputs: Any) -> Any:
        return self.layers.GlobalMaxPooling1D()(self.layers.Reshape((inputs.shape[-1], 1))(inputs))


def keras_model(classifier: Classifier, keras: Any, measure: str | None = None) -> Any:
    """Its first output is the probability of "bounded", TMVA's signal. The second is the rest of 1, or a measure."""
    wiring = Wiring(keras)
    couplings = keras.Input((len(classifier.couplings),), name="couplings")
    logits = classifier.network.keras_logits(wiring, _direction(keras.layers, couplings))
    members = wiring.through("sigmoid", logits)
    if measure:
        outputs = keras.layers.Concatenate()([wiring.mean(members), _doubt(wiring, measure, logits, members)])
    else:
        outputs = wiring.dense(members, np.tile([1.0, -1.0], (logits.shape[-1], 1)) / logits.shape[-1], np.arange(2.0))
    model = keras.Model(couplings, outputs)
    model.compile(optimizer=keras.optimizers.SGD(0.0), loss="mean_squared_error", weighted_metrics=[])
    return model


def _direction(layers: Any, couplings: Any) -> Any:
    """The unit point, for any length that single precision holds.

    UnitNormalization lengthens a vector by 10⁶ at most, and gives zero above 10¹⁹. So one path lengthens the point in
    steps, and one shrinks it first. Each gives the point times a factor, and one of the factors is large enough.
    """

    def unit(vector: Any, power: int) -> Any:
        return layers.UnitNormalization()(layers.Rescaling(2.0**power)(vector))

    short, long = unit(layers.UnitNormalization()(couplings), 60), unit(couplings, -70)
    return unit(layers.Add()([short, long]), 40)


def _doubt(wiring: Wiring, measure: str, logits: Any, members: Any) -> Any:
    layers, count = wiring.layers, logits.shape[-1]
    if measure == "variation_ratio":
        votes = wiring.mean(layers.ReLU(max_value=1.0)(layers.Rescaling(_STEEP)(logits)))
        return layers.Minimum()([votes, layers.Rescaling(-1.0, 1.0)(votes)])
    if measure in ("spread", "variance"):
        offsets = layers.Subtract()([members, wiring.mean(members, count)])
        if measure == "variance":
            return wiring.mean(layers.Multiply()([offsets, offsets]))
        # There is no layer for a root, but v·unit(v) is the length of v.
        return layers.Rescaling(count**-0.5)(layers.Dot(axes=1)([offsets, layers.UnitNormalization()(offsets)]))

    entropy, own = [], []  # for each label, −p log p of the mean, and its mean over the members
    for sign in (1.0, -1.0):
        p, surprise = wiring.through("sigmoid", logits, sign), wiring.through("softplus", logits, -sign)
        # Nor is there one for a logarithm, but log Σ exp(a) is max(a) − max(log_softmax(a)), here with a = log p.
        top = wiring.largest(layers.Rescaling(-1.0)(surprise))
        minus_log_sum = layers.Subtract()([wiring.largest(wiring.through("log_softmax", surprise, -1.0)), top])
        entropy.append(layers.Multiply()([wiring.mean(p), layers.Rescaling(1.0, float(np.log(count)))(minus_log_sum)]))
        own.append(wiring.mean(layers.Multiply()([p, surprise])))
    total = layers.Add()(entropy)
    return layers.ReLU()(total if measure == "entropy" else layers.Subtract()([total, layers.Add()(own)]))


def write_model(saved: str, target: str, package: str, measure: str) -> None:
    keras_model(load(saved), importlib.import_module(package), measure).save(target)


if __name__ == "__main__":
    if sys.argv[3] == "keras":  # It would import each of these just to see if it is there, which takes seconds
        sys.modules.update(dict.fromkeys(("tensorflow", "matplotlib", "pandas", "sklearn")))  # type: ignore[arg-type]
    write_model(*sys.argv[1:])
