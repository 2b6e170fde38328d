"""Right programs in the styles of courses, for a 3-5-2 network of tanh and sigmoid, and ½ Σ (ŷ − y)².

Each comes with the statements that call it: they set `out` and `grads` (W1, b1, W2, b2) from rows X and Y.
"""

from dataclasses import dataclass

import numpy as np

import symnet

NET = symnet.Network([3, 5, 2], ["tanh", "sigmoid"]).initialized(11)
(W1, W2), (B1, B2) = NET.weights, NET.biases
PLAIN = "import numpy as np\n\ndef logistic(z):\n    return 1 / (1 + np.exp(-z))\n"
HELD = PLAIN + "".join(
    f"{name} = np.array({values.tolist()})\n"
    for name, values in {"W1": W1, "b1": B1, "W2": W2, "b2": B2}.items()
)
EACH = "grads = [sum(own) for own in zip(*each)]"


@dataclass(frozen=True)
class Style:
    source: str
    calling: str
    convention: str  # some words of what is reported


ROWS = """
def forward(X):
    return logistic(np.tanh(X @ W1.T + b1) @ W2.T + b2)

def gradients(X, Y):
    S = X @ W1.T + b1
    H = np.tanh(S)
    P = logistic(H @ W2.T + b2)
    D2 = (P - Y) * P * (1 - P)
    D1 = (D2 @ W2) * (1 - H ** 2)
    return [D1.T @ X, D2.T @ H], [D1.sum(axis=0), D2.sum(axis=0)]
"""

