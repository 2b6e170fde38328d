"""Lesson 22: convolution. The course has small layers of its own, and a build takes the network's first."""

from dataclasses import replace
from typing import Any

import numpy as np

from symnet.checking import counts, shapes
from symnet.checking import windows as checks
from symnet.checking.warrant import given
from symnet.derive.arranging import term_by_term, with_index_values
from symnet.derive.differentiate import derivative_of
from symnet.derive.exact import each_entry
from symnet.derive.windows import Sliding, layers_that_are
from symnet.documents.blocks import Part
from symnet.documents.explain import windows
from symnet.documents.explain.windows import Slider, figure
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.batches import reminder
from symnet.documents.lessons.windows import MOST_STEPS, about, size_part, sliding_part, training_terms
from symnet.documents.prose import joined, quoted
from symnet.documents.subject import Subject
from symnet.documents.topic import Step, Topic, or_briefer
from symnet.figures import maps
from symnet.figures.shared import one_weight_at_a_time, shared_picture
from symnet.figures.window import window_picture
from symnet.figures.window_view import Entries, size_text
from symnet.model import colouring
from symnet.model.kinds import Conv
from symnet.model.network import sequential
from symnet.model.nodes import Quantity, Statement
from symnet.numeric.verification import why_no_gradients
from symnet.typeset.prose import Table

_SIGNAL, _KERNEL = [[1, 3, 2, 0, 4, 5]], Conv(1, 3, weights=[[[3, 2, -1]]], bias=[1])
_ERRORS = np.array([1.0, -2, 3, 2])
_SETTINGS: dict[str, Any] = {
    "padding": (1, (1,)),
    "stride": (2, (2,)),
    "dilation": (2, (1,)),
}  # and the window shown
_SQUARE = np.pad(np.ones((3, 3)), [(1, 1), (2, 1)])
_EDGES = Conv(1, 2, weights=[[[[-1, 1], [-1, 1]]]], bias=False)
_EDGE_STOPS = ((1, 1), (2, 2), (2, 3), (3, 5))
_CHANNELS = [[[1, 2, 0], [3, 1, 2], [0, 1, 4]], [[2, 0, 1], [1, 3, 0], [2, 2, 1]]]
_SLICES = [[[1, 0], [2, -1]], [[3, 1], [0, 2]]]
_BUMP, _SHIFT = [0, 0, 2, 1, 0, 0, 0, 0], 2
_SIDES = (8, 28, 100)  # of square images
_COUNTED = Conv(8, 3, padding=1)  # on three channels


def _why(lec: Lecture) -> Part:
    t, cross = lec.topic("convolution.why"), np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]])
    pixels = [np.pad(cross, ends) for ends in ([(1, 2), (1, 4)], [(2, 1), (4, 1)])]
    picture = figure(lec, "moved-cross", t.say("caption"), maps.images(pixels, lec.theme, t.text("caption")))
    rows = [
        [
            joined(quoted(size_text([n, n]))),
            joined(windows.large(checks.fully_connected_weights(n * n, n * n))),
        ]
        for n in _SIDES
    ]
    table = Table([t.say("image"), t.say("weights")], rows, "lr")
    return t.part(t.slide(picture, ["lead", table], "then"), figure=picture, table=table)


def _shared(own: Slider, key: str) -> list[Part]:
    t, r = about(own, key), own.request(150)
    still, moving = shared_picture(r), shared_picture(replace(r, steps=MOST_STEPS))
    if still is None or moving is None:
        return []
    slide = t.slide(figure(own.lec, "shared-steps", (), moving))
    return [t.part(slide, figure=figure(own.lec, "shared", t.say("caption"), still))]


