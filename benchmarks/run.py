"""Compares symnet with its baselines in one run, and exits 1 if a target is missed.

python benchmarks/run.py [GROUP ...]
"""

import subprocess
import sys
import tempfile
import warnings
from itertools import pairwise
from pathlib import Path

import baselines
import numpy as np
from convolution import convolving
from frames import frame_times
from marking import marking
from measure import command, peak_memory, race
from proofreading import proofreading
from sheets import sheets

import symnet
from symnet import Network
from symnet.formats import shipped

ROOT = Path(__file__).parent.parent
SYMNET = [sys.executable, "-m", "symnet"]
MNIST = symnet.load("mnist").initialized()


def compiling(_):
    sizes = [10, 20, 20, 5]
    ours, theirs = race(lambda: symnet.lambdify(Network(sizes)), lambda: baselines.nested_function(sizes), 3)
    yield "define and compile 10-20-20-5, against nested SymPy", ours, theirs, 1 / 200
    net = Network([4, 8, 8, 3], ["tanh", "tanh", "linear"]).initialized()
    x, y = np.ones(4), np.ones(3)
    ours, theirs = race(lambda: symnet.gradients(net, x, y), lambda: baselines.nested_gradients(net.sizes), 1)
    yield "derive and compile the gradients of 4-8-8-3, against sympy.diff", ours, theirs, 1 / 100


def computing(_):
    rng = np.random.default_rng(0)
    for sizes, rows, target in (([1, 3, 3, 1], 10**6, 0.5), ([784, 128, 10], 10**4, 1)):
        net, x = Network(sizes).initialized(), rng.normal(size=(rows, sizes[0]))
        f = symnet.lambdify(net)
        np.testing.assert_allclose(f(x), baselines.forward(net, x), atol=1e-9)
        times = race(lambda f=f, x=x: f(x), lambda net=net, x=x: baselines.forward(net, x), 15)
        yield f"evaluate {'-'.join(map(str, sizes))} on {rows:,} rows, against NumPy", *times, target
    x, y, steps = rng.normal(size=(1000, 784)), np.eye(10)[rng.integers(10, size=1000)], 50

    def ours():
        return symnet.train(MNIST, x, y, loss="cross_entropy", reduction="mean", rate=0.1, steps=steps)

    np.testing.assert_allclose(
        ours().network.weights[0], baselines.descend(MNIST, x, y, 0.1, steps), atol=1e-9
    )
    times = race(ours, lambda: baselines.descend(MNIST, x, y, 0.1, steps), 5)
    yield "a training step of 784-128-10 on 1,000 rows, against NumPy", *(t / steps for t in times), 1.2


def optimizing(_):
    from sklearn.neural_network import MLPClassifier

    rng = np.random.default_rng(0)
    x, classes, batch = rng.normal(size=(20_000, 784)), rng.integers(10, size=20_000), 64
    y, epochs = np.eye(10)[classes], 5

    def ours():
        settings = {"loss": "cross_entropy", "reduction": "mean", "optimizer": "adam"}
        return symnet.train(MNIST, x, y, epochs=epochs, batch_size=batch, **settings)

    def by_hand():
        return baselines.adam(MNIST, x, y, batch, epochs)

    def scikit():
        with warnings.catch_warnings(action="ignore"):
            return MLPClassifier([128], alpha=0, batch_size=batch, max_iter=epochs).fit(x, classes)

    np.testing.assert_allclose(ours().network.weights[0], by_hand(), atol=1e-6)
    job = f"an epoch of Adam on 784-128-10, the mean of {epochs}: 20,000 rows in batches of 64"
    yield f"{job}, against NumPy", *(t / epochs for t in race(ours, by_hand, 5)), 1.1
    yield "… against scikit-learn's MLPClassifier", *(t / epochs for t in race(ours, scikit, 3)), 1


def first_release(words, folder):
    """The command as commit 7f95828 runs it: Python finds the package in the folder that it starts in."""
    (old := folder / "first-release").mkdir()
    archive = subprocess.run(["git", "archive", "7f95828"], cwd=ROOT, capture_output=True, check=True)
    subprocess.run(["tar", "-x"], cwd=old, input=archive.stdout, check=True)
    return lambda: command([*SYMNET, *words.split()], old)