STYLES = {
    "rows": Style(
        HELD + ROWS,
        "out = code.forward(X); (w1, w2), (c1, c2) = code.gradients(X, Y); grads = w1, c1, w2, c2",
        "examples as rows",
    ),
    "columns_and_cache": Style(
        PLAIN
        + """
def forward_prop(params, X):
    A1 = np.tanh(params["W1"] @ X + params["b1"])
    A2 = logistic(params["W2"] @ A1 + params["b2"])
    return A2, (X, A1, A2)

def backward_prop(Y, cache, params):
    X, A1, A2 = cache
    dZ2 = (A2 - Y) * A2 * (1 - A2)
    dZ1 = params["W2"].T @ dZ2 * (1 - A1 * A1)
    return {"dZ1": dZ1, "dW2": dZ2 @ A1.T, "db2": np.sum(dZ2, axis=1, keepdims=True),
            "dW1": dZ1 @ X.T, "db1": np.sum(dZ1, axis=1, keepdims=True)}
""",
        "p = dict(W1=W1, b1=B1[:, None], W2=W2, b2=B2[:, None]); out, cache = code.forward_prop(p, X.T)\n"
        "g = code.backward_prop(Y.T, cache, p); out = out.T; grads = g['dW1'], g['db1'], g['dW2'], g['db2']",
        "examples as columns; parameters as a dict",
    ),
    "vectors": Style(
        PLAIN
        + """
def predict(weights, biases, x):
    return logistic(weights[1] @ np.tanh(weights[0] @ x + biases[0]) + biases[1])

def backprop(weights, biases, x, t):
    h = np.tanh(weights[0] @ x + biases[0])
    p = predict(weights, biases, x)
    outer = (p - t) * p * (1 - p)
    inner = weights[1].T @ outer * (1 - h ** 2)
    return [(np.outer(inner, x), inner), (np.outer(outer, h), outer)]
""",
        "out = [code.predict([W1, W2], [B1, B2], x) for x in X]\n"
        f"each = [sum(code.backprop([W1, W2], [B1, B2], x, y), ()) for x, y in zip(X, Y)]; {EACH}",
        "one example at a time",
    ),
    "lists_of_results": Style(
        PLAIN
        + """
def compute_network_output(net_input, all_weights, all_biases):
    all_f, all_h = [], [net_input]
    for W, b, activation in zip(all_weights, all_biases, [np.tanh, logistic]):
        all_f.append(W @ all_h[-1] + b)
        all_h.append(activation(all_f[-1]))
    return all_h[-1], all_f, all_h

def backward_pass(all_weights, all_biases, all_f, all_h, y):
    top = (all_h[2] - y) * all_h[2] * (1 - all_h[2])
    low = all_weights[1].T @ top / np.cosh(all_f[0]) ** 2
    return [low, top], [low @ all_h[0].T, top @ all_h[1].T]
""",
        "p = [W1, W2], [B1[:, None], B2[:, None]]\n"
        "runs = [code.compute_network_output(x[:, None], *p) for x in X]\n"
        "each = [code.backward_pass(*p, *run[1:], y[:, None]) for run, y in zip(runs, Y)]\n"
        f"each = [(w[0], b[0], w[1], b[1]) for b, w in each]; out = [run[0] for run in runs]; {EACH}",
        "as a column",
    ),
    "bias_last": Style(
        PLAIN
        + """
def padded(A):
    return np.hstack([A, np.ones((A.shape[0], 1))])

def forward(X, Theta1, Theta2):
    return logistic(padded(np.tanh(padded(X) @ Theta1)) @ Theta2)

def gradient(X, Y, Theta1, Theta2):
    H = np.tanh(padded(X) @ Theta1)
    P = logistic(padded(H) @ Theta2)
    E = (P - Y) * P * (1 - P)
    return padded(X).T @ (E @ Theta2[:-1].T * (1 - H ** 2)), padded(H).T @ E
""",
        "p = np.vstack([W1.T, B1]), np.vstack([W2.T, B2]); out = code.forward(X, *p)\n"
        "a, b = code.gradient(X, Y, *p); grads = a[:-1].T, a[-1], b[:-1].T, b[-1]",
        "the bias last in each matrix",
    ),
    "class_with_own_weights": Style(
        PLAIN
        + """
class MLP:
    def __init__(self, n_inputs, n_hidden, n_outputs, learning_rate=0.1):
        self.W1, self.b1 = np.random.randn(n_inputs, n_hidden), np.zeros((1, n_hidden))
        self.W2, self.b2 = np.random.randn(n_hidden, n_outputs), np.zeros((1, n_outputs))

    def forward(self, X):
        self.X = X
        self.H = np.tanh(X.dot(self.W1) + self.b1)
        self.P = logistic(self.H.dot(self.W2) + self.b2)
        return self.P

    def backward(self, Y):
        E = (self.P - Y) * self.P * (1 - self.P)
        self.dW2, self.db2 = self.H.T.dot(E), E.sum(axis=0)
        E = E.dot(self.W2.T) * (1 - self.H ** 2)
        self.dW1, self.db1 = self.X.T.dot(E), E.sum(axis=0)
""",
        "m = code.MLP(3, 5, 2); m.W1, m.b1, m.W2, m.b2 = W1.T, B1[None], W2.T, B2[None]\n"
        "out = m.forward(X); m.backward(Y); grads = m.dW1.T, m.db1, m.dW2.T, m.db2",
        "the network's weights put into the object; matrices (inputs, units); after the forward pass",
    ),
    "object_with_loss": Style(
        HELD
        + """
class Model:
    def __init__(self, layers):
        self.layers = layers

    def forward(self, X):
        (U, c), (V, d) = self.layers
        H = np.tanh(X @ U + c)
        return H, logistic(H @ V + d)

    def loss_and_gradients(self, X, Y):
        H, P = self.forward(X)
        E = (P - Y) * P * (1 - P)
        F = E @ self.layers[1][0].T * (1 - H ** 2)
        return np.square(P - Y).sum() / 2, [{"W": X.T @ F, "b": F.sum(0)}, {"W": H.T @ E, "b": E.sum(0)}]

model = Model([(W1.T, b1), (W2.T, b2)])
""",
        "out = code.model.forward(X)[1]; a, b = code.model.loss_and_gradients(X, Y)[1]\n"
        "grads = a['W'].T, a['b'], b['W'].T, b['b']",
        "gradients as a dict; matrices (inputs, units)",
    ),
}


def answers(source, calling, weights=(W1, B1, W2, B2)):
    """Outputs and gradients on seeded batches, flat, as the program's own convention gives them."""
    code = type(np)("code")
    exec(source, vars(code))
    rng, found = np.random.default_rng(99), []
    for rows in (1, 3, 4, 6):
        names = {"np": np, "code": code, "X": rng.normal(size=(rows, 3)), "Y": rng.random((rows, 2))}
        names |= dict(zip(["W1", "B1", "W2", "B2"], weights, strict=True))
        exec(calling, names)
        found += [np.ravel(own).astype(float) for own in (names["out"], *names["grads"])]
    return found
