"""Define a neural network once; get its lecture equations, its diagram and checked NumPy.

Each name is imported when it is first used, so that a command loads only what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symnet.api.analyses import (
        boundary,
        collapse,
        conventions,
        counts,
        dataset,
        interpolate,
        least_squares,
        listing,
        matrix_product,
        pieces,
        separable,
    )
    from symnet.api.batches import batch_pass
    from symnet.api.documents import build, course
    from symnet.api.equations import equations
    from symnet.api.exam import exam
    from symnet.api.exercises import exercises
    from symnet.api.expressions import latex
    from symnet.api.figures import diagram
    from symnet.api.learning import backprop, chain_rule, gradients, worked_step
    from symnet.api.models import from_keras, from_sklearn, from_torch, load
    from symnet.api.numbers import evaluate, lambdify
    from symnet.api.optimizers import update_rule
    from symnet.api.pages import page
    from symnet.api.plots import plot
    from symnet.api.proofreading import check
    from symnet.api.render import render
    from symnet.api.shapes import shapes
    from symnet.api.training import train
    from symnet.api.verification import mark, verify
    from symnet.formats.network_file import save
    from symnet.model.activations import Activation
    from symnet.model.errors import SymnetError, SymnetWarning
    from symnet.model.graph import graph
    from symnet.model.kinds import (
        Attention,
        BatchNorm,
        Conv,
        Dense,
        Dropout,
        Flatten,
        Graph,
        LayerNorm,
        MaxPool,
        MeanPool,
        Readout,
    )
    from symnet.model.network import Network, sequential

__all__ = [
    "Activation",
    "Attention",
    "BatchNorm",
    "Conv",
    "Dense",
    "Dropout",
    "Flatten",
    "Graph",
    "LayerNorm",
    "MaxPool",
    "MeanPool",
    "Network",
    "Readout",
    "SymnetError",
    "SymnetWarning",
    "backprop",
    "batch_pass",
    "boundary",
    "build",
    "chain_rule",
    "check",
    "collapse",
    "conventions",
    "counts",
    "course",
    "dataset",
    "diagram",
    "equations",
    "evaluate",
    "exam",
    "exercises",
    "from_keras",
    "from_sklearn",
    "from_torch",
    "gradients",
    "graph",
    "interpolate",
    "lambdify",
    "latex",
    "least_squares",
    "listing",
    "load",
    "mark",
    "matrix_product",
    "page",
    "pieces",
    "plot",
    "render",
    "save",
    "separable",
    "sequential",
    "shapes",
    "train",
    "update_rule",
    "verify",
    "worked_step",
]

_HOMES = {
    "api.analyses": "boundary collapse conventions counts dataset interpolate least_squares listing "
    "matrix_product pieces separable",
    "api.batches": "batch_pass",
    "api.documents": "build course",
    "api.equations": "equations",
    "api.expressions": "latex",
    "api.figures": "diagram",
    "api.learning": "backprop chain_rule gradients worked_step",
    "api.numbers": "evaluate lambdify",
    "api.optimizers": "update_rule",
    "api.pages": "page",
    "api.plots": "plot",
    "api.proofreading": "check",
    "api.render": "render",
    "api.shapes": "shapes",
    "api.training": "train",
    "api.exam": "exam",
    "api.verification": "mark verify",
    "api.exercises": "exercises",
    "api.models": "Network from_keras from_sklearn from_torch load sequential",
    "formats.network_file": "save",
    "model.activations": "Activation",
    "model.errors": "SymnetError SymnetWarning",
    "model.kinds": "Attention BatchNorm Conv Dense Dropout Flatten Graph LayerNorm MaxPool MeanPool Readout",
    "model.graph": "graph",
}


def __getattr__(name: str) -> Any:
    if name == "testing":
        return import_module("symnet.testing")
    for home, names in _HOMES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"symnet.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'symnet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
