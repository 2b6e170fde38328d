"""PyTorch: `forward` is traced with torch.fx, and must be one chain from the input to the output."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from symnet.formats.models.stack import (
    Predict,
    Stack,
    library,
    refuse,
    refuse_join,
    refuse_log_softmax,
    setting,
)
from symnet.model.activations import Activation
from symnet.model.errors import SymnetError, brief
from symnet.model.numbers import Floats

# A module and its functional twin share a key: the name in small letters, without underscores.
_ACTIVATIONS = {"relu", "tanh", "sigmoid", "silu", "gelu", "softplus", "softmax", "elu", "leakyrelu", "prelu"}
_RESHAPES = {"flatten", "view", "reshape", "squeeze"}
_UNCHANGED = {"identity", "contiguous", "clone", "float", "double"}
_DROPOUTS = {"dropout", "alphadropout", "dropout1d"}
_ARITHMETIC = {"add", "sub", "mul", "truediv", "div"}
# The settings that follow the input, with their defaults.
_SETTINGS: dict[str, dict[str, Any]] = {
    "linear": {"weight": None, "bias": None},
    "elu": {"alpha": 1.0},
    "leakyrelu": {"negative_slope": 0.01},
    "prelu": {"weight": None},
    "gelu": {"approximate": "none"},
    "softplus": {"beta": 1},
    "softmax": {"dim": None},
    "batchnorm1d": dict.fromkeys(["running_mean", "running_var", "weight", "bias", "eps"]),
    **{name: {"p": 0.5, "training": False} for name in _DROPOUTS},
}
_VALUE = object()  # stands among a call's arguments for the value that runs down the chain


@contextmanager
def _inference(torch: Any, model: Any) -> Iterator[None]:
    """The model is left in the mode that it came in."""
    modes = {module: module.training for module in model.modules()}
    model.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for module, training in modes.items():
            module.training = training


def _plain(torch: Any, value: Any, what: str) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    if value.dtype in (torch.float16, torch.bfloat16):
        refuse(f"{what}, with weights of type {value.dtype},", "Convert the model with model.float().")
    return value.detach().cpu().numpy()


def _named(graph: Any, node: Any) -> tuple[str, str]:
    """A node's key, and its name in messages."""
    if node.op == "call_module":
        kinds = type(graph.get_submodule(node.target)).__mro__
        kind = next(k for k in kinds if k.__module__.startswith("torch.nn.modules")).__name__
        path = node.target.partition(".")[2]
        return kind.lower(), f"{kind} '{path}'" if path else kind
    name = getattr(node.target, "__name__", node.target)
    return name.replace("_", "").lower(), name


def _chain(torch: Any, graph: Any) -> tuple[list[Any], dict[Any, Any]]:
    """The nodes from the input to the output, and the values of the nodes that do not depend on the input."""
    first, *nodes, last = graph.graph.nodes
    interpreter, flowing = torch.fx.Interpreter(graph), {first}
    for node in nodes:
        if flowing.intersection(node.all_input_nodes):
            flowing.add(node)
        else:
            interpreter.env[node] = interpreter.run_node(node)
    node, chain = last.args[0], []
    if not isinstance(node, torch.fx.Node) or node not in flowing:
        refuse("a forward that returns anything but one tensor", "Return the last layer's output alone.")
    while node is not first:
        chain.append(node)
        key, what = _named(graph, node)
        # A reshape's other arguments are sizes, which may be read off any value.
        arguments = [*node.args, *node.kwargs.values()][: 1 if key in _RESHAPES else None]
        sources: list[Any] = []
        torch.fx.map_arg(arguments, sources.append)
        if len(sources := [source for source in sources if source in flowing]) != 1:
            refuse_join(what)
        node = sources[0]
    return chain[::-1], interpreter.env


def _activation(key: str, what: str, given: dict[str, Any]) -> Activation:
    if key == "gelu" and given["approximate"] != "none":
        refuse(f"{what} with the tanh approximation", "Use the exact GELU.")
    if key == "softplus" and given["beta"] != 1:
        refuse(f"{what} with beta = {given['beta']}", "Use beta = 1.")
    if key == "softmax" and given["dim"] not in (None, 1, -1):
        refuse(f"{what} over dim = {given['dim']}", "Take it over the units, with dim = -1.")
    if key == "elu":
        return Activation(key, alpha=given["alpha"])
    if key in ("leakyrelu", "prelu"):
        return Activation(
            "leaky_relu", slope=setting(given["weight" if key == "prelu" else "negative_slope"], what)
        )
    return Activation(key)


def _take(stack: Stack, key: str, what: str, arguments: list[Any], given: dict[str, Any]) -> None:
    first = bool(arguments) and arguments[0] is _VALUE
    if key == "linear" and first:
        stack.dense(given["weight"], given["bias"], what)
    elif key in ("matmul", "mm") and first:
        stack.dense(arguments[1].T, None, what)
    elif key in _ACTIVATIONS:
        stack.activate(_activation(key, what, given), what)
    elif key == "batchnorm1d":
        if given["running_mean"] is None:
            refuse(f"{what}, which keeps no running statistics,", "Use track_running_stats=True.")
        spread = np.sqrt(given["running_var"].astype(float) + given["eps"])
        stack.normalize(given["running_mean"], spread, what, given["weight"], given["bias"])
    elif key in _DROPOUTS:
        if given["training"] and given["p"]:
            refuse(f"{what}, which stays on outside training,", "Pass it training=self.training.")
        stack.dropout(what)
    elif key in _RESHAPES:
        stack.flatten(what)
    elif key in _ARITHMETIC and len(arguments) == 2:
        stack.arithmetic(key.removeprefix("true"), arguments[first], first, what)
    elif key == "logsoftmax":
        refuse_log_softmax(what)
    elif key not in _UNCHANGED:
        refuse(what)


def read(model: Any) -> tuple[Stack, Predict]:
    torch, stack = library("torch", "torch"), Stack()
    if not isinstance(model, torch.nn.Module):
        raise SymnetError(f"{brief(model)} is not a torch.nn.Module. Give the model itself.")
    with _inference(torch, model):
        try:
            graph = library("torch.fx", "torch").symbolic_trace(torch.nn.Sequential(model))
        except Exception as error:  # forward is the user's own code
            refuse(
                f"a forward that cannot be traced ({type(error).__name__}: {str(error).splitlines()[0]})",
                "Give a module of one input, whose forward does not branch on it.",
            )
        chain, constants = _chain(torch, graph)
        for node in chain:
            key, what = _named(graph, node)
            arguments, keywords = torch.fx.map_arg(
                (node.args, node.kwargs), lambda n: constants.get(n, _VALUE)
            )
            given = _SETTINGS.get(key, {})
            if node.op == "call_module":
                given = {name: getattr(graph.get_submodule(node.target), name) for name in given}
            else:
                given = given | dict(zip(given, arguments[1:], strict=False))
                given = {name: keywords.get(name, value) for name, value in given.items()}
            given = {name: _plain(torch, value, what) for name, value in given.items()}
            _take(stack, key, what, [_plain(torch, value, what) for value in arguments], given)

    def predict(x: Floats) -> Any:
        like = next(iter([*model.parameters(), *model.buffers()]), torch.zeros(1))
        with _inference(torch, model):
            return model(torch.tensor(x, dtype=like.dtype, device=like.device)).cpu().numpy()

    return stack, predict
