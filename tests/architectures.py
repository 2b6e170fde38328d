"""Well-known architectures, without weights."""

from symnet import Attention, BatchNorm, Conv, Dense, Flatten, Graph, LayerNorm, MaxPool, Readout, sequential


def _head(*widths):
    return [Flatten(), *(Dense(n, activation="relu") for n in widths[:-1]), Dense(widths[-1])]


def _convs(*channels):
    return [*(Conv(n, 3, padding=1, activation="relu") for n in channels)]


def _transformer(first):
    return [
        Attention(heads=2, output=True, skip=first),
        LayerNorm(),
        Dense(32, activation="relu"),
        Dense(8, skip=first + 2),
        LayerNorm(),
    ]


_STAGES = [[64] * 2, [128] * 2, [256] * 3, [512] * 3, [512] * 3]
VGG = sequential(
    (3, 224, 224), [*(own for n in _STAGES for own in (*_convs(*n), MaxPool(2))), *_head(4096, 4096, 1000)]
)
ALEXNET = sequential(
    (3, 227, 227),
    [
        *[Conv(96, 11, 4, activation="relu"), MaxPool(3, 2)],
        *[Conv(256, 5, padding=2, activation="relu"), MaxPool(3, 2)],
        *[*_convs(384, 384, 256), MaxPool(3, 2), *_head(4096, 4096, 1000)],
    ],
)
MNIST_1D = sequential((1, 40), [*[Conv(15, 3, 2, activation="relu")] * 3, *_head(10)])
RESIDUAL = sequential(
    (64, 56, 56),
    [
        *[Conv(64, 3, padding=1, bias=False), BatchNorm(activation="relu")],
        *[Conv(64, 3, padding=1, bias=False), BatchNorm(activation="relu", skip=0)],
    ],
)
TRANSFORMER = sequential((5, 8), _transformer(0))
ENCODER = sequential((5, 8), [own for n in range(12) for own in _transformer(5 * n)])
PATH = [[n, n + 1] for n in range(1, 7)]
GRAPH = sequential(
    (7, 3),
    [Graph(4, edges=PATH, activation="relu"), Graph(2, edges=PATH, aggregation="kipf", root=True), Readout()],
)
