"""What the parts of the lesson share: its letters, its colours, and the valley."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr

from symnet.checking.warrant import given
from symnet.documents.blocks import Block, Figure, flowed
from symnet.documents.explain import optimizers as explain
from symnet.documents.explain.cases import in_tone
from symnet.documents.explain.formulas import Formulas, letter, numbered
from symnet.documents.lecture import Lecture, plot
from symnet.documents.prose import Inline
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic
from symnet.figures import surfaces
from symnet.figures.styles import BESIDE
from symnet.figures.surfaces import Size, Surface, Trail
from symnet.formats.words import phrase
from symnet.model import colouring
from symnet.model import optimizers as o
from symnet.model.optimizers import Optimizer
from symnet.numeric import valley

CURVATURE, ALONG, ACROSS = sympy.symbols("curvature along across")
TONES = {"sgd": 0, "momentum": 1, "nesterov": 2, "adagrad": 3, "rmsprop": 4, "adam": 7}
_LEVELS = range(1, 16)  # evenly spaced, as the words say
_NARROWEST = 160  # points, of a plot beside equations
_NAMED = {
    "loss": explain.LOSS,
    "w": o.W,
    "rate": o.RATE,
    "g": o.G,
    "m": o.M,
    "v": o.V,
    "m_corrected": o.M_CORRECTED,
    "v_corrected": o.V_CORRECTED,
    "ahead": o.AHEAD,
    "t": o.T,
    "beta": o.BETA,
    "gamma": o.GAMMA,
    "eps": o.EPS,
    "c": CURVATURE,
    "along": ALONG,
    "across": ACROSS,
}


@dataclass(frozen=True)
class Stage:
    lec: Lecture
    f: Formulas

    @property
    def follows_backpropagation(self) -> bool:
        return "backward symbols" in self.lec.taught

    @property
    def size(self) -> Size:
        """Of a plot beside equations."""
        width, height = self.lec.look.room(*BESIDE)
        return max(width, _NARROWEST), height

    @property
    def surface(self) -> Surface:
        labels = self.f.letters[ALONG], self.f.letters[ACROSS]
        return Surface(valley.loss_at, labels, valley.BOX, _LEVELS, valley.LOWEST)

    @property
    def sparse_surface(self) -> Surface:
        """For a small map."""
        return replace(self.surface, levels=_LEVELS[::2])

    def topic(self, name: str, /, **values: Any) -> Topic:
        """Its words may name any of the lesson's letters."""
        letters = {key: self.f.symbol(symbol) for key, symbol in _NAMED.items()}
        return self.lec.topic(f"optimizers.{name}", **letters, steps=given(valley.STEPS), **values)

    def as_in_book(self, name: str, **settings: Any) -> Optimizer:
        return explain.as_in_book(self.f.s, name, **settings)

    def tuned(self, name: str, **settings: Any) -> Optimizer:
        return valley.tuned(name, self.as_in_book(name).book.name, **settings)

    def coloured(self, tones: Mapping[Expr, int]) -> Formulas:
        return replace(self.f, s=self.lec.coloured(self.f.s, colouring.chosen(tones)))

    def in_tone(self, formula: Inline, tone: int) -> Inline:
        return in_tone(formula, tone, self.lec.theme)

    def rate_is(self, rate: Fraction) -> Inline:
        return self.f.equals(o.RATE, given(rate))

    def rule(self, optimizer: Optimizer, marked: Sequence[Expr], with_gradient: bool = False) -> Block:
        """What is `marked` has the colour of the optimiser's path. In print, it is left plain."""
        if self.lec.theme.dashes:
            return explain.rule_block(self.f, optimizer, with_gradient)
        f = self.coloured(dict.fromkeys(marked, TONES[optimizer.name]))
        return explain.rule_block(f, optimizer, with_gradient)

    def remarks(self, optimizer: Optimizer) -> list[Block]:
        """How it starts, and whose rule it is."""
        return flowed([*explain.starting_values(self.f, optimizer), *explain.whose_rule(self.f, optimizer)])

    def paths(self, name: str, t: Topic, trails: Sequence[Trail]) -> Figure:
        canvas = surfaces.paths_plot(self.surface, trails, self.lec.theme, self.size)
        return plot(f"optimizers-{name}", t.say("caption"), canvas)


def stage_for(lec: Lecture, s: Subject) -> Stage:
    f = explain.formulas_for(s)
    letters = {
        CURVATURE: letter("c", "optimizers.symbols.curvature"),
        ALONG: numbered(f.letters[o.W], 1),
        ACROSS: numbered(f.letters[o.W], 2),
    }
    return Stage(lec, replace(f, letters={**f.letters, **letters}))


def name_of(optimizer: Optimizer) -> str:
    """The valley's gradients are exact, so nothing about the descent is stochastic."""
    return phrase("optimizers.plain" if optimizer.name == "sgd" else f"update.names.{optimizer.name}")


def trail_of(optimizer: Optimizer) -> Trail:
    return Trail([name_of(optimizer)], valley.path(optimizer), TONES[optimizer.name])


def final_loss(trail: Trail) -> float:
    return float(valley.loss_at(trail.points[-1]))
