"""The inks of equations: the colours that a diagram gives the same things, or in print its dashes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Protocol

from sympy import Expr

from symnet.model.colouring import STEM, Colouring
from symnet.model.graph import Highlight, subgraph, visible
from symnet.model.network import Network
from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.typeset.tree import Ink, Pen

WHITE, BLACK = "#ffffff", "#000000"
_LEAST_CONTRAST = 3.4
_DASHES = ((), (3.0, 1.6), (0.9, 1.4), (4.0, 1.3, 0.9, 1.3))  # solid, dashed, dotted, and both
_LIGHT, _HEAVY = 0.8, 1.5


class Palette(Protocol):
    """What is needed of a theme."""

    @property
    def series(self) -> tuple[str, ...]: ...
    @property
    def dashes(self) -> bool: ...
    def __getitem__(self, name: str) -> str: ...


def _channels(color: str) -> bytes:
    return bytes.fromhex(color[1:])


def mixed(color: str, other: str, share: float) -> str:
    """With that share of the other colour."""
    pairs = zip(_channels(color), _channels(other), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


def _contrast(one: str, other: str) -> float:
    """As the Web Content Accessibility Guidelines define it: from 1 to 21."""

    def luminance(color: str) -> float:
        r, g, b = (c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in _channels(color))
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    dark, light = sorted(map(luminance, (one, other)))
    return (light + 0.05) / (dark + 0.05)


@cache
def legible(color: str, paper: str) -> str:
    """The same hue, dark enough for text; or on dark paper, light enough."""
    extreme = max(BLACK, WHITE, key=lambda ink: _contrast(ink, paper))
    shades = (mixed(color, extreme, step / 20) for step in range(20))
    return next((shade for shade in shades if _contrast(shade, paper) >= _LEAST_CONTRAST), extreme)


def color_of(tone: int, theme: Palette) -> str:
    return theme["highlight"] if tone == STEM else theme.series[tone % len(theme.series)]


def pen_of(tone: int) -> Pen:
    """What tells the tones apart without colour."""
    if tone == STEM:
        return Pen(_HEAVY, ())
    turn, pattern = divmod(tone, len(_DASHES))
    return Pen(_HEAVY if turn % 2 else _LIGHT, _DASHES[pattern])


def ink_of(tone: int, theme: Palette, paper: str = WHITE) -> Ink:
    if theme.dashes:
        return Ink(legible(theme["text"], paper), pen_of(tone))
    return Ink(legible(color_of(tone, theme), paper))


def inks(colouring: Colouring, theme: Palette, paper: str = WHITE) -> Callable[[Expr], Ink | None]:
    """For `Lowering.color`."""

    def ink(expr: Expr) -> Ink | None:
        tone = colouring.tone(expr)
        if tone is None:
            return None
        return replace(ink_of(tone, theme, paper), singles_out=colouring.way not in ("layer", "unit"))

    return ink


def highlighted(net: Network, mark: Highlight, max_units: int, under: Colouring | None = None) -> Colouring:
    """The weights and biases on the highlighted edges, where `under` gives them no tone of their own."""
    units = [
        [i for i in visible(n, max(max_units, 4), mark.units_in(k)) if i] for k, n in enumerate(net.sizes)
    ]
    edges = mark.edges(net, subgraph(net, units))
    whole_layers = {own.layer for own in mark.each if own.kind == "layer"}
    whole_units = {(own.layer, own.unit) for own in mark.each if own.kind == "unit"}

    def tone(q: Expr) -> int | None:
        if under and (own := under.tone(q)) is not None:
            return own
        if not isinstance(q, Quantity) or q.role not in (Role.WEIGHT, Role.BIAS):
            return None
        unit, source, *_ = (*q.at, 0, 0)
        if q.layer in whole_layers or (q.layer, unit) in whole_units:
            return STEM
        return STEM if ((q.layer - 1, source), (q.layer, unit)) in edges else None

    return Colouring(tone)
