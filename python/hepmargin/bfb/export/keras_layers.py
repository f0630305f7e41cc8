"""Small operations from stock Keras layers. A model made of those alone loads anywhere, without this package."""

from typing import Any

import numpy as np

from hepmargin.bfb.arrays import Floats

type Tensor = Any  # a symbolic tensor of Keras


class StockLayers:
    """Applies frozen layers with given weights. `keras` is the module: Keras 3 or tf_keras."""

    def __init__(self, keras: Any) -> None:
        self.layers = keras.layers

    def with_weights(self, layer: Any, inputs: Tensor, *weights: Floats) -> Tensor:
        layer.trainable = False
        outputs = layer(inputs)
        layer.set_weights([np.asarray(values, dtype=np.float32) for values in weights])
        return outputs

    def dense(
        self, inputs: Tensor, kernel: Floats, bias: Floats | None = None, activation: str | None = None
    ) -> Tensor:
        layer = self.layers.Dense(kernel.shape[1], activation, use_bias=bias is not None, kernel_initializer="zeros")
        if bias is None:
            return self.with_weights(layer, inputs, kernel)
        return self.with_weights(layer, inputs, kernel, bias)

    def activation(self, name: str, inputs: Tensor, factor: float = 1.0) -> Tensor:
        """The activation of `factor` times each input."""
        layer = self.layers.Activation(name)
        if factor == 1:
            return layer(inputs)
        return layer(self.layers.Rescaling(factor)(inputs))

    def mean(self, inputs: Tensor, copies: int = 1) -> Tensor:
        """Over the last axis, which then has that many copies of it."""
        count = inputs.shape[-1]
        return self.dense(inputs, np.full((count, copies), 1 / count))

    def largest(self, inputs: Tensor) -> Tensor:
        """Over the last axis. Keras has no such layer for the smallest."""
        return self.layers.GlobalMaxPooling1D()(self.layers.Reshape((inputs.shape[-1], 1))(inputs))
