"""The parts that the lessons on convolution and on pooling share."""

from dataclasses import replace
from typing import Any

from symnet.derive import backward
from symnet.documents.blocks import Block, Part
from symnet.documents.explain import windows
from symnet.documents.explain.windows import Slider, figure
from symnet.documents.lecture import Lecture
from symnet.documents.prose import quoted
from symnet.documents.topic import Topic, or_briefer
from symnet.figures.window import window_picture
from symnet.figures.window_view import size_text
from symnet.model.roles import Role

MOST_STEPS = 4


def about(own: Slider, key: str) -> Topic:
    link = own.sliding.link
    return own.lec.topic(
        key,
        **own.symbols(),
        layer=own.s.layer_name(own.sliding.number),
        has_channels=not own.sliding.has_one_channel,
        is_activated=not link.sums_are_units,
        is_padded=any(window.before or window.after for window in own.sliding.windows),
    )


def sliding_part(own: Slider, t: Topic, name: str, height: float = 135, **options: Any) -> Part:
    """The window slides on the slide, above its equation, and stands still in the notes."""
    lec, equation, r = own.lec, own.equation(), own.request(height, **options)
    moving = figure(lec, f"{name}-steps", (), window_picture(replace(r, steps=MOST_STEPS)))
    still = figure(lec, name, t.say("caption"), window_picture(replace(r, stops=r.stops[-1:])))
    slide = or_briefer(t.slide(moving, equation), t.slide(moving))
    return t.part(slide, figure=still, equation=equation)


def size_part(own: Slider, key: str) -> Part:
    """Of the lecturer's layer, along its first axis."""
    window = own.sliding.windows[0]
    t = about(own, key).given(**windows.letters(own.s), **windows.settings(window))
    shared = own.lec.topic("convolution.any_size", **t.values)
    shape = quoted(size_text(own.sliding.link.out.dims[1:]))
    t = t.given(columns=shared.say("columns", shape=shape) if t.values["is_image"] else ())
    terms = shared.passage(
        "terms",
        dilated=shared.say("dilated") if window.dilation > 1 else (),
        rounding=t.values["ceiling" if windows.rounds_up(window) else "floor"],
    )
    lead, (formula, worked) = shared.passage("lead"), windows.output_size(own.s, window, window.dilation > 1)
    return t.part(
        t.slide(None, [terms, formula], [lead, worked]),
        terms=terms,
        formula=formula,
        lead=lead,
        worked=worked,
    )


def training_terms(lec: Lecture, own: Slider) -> list[Block]:
    """For a reader who has not been told what a gradient is."""
    if {"backward symbols", "training in brief"} & lec.taught or not lec.is_new("gradients of windows"):
        return []
    loss = own.s.symbol(
        backward.scalar_of(Role.OBJECTIVE if own.s.convention.objective else Role.LOSS, own.s.links)
    )
    return lec.topic("convolution.training", loss=loss).passage("terms")
