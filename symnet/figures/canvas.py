"""Matplotlib set up to look like the diagrams: their theme, their type, their symbols.

No global state is left changed.
"""

import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from symnet.figures.engine import PPI, described
from symnet.figures.theme import Theme
from symnet.model.errors import SymnetError, SymnetWarning
from symnet.typeset import tree
from symnet.typeset.latex import LatexPrinter

FORMATS = ("svg", "pdf", "png", "gif")
_DASHES = ("-", "--", ":", "-.")
_STYLE = {
    "font.family": "cmr10", "font.size": 10, "mathtext.fontset": "cm", "axes.formatter.use_mathtext": True,
    "axes.titlesize": 10, "axes.titlepad": 4, "axes.labelpad": 2, "axes.linewidth": 0.6,
    "axes.spines.top": False, "axes.spines.right": False, "lines.linewidth": 1.4, "svg.hashsalt": "symnet",
    "legend.fontsize": 9, "legend.frameon": False, "legend.handlelength": 1.5, "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.0, "legend.borderaxespad": 0.2, "legend.labelspacing": 0.3,
    "xtick.labelsize": 9, "xtick.major.size": 2.5, "xtick.major.width": 0.6, "xtick.major.pad": 2,
    "ytick.labelsize": 9, "ytick.major.size": 2.5, "ytick.major.width": 0.6, "ytick.major.pad": 2,
}  # fmt: skip
_NO_DATES: dict[str, Any] = {
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "png": {"Software": None},
}


class _Mathtext(LatexPrinter):
    def math(self, node: tree.Node) -> str:
        if isinstance(node, tree.Frac):
            return rf"\frac{{{self.math(node.above)}}}{{{self.math(node.below)}}}"
        if isinstance(node, tree.Text):
            return rf"\mathrm{{{re.sub('[^A-Za-z0-9]', '-', node.text)}}}"
        return (
            rf"{super().math(node)}q"
            if node in (tree.Sign("≤", "relation"), tree.Sign("≥", "relation"))
            else super().math(node)
        )


def words(*parts: str | tree.Node) -> dict[str, Any]:
    """Arguments for any matplotlib text.

    Computer Modern has plain letters alone, so other text is set in STIX.
    """
    flat = [p.text if isinstance(p, tree.Text) else p for p in parts]
    text = "".join(p.replace("$", r"\$") if isinstance(p, str) else f"${_Mathtext().math(p)}$" for p in flat)
    plain = all(re.fullmatch(r"[A-Za-z0-9 \n.,:;()%&#/+=?!*-]*", p) for p in flat if isinstance(p, str))
    return {"s": text, "family": "cmr10" if plain else ["STIXGeneral", "DejaVu Sans"]}


def put(setter: Callable[..., Any], *parts: str | tree.Node, **style: Any) -> None:
    """Such as ``put(axes.set_xlabel, node)``."""
    text = words(*parts)
    setter(text["s"], family=text["family"], **style)


def legend(axes: Any, entries: Sequence[tuple[Any, Sequence[str | tree.Node]]], **where: Any) -> None:
    texts = [words(*parts) for _, parts in entries]
    box = axes.legend([handle for handle, _ in entries], ["."] * len(texts), **where)
    for label, text in zip(box.get_texts(), texts, strict=True):
        label.set(text=text["s"], family=text["family"])


def named(names: Sequence[str] | None, n: int, symbol: tree.Node) -> list[Any]:
    """An axis label: the symbol, and the user's name for it."""
    return [symbol, ": ", " ".join(names[n].split())] if names else [symbol]


def pen(theme: Theme, n: int) -> dict[str, Any]:
    """The style of the n-th curve."""
    return {
        "color": theme.series[n % len(theme.series)],
        "linestyle": _DASHES[n % 4] if theme.dashes else "-",
    }


@contextmanager
def _styled(theme: Theme) -> Iterator[None]:
    import matplotlib
    import matplotlib.style

    ink, grey, paper = theme["text"], theme["edge"], theme["background"]
    settings: Any = {
        **_STYLE,
        **dict.fromkeys(["figure.facecolor", "axes.facecolor"], paper),
        **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], ink),
        **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], grey),
    }
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    if missing := {chr(int(n)) for w in caught for n in re.findall(r"Glyph (\d+)", str(w.message))}:
        warnings.warn(
            f"the plot's fonts have no glyph for {described(missing)}. Write the name in other letters.",
            SymnetWarning,
            stacklevel=2,
        )


Draw = Callable[[Any], None]  # fills a matplotlib Figure


@dataclass
class Canvas:
    """A plot that is drawn when it is first saved. Sizes are points."""

    width: float
    height: float
    theme: Theme
    draw: Draw
    frames: Sequence[Draw] = field(default_factory=list)  # of its animation

    def _drawn(self, draw: Draw, width: float, height: float) -> Any:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        figure = Figure(figsize=(width / 72, height / 72), dpi=PPI, layout="constrained")
        FigureCanvasAgg(figure)
        draw(figure)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine("none")  # laid out once, for all formats
        return figure

    @cached_property
    def _figure(self) -> Any:
        return self._drawn(self.draw, self.width, self.height)

    def encode(self, format: str) -> bytes:
        buffer = io.BytesIO()
        with _styled(self.theme):
            if format == "gif":
                self._animate(buffer)
            else:
                self._figure.set_layout_engine(None)
                self._figure.savefig(buffer, format=format, metadata=_NO_DATES[format])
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
