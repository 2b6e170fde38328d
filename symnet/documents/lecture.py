"""What lessons share while a document is made: its settings, its checks, and what has been taught."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from symnet.checking.statements import Checker
from symnet.checking.warrant import NOTHING, Warrant
from symnet.documents.blocks import Figure
from symnet.documents.look import Look
from symnet.documents.prose import joined, say
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic
from symnet.figures.canvas import Canvas
from symnet.figures.diagram import draw, encode
from symnet.figures.drawing import Drawing
from symnet.figures.scene import Scene
from symnet.figures.theme import Theme
from symnet.model.colouring import Colouring
from symnet.model.errors import CheckFailed
from symnet.model.graph import Highlight
from symnet.model.losses import Loss
from symnet.model.network import Network, example_of, has_numbers
from symnet.model.numbers import Floats, Numbers
from symnet.numeric.datasets import Points
from symnet.numeric.report import Report
from symnet.numeric.trace import trace
from symnet.numeric.verification import usual_losses, verify_network
from symnet.typeset.highlight import highlighted, inks
from symnet.typeset.notation import Notation
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.prose import Prose
from symnet.typeset.rounding import printed_network

# The room of a diagram on a 16:9 slide, in points: beside equations, above them, or alone.
BESIDE, ABOVE, ALONE = (190.0, 140.0), (412.0, 100.0), (412.0, 140.0)
MAX_WORKED_PARAMETERS = 50_000
_MOST_DIGITS = 15
_FAITHFUL = 0.005  # rounding the weights may move a layer's values by this share of the largest


@dataclass
class Lecture:
    notation: Notation
    theme: Theme
    course: bool  # the whole course, on the shipped examples; else the lessons on one network
    seed: int = 0
    digits: int = DEFAULT_DIGITS
    loss: Loss | None = None  # of the worked step, as is the rate; the lesson chooses unless they are given
    rate: Fraction | None = None
    data: Points | None = None  # the lecturer's own
    look: Look = field(default_factory=Look)
    reports: dict[Network, Report] = field(default_factory=dict)
    checker: Checker = field(default_factory=Checker)
    warrant: Warrant = NOTHING  # of the finished document
    taught: set[Hashable] = field(default_factory=set)
    figures: dict[tuple[Network, str, Hashable], Figure] = field(
        default_factory=dict
    )  # the small ones, by kind
    _uses: Counter[str] = field(default_factory=Counter)

    def is_new(self, idea: Hashable) -> bool:
        """True only once: whoever asks is about to teach it."""
        new = idea not in self.taught
        self.taught.add(idea)
        return new

    def fresh(self, name: str) -> str:
        """For a label or a file: the name, or from its second use on, with a number."""
        self._uses[name] += 1
        return name if self._uses[name] == 1 else f"{name}-{self._uses[name]}"

    def topic(self, key: str, /, **values: Any) -> Topic:
        label = f"eq:{key.replace('.', '-').replace('_', '-')}"
        return Topic(key, self.fresh(label), values, is_repeat=self._uses[label] > 1)

    def coloured(self, s: Subject, colouring: Colouring) -> Subject:
        return replace(s, color=inks(colouring, self.theme))

    def subject(self, net: Network, loss: Loss | None = None) -> Subject:
        """No network is talked about before it has been verified: with the usual losses, and with `loss`."""
        s = Subject(net, self.notation, self.digits, checker=self.checker)
        if net not in self.reports:
            losses = usual_losses(net, s.speller.settings["training.squared_loss"])
            if loss and loss not in losses:
                losses.append(loss)
            self.reports[net] = verify_network(
                net, s.convention, s.backward(losses[0]).convention, losses, self.seed
            )
        if not self.reports[net].ok:
            raise CheckFailed(f"verification failed, so nothing was written.\n{self.reports[net]}")
        return s

    def highlighted(self, s: Subject, mark: Highlight) -> Subject:
        return self.coloured(s, highlighted(s.net, mark, s.max_units))

    def diagram(self, s: Subject, name: str, caption: Prose, kind: str = "network", **options: Any) -> Figure:
        speller = replace(s, general=kind == "general").speller
        options = {"weights": "auto", "legend": "room" not in options, **options}
        if "room" in options:
            options["room"] = self.look.room(*options["room"])
        return drawn(name, caption, draw(Drawing(s.net, speller, self.theme, **options), kind))

    def main(self, name: str) -> str:
        """The name of a lesson's figure of its whole network."""
        return name if self.course else "network"


def drawn(name: str, caption: Prose, scene: Scene) -> Figure:
    if scene.rounded:
        caption = joined(caption, " ", say("symbols.key.rounded"))
    figure = Figure(name, caption, scene.width, scene.height, partial(encode, scene), scene.steps)
    labels = tuple(label.node for label in scene.labels())
    return replace(figure, rounded=scene.rounded, labels=labels, description=scene.description)


def plot(name: str, caption: Prose, canvas: Canvas) -> Figure:
    return Figure(name, caption, canvas.width, canvas.height, canvas.encode)


def example_input(net: Network) -> Numbers | None:
    """The network's own example, or simple numbers; None if there is nothing to work through."""
    if not has_numbers(net) or net.parameter_count > MAX_WORKED_PARAMETERS:
        return None
    return example_of(net) or Numbers(np.resize([1.0, 0.5, 2.0, 1.5], net.sizes[0]))


def as_printed(net: Network) -> tuple[Network, int]:
    """The network that a document is about, and its significant digits: one whose numbers all print exactly.

    Where terms cancel, as behind a folded scaler, it takes more digits to stay near the network given.
    """
    x = example_input(net)
    if x is None:
        return net, DEFAULT_DIGITS
    true = trace(net, x.floats[None, :]).values
    for digits in range(DEFAULT_DIGITS, _MOST_DIGITS):
        printed = printed_network(net, digits)
        found = trace(printed, (example_of(printed) or x).floats[None, :]).values
        if not any(_strays(found[key], values) for key, values in true.items()):
            break
    return printed, digits


def _strays(found: Floats, true: Floats) -> bool:
    with np.errstate(invalid="ignore"):
        return bool(np.abs(found - true).max() > _FAITHFUL * max(1, np.abs(true).max()))
