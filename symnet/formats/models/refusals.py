"""The ways in which reading a model stops."""

from importlib import import_module
from typing import Any, NoReturn

from symnet.model.errors import SymnetError


class Misfit(SymnetError):
    """The model does not work as a chain on an input of this shape. It may on another."""


class BatchMisread(Misfit):
    """The model takes the axis of the examples for that of its tokens or nodes."""


def library(module: str, package: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise SymnetError(
            f"this needs {package}, which does not load ({error}). Install it with: pip install {package}"
        ) from None


def refuse(what: str, remedy: str = "", kind: type[SymnetError] = SymnetError) -> NoReturn:
    if remedy:
        raise kind(f"{what} is not supported. {remedy}")
    raise kind(
        f"{what} is not supported: symnet imports dense and graph layers, convolutions, pooling, norms, "
        "activations and skip connections, and from PyTorch also self-attention. "
        "Import a part of the model that has only these."
    )


def quoted(error: BaseException) -> str:
    """Another library's error, on one line."""
    text = str(error).strip()
    if "Traceback" in text:  # TorchScript puts one before the message
        text = text.splitlines()[-1].removeprefix(f"{type(error).__name__}: ")
    return f"{type(error).__name__}: {' '.join(text.split())[:200]}"