def _settings(lec: Lecture, plain: Slider) -> list[Part]:
    t = lec.topic("convolution.settings")
    kind = replace(_KERNEL, bias=False)  # the picture shows none
    layers = [Slider.small(lec, replace(kind, **{key: n}), _SIGNAL) for key, (n, _) in _SETTINGS.items()]
    requests = [own.request(stops=(stop,)) for own, (_, stop) in zip(layers, _SETTINGS.values(), strict=True)]
    names = [t.text(f"{key}_name", n=given(n)) for key, (n, _) in _SETTINGS.items()]
    picture = figure(lec, "settings", t.say("caption"), maps.compared(requests, names, t.text("caption")))
    return [t.part(t.slide(picture, *_SETTINGS), figure=picture), _sizes(lec, [plain, *layers])]


def _sizes(lec: Lecture, layers: list[Slider]) -> Part:
    s, axes = layers[0].s, [own.sliding.windows[0] for own in layers]
    letters = windows.letters(s)
    t = lec.topic("convolution.size", **letters, **windows.settings(axes[0]))
    lines = [windows.output_size(s, window, with_dilation=True) for window in axes]
    rows = [
        [joined(n) for n in (given(w.before), given(w.stride), given(w.dilation), shapes.outputs(w))]
        for w in axes
    ]
    table = Table(
        [joined(letters[name]) for name in ("padding", "stride", "dilation", "outputs")], rows, "cccc"
    )
    formula, worked = lines[2]  # with the stride, which leaves a rest
    slide = t.slide(table, ["lead", formula], ["then", worked])
    return t.part(slide, formula=formula, worked=worked, table=table)


def _channels(lec: Lecture) -> Part:
    kind = Conv(2, 2, weights=[_SLICES, _SLICES[::-1]], bias=[1, 0])
    own = Slider.small(lec, kind, _CHANNELS)
    t, equation, r = about(own, "convolution.channels"), own.equation(), own.request(200)
    brief = figure(lec, "channels-brief", (), window_picture(r, with_sum=False))
    whole = figure(lec, "channels", t.say("caption"), window_picture(r))
    return t.part(or_briefer(t.slide(brief, equation), t.slide(whole)), figure=whole, equation=equation)


def _count(lec: Lecture, s: Subject) -> Part:
    layers = [Sliding.of(sequential((3, n, n), [_COUNTED]), 1) for n in _SIDES]
    t = lec.topic("convolution.count", **windows.letters(s))
    rows = []
    for link in (own.link for own in layers):
        numbers = (
            counts.parameters(link.layer.parameters, [link]),
            checks.fully_connected_weights(link.sources, link.units),
        )
        rows.append(
            [joined(quoted(size_text(link.source.dims[1:]))), *(joined(windows.large(n)) for n in numbers)]
        )
    table = Table([t.say("image"), t.say("sliding"), t.say("full")], rows, "lrr")
    formula, worked = windows.parameter_count(s, layers[0])
    slide = t.slide(None, ["lead", formula], ["then", worked], table)
    return t.part(slide, formula=formula, worked=worked, table=table)


def _own_count(own: Slider) -> Part:
    link, s = own.sliding.link, own.s
    t = about(own, "convolution.own_count").given(
        **windows.letters(s),
        full=windows.large(checks.fully_connected_weights(link.sources, link.units)),
    )
    formula, worked = windows.parameter_count(s, own.sliding)
    is_square = len({window.kernel for window in own.sliding.windows}) == 1
    lead = t.passage("lead", window=t.say("square" if is_square else "oblong"))
    return t.part(t.slide(None, [lead, formula], ["then", worked]), lead=lead, formula=formula, worked=worked)


def _equivariance(lec: Lecture) -> Part:
    t, kind = lec.topic("convolution.moved", shift=given(_SHIFT)), replace(_KERNEL, bias=False)
    first, second = (Slider.small(lec, kind, [np.roll(_BUMP, n)]) for n in (0, _SHIFT))
    assert first.values and second.values
    checks.require_shifted(first.values, second.values, _SHIFT)
    names = [t.text(name) for name in ("input", "kernel", "output")]
    picture = maps.shifted([first.request(), second.request()], names, t.text("caption"))
    moved = figure(lec, "equivariance", t.say("caption"), picture)
    return t.part(t.slide(moved, "lead", "then"), figure=moved)


