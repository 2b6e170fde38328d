"""Convolution, pooling, graph layers and attention: against PyTorch, and through every pass."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import symnet
from symnet.numeric import arrays

FAMILIES = ["signal", "image", "graph", "attention"]


def twins(family, seed):
    pytest.importorskip("torch")
    from twins import twins

    return twins(family, seed)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("family", FAMILIES)
def test_outputs_and_gradients_are_pytorchs(family, seed, monkeypatch):
    net, function = twins(family, seed)
    torch, rng = pytest.importorskip("torch"), np.random.default_rng(seed)
    monkeypatch.setattr(arrays, "_AT_ONCE", 100)
    x, y = rng.normal(size=(5, *net.shapes[0])), rng.normal(size=(5, *net.shapes[-1]))
    pairs = [
        [None if own is None else torch.tensor(own, requires_grad=True) for own in pair]
        for pair in zip(net.weights, net.biases, strict=True)
    ]
    outputs = function(torch.tensor(x), pairs)
    ((outputs - torch.tensor(y)).square().sum() / 2).backward()
    assert_allclose(symnet.lambdify(net)(x), outputs.detach(), rtol=1e-12, atol=1e-12)
    found = symnet.gradients(net, x, y)
    for ours, theirs in zip(zip(found.weights, found.biases, strict=True), pairs, strict=True):
        for gradient, parameter in zip(ours, theirs, strict=True):
            if parameter is not None:
                size = max(1, *(np.abs(own).max() for own in found.weights if own is not None))
                assert_allclose(gradient, parameter.grad, rtol=0, atol=1e-12 * size)
