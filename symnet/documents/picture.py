"""A result as SVG, PNG or PDF, cut to its size."""

from collections.abc import Sequence

from symnet.documents.blocks import Block, Math
from symnet.documents.writers import WRITERS
from symnet.figures import engine
from symnet.figures.render import titled
from symnet.figures.theme import Theme
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.measure import display_height, display_width

_POINTS = {"svg": 11, "pdf": 11, "png": 33}  # Beamer's size; and enough pixels to be enlarged
_LEAST_TEXT_WIDTH, _TEXT_HEIGHT = 22.0, 8.0  # ems


def picture(blocks: Sequence[Block], format: str, theme: Theme, transparent: bool, title: str) -> bytes:
    displays = [block.lines(PAGE_WIDTH) for block in blocks if isinstance(block, Math)]
    wide = max([_LEAST_TEXT_WIDTH, *map(display_width, displays)])
    tall = sum(map(display_height, displays)) + _TEXT_HEIGHT * len(blocks)
    parts = []
    for block in blocks:
        body = WRITERS["typ"].block(block, PAGE_WIDTH)
        parts.append(
            body if isinstance(block, Math) else f"#box(width: {max(wide, PAGE_WIDTH):.1f}em)[{body}]"
        )
    paper = "none" if transparent else f'rgb("{theme["background"]}")'
    source = (
        f'{engine.PREAMBLE}#set text(size: {_POINTS[format]}pt, fill: rgb("{theme["text"]}"))\n'
        f"#set page(width: auto, height: auto, margin: 0.45em, fill: {paper})\n"
    )
    longest = _POINTS[format] * max(wide, tall)
    data = engine.compile_typst(source + "\n\n".join(parts), format, longest_side=longest)
    return titled(data, " ".join(title.split())) if format == "svg" else data
