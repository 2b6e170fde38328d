"""Plain NumPy that shares nothing with symnet, and the outside programs that tests use."""

import math
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import symnet

ROOT = Path(__file__).parent.parent
NOTATIONS = ["prince", "prince-deep", "udacity", "goodfellow", "nielsen", "bishop", "ng", "d2l"]
EXAMPLES = ["perceptron", "xor", "shallow", "mlp", "sigmoid", "mnist", "backprop"]
FORMS = ["scalar", "expanded", "index", "matrix", "compact", "augmented", "general"]
HOSTILE = '50% of R&D_cost #1 <b> $x$ "q"'

ACTIVATIONS = {
    "step": lambda z: (z > 0) * 1.0,
    "heaviside": lambda z: (z >= 0) * 1.0,
    "linear": lambda z: z,
    "relu": lambda z: np.maximum(0, z),
    "leaky_relu": lambda z: np.where(z > 0, z, z / 100),
    "elu": lambda z: np.where(z >= 0, z, np.exp(z) - 1),
    "tanh": np.tanh,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "softplus": lambda z: np.log(1 + np.exp(z)),
    "gelu": lambda z: z * (1 + np.vectorize(math.erf)(z / 2**0.5)) / 2,
    "silu": lambda z: z / (1 + np.exp(-z)),
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(axis=-1, keepdims=True),
}
SMOOTH = [name for name in ACTIVATIONS if name not in ("step", "heaviside")]
LOSSES = {
    "squared": lambda p, t: ((p - t) ** 2).sum(),
    "half_squared": lambda p, t: ((p - t) ** 2).sum() / 2,
    "binary_cross_entropy": lambda p, t: -(t * np.log(p) + (1 - t) * np.log(1 - p)).sum(),
    "cross_entropy": lambda p, t: -(t * np.log(p)).sum(),
}


def plain_pass(net, x, start=0):
    """(pre-activations, activations) by layer, from the activations `x` of layer `start`."""
    pres, units = {}, {start: np.asarray(x, dtype=float)}
    for k in range(start + 1, len(net.sizes)):
        bias = net.biases[k - 1]
        pres[k] = units[k - 1] @ net.weights[k - 1].T + (0 if bias is None else bias)
        units[k] = ACTIVATIONS[net.activations[k - 1].name](pres[k])
    return pres, units


def plain_output(net, x, start=0):
    return plain_pass(net, x, start)[1][len(net.sizes) - 1]


def numeric_gradient(function, at):
    """Central differences."""
    found = np.zeros(at.shape)
    for index in np.ndindex(at.shape):
        step = np.zeros(at.shape)
        step[index] = 1e-6
        found[index] = (function(at + step) - function(at - step)) / 2e-6
    return found


def random_network(seed, activations=ACTIVATIONS, last=None, widest=4, depth=None):
    rng = np.random.default_rng(seed)
    depth = depth or 1 + seed % 4
    sizes = rng.integers(1, widest + 1, depth + 1).tolist()
    names = rng.choice(list(activations), depth).tolist()
    if seed % 3:
        names[:-1] = names[:1] * (depth - 1)
    names[-1] = last or names[-1]
    sizes[1:] = [max(n, 2) if name == "softmax" else n for n, name in zip(sizes[1:], names, strict=True)]
    return symnet.Network(sizes, names, biases=[bool(b) for b in rng.random(depth) < 0.8]).initialized(seed)


def squeezed(latex):
    """LaTeX as a reader sees it: without spacing, braces and sizes of brackets."""
    body = re.sub(r"\\(begin|end)\{align\*\}|\\left|\\right|\\[,!;]|\\mathrm|\\operatorname", "", latex)
    return re.sub(r"[\s{}&]", "", body)


def needs(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def pdflatex(path, runs=1, program="pdflatex"):
    """Compiles in the file's own folder, with no overfull box and no undefined reference. Returns the PDF."""
    needs(program)
    (out := path.parent / "tex").mkdir(exist_ok=True)
    command = [program, "-interaction=nonstopmode", "-no-shell-escape", "-output-directory=tex", path.name]
    refers = re.search(r"\\(eq)?ref\{|\\begin\{longtable", path.read_text())
    for _ in range(max(runs - 1, bool(refers))):
        draft = ["-draftmode"] if program == "pdflatex" else []
        subprocess.run([program, *draft, *command[1:]], cwd=path.parent, capture_output=True)
    done = subprocess.run(command, cwd=path.parent, capture_output=True)
    log = (out / f"{path.stem}.log").read_text(errors="replace")
    problems = re.findall(
        r"^(?:!|Overfull|Missing character|LaTeX Warning: .*(?:undefined|multiply)).*(?:\n.*){3}", log, re.M
    )
    assert not problems and done.returncode == 0, "\n".join(problems[:5])
    return out / f"{path.stem}.pdf"


def article(folder, body):
    """A default 10 pt article, whose text is narrower than that of the notes."""
    path = folder / "article.tex"
    packages = "amsmath,amssymb,array,booktabs,xcolor,tikz,graphicx"
    path.write_text(
        f"\\documentclass{{article}}\\usepackage{{{packages}}}\\allowdisplaybreaks\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )
    return path


def pdf_text(path):
    needs("pdftotext")
    return " ".join(
        subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout.split()
    )


def frames(tex):
    """(title, body) of each frame that has a title, in Beamer source."""
    pattern = r"^\\begin\{frame\}(?:\[fragile\])?\{([^\n]*)\}\n(.*?)^\\end\{frame\}"
    return re.findall(pattern, tex, re.M | re.S)


def type_sizes(path):
    """(points, page, text) of each run of text, in figures too, that is no sub- or superscript."""
    needs("pdftohtml")
    command = ["pdftohtml", "-xml", "-i", "-q", "-stdout", "-nomerge", "-zoom", "3", path]
    xml = subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")
    root = ElementTree.fromstring(re.sub(r"[\x00-\x08\x0b-\x1f]", "?", xml).encode())
    sizes = {font.get("id"): int(font.get("size")) for font in root.iter("fontspec")}
    for page in root.iter("page"):
        runs = [
            (sizes[run.get("font")], *(int(run.get(key)) for key in ("left", "top", "width", "height")), text)
            for run in page.iter("text")
            if (text := "".join(run.itertext()).strip())
        ]
        scripts = {run for run in runs if any(b[0] > 1.22 * run[0] and _touch(run, b) for b in runs)}
        while more := {r for r in set(runs) - scripts if any(s[0] >= r[0] and _touch(r, s) for s in scripts)}:
            scripts |= more
        yield from ((run[0] / 3, int(page.get("number")), run[-1]) for run in runs if run not in scripts)


def _touch(a, b):
    """Whether two runs, each (size, left, top, width, height), are as near as the parts of a formula."""
    across = max(a[1] - b[1] - b[3], b[1] - a[1] - a[3])
    down = max(a[2] - b[2] - b[4], b[2] - a[2] - a[4])
    return across < 0.7 * a[0] and down < 0.1 * a[0]


def smallest_type(path):
    """In points, to the nearest third. `min(type_sizes(path))` says where it is."""
    return round(min(type_sizes(path))[0], 1)


def pdf_pages(path):
    needs("pdfinfo")
    return int(
        re.search(r"Pages: +(\d+)", subprocess.run(["pdfinfo", path], capture_output=True, text=True).stdout)[
            1
        ]
    )
