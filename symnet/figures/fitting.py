"""Choosing what a diagram can show in a given room, with its type at full size."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from symnet.figures.drawing import Drawing
from symnet.figures.kinds import SCENES
from symnet.figures.layout import measure
from symnet.figures.placement import MANNERS, Manner
from symnet.figures.room import fill, overfill
from symnet.figures.rows import MAX_COLUMNS
from symnet.figures.scene import Scene

_MOST_LABELS = {"auto": 12, "asked": 24}  # in one gap
_MOST_COLUMNS = 13
_AIRY = (Manner(True, False, 1.8), Manner(False, False, 1.5))  # for labels that nobody has asked for
_CLOSE = (MANNERS[0], MANNERS[2], MANNERS[4])

Change = dict[str, Any]  # of the fields of a drawing


def _barest(drawing: Drawing) -> Drawing:
    return replace(
        drawing,
        weights="largest" if drawing.weights == "largest" else "none",
        biases=drawing.biases and _needs_ones(drawing),
        captions=False,
        glyphs=False,
        names=False,
        legend=drawing.legend and drawing.weights == "largest",
        numbers_alone=True,
        sum_label=False,
        max_units=3,
        max_layers=3,
    )


def _needs_ones(drawing: Drawing) -> bool:
    marks = drawing.highlight.each if drawing.highlight else ()
    return drawing.keep_biases or any(mark.source == 0 for mark in marks)


def _is_abridged(drawing: Drawing, kind: str) -> bool:
    """Whether dots stand for so much that the weights of the rest say little."""
    sizes = drawing.net.sizes
    if kind == "general":
        return len(sizes) > 2
    return kind == "network" and (max(sizes) > drawing.max_units or len(sizes) > MAX_COLUMNS)


def _labels(drawing: Drawing, kind: str) -> list[Change]:
    if drawing.weights in ("none", "matrices", "largest") or kind == "blocks":
        return []
    weights = drawing.weights
    if weights == "auto":
        weights = "values" if drawing.found or drawing.errors else "symbols"
    everywhere, marked = ({"weights": weights, "only_marked": only} for only in (False, True))
    if drawing.only_marked:
        return [marked]
    if drawing.weights == "auto" and _is_abridged(drawing, kind):
        return [marked] if drawing.highlight else []
    return [everywhere, marked] if drawing.highlight else [everywhere]


def _details(drawing: Drawing, kind: str) -> Iterator[Sequence[Change]]:
    """From the one that matters most. Each lists its forms, the fullest first."""
    net = drawing.net
    columns = min(len(net.sizes), _MOST_COLUMNS) if kind != "general" else MAX_COLUMNS
    if kind == "neuron":  # its weights are its point
        yield _labels(drawing, kind)
        yield [{"sum_label": drawing.sum_label}]
    elif columns > 3:
        yield [{"max_layers": most} for most in range(columns, 3, -1)]
    limits = {4, drawing.max_units, *net.sizes} if kind != "blocks" else set()
    most_needed = min(drawing.max_units, 4 if kind == "general" else max(net.sizes))
    yield [{"max_units": most} for most in sorted(limits, reverse=True) if 3 < most <= most_needed]
    if drawing.names and (net.input_names or net.output_names):
        yield [{"names": True}]
    if kind != "neuron":
        yield _labels(drawing, kind)
    if drawing.weights == "matrices" or (drawing.weights == "auto" and drawing.shapes and kind == "blocks"):
        yield [{"weights": "matrices"}]
    if drawing.legend and (drawing.signs or drawing.found or drawing.errors or drawing.weights == "values"):
        yield [{"legend": True}]
    if drawing.biases and not _needs_ones(drawing) and not drawing.errors and kind != "blocks":
        yield [{"biases": True}]
    if drawing.found or drawing.errors:
        yield [{"numbers_alone": drawing.numbers_alone}]
    if drawing.captions:
        yield [{"captions": True, "brief": brief} for brief in dict.fromkeys([drawing.brief, True])]
    if drawing.glyphs:
        yield [{"glyphs": True}]


def fitted(drawing: Drawing, kind: str) -> Scene:
    """The barest version, with each detail that still fits. If even that does not, it is larger."""
    assert drawing.room is not None
    room, asked = drawing.room, drawing.weights != "auto"

    def attempt(version: Drawing) -> Scene | None:
        scene = SCENES[kind](version)
        if scene.most_labels > _MOST_LABELS["asked" if asked else "auto"]:
            return None
        measure([scene])
        manners = _CLOSE if asked or version.only_marked or kind == "neuron" else _AIRY
        return (
            scene
            if fill(scene, room, manners, roomy=version.glyphs and kind in ("network", "general"))
            else None
        )

    version = _barest(drawing)
    fullest = replace(drawing, **next(iter(_labels(drawing, kind)), {"weights": "matrices"}))
    best = SCENES[kind](version)
    measure([best, SCENES[kind](fullest)])  # nearly all that any version has, in one run of Typst
    if not fill(best, room, _CLOSE):
        overfill(best, room)
        return best
    for forms in _details(drawing, kind):
        for change in forms:
            if scene := attempt(replace(version, **change)):
                version, best = replace(version, **change), scene
                break
    return best
