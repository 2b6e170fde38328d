"""LeNet-5 against PyTorch, on one thread and in float64."""

import numpy as np
from measure import peak_memory, race

import symnet
from symnet import Conv, Dense, Flatten, MaxPool, MeanPool


def twins(activation):
    import torch
    from torch import nn

    pool, their_pool, theirs = {
        "relu": (MaxPool, nn.MaxPool2d, nn.ReLU),
        "sigmoid": (MeanPool, nn.AvgPool2d, nn.Sigmoid),
    }[activation]
    maps = [
        Conv(6, 5, padding=2, activation=activation),
        pool(2),
        Conv(16, 5, activation=activation),
        pool(2),
    ]
    dense = [Dense(120, activation=activation), Dense(84, activation=activation), Dense(10)]
    net = symnet.sequential((1, 28, 28), [*maps, Flatten(), *dense]).initialized(0)
    model = nn.Sequential(
        *(
            nn.Conv2d(1, 6, 5, padding=2),
            theirs(),
            their_pool(2),
            nn.Conv2d(6, 16, 5),
            theirs(),
            their_pool(2),
        ),
        *(nn.Flatten(), nn.Linear(400, 120), theirs(), nn.Linear(120, 84), theirs(), nn.Linear(84, 10)),
    ).double()
    arrays = [own for pair in zip(net.weights, net.biases, strict=True) for own in pair if own is not None]
    for parameter, array in zip(model.parameters(), arrays, strict=True):
        parameter.data = torch.tensor(array)
    return net, model


def lenet(activation):
    import torch

    rng, (net, model) = np.random.default_rng(0), twins(activation)
    x, classes, f = rng.random((64, 1, 28, 28)), rng.integers(10, size=64), symnet.lambdify(net)

    def forward():
        with torch.no_grad():
            return model(torch.from_numpy(x))

    def backward():
        model.zero_grad()
        torch.nn.functional.cross_entropy(model(torch.from_numpy(x)), torch.from_numpy(classes)).backward()
        return model[0].weight.grad

    def gradients():
        return symnet.gradients(net, x, classes, loss="cross_entropy", reduction="mean").weights[0]

    np.testing.assert_allclose(f(x), forward(), atol=1e-12)
    np.testing.assert_allclose(gradients(), backward(), atol=1e-12)
    name = f"LeNet-5 with {activation} and {'max' if activation == 'relu' else 'mean'} pooling"
    yield f"{name} on 64 images, against PyTorch", *race(lambda: f(x), forward, 40), 1.1
    yield "… with its gradients", *race(gradients, backward, 40, derived_anew=False), 1.5
    many = rng.random((640, 1, 28, 28))
    peaks = (peak_memory(lambda own=own: f(own)) for own in (many, x))
    yield "… its memory on 640 images, against 64", *(f"{peak:.1f} MB" for peak in peaks), 1.2


def convolving(_):
    import torch
    from threadpoolctl import threadpool_limits

    torch.set_num_threads(1)
    with threadpool_limits(1):
        return [row for activation in ("relu", "sigmoid") for row in lenet(activation)]
