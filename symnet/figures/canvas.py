"""A finished plot. Typst draws it, as it does the diagrams, so its type is that of the equations."""

import io
from collections.abc import Callable, Sequence

import numpy as np

from symnet.figures import engine, lettering, painting
from symnet.figures.frames import Arrangement, Grid
from symnet.figures.marks import Entry
from symnet.figures.render import titled
from symnet.figures.theme import Theme
from symnet.model.errors import SymnetError

FORMATS = ("svg", "pdf", "png", "gif")
_GIF_PPI = 130


class Canvas:
    """Rows of panels above a legend. `stills` makes the pictures of its animation.

    Sizes are points. Very long names make the plot larger than it was asked to be.
    """

    def __init__(
        self,
        size: tuple[float, float],
        theme: Theme,
        grid: Grid,
        legend: Sequence[Entry] = (),
        stills: Callable[[], Sequence["Canvas"]] | None = None,
    ) -> None:
        self.legend, self._stills = legend, stills
        self.panels = [panel for row in grid for panel in row]
        with np.errstate(all="ignore"):
            self.arrangement = Arrangement(*size, grid, legend)
            body = "\n".join(painting.painted(self.arrangement, theme))
        self.width, self.height = self.arrangement.width, self.arrangement.height
        self._body, self._paper = lettering.DEFINITIONS + painting.DEFINITIONS + body, theme["background"]
        engine.warn_of_missing_glyphs(self.words())

    def words(self) -> str:
        """All but its numbers and symbols."""
        texts = (placed.text.words().strip(": ") for placed in self.arrangement.texts)
        return "; ".join(dict.fromkeys(text for text in texts if any(map(str.isalpha, text))))

    def encode(self, format: str, transparent: bool = False) -> bytes:
        if format == "gif":
            if transparent:
                raise SymnetError("an animation cannot be transparent. Save it as .svg, .pdf or .png.")
            return self._animated()
        page = painting.page(self.arrangement, None if transparent else self._paper)
        data = engine.compile_typst(
            engine.PREAMBLE + page + self._body, format, longest_side=max(self.width, self.height)
        )
        return titled(data, self.words()) if format == "svg" and self.words() else data

    def _animated(self) -> bytes:
        from PIL import Image

        if self._stills is None:
            raise SymnetError("only the training plot is animated. Save this one as .svg, .pdf or .png.")
        images = [Image.open(io.BytesIO(still.encode("png"))).convert("RGB") for still in self._stills()]
        width, height = (side * _GIF_PPI // engine.PPI for side in images[0].size)
        first, *rest = (image.resize((width, height), Image.Resampling.LANCZOS) for image in images)
        durations = [700] * len(rest) + [2500]
        first.save(
            buffer := io.BytesIO(), "GIF", save_all=True, append_images=rest, loop=0, duration=durations
        )
        return buffer.getvalue()
