"""The parts that the lessons on convolution and on pooling share."""

from dataclasses import replace
from typing import Any

from symnet.derive import backward
from symnet.derive.windows import Sliding
from symnet.documents.blocks import Block, Figure, Part
from symnet.documents.explain import windows
from symnet.documents.explain.windows import Slider, figure
from symnet.documents.lecture import Lecture
from symnet.documents.prose import quoted
from symnet.documents.topic import Step, Topic, or_briefer
from symnet.figures.window import window_picture
from symnet.figures.window_view import size_text
from symnet.model.kinds import Conv, LayerKind, MaxPool
from symnet.model.network import sequential
from symnet.model.roles import Role

MOST_STEPS = 4
_LOW = 95.0  # points, for a picture above a long equation


def about(own: Slider, key: str) -> Topic:
    link = own.sliding.link
    return own.lec.topic(
        key,
        **own.symbols(),
        layer=own.s.layer_name(own.sliding.number),
        has_channels=not own.sliding.has_one_channel,
        is_activated=not link.sums_are_units,
        is_padded=any(w.before or w.seen(w.outputs, w.kernel) > w.size for w in own.sliding.windows),
    )


def sliding_part(own: Slider, t: Topic, name: str, height: float = 135, **options: Any) -> Part:
    """The window slides on the slide, above its equation, and stands still in the notes."""
    lec, equation, r = own.lec, own.equation(), own.request(height, **options)
    moving = figure(lec, f"{name}-steps", (), window_picture(replace(r, steps=MOST_STEPS)))
    still = figure(lec, name, t.say("caption"), window_picture(replace(r, stops=r.stops[-1:])))
    slides = [t.slide(moving, equation), t.slide(moving)]
    if not lec.course:  # the lecturer's layer may be large
        small = window_picture(replace(own.request(_LOW), steps=MOST_STEPS, is_blank=own.values is None))
        slides.insert(1, t.slide(figure(lec, f"{name}-small", (), small), own.equation(lines=1)))
    slide = or_briefer(*slides)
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
    steps: list[Step] = [[terms, formula], [lead, worked]]
    slide = or_briefer(t.slide(_one_axis(own), *steps, point=()), t.slide(None, *steps))
    return t.part(slide, terms=terms, formula=formula, lead=lead, worked=worked)


def _one_axis(own: Slider) -> Figure:
    """Empty cells, for a layer with the same window along its only axis."""
    window = own.sliding.windows[0]
    settings: dict[str, Any] = {
        "kernel": window.kernel,
        "stride": window.stride,
        "padding": [[window.before, window.after]],
    }
    if own.sliding.has_kernel:
        kind: LayerKind = Conv(1, **settings, dilation=window.dilation)
    else:
        kind = MaxPool(**settings, ceil=window.ceil)
    sliding = Sliding.of(sequential((1, window.size), [kind]), 1)
    r = own.request(sliding=sliding, values=None, source=None, is_blank=True, max_units=22, stops=((1,),))
    return figure(own.lec, "one-axis", (), window_picture(r, with_sum=False))


def training_terms(lec: Lecture, own: Slider) -> list[Block]:
    """For a reader who has not been told what a gradient is."""
    if {"backward symbols", "training in brief"} & lec.taught or not lec.is_new("gradients of windows"):
        return []
    loss = own.s.symbol(
        backward.scalar_of(Role.OBJECTIVE if own.s.convention.objective else Role.LOSS, own.s.links)
    )
    return lec.topic("convolution.training", loss=loss).passage("terms")
