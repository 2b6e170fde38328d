"""Models of Keras."""

import numpy as np
import pytest
from test_imports import MARKS, RAW, X, assert_computes, told

import symnet
from symnet import SymnetError

pytestmark = MARKS


@pytest.fixture
def keras():
    pytest.importorskip("torch")
    keras = pytest.importorskip("keras")
    keras.utils.set_random_seed(0)
    return keras


def test_keras_sequential(keras):
    k = keras.layers
    (normalization := k.Normalization()).adapt(RAW)
    hidden = [
        k.Dense(3, name)
        for name in ("relu", "elu", "tanh", "sigmoid", "softplus", "gelu", "swish", "leaky_relu")
    ]
    model = keras.Sequential(
        [
            *(keras.Input((2, 2)), k.Rescaling(1.5, 1), k.Flatten(), normalization),
            *(k.Dense(4, use_bias=False), k.BatchNormalization(), k.LeakyReLU(0.1), k.Dropout(0.3)),
            *(keras.Sequential(hidden), k.Dense(3), k.ReLU(), k.Dense(3), k.Activation("softmax")),
        ]
    )
    model.compile("adam", "sparse_categorical_crossentropy")
    model.fit(RAW.reshape(-1, 2, 2), np.arange(60) % 3, epochs=2, verbose=0)
    net, notes = told(symnet.from_keras, model)
    assert_computes(net, RAW, model.predict(RAW.reshape(-1, 2, 2), verbose=0))
    assert all(
        name in notes for name in ("Rescaling", "Flatten", "Normalization", "BatchNormalization", "Dropout")
    )


def test_keras_functional_and_refusals(keras):
    k, x = keras.layers, keras.Input((4,))
    h = k.Dense(4, "tanh")(x)
    model = keras.Model(x, k.Dense(2)(h))
    assert_computes(symnet.from_keras(model), X, model.predict(X, verbose=0))
    for total in (k.Add()([x, h]), x + h):
        model = keras.Model(x, k.LayerNormalization()(total))
        assert_computes(symnet.from_keras(model), X, model.predict(X, verbose=0))
    for model, message in [
        (keras.Model(x, k.Dense(1)(k.Multiply()([x, h]))), "join of two branches"),
        (keras.Model(x, [k.Dense(2)(h), k.Dense(1)(h)]), "several outputs from separate heads"),
        (keras.Model(x, k.Dense(1)(k.Dropout(0.5)(h, training=True))), "stays on outside training"),
        (keras.Model(x, k.Dense(1, "relu6")(h)), "the activation relu6 of Dense"),
        (keras.Model(x, k.UnitNormalization()(h)), "UnitNormalization"),
        (keras.Sequential([keras.Input((4, 1)), k.Conv1D(1, 2), k.Dense(1)]), "Put a Flatten before it"),
        (keras.Sequential([keras.Input((4,)), k.Dense(1, "selu")]), "selu"),
        (keras.Sequential([k.Dense(1)]), "no weights yet"),
    ]:
        with pytest.raises(SymnetError, match=message):
            symnet.from_keras(model)


def test_keras_chains_however_they_are_written(keras):
    import torch

    k, ops, x = keras.layers, keras.ops, keras.Input((4,))

    class Affine(keras.Layer):
        def build(self, shape):
            self.w, self.b = self.add_weight((shape[-1], 3)), self.add_weight((3,))

        def call(self, x):
            return ops.matmul(x, self.w) + self.b

    class Own(keras.Model):
        def __init__(self):
            super().__init__()
            self.out, self.drop, self.first = k.Dense(2), k.Dropout(0.5), Affine()

        def call(self, x, training=False):
            return ops.softmax(self.out(self.drop(ops.relu(self.first(x)), training=training)))

    shared, own = k.Dense(4, "relu"), Own()
    own(X)
    lambdas = [k.Lambda(lambda x: x / 255), k.Dense(3), k.Lambda(lambda z: ops.maximum(z, 0.1 * z))]
    for model in [
        own,
        keras.Model(x, shared(shared(x))),
        keras.Model(x, Own()(shared(x))),
        keras.Sequential([keras.Input((4,)), *lambdas, k.Dense(2, lambda z: 1 / (1 + ops.exp(-z)))]),
        keras.Model(x, k.Lambda(lambda z: torch.tanh(z), output_shape=(4,))(k.Dense(4)(x))),
    ]:
        assert_computes(symnet.from_keras(model), X, model.predict(X, verbose=0))


def test_keras_logarithms_and_several_outputs(keras):
    x = keras.Input((4,))
    h = keras.layers.Dense(3, "relu")(x)
    y = keras.layers.Dense(2, "log_softmax")(h)
    model = keras.Model(x, {"y": y, "hidden": h, "label": keras.ops.argmax(y, axis=1)})
    net, notes = told(symnet.from_keras, model)
    assert_computes(net, X, np.exp(model.predict(X, verbose=0)["y"]))
    assert "gives logarithms" in notes and notes.count("is left out") == 2
