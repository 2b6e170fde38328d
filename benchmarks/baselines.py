"""What one would write without symnet."""

from itertools import pairwise

import numpy as np
import sympy


def nested(sizes, activation):
    """The outputs as nested expressions, with one symbol for each input and parameter."""
    inputs = units = sympy.symbols(f"x:{sizes[0]}")
    parameters = []
    for k, (n, m) in enumerate(pairwise(sizes), 1):
        rows = [sympy.symbols(f"w{k}_{i}_:{n + 1}") for i in range(m)]
        parameters += [w for row in rows for w in row]
        units = [sympy.Add(b, *(w * h for w, h in zip(row, units, strict=True))) for b, *row in rows]
        units = units if k == len(sizes) - 1 else list(map(activation, units))
    return inputs, parameters, units


def nested_function(sizes):
    inputs, parameters, outputs = nested(sizes, lambda z: sympy.Max(0, z, evaluate=False))
    return sympy.lambdify([*inputs, *parameters], outputs, "numpy")


def nested_gradients(sizes):
    inputs, parameters, outputs = nested(sizes, sympy.tanh)
    targets = sympy.symbols(f"t:{sizes[-1]}")
    loss = sum((y - t) ** 2 for y, t in zip(outputs, targets, strict=True)) / 2
    return sympy.lambdify(
        [*inputs, *targets, *parameters], [loss.diff(w) for w in parameters], "numpy", cse=True
    )


def forward(net, x):
    *hidden, (w_out, b_out) = zip(net.weights, net.biases, strict=True)
    for w, b in hidden:
        x = np.maximum(0, x @ w.T + b)
    return x @ w_out.T + b_out


def descend(net, x, y, rate, steps):
    """ReLU, softmax and the mean cross-entropy. Returns the first layer's weights."""
    (w1, w2), (b1, b2) = ([array.copy() for array in arrays] for arrays in (net.weights, net.biases))
    for _ in range(steps):
        h = np.maximum(0, x @ w1.T + b1)
        z = h @ w2.T + b2
        e = np.exp(z - z.max(axis=1, keepdims=True))
        d2 = (e / e.sum(axis=1, keepdims=True) - y) / len(x)
        d1 = (d2 @ w2) * (h > 0)
        w2 -= rate * d2.T @ h
        b2 -= rate * d2.sum(axis=0)
        w1 -= rate * d1.T @ x
        b1 -= rate * d1.sum(axis=0)
    return w1


def adam(net, x, y, batch, epochs):
    """As `descend`, in shuffled batches and with Adam's defaults."""
    (w1, w2), (b1, b2) = ([array.copy() for array in arrays] for arrays in (net.weights, net.biases))
    parameters = [w1, b1, w2, b2]
    first, second = ([np.zeros_like(own) for own in parameters] for _ in range(2))
    rng = np.random.default_rng(0)
    orders = (rng.permutation(len(x)) for _ in range(epochs))
    batches = (order[start : start + batch] for order in orders for start in range(0, len(x), batch))
    for t, rows in enumerate(batches, 1):
        inputs = x[rows]
        h = np.maximum(0, inputs @ w1.T + b1)
        z = h @ w2.T + b2
        e = np.exp(z - z.max(axis=1, keepdims=True))
        d2 = (e / e.sum(axis=1, keepdims=True) - y[rows]) / len(rows)
        d1 = (d2 @ w2) * (h > 0)
        gradients = [d1.T @ inputs, d1.sum(axis=0), d2.T @ h, d2.sum(axis=0)]
        for own, g, m, v in zip(parameters, gradients, first, second, strict=True):
            m *= 0.9
            m += 0.1 * g
            v *= 0.999
            v += 0.001 * g * g
            own -= 0.001 / (1 - 0.9**t) * m / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return w1
