"""The kinds of layer, one file each. A kind states its forward pass, and everything else is derived."""

from symnet.model.kinds.base import KINDS, LayerKind, Shape, Shapes, shape_text
from symnet.model.kinds.conv import Conv
from symnet.model.kinds.dense import Dense
from symnet.model.kinds.dropout import Dropout
from symnet.model.kinds.flatten import Flatten
from symnet.model.kinds.norms import BatchNorm, LayerNorm

__all__ = [
    "KINDS",
    "BatchNorm",
    "Conv",
    "Dense",
    "Dropout",
    "Flatten",
    "LayerKind",
    "LayerNorm",
    "Shape",
    "Shapes",
    "shape_text",
]
