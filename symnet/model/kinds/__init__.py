"""The kinds of layer, one file each. A kind states its forward pass, and everything else is derived."""

from symnet.model.kinds.attention import Attention
from symnet.model.kinds.base import KINDS, LayerKind, Part, Shape, Shapes, Weighted, shape_text
from symnet.model.kinds.conv import Conv
from symnet.model.kinds.dense import Dense
from symnet.model.kinds.dropout import Dropout
from symnet.model.kinds.flatten import Flatten
from symnet.model.kinds.graph import Graph, Readout
from symnet.model.kinds.norms import BatchNorm, LayerNorm
from symnet.model.kinds.pooling import MaxPool, MeanPool

__all__ = [
    "KINDS",
    "Attention",
    "BatchNorm",
    "Conv",
    "Dense",
    "Dropout",
    "Flatten",
    "Graph",
    "LayerKind",
    "LayerNorm",
    "MaxPool",
    "MeanPool",
    "Part",
    "Readout",
    "Shape",
    "Shapes",
    "Weighted",
    "shape_text",
]
