"""Getting a network: from a name or a file, or from a model of another library."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from symnet.formats import network_file
from symnet.formats.files import PathLike, as_path
from symnet.model.errors import SymnetError, SymnetWarning, place
from symnet.model.network import Network
from symnet.model.network import sequential as sequential

if TYPE_CHECKING:
    from symnet.formats.models.stack import Predict, Stack

Names = Sequence[str] | None
_OTHER_MODELS = (".pt", ".pth", ".pkl", ".pickle", ".joblib", ".ckpt", ".keras", ".h5", ".safetensors")


def _checked(stack: "Stack", predict: "Predict", **about: Any) -> Network:
    from symnet.numeric.likeness import require_likeness

    net = stack.network(**about)
    require_likeness(net, lambda x: predict(x[:, stack.inputs.places]), stack.inputs.scaling)
    for note in dict.fromkeys(stack.notes):
        warnings.warn(note, SymnetWarning, stacklevel=3)
    return net


def load(source: PathLike) -> Network:
    """A network from sizes (``"1-3-3-1"``), a network file, an ``.onnx`` file, or an example's name.

    >>> load("xor").sizes, load("784-128-10").parameter_count
    ((2, 2, 1), 101770)
    """
    path = as_path(source)
    if path.suffix.lower() in _OTHER_MODELS:
        raise SymnetError(
            f"{path}: symnet opens no {path.suffix} file, since such files can hold code. "
            "Export the model to "
            "ONNX, or load it yourself and call symnet.from_torch, from_keras or from_sklearn."
        )
    if path.suffix.lower() != ".onnx":
        return network_file.read_network(source)
    from symnet.formats.models import onnx_graph

    with place(str(path)):
        return _checked(*onnx_graph.read(path))


def from_sklearn(
    model: Any, *, title: str | None = None, input_names: Names = None, output_names: Names = None,
    example: Any = None,
) -> Network:  # fmt: skip
    """A fitted MLPClassifier, MLPRegressor, Perceptron or LogisticRegression, also behind scalers.

    It may sit in pipelines, a parameter search or a TransformedTargetRegressor. Scalers are folded in,
    with a warning that says so. Feature and class names carry over; with two classes, the one output
    stands for the second. The result has been compared with the model's outputs.
    """
    from symnet.formats.models import scikit

    about = {"title": title, "input_names": input_names, "output_names": output_names, "example": example}
    return _checked(*scikit.read(model), **about)


def from_torch(
    model: Any, *, title: str | None = None, input_names: Names = None, output_names: Names = None,
    example: Any = None, input_shape: Sequence[int] | None = None,
) -> Network:  # fmt: skip
    """A PyTorch module as it runs in inference: dense, convolutional, residual, graph or self-attention.

    Dropout and a leading Flatten pass through, and BatchNorm is folded in where it can be; a warning says
    so. Other layers are refused by name. `input_shape` is the shape of one example, such as ``(1, 28, 28)``
    or ``(tokens, features)``; without it, the shape is read off the weights where they show it. The result
    has been compared with the model's outputs.
    """
    from symnet.formats.models import pytorch

    about = {"title": title, "input_names": input_names, "output_names": output_names, "example": example}
    return _checked(*pytorch.read(model, input_shape), **about)


def from_keras(
    model: Any, *, title: str | None = None, input_names: Names = None, output_names: Names = None,
    example: Any = None,
) -> Network:  # fmt: skip
    """A Keras 3 model of dense layers, convolutions, pooling and skip connections, as it runs in inference.

    The network takes its channels first, also in `example`; a warning says so. Dropout, Flatten and
    BatchNorm are treated as in `from_torch`. Other layers are refused by name.
    """
    from symnet.formats.models import keras_graph

    about = {"title": title, "input_names": input_names, "output_names": output_names, "example": example}
    return _checked(*keras_graph.read(model), **about)
