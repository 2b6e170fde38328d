"""What pictures of a receptive field share, whether they show lines of units or maps."""

from collections.abc import Sequence
from dataclasses import replace

from symnet.derive.fields import Fields
from symnet.figures import captions
from symnet.figures.drawing import Drawing
from symnet.figures.layout import measure
from symnet.figures.placed import Placed
from symnet.figures.scene import Caption, Label, words
from symnet.formats.words import phrase
from symnet.model.kinds import shape_text
from symnet.typeset.highlight import mixed

MOST_SHOWN = 6  # layers, with the input
MOST_IN_A_LINE = 40  # inputs in the field


def _unit(fields: Fields, k: int, axis: int) -> int:
    """The middle one; of tokens or nodes, the first of those that see most."""
    size = fields.positions[k][axis]
    if fields.by_rows and size <= MOST_IN_A_LINE:
        return max(range(1, size + 1), key=lambda i: (len(fields.cone(k, 0, i)[0]), -abs(2 * i - size - 1)))
    return (size + 1) // 2


def cones(fields: Fields, k: int) -> list[list[set[int]]]:
    return [fields.cone(k, axis, _unit(fields, k, axis)) for axis in range(len(fields.axes))]


def span(positions: set[int]) -> int:
    return max(positions) - min(positions) + 1


def names(fields: Fields, k: int) -> list[str]:
    """Its number, its kind and its settings."""
    if k == 0:
        return [phrase("shapes.picture.input")]
    return [phrase("shapes.picture.numbered", n=k), *captions.name_and_settings(fields.layers[k - 1])]


def shaded(part: Sequence[int], whole: Sequence[int]) -> Label:
    return words(
        phrase("shapes.picture.shaded", part=shape_text(tuple(part)), whole=shape_text(tuple(whole)))
    )


def empty(drawing: Drawing, texts: Sequence[list[Label]]) -> Placed:
    """What a unit sees is filled more strongly than in other diagrams."""
    theme = drawing.theme
    fills = {f"{role} fill": mixed(theme[f"{role} line"], theme["background"], share)
             for role, share in (("hidden", 0.62), ("output", 0.25))}  # fmt: skip
    grid = {"dots line": mixed(theme["edge"], theme["background"], 0.35)}
    theme = replace(theme, colors={**theme.colors, **fills, **grid})
    named = [Caption(c, "after", lines) for c, lines in enumerate(texts) if lines]
    scene = Placed([], [], named, {}, theme, captions.description(drawing.net))
    measure([scene])
    return scene
