"""Matplotlib set up to look like the diagrams: their theme, their type, their symbols.

No global state is left changed.
"""

import io
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import cached_property
from typing import Any

from symnet.figures.engine import PPI, described
from symnet.figures.labels import LABEL_SIZE, LEGEND_SIZE, make_room_for_labels, size_of
from symnet.figures.lettering import box_missing_glyphs
from symnet.figures.theme import Theme
from symnet.figures.ticks import number_the_axes
from symnet.model.errors import SymnetError, SymnetWarning

FORMATS = ("svg", "pdf", "png", "gif")
_STYLE = {
    "font.family": "cmr10", "font.size": LABEL_SIZE, "mathtext.fontset": "cm",
    "axes.formatter.use_mathtext": True, "legend.fontsize": LEGEND_SIZE,
    "axes.titlesize": 10, "axes.titlepad": 4, "axes.labelpad": 2, "axes.linewidth": 0.6,
    "axes.spines.top": False, "axes.spines.right": False, "lines.linewidth": 1.4, "svg.hashsalt": "symnet",
    "legend.frameon": False, "legend.handlelength": 1.5, "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0, "legend.borderaxespad": 0.2, "legend.labelspacing": 0.3,
    "xtick.labelsize": 9, "xtick.major.size": 2.5, "xtick.major.width": 0.6, "xtick.major.pad": 2,
    "ytick.labelsize": 9, "ytick.major.size": 2.5, "ytick.major.width": 0.6, "ytick.major.pad": 2,
}  # fmt: skip
_NO_DATES: dict[str, Any] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}

Draw = Callable[[Any], None]  # fills a matplotlib Figure


@contextmanager
def _quiet() -> Iterator[None]:
    """Matplotlib's warnings and log lines are about its own workings, which a user cannot act on."""
    logger = logging.getLogger("matplotlib")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logger.setLevel(level)


@contextmanager
def _styled(theme: Theme) -> Iterator[None]:
    ink, grey, paper = theme["text"], theme["edge"], theme["background"]
    settings: Any = {
        **_STYLE,
        **dict.fromkeys(["figure.facecolor", "axes.facecolor"], paper),
        **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], ink),
        **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], grey),
    }
    with _quiet():
        import matplotlib.style

        with matplotlib.style.context(["default", settings]):
            yield


class Canvas:
    """A plot that is drawn when it is first measured or saved. `frames` draw its animation.

    Sizes are points. Long names make the plot larger than it was asked to be.
    """

    def __init__(
        self, width: float, height: float, theme: Theme, draw: Draw, frames: Sequence[Draw] = ()
    ) -> None:
        self.theme, self.draw, self.frames = theme, draw, frames
        self._least_size = width, height
        self._wording = copy_context()  # as it is now, whenever the plot is drawn
        self._missing_glyphs: set[str] = set()

    @property
    def width(self) -> float:
        return size_of(self._figure)[0]

    @property
    def height(self) -> float:
        return size_of(self._figure)[1]

    def _drawn(self, draw: Draw, width: float, height: float) -> Any:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        figure = Figure(figsize=(width / 72, height / 72), dpi=PPI, layout="constrained")
        FigureCanvasAgg(figure)
        draw(figure)
        number_the_axes(figure)
        self._missing_glyphs |= box_missing_glyphs(figure)
        make_room_for_labels(figure)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine("none")  # laid out once, for all formats
        return figure

    @cached_property
    def _figure(self) -> Any:
        with _styled(self.theme):
            return self._wording.copy().run(self._drawn, self.draw, *self._least_size)

    def encode(self, format: str) -> bytes:
        return self._wording.copy().run(self._encoded, format)

    def _encoded(self, format: str) -> bytes:
        buffer = io.BytesIO()
        with _styled(self.theme):
            if format == "gif":
                self._animate(buffer)
            else:
                self._figure.set_layout_engine(None)
                self._figure.savefig(buffer, format=format, metadata=_NO_DATES[format])
        if self._missing_glyphs:
            warnings.warn(
                f"the plot's fonts have no glyph for {described(self._missing_glyphs)}, "
                "so a box stands in its place. Write the name in other letters.",
                SymnetWarning,
                stacklevel=2,
            )
            self._missing_glyphs.clear()  # said once, for all formats
        return buffer.getvalue()

    def _animate(self, buffer: io.BytesIO) -> None:
        from PIL import Image

        if not self.frames:
            raise SymnetError("only the training plot is animated. Save this one as .svg, .pdf or .png.")
        images = []
        for frame in self.frames:
            self._drawn(frame, 220, 200).savefig(still := io.BytesIO(), format="png", dpi=130)
            images.append(Image.open(still).convert("RGB"))
        images[0].save(
            buffer,
            "GIF",
            save_all=True,
            append_images=images[1:],
            loop=0,
            duration=[700] * (len(images) - 1) + [2500],
        )
