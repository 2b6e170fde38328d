"""Marking a class of 100, against a class of ten."""

import sys

from measure import command, race

import symnet

NET = symnet.Network([3, 5, 2], ["tanh", "sigmoid"]).initialized(0)
RIGHT = """
import numpy as np

def forward(X, W1, b1, W2, b2):
    H = np.tanh(X @ W1.T + b1)
    return 1 / (1 + np.exp(-(H @ W2.T + b2))), H

def gradients(X, Y, W1, b1, W2, b2):
    P, H = forward(X, W1, b1, W2, b2)
    D2 = (P - Y) * P * (1 - P)
    D1 = D2 @ W2 * (1 - H**2)
    return D1.T @ X, D1.sum(axis=0), D2.T @ H, D2.sum(axis=0)
"""
# Of each ten: four are right, one has another loss, and five are wrong, of which one has no usual cause.
CHANGES = [
    *[("", "")] * 4,
    ("(P - Y)", "2 * (P - Y)"),
    ("H**2", "H"),
    ("D1.sum(axis=0)", "D1.sum()"),
    ("W1.T + b1", "W1.T"),
    ("(1 - P)", "(3 - P)"),
    ("def forward", "def"),
]


def marking(folder):
    symnet.save(NET, folder / "marked.toml")

    def marks_for(size):
        (files := folder / f"class{size}").mkdir()
        for n in range(size):
            (files / f"{n}.py").write_text(RIGHT.replace(*CHANGES[n % len(CHANGES)]))
        return lambda: command([sys.executable, "-m", "symnet", "mark", "marked.toml", files.name], folder)

    ten, hundred = race(marks_for(10), marks_for(100), 1)
    yield "`mark`: 100 submissions, against 10", hundred, ten, 12
