"""Wires a saved classifier from stock Keras layers. `pykeras` runs it as: keras_model SAVED TARGET PACKAGE."""

import importlib
import sys
from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Floats
from hepmargin.bfb.classifier import Classifier, load


class Wiring:
    """Applies frozen layers with given weights, in Keras 3 or tf_keras alike."""

    def __init__(self, keras: Any) -> None:
        self.layers = keras.layers

    def apply(self, layer: Any, inputs: Any, *weights: Floats) -> Any:
        outputs = layer(inputs)
        layer.set_weights([np.asarray(values, dtype=np.float32) for values in weights])
        return outputs

    def dense(self, inputs: Any, kernel: Floats, bias: Floats | None = None, activation: str | None = None) -> Any:
        layer = self.layers.Dense(kernel.shape[1], activation, use_bias=bias is not None, kernel_initializer="zeros")
        return self.apply(layer, inputs, kernel, *([] if bias is None else [bias]))


def keras_model(classifier: Classifier, keras: Any) -> Any:
    """Its two outputs are the probabilities of "bounded", which is TMVA's signal, and of "not bounded"."""
    wiring = Wiring(keras)
    couplings = keras.Input((len(classifier.couplings),), name="couplings")
    members = classifier.network.keras_probabilities(wiring, keras.layers.UnitNormalization()(couplings))
    mean = np.full((members.shape[-1], 1), 1 / members.shape[-1])
    model = keras.Model(couplings, wiring.dense(members, mean * [1, -1], np.array([0.0, 1.0])))
    model.compile(optimizer=keras.optimizers.SGD(0.0), loss="mean_squared_error", weighted_metrics=[])
    return model


if __name__ == "__main__":
    saved, target, package = sys.argv[1:]
    keras_model(load(saved), importlib.import_module(package)).save(target)