def _gradient_topic(own: Slider, key: str) -> tuple[Topic, list[Statement]]:
    lines = [own.sliding.gradient(whole, own.s.convention) for whole in own.sliding.link.parameters]
    upstream = next(q for q in lines[0].rhs.atoms(Quantity) if q.entry() == own.sliding.upstream)
    is_negated = own.s.convention.negative_error and not own.sliding.link.sums_are_units
    return about(own, key).given(upstream=own.s.symbol(upstream), is_negated=is_negated), lines


def _backward(plain: Slider) -> Part:
    own, link = plain.backward, plain.sliding.link
    lec, (t, lines) = own.lec, _gradient_topic(own, "convolution.backward")
    assert own.x is not None
    values, _ = checks.with_gradients(own.s.net, own.x, _ERRORS, lines)
    r, gradients = own.request(values=values), each_entry(derivative_of(link.weights))
    shown = {q: q for q in each_entry(link.source)}
    shown |= {q: own.sliding.upstream[q.at] for q in each_entry(link.out)}
    entries = Entries.of(r, shown.values())
    wiring = one_weight_at_a_time(
        r, {q: entries.lower(n) for q, n in shown.items()}, (t.text("above"), t.text("below"))
    )
    picture = figure(lec, "shared-gradient", t.say("caption"), wiring)
    kernel, bias = own.gradients(slice(1)), own.gradients(slice(1, 2))
    s = lec.coloured(own.s, colouring.chosen({q: n for n, q in enumerate(gradients)}))
    (place,) = lines[0].ranges
    each = [
        with_index_values(replace(lines[0], rhs=term_by_term(lines[0].rhs)), {place: q.at[-1]})
        for q in gradients
    ]
    worked = [windows.in_numbers(s, line, values) for line in each]
    steps: list[Step] = [[kernel, worked[0]], *worked[1:]]
    slide = or_briefer(t.slide(picture, *steps), t.slide(picture, *steps, point=()))
    return t.part(
        slide, figure=picture, kernel_line=kernel, bias_line=bias, worked=worked[-1], count=given(len(each))
    )


def _own_backward(forward: Slider) -> list[Part]:
    if why_no_gradients(forward.s.net):
        return []
    own = forward.backward
    t, _ = _gradient_topic(own, "convolution.own_backward")
    equations, terms = own.gradients(), training_terms(own.lec, own)
    lead = t.passage("lead")
    slide = or_briefer(
        *(t.slide(None, [terms, lead], shown) for shown in (equations, own.gradients(slice(1))))
    )
    return [t.part(slide, terms=terms, lead=lead, equations=equations)]


def _of_the_network(lec: Lecture, s: Subject) -> list[Part]:
    own = Slider.of(lec, s, layers_that_are(s.net, (Conv,))[0])
    return [
        sliding_part(own, about(own, "convolution.own"), "window", 140),
        *_shared(own, "convolution.own_shared"),
        size_part(own, "convolution.own_size"),
        _own_count(own),
        *_own_backward(own),
    ]


def convolution(lec: Lecture, s: Subject) -> list[Part]:
    lec.taught.add("windows")
    if not lec.course:
        return _of_the_network(lec, s)
    line, edges = Slider.small(lec, _KERNEL, _SIGNAL), Slider.small(lec, _EDGES, [_SQUARE])
    return [
        *reminder(lec, s),
        _why(lec),
        sliding_part(line, about(line, "convolution.line"), "window"),
        *_shared(line, "convolution.shared"),
        *_settings(lec, line),
        sliding_part(edges, about(edges, "convolution.image"), "edges", stops=_EDGE_STOPS, shades=True),
        _channels(lec),
        _count(lec, s),
        _equivariance(lec),
        _backward(line),
    ]
