"""Plots of predicted distributions: bell curves along a line, and probabilities above their logarithms."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from symnet.figures.canvas import Canvas
from symnet.figures.lettering import Part
from symnet.figures.marks import (
    DOTTED,
    Area,
    Axis,
    Curve,
    Dots,
    Entry,
    Mark,
    Marker,
    Note,
    Panel,
    Pen,
    Rule,
    padded,
    rectangle,
)
from symnet.figures.styles import BESIDE, FULL_WIDTH, faded, pen
from symnet.figures.theme import Theme
from symnet.figures.ticks import to_one_place
from symnet.formats.words import phrase
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.numeric.datasets import Points
from symnet.numeric.predictions import flat_outputs
from symnet.typeset.highlight import color_of

LINE, BELL = 0, 1  # the tones of an output and of a density
_BULGE = 0.22  # how far to the right a density of 1 reaches, in units of the input


def _bell(x: float, mean: float, target: float, spread: float, theme: Theme) -> list[Mark]:
    """On its side, with a stroke as long as the density of the target."""
    density, color = NormalDist(mean, spread).pdf, color_of(BELL, theme)
    y = mean + spread * np.linspace(-3, 3, 41)
    edge = x + _BULGE * np.array([density(own) for own in y])
    return [
        Area([np.column_stack([[x, *edge, x], [y[0], *y, y[-1]]])], faded(theme, color, 0.15)),
        Curve(edge, y, Pen(color, 0.7)),
        Curve([x, x + _BULGE * density(target)], [target, target], Pen(color, 1.8)),
    ]


def bells_plot(
    lines: Sequence[tuple[Sequence[Part], Network]], data: Points, spread: float, theme: Theme
) -> Canvas:
    """A panel for each titled line, with the normal distribution that it predicts for every third example."""
    x, y, rows = data.x[:, 0], data.y[:, 0], range(2, len(data.x), 3)
    ends = np.array([0, x.max() + 2 * _BULGE])
    means = [flat_outputs(net, x)[:, 0] for _, net in lines]
    up = Axis([phrase("likelihood.plot.mass")], (0, max(own.max() for own in means) + 3.5 * spread))
    examples = Dots(x, y, Marker(theme["text"], 3.5))
    panels: list[Panel] = []
    for (title, net), mean in zip(lines, means, strict=True):
        marks = [mark for n in rows for mark in _bell(x[n], mean[n], y[n], spread, theme)]
        marks += [Curve(ends, flat_outputs(net, ends)[:, 0], pen(theme, LINE, 1.1)), examples]
        along = Axis([phrase("likelihood.plot.age")], (0, ends[1]))
        panels.append(Panel(marks, along, Axis(limits=up.limits, numbered=False) if panels else up, title))
    if len(panels) > 1:
        return Canvas((0.85 * FULL_WIDTH, 118), theme, [panels])
    legend: list[Entry] = [
        (pen(theme, LINE, 1.1), [phrase("likelihood.plot.output")]),
        (examples.marker, [phrase("likelihood.plot.target")]),
        (Pen(color_of(BELL, theme), 1.8), [phrase("likelihood.plot.density")]),
    ]
    return Canvas(BESIDE, theme, [panels], legend)


def logarithm_plot(
    x: Floats, heights: Floats, peak: Part, labels: tuple[Part, Part, Part], theme: Theme
) -> Canvas:
    """A curve above its negative logarithm. The labels are for along, for the curve, and for below."""
    best, limits = int(heights.argmax()), (x[0], x[-1])
    rule = Rule(x[best], Pen(color_of(LINE, theme), 1, DOTTED), upright=True)

    def panel(y: Floats, color: str, along: Axis, label: Part) -> Panel:
        marks: list[Mark] = [rule, Curve(x, y, Pen(color)), Dots(x[best], y[best], Marker(rule.pen.color))]
        return Panel(marks, along, Axis([label], padded(np.append(y, 0)), ticks=3))

    above = panel(heights, color_of(BELL, theme), Axis(limits=limits, numbered=False), labels[1])
    below = panel(-np.log(heights), theme["text"], Axis([labels[0]], limits), labels[2])
    return Canvas((175, 155), theme, [[above], [below]], [(rule.pen, [peak])])


def answers_plot(answers: Sequence[tuple[str, float]], labels: tuple[Part, Part], theme: Theme) -> Canvas:
    """A bar for the probability of each answer; and below its end, the loss if that answer is the target."""
    limits, p = (0, 1.03), np.linspace(0.03, 1, 98)
    numbers = to_one_place([chance for _, chance in answers], 2)
    bars: list[Mark] = []
    losses: list[Mark] = [Curve(p, -np.log(p), Pen(theme["text"]))]
    for n, (_, chance) in enumerate(answers):
        color, loss = color_of(n, theme), -np.log(chance)
        bars += [
            Area([rectangle((0, chance), (n - 0.3, n + 0.3))], color),
            Note(chance, n, numbers[n], centred=False),
        ]
        losses += [
            Curve([chance, chance], [loss, 3.5], pen(theme, n, 0.7)),
            Dots(chance, loss, Marker(color, 5)),
        ]
    names = Axis(limits=(len(answers) - 0.5, -0.5), names=[name for name, _ in answers])
    above = Panel(bars, Axis(limits=limits, ticks=0), names)
    below = Panel(losses, Axis([labels[0]], limits), Axis([labels[1]], (0, 3.5), whole=True))
    return Canvas((175, 150), theme, [[above], [below]])
