"""Seeded random networks of every kind, each with a function that computes it in PyTorch."""

import numpy as np
import torch
from torch.nn import functional

import symnet
from symnet import Attention, Conv, Dense, Flatten, Graph, LayerNorm, MaxPool, MeanPool, Readout, SymnetError

ACTIVATIONS = {"linear": lambda z: z, "relu": torch.relu, "tanh": torch.tanh}


def pick(rng, *options):
    return options[rng.integers(len(options))]


def convolution(rng, axes):
    kernel, stride, dilation = (tuple(rng.integers(1, most, axes).tolist()) for most in (4, 3, 3))
    padding = tuple(rng.integers(0, 3, axes).tolist())
    function = (functional.conv1d, functional.conv2d)[axes - 1]
    layer = Conv(pick(rng, 1, 2, 3), kernel, stride, padding, dilation, activation=pick(rng, *ACTIVATIONS))
    return layer, lambda x, take: function(x, *take(), stride, padding, dilation)


def pooling(rng, axes):
    kernel, stride = tuple(rng.integers(2, 4, axes).tolist()), tuple(rng.integers(1, 4, axes).tolist())
    padding, ceil, counted = pick(rng, 0, 1), pick(rng, False, True), pick(rng, False, True)
    is_max = pick(rng, False, True)

    def pooled(x, take):
        take()
        if is_max:
            return getattr(functional, f"max_pool{axes}d")(x, kernel, stride, padding, ceil_mode=ceil)
        return getattr(functional, f"avg_pool{axes}d")(x, kernel, stride, padding, ceil, counted)

    settings = kernel, stride, padding, ceil
    return MaxPool(*settings) if is_max else MeanPool(*settings, counted), pooled


def graph(rng, nodes):
    adjacency = (rng.random((nodes, nodes)) < 0.4) * (1 - np.eye(nodes))
    adjacency[np.arange(nodes), np.arange(nodes) - 1] = 1
    how, loops, root = pick(rng, "sum", "mean", "kipf", "max"), pick(rng, False, True), pick(rng, None, True)
    own = 0 if how == "max" else pick(rng, 0, 1, 1.25)
    joined = torch.tensor(adjacency + loops * np.eye(nodes))
    degree = joined.sum(1, keepdim=True)

    def passed(x, take):
        if how == "max":
            gathered = x[:, None].masked_fill(joined[:, :, None] == 0, -torch.inf).max(dim=2).values
        else:
            gathered = (
                joined / {"sum": 1, "mean": degree, "kipf": (degree * degree.T).sqrt()}[how] @ x + own * x
            )
        return functional.linear(gathered, *take()) + (functional.linear(x, *take()) if root else 0)

    settings = {"aggregation": how, "self_loops": loops, "self_weight": own, "root": root}
    return Graph(pick(rng, 1, 2, 3), adjacency, activation=pick(rng, "linear", "tanh"), **settings), passed


def attention(rng, _):
    heads, scaled, causal = pick(rng, 1, 2), pick(rng, False, True), pick(rng, False, True)
    output = pick(rng, None, True, {"bias": False})

    def attended(x, take):
        q, k, v = (functional.linear(x, *take()).unflatten(2, (heads, -1)).transpose(1, 2) for _ in "qkv")
        mixed = functional.scaled_dot_product_attention(
            q, k, v, is_causal=causal, scale=None if scaled else 1
        )
        mixed = mixed.transpose(1, 2).flatten(2)
        return functional.linear(mixed, *take()) if output else mixed

    sizes = {"units": heads * pick(rng, 1, 2), "key_units": heads * pick(rng, 1, 2)}
    return Attention(
        heads, scaled, causal, **sizes, key=pick(rng, True, {"bias": False}), output=output
    ), attended


def dense(rng, _=None):
    return Dense(3, activation=pick(rng, *ACTIVATIONS)), lambda x, take: functional.linear(x, *take())


def readout(rng):
    how = pick(rng, "mean", "sum", "max")
    function = {"mean": lambda x: x.mean(1), "sum": lambda x: x.sum(1), "max": lambda x: x.max(1).values}[how]
    return Readout(how), lambda x, take: take() and function(x)


FLATTEN = Flatten(), lambda x, take: take() and x.flatten(1)
NORM = LayerNorm(), lambda x, take: functional.layer_norm(x, x.shape[-1:], *take())


def _layers(rng, family):
    if family in ("signal", "image"):
        axes = 1 + (family == "image")
        shape = (pick(rng, 1, 2), *rng.integers(4, 8, axes).tolist())
        return shape, [
            convolution(rng, axes),
            pooling(rng, axes),
            convolution(rng, axes),
            FLATTEN,
            dense(rng),
        ]
    rows, kind = pick(rng, 2, 3, 4), {"graph": graph, "attention": attention}[family]
    layers = [kind(rng, rows), dense(rng), NORM, kind(rng, rows), *pick(rng, [], [readout(rng), dense(rng)])]
    return (rows, pick(rng, 1, 2, 3)), layers


def twins(family, seed):
    """The network; and a function of the inputs, and of a pair for each item of its weights and biases."""
    rng = np.random.default_rng(seed)
    while True:
        shape, layers = _layers(rng, family)
        try:
            net = symnet.sequential(shape, [layer for layer, _ in layers]).initialized(seed)
            break
        except SymnetError:  # a kernel that does not fit
            continue

    def function(x, pairs):
        take = iter(pairs).__next__
        for layer, own in layers:
            x = ACTIVATIONS[layer.activation](own(x, take))
        return x

    return net, function
