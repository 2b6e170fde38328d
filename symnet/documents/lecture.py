"""What lessons share while a document is made: the notation, the theme, and the checks done so far."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from symnet.documents.blocks import Figure
from symnet.documents.subject import Subject
from symnet.figures.canvas import Canvas
from symnet.figures.diagram import draw, encode
from symnet.figures.kinds import Drawing
from symnet.figures.theme import Theme
from symnet.model.errors import CheckFailed
from symnet.model.network import Network, example_of, has_numbers
from symnet.model.numbers import Numbers
from symnet.numeric.report import Report
from symnet.numeric.verification import usual_losses, verify_network
from symnet.typeset.notation import Notation
from symnet.typeset.prose import Prose

MAX_WORKED_PARAMETERS = 50_000


def report_on(s: Subject, seed: int) -> Report:
    return verify_network(
        s.net, s.c, s.training.letters, usual_losses(s.net, s.speller.settings["training.squared_loss"]), seed
    )


@dataclass
class Lecture:
    notation: Notation
    theme: Theme
    course: bool  # the whole course, on the shipped examples; else the lessons on one network
    seed: int = 0
    reports: dict[Network, Report] = field(default_factory=dict)

    def subject(self, net: Network) -> Subject:
        """No network is talked about before it has been verified."""
        s = Subject(net, self.notation)
        if net not in self.reports:
            self.reports[net] = report_on(s, self.seed)
        if not self.reports[net].ok:
            raise CheckFailed(f"verification failed, so nothing was written.\n{self.reports[net]}")
        return s

    def diagram(self, s: Subject, name: str, caption: Prose, kind: str = "network", **options: Any) -> Figure:
        speller = replace(s, general=kind == "general").speller
        scene = draw(Drawing(s.net, speller, self.theme, **{"weights": "auto", **options}), kind)
        return Figure(name, caption, scene.width, scene.height, partial(encode, scene))

    def main(self, name: str) -> str:
        """The name of a lesson's figure of its whole network."""
        return name if self.course else "network"


def plot(name: str, caption: Prose, canvas: Canvas) -> Figure:
    return Figure(name, caption, canvas.width, canvas.height, canvas.encode)


def example_input(net: Network) -> Numbers | None:
    """The network's own example, or simple numbers; None if there is nothing to work through."""
    if not has_numbers(net) or net.parameter_count > MAX_WORKED_PARAMETERS:
        return None
    return example_of(net) or Numbers(np.resize([1.0, 0.5, 2.0, 1.5], net.sizes[0]))
