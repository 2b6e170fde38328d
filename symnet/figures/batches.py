"""Plots of batches: how the losses of examples add up, and where batches of several sizes lead."""

from collections.abc import Sequence

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.lettering import Part
from symnet.figures.marks import DOTTED, Axis, Curve, Dots, Entry, Mark, Marker, Panel, Pen, Rule, padded
from symnet.figures.styles import BESIDE, faded, joint_marker, pen, ring
from symnet.figures.theme import Theme
from symnet.figures.training import Labels
from symnet.model.numbers import Floats


def shares_plot(
    weights: Floats, losses: Floats, names: Sequence[Part], labels: Labels, theme: Theme
) -> Canvas:
    """`losses` has a row for each example, and `names` ends with that of their sum. The middle is marked."""
    middle, total = len(weights) // 2, losses.sum(axis=0)
    pens = [*(pen(theme, n, 1.1) for n in range(len(losses))), Pen(theme["text"], 1.6)]
    marks: list[Mark] = [Rule(weights[middle], Pen(theme["edge"], 0.6, DOTTED), upright=True)]
    marks += [Curve(weights, own, line) for own, line in zip([*losses, total], pens, strict=True)]
    marks += [Dots(weights[middle], own[middle], joint_marker(theme, n)) for n, own in enumerate(losses)]
    marks.append(Dots(weights[middle], total[middle], Marker(theme["text"], 4.5)))
    panel = Panel(marks, Axis([labels[0]]), Axis([labels[1]], (0, 1.6 * total[middle])))
    return Canvas(BESIDE, theme, [[panel]], [(line, [name]) for line, name in zip(pens, names, strict=True)])


def paths_plot(
    paths: Sequence[tuple[str, Floats]], rings: Sequence[Floats], best: Floats, labels: Labels, theme: Theme
) -> Canvas:
    """Each path and each ring of equal loss has a row for each point."""
    marks: list[Mark] = [
        Curve(own[:, 0], own[:, 1], Pen(faded(theme, theme["edge"], 0.45), 0.5)) for own in rings
    ]
    legend: list[Entry] = []
    for n, (name, path) in enumerate(paths):
        line, (x, y) = pen(theme, n, 1), path.T
        marks += [Curve(x, y, line), Dots(x, y, Marker(line.color, 2))]
        legend.append((line, [name]))
    start = paths[0][1][0]
    marks += [Dots(start[0], start[1], Marker(theme["text"], 4.5)), ring(best[0], best[1], theme, 7)]
    x, y = np.vstack([best, *(path for _, path in paths)]).T
    panel = Panel(marks, Axis([labels[0]], padded(x, 0.2)), Axis([labels[1]], padded(y, 0.2)))
    return Canvas(BESIDE, theme, [[panel]], legend)
