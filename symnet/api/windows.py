"""`symnet.diagram` of the kinds "window" and "shared": which layer is drawn, and with which numbers."""

from dataclasses import dataclass, replace
from typing import Any

from symnet.api.figures import Diagram
from symnet.checking.windows import window_values
from symnet.derive.windows import SLIDING, Sliding, layers_that_are
from symnet.figures.cells import Picture
from symnet.figures.cells_output import encode
from symnet.figures.diagram import warn_of_pdflatex
from symnet.figures.shared import shared_picture
from symnet.figures.theme import load_theme
from symnet.figures.window import window_picture
from symnet.figures.window_view import SLIDE, Request
from symnet.model.errors import SymnetError, whole
from symnet.model.lengths import CENTIMETRE, points
from symnet.model.network import Network, layers_of, one_input
from symnet.typeset.forms import speller_for
from symnet.typeset.one_channel import without_channels

_MOST_STEPS = 16
_SMALLEST_SCALE = 0.8  # captions are then over 7 pt


@dataclass(frozen=True)
class Options:
    """Those of `symnet.diagram` that these kinds take."""

    notation: Any
    input: Any
    layer: Any
    theme: Any
    captions: bool
    digits: Any
    max_units: Any
    width: str | None
    height: str | None


class WindowDiagram(Diagram):
    """With `reveal`, the window slides."""

    def __init__(self, kind: str, request: Request, width: float | None, height: float | None) -> None:
        self._kind, self._request, self._width, self._height = kind, request, width, height
        self._still = self._picture(steps=1)

    def _picture(self, steps: int) -> Picture:
        r = replace(self._request, steps=steps)
        if self._width is not None:
            tallest = self._height / _SMALLEST_SCALE if self._height else SLIDE[1]
            r = replace(r, room=(self._width / _SMALLEST_SCALE, tallest))
        picture = window_picture(r) if self._kind == "window" else shared_picture(r)
        if picture is None:
            raise SymnetError(f"the windows of layer {r.sliding.number} read only padding. Pad less.")
        if self._width is None:
            return picture
        scale = min(1, self._width / picture.width, (self._height or picture.height) / picture.height)
        if scale < _SMALLEST_SCALE:
            sides = (side * _SMALLEST_SCALE / CENTIMETRE + 0.05 for side in (picture.width, picture.height))
            needs = " by ".join(f"{side:.1f}cm" for side in sides)
            raise SymnetError(
                f"this diagram would not be legible in so little room: it needs {needs}. Give it that."
            )
        return replace(picture, scale=scale, margin=(self._width / scale - picture.board.width) / 2)

    def _encoded(
        self, format: str, standalone: bool = False, reveal: bool | str = False, transparent: bool = False
    ) -> bytes:
        if format == "dot":
            raise SymnetError(
                f"the {self._kind} diagram is no graph, so it has no DOT. Use .svg, .pdf, .png or .tex."
            )
        if standalone and format != "tex":
            raise SymnetError("standalone is for TikZ. Name a .tex file.")
        if reveal and (standalone or format not in ("tex", "pdf")):
            raise SymnetError("this has no steps to reveal. Use TikZ inside a Beamer frame, or a .pdf file.")
        if reveal and reveal not in (True, "unit"):
            raise SymnetError(
                f"a window slides from one output to the next, and not by {reveal}. Use --reveal (in Python, "
                "reveal=True)."
            )
        picture = self._picture(_MOST_STEPS) if reveal else self._still
        data = encode(picture, "steps" if reveal and format == "pdf" else format, standalone, transparent)
        if format == "tex":
            warn_of_pdflatex(data.decode())
        return data

    def dot(self) -> str:
        return self._encoded("dot").decode()

    def __repr__(self) -> str:
        return f"<Diagram: {self._still.description}>"


def _layer(net: Network, kind: str, given: Any) -> int:
    sliding = layers_that_are(net, SLIDING)
    if not sliding:
        raise SymnetError(
            f"the {kind} diagram is of a convolution or of pooling, and this network has neither. "
            "Use the kind 'network'."
        )
    layer = sliding[0] if given is None else whole(given, "layer", 1, len(layers_of(net)))
    if layer not in sliding:
        raise SymnetError(
            f"layer {layer} is {layers_of(net)[layer - 1].kind.name}, which slides no window. "
            f"Choose layer {' or '.join(map(str, sliding[:8]))}."
        )
    return layer


def window_diagram(net: Network, kind: str, o: Options, others: dict[str, bool]) -> Diagram:
    """`others` says of each option that these kinds have no use for whether it was given."""
    for option in filter(others.get, others):
        raise SymnetError(
            f"{option} does not apply to the {kind} diagram, which has its own colours, and shows numbers if "
            "it is given an input. Leave it out, or use the kind 'network'."
        )
    sliding, speller = Sliding.of(net, _layer(net, kind, o.layer)), speller_for(net, o.notation, "scalar")
    request = Request(
        sliding,
        without_channels(speller) if sliding.has_one_channel else speller,
        load_theme(o.theme),
        digits=whole(o.digits, "digits", 1, 30),
        max_units=whole(o.max_units, "max_units", 3, 64),
        captions=o.captions,
    )
    if o.input is not None:
        values = window_values(net, sliding.number, one_input(o.input, net.shapes[0], "the input"))
        request = replace(request, values=values, source=values.source)
    width = None if o.width is None else points(o.width, "width")
    return WindowDiagram(kind, request, width, None if o.height is None else points(o.height, "height"))
