"""Works a sheet from its LaTeX alone, in plain NumPy.

It reads Nielsen's notation, whose layers count from 2.
"""

import re
from itertools import pairwise

import numpy as np
from support import ACTIVATIONS, LOSSES

NUMBER = r"-?\d+(?:\.\d+)?"
SYMBOL = r"([azwb])\^(\d)_\{?(\d)(\d)?\}?"


def numbers(text):
    return [float(n) for n in re.findall(NUMBER, text)]


def stated(letter, text):
    return np.array(numbers(re.search(rf"\${letter} = ([^$]*)\$", text)[1]))


def place(text):
    """(letter, layer from 1, unit from 0, source from 0) of the last symbol in `text`."""
    letter, layer, unit, source = re.findall(SYMBOL, text)[-1]
    return letter, int(layer) - 1, int(unit) - 1, int(source or 1) - 1


class Student:
    def __init__(self, tex, activations):
        opening, *sections = re.sub(r"\\hspace\*.*", "", tex).split(r"\section{")
        self.sections = {re.search(r"sec:(\w+)", text)[1]: text.partition("}\n")[2] for text in sections}
        self.activations, self.depth = activations, len(activations)
        given = {place(m[1]): float(m[6]) for m in re.finditer(rf"({SYMBOL}) = ({NUMBER})", opening)}
        self.w, self.b = {}, {}
        for k in range(1, self.depth + 1):
            units, sources = np.max([key[2:] for key in given if key[:2] == ("w", k)], axis=0) + 1
            self.w[k] = np.array([[given["w", k, i, j] for j in range(sources)] for i in range(units)])
            self.b[k] = np.array([given.get(("b", k, i, 0), 0) for i in range(units)])
        self.given = given
        self.biased = [("b", k, 0, 0) in given for k in self.w]
        self.sizes = [self.w[1].shape[1], *map(len, self.w.values())]

    def answers(self, key):
        """One for each part: numbers, or text."""
        text = self.sections[key]
        parts = re.findall(r"\\item\[\(\w\)\] (.*)", text) or [text.partition("}\n")[2]]
        return getattr(self, key)(text, parts)

    def run(self, x, carry=lambda v: v):
        z, a = {}, {0: np.array(x, dtype=float)}
        for k, name in enumerate(self.activations, 1):
            z[k] = carry(self.w[k] @ a[k - 1] + self.b[k])
            a[k] = carry(ACTIVATIONS[name](z[k]))
        return z, a

    def sound(self, x):
        z, a = self.run(x)
        assert all(np.abs(sums).min() > 0.01 for sums in z.values()), "a sum is on a corner"
        assert all(a[k].any() for k, name in enumerate(self.activations, 1) if name == "relu"), "a dead layer"
        return z, a

    def widths(self, part):
        return self.sizes if "this network" in part else list(map(int, numbers(part.partition(" with ")[2])))

    def parameters(self, _, parts):
        layers = (zip(pairwise(self.widths(part)), self.biased, strict=True) for part in parts)
        return [sum((n + bias) * m for (n, m), bias in own) for own in layers]

    def shapes(self, _, parts):
        return [", ".join(rf"{m} \times {n}" for n, m in pairwise(self.widths(part))) for part in parts]

    def equations(self, _, parts):
        found = []
        for letter, k, i, _ in map(place, parts):
            n, name = self.sizes[k - 1], self.activations[k - 1]
            sources = [f"a^{k}_{j}" if k > 1 else f"x_{j}" if n > 1 else "x" for j in range(1, n + 1)]
            terms = [f"w^{k + 1}_{{{i + 1}{j}}} {source}" for j, source in enumerate(sources, 1)]
            total = " + ".join(terms + [f"b^{k + 1}_{i + 1}"] * self.biased[k - 1])
            bare = letter == "z" or name == "linear"
            body = re.escape(total) if bare else rf"\S+\({re.escape(total)}\)"
            found.append(re.compile(rf"{letter}\^{k + 1}_{i + 1} = {body}"))
        return found

    def forward(self, text, parts):
        x = stated("x", text)
        both = self.sound(x), self.run(x, lambda v: v.round(4))
        return [[[run[letter == "a"][k][i]] for run in both] for letter, k, i, _ in map(place, parts)]

    def active(self, text, _):
        z = self.sound(stated("x", text))[0]
        layers = [k for k, name in enumerate(self.activations, 1) if name == "relu"]
        assert any(z[k].min() < 0 for k in layers)
        return [", ".join(f"a^{k + 1}_{i + 1}" for k in layers for i in np.flatnonzero(z[k] > 0))]

    def boundary(self, _, parts):
        w, b = self.w[1][0], self.b[1][0]
        return [-w[0] / w[-1], -b / w[-1], "larger" if w[-1] > 0 else "smaller"][-len(parts) :]

    def perceptron(self, text, _):
        w, b, rate = self.w[1][0], self.b[1][0], stated(r"\\eta", text)[0]
        for *x, target in map(numbers, re.findall(r"(?m)^  \$\(?[-\d].*", text)):
            assert w @ x + b != 0
            change = rate * (target - (w @ x + b > 0))
            w, b = w + change * np.array(x), b + change
        return [[w], b]

    def pieces(self, _, parts):
        def slope(x):
            return (self.run([x + 1e-7])[1][self.depth][0] - self.run([x - 1e-7])[1][self.depth][0]) / 2e-7

        knots = [-1e4, 1e4]  # between them, the sums of the next layer are straight
        for k in range(1, self.depth + 1):
            sums = [self.run([x])[0][k] for x in knots]
            for (a, b), (u, v) in zip(pairwise(list(knots)), pairwise(sums), strict=True):
                knots += [a + (b - a) * p / (p - q) for p, q in zip(u, v, strict=True) if p * q < 0]
            knots.sort()
        joints = sorted({round(x, 6) for x in knots[1:-1] if abs(slope(x + 1e-4) - slope(x - 1e-4)) > 1e-4})
        return [[joints], round(slope(stated("x", parts[1])[0]), 5)]

    def slope_of_loss(self, text, at):
        x, y = stated("x", text), stated("y", text)
        name = (
            "half_squared"
            if "tfrac" in text
            else "binary_cross_entropy"
            if "(1 - " in text
            else "cross_entropy"
        )
        self.sound(x)
        letter, k, i, j = at
        array, index = (self.w[k], (i, j)) if letter == "w" else (self.b[k], i)
        losses, value = [], array[index]
        for array[index] in (value + 1e-6, value - 1e-6):
            losses.append(LOSSES[name](self.run(x)[1][self.depth], y))
        array[index] = value
        slope = round((losses[0] - losses[1]) / 2e-6, 6)
        assert abs(slope) > 0.001, "the gradient is as good as zero"
        return slope

    def gradient(self, text, parts):
        assert re.search(r"Compute \$\\frac\{\\partial C\}\{\\partial w", parts[0]), (
            "not the loss by a weight"
        )
        return [self.slope_of_loss(text, place(parts[0]))]

    def descent(self, text, parts):
        rate, places = stated(r"\\eta", text)[0], list(map(place, parts))
        return [self.given[at] - rate * self.slope_of_loss(text, at) for at in places]

    def mistake(self, text, parts):
        """Each line is worked from the results printed above it. Exactly one must differ."""
        a = {0: stated("x", text), **{k: np.zeros(len(w)) for k, w in self.w.items()}}
        z, faults = {k: np.zeros(len(w)) for k, w in self.w.items()}, []
        for n, line in enumerate(re.split(r"\(\d+\) &", text.partition(r"\end{align*}")[0])[1:], 1):
            (letter, k, i, _), result = place(line), numbers(line)[-1]
            name, w, b = self.activations[k - 1], self.w[k], self.b[k]
            f = ACTIVATIONS["linear" if letter == "z" else name]
            right = f(z[k] if (letter, name) == ("a", "softmax") else w @ a[k - 1] + b)[i]
            if abs(right - result) > 0.001:
                extras = [ACTIVATIONS[other](w @ a[k - 1] + b) for other in (*self.activations, "relu")]
                results = {
                    "a missing bias": [f(w @ a[k - 1])],
                    "a flipped sign": [f(w @ a[k - 1] - b)],
                    "a missing activation": [w @ a[k - 1] + b],
                    "an extra activation": extras * (f is ACTIVATIONS["linear"]),
                    "transposed weights": [f(w.T @ a[k - 1] + b)] if len(w) == len(w.T) else [],
                }
                kinds = [
                    kind for kind, own in results.items() if any(abs(v[i] - result) < 0.001 for v in own)
                ]
                faults.append([n, re.compile("|".join(kinds) or "no usual mistake"), right])
            (z if letter == "z" else a)[k][i] = result
        (fault,) = faults
        return fault[-len(parts) :]

    def two_steps(self, text, parts, step):
        """`step` takes w, m, v and its number, and gives the three anew."""
        after = {0: (stated("w", text)[0], 0, 0)}
        for t in (1, 2):
            after[t] = step(*after[t - 1], t)
        asked = (re.search(r"\$(\w)\$ after step (\d)", part).groups() for part in parts)
        return [after[int(t)]["wmv".index(letter)] for letter, t in asked]

    def momentum(self, text, parts):
        (rate,), (beta,) = stated(r"\\eta", text), stated(r"\\beta", text)
        share = {"g": 1, r"(1 - \beta) g": 1 - beta}[re.search(r"\\beta m \+ (.*) \\\\", text)[1]]
        assert "$C = w^2$" in text

        def step(w, m, v, _):
            m = beta * m + share * 2 * w
            return w - rate * m, m, v

        return self.two_steps(text, parts, step)

    def adam(self, text, parts):
        rate, beta, gamma = (stated(rf"\\{name}", text)[0] for name in ("eta", "beta", "gamma"))
        gradients = list(map(float, re.findall(r"\$g = ([^$]*)\$", text)))

        def step(w, m, v, t):
            g = gradients[t - 1]
            m, v = beta * m + (1 - beta) * g, gamma * v + (1 - gamma) * g**2
            return w - rate * m / (1 - beta**t) / (np.sqrt(v / (1 - gamma**t)) + 1e-8), m, v

        return self.two_steps(text, parts, step)

    def decay(self, text, _):
        w, g, rate, strength = (stated(name, text)[0] for name in ("w", "g", r"\\eta", r"\\lambda"))
        share = {r"\frac{\lambda}{2}": 0.5, r"\lambda": 1}[re.search(r"\$R = (.*?) w\^2\$", text)[1]]
        slope = share * strength * ((w + 1) ** 2 - (w - 1) ** 2) / 2
        return [w - rate * (g + slope), (w - rate * slope) / w]

    def layer_in(self, text):
        """From 1."""
        if "output layer" in text:
            return self.depth
        return int(re.search(r"hidden layer ?(\d?)", text)[1] or 1)

    def initialization(self, _, parts):
        found = []
        for part in parts:
            n, m = self.w[self.layer_in(part)].shape[::-1] if "this network" in part else numbers(part)
            found.append(np.sqrt(2 / n if "{He}" in part else 2 / (n + m)))
        return found

    def epochs(self, text, parts):
        size, batch = numbers(text)[:2]
        each = np.ceil(size / batch)
        return [each, each * numbers(parts[1])[0], numbers(parts[2])[0] / each]

    def dropout(self, text, parts):
        x, k, mask = stated("x", text), self.layer_in(text), numbers(re.search(r"mask \$(.*?)\$", text)[1])
        testing = self.sound(x)[1]
        training = {k: testing[k] * mask / (1 - stated("p", text)[0])}
        assert training[k].any() and (testing[k] * np.subtract(1, mask)).any()
        for n in range(k + 1, self.depth + 1):
            training[n] = ACTIVATIONS[self.activations[n - 1]](self.w[n] @ training[n - 1] + self.b[n])
        return [
            (testing if "testing" in part else training)[place(part)[1]][place(part)[2]] for part in parts
        ]

    def normalization(self, text, parts):
        x = np.array([numbers(row) for row in re.findall(r"Example \d &(.*)", text)])
        found = []
        for axis in (int("layer" in part) for part in parts):
            centred = x - x.sum(axis, keepdims=True) / x.shape[axis]
            deviations = np.sqrt((centred**2).sum(axis, keepdims=True) / x.shape[axis])
            assert (deviations == deviations.round()).all()
            found.append([(centred / deviations).ravel()])
        return found