def commands(folder):
    def run(words):
        return lambda: command([*SYMNET, *words.split()], folder)

    def bare():
        return command([sys.executable, "-c", "import sympy"], folder)

    mlp = run("build mlp -o mlp")
    yield "`equations 1-3-3-1`, against `import sympy`", *race(run("equations 1-3-3-1"), bare, 15), 1.5
    yield (
        "`build mlp`, against the first release",
        *race(mlp, first_release("build mlp -o old", folder), 14),
        1.3,
    )
    yield "`build mnist`, against `build mlp`", *race(run("build mnist -o mnist"), mlp, 3), 3
    yield "memory of `build mnist`, against 500 MB", f"{run('build mnist -o mnist')()} MB", "500 MB", 1
    yield "`course`, against `build mlp`", *race(run("course -o course"), mlp, 2), 8
    many, few = (run(f"exercises mlp -o sheets{n} --variants {n}") for n in (100, 10))
    yield "`exercises`: 100 variants, against 10", *race(many, few, 1), 12


def reading(folder):
    """Whole processes, on a file like MNIST's: 60,000 rows of 784 pixels and a class."""
    rng = np.random.default_rng(0)
    with (folder / "digits.csv").open("w") as file:
        for _ in range(60):  # in parts, since a child's peak memory starts from its parent's
            pixels = rng.integers(256, size=(1000, 784)) * (rng.random((1000, 784)) < 0.19)
            np.savetxt(file, np.column_stack([pixels, rng.integers(10, size=1000)]), "%d", ",")

    def run(*arguments):
        return lambda: command(arguments, folder)

    loadtxt = run(sys.executable, "-c", "import numpy; numpy.loadtxt('digits.csv', delimiter=',')")
    theirs = f"{loadtxt()} MB"
    for words in ("eval 784-16-10 --seed 0", "train 784-16-10 --steps 1 --rate 1e-9"):
        ours = run(*SYMNET, *words.split(), "--data", "digits.csv")
        yield (
            f"`{words.split()[0]}` on 60,000 × 785 integers, against `np.loadtxt`",
            *race(ours, loadtxt, 3),
            3,
        )
        yield "… its memory", f"{ours()} MB", theirs, 2


def drawing(_):
    times = race(*(lambda net=net: symnet.diagram(net).svg() for net in (MNIST, Network([8, 8, 8]))), 5)
    yield "draw 784-128-10, against 8-8-8", *times, 2


def sliding(folder):
    """The slowest of the examples' pages, in each pass."""
    names = set(shipped.names("network")) - {"mnist", "lenet", "graph", "attention"}
    pages = [symnet.page(symnet.load(name)).save(folder / f"{name}.html") for name in sorted(names)]
    for shown, seconds in frame_times(pages).items():
        yield f"a slider move on a page, {shown} pass, against a frame at 60 Hz", seconds, 1 / 60, 1


def scaling(folder):
    """Each target is the ratio of the parameter counts."""
    import torch

    def model(sizes):
        torch.manual_seed(0)
        layers = [part for n, m in pairwise(sizes) for part in (torch.nn.Linear(n, m), torch.nn.ReLU())]
        return torch.nn.Sequential(*layers[:-1])

    for name, pair in {
        "784-1280-10, against 784-128-10": ([784, 1280, 10], [784, 128, 10]),
        "100 layers of 32, against 10": ([32] * 101, [32] * 11),
    }.items():
        models = list(map(model, pair))
        nets = list(map(symnet.from_torch, models))
        growth = nets[0].parameter_count / nets[1].parameter_count
        for job, calls in {
            "import": [lambda m=m: symnet.from_torch(m) for m in models],
            "verify": [lambda n=n: symnet.verify(n) for n in nets],
            "build": [lambda n=n: symnet.build(n, folder / "scaled", force=True) for n in nets],
        }.items():
            yield f"{job} {name}", *race(*calls, 2 if job == "build" else 5), growth
            yield "… its memory", *(f"{peak_memory(call):.1f} MB" for call in calls), growth


GROUPS = {
    group.__name__: group
    for group in (
        reading,
        commands,  # before PyTorch is loaded, since a child's peak memory starts from its parent's
        compiling,
        computing,
        optimizing,
        convolving,
        drawing,
        sheets,
        marking,
        proofreading,
        sliding,
        scaling,
    )
}


def spelled(value):
    return value if isinstance(value, str) else f"{value:.3g} s" if value >= 1 else f"{1000 * value:.3g} ms"


def main(names):
    warnings.simplefilter("ignore", symnet.SymnetWarning)
    print("| Job | symnet | Baseline | Ratio | Target |\n|---|--:|--:|--:|--:|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for job, ours, theirs, target in (row for name in names for row in GROUPS[name](Path(folder))):
            ratio = np.divide(*(float(v.split()[0]) if isinstance(v, str) else v for v in (ours, theirs)))
            shown, most = (f"1/{1 / r:.0f}" if r < 0.1 else f"{r:.3g}" for r in (ratio, target))
            verdict = " **missed**" if ratio > target else ""
            print(
                f"| {job} | {spelled(ours)} | {spelled(theirs)} | {shown} | ≤ {most}{verdict} |", flush=True
            )
            missed |= bool(verdict)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or GROUPS))
