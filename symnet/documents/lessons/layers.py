"""Lessons 6, 7 and 13: the dummy input, shallow networks and deep ones."""

from dataclasses import replace

import numpy as np
import sympy

from symnet.checking import counts as checked
from symnet.checking.warrant import require
from symnet.derive import counts, forward
from symnet.derive.chain import chain
from symnet.documents.blocks import Part
from symnet.documents.explain import functions
from symnet.documents.explain.description import description, reading
from symnet.documents.lecture import ABOVE, BESIDE, Lecture, plot
from symnet.documents.lessons import basics, building, forms, worked
from symnet.documents.prose import joined, quoted
from symnet.documents.subject import Subject
from symnet.documents.topic import or_briefer
from symnet.figures import planes
from symnet.model import colouring
from symnet.model.network import Network, has_numbers, shape_name
from symnet.model.nodes import LAST, WIDTH, Terms
from symnet.model.roles import Role
from symnet.typeset.prose import Table

UNITS = sympy.Symbol("D")
_MOST_DRAWN_UNITS = 64  # in a plot of linear regions


def dummy_input(lec: Lecture, s: Subject) -> list[Part]:
    parts, t = forms.network(lec, s), lec.topic("dummy.folding")
    link = next(link for link in s.links if link.bias)
    biases = colouring.Colouring(lambda q: 1 if getattr(q, "role", None) == Role.BIAS else None)
    look = {"colouring": biases, "keep_biases": True, "room": BESIDE}
    weights = "auto" if len(s.links) == 1 else "none"
    figure = lec.diagram(s, "dummy", t.say("caption"), "network", weights=weights, **look)
    one_layer = s.claim(forward.augmented([link], s.convention))
    return [
        *parts,
        t.part(t.slide(figure, ["lead", one_layer], spare=1), figure=figure, equations=s.form("augmented")),
    ]


def _parameters(lec: Lecture, s: Subject) -> Part:
    total = functions.big_number(s, checked.parameters(s.net.parameter_count, s.links))
    t = lec.topic("shallow.parameters", total=total, shape=quoted(shape_name(s.net)))
    slide = t.slide(
        basics.small_diagram(lec, s, "blocks"), functions.count_table(basics.layer_colours(lec, s)), spare=3
    )
    return t.part(or_briefer(slide, replace(slide, picture=None)), table=functions.count_table(s))


def _regions(lec: Lecture, s: Subject) -> list[Part]:
    if not (found := counts.regions(s.net)):
        return []
    t = lec.topic(
        "shallow.regions",
        description=description(s),
        shape=quoted(shape_name(s.net)),
        regions=functions.big_number(s, checked.regions(*found, s.net)),
        is_bound=found[1] == "at most",
        is_linear=s.links[-1].linear,
        is_other=lec.course,
    )
    if s.net.sizes[0] != 2 or not has_numbers(s.net) or sum(s.net.sizes[1:-1]) > _MOST_DRAWN_UNITS:
        return [t.part(figure=None)]
    canvas = planes.regions_plot(s.net, s.speller, lec.theme, data=lec.data, color="unit")
    figure = plot("regions", t.say("caption"), canvas)
    return [t.part(t.slide(figure, "lead", spare=2), figure=figure)]


def _side_by_side(lec: Lecture) -> list[Part]:
    s, t = lec.subject(Network([2, 2], ["step"])), lec.topic("shallow.layer")
    tones = colouring.by_unit(s.net, 1)
    figure = lec.diagram(s, "side-by-side", t.say("caption"), colouring=tones, room=BESIDE)
    equations, t = lec.coloured(s, tones).form("scalar"), t.given(reading=reading(s))
    part = t.part(t.slide(figure, ["lead", equations]), figure=figure, equations=equations)
    return [*basics.units(lec, s), part]


def _star() -> Network:
    """Five lines that all cross each other within the plot."""
    angles = 0.3 + 2 * np.pi * np.arange(5) / 5
    normals = np.column_stack([np.cos(angles), np.sin(angles)]).round(2)
    return Network([2, 5, 1], None, [normals, np.ones((1, 5))], [np.full(5, -0.45), [0]])


def shallow(lec: Lecture, s: Subject) -> list[Part]:
    parts = _side_by_side(lec) if lec.course else []
    parts += [
        *basics.network(lec, s, lec.main("shallow")),
        *worked.forward_pass(lec, s),
        *forms.with_indices(lec, s),
        *forms.with_matrices(lec, s),
        *forms.expanded(lec, s),
        _parameters(lec, s),
    ]
    return [*parts, *_regions(lec, lec.subject(_star()) if lec.course else s)]


def _any_depth(lec: Lecture, s: Subject) -> Part:
    general = replace(s, general=True)
    t = lec.topic(
        "deep.general",
        depth=s.size(LAST - 1, "depth"),
        width=s.size(WIDTH(1), "width"),
        inputs=s.size(WIDTH(0), "count"),
    )
    picture = lec.diagram(s, "any-depth", (), "general", room=ABOVE)
    *_, hidden, output = general.by_layer(forward.general(general.links, general.convention))
    slide = or_briefer(t.slide(picture, [hidden, output], spare=2), t.slide(picture, hidden))
    figure = lec.diagram(s, "general", t.say("caption"), "general")
    return t.part(slide, figure=figure, equations=s.form("general"))


def _what_depth_buys(lec: Lecture, s: Subject) -> Part:
    nets = [Network(sizes) for sizes in ([1, 95, 1], [1, 15, 15, 1], [1, *[5] * 10, 1])]
    require(len({net.parameter_count for net in nets}) == 1, "the networks have equally many parameters")
    t = lec.topic(
        "deep.regions", units=s.named(UNITS, "width"), cuts=functions.cuts(s, Terms(UNITS, 1), UNITS)
    )
    rows = [
        [
            joined(checked.hidden_layers(net)),
            joined(checked.width(net, 1)),
            joined(checked.parameters(net.parameter_count, chain(net))),
            joined(functions.big_number(s, checked.regions(*counts.regions(net) or (0, ""), net))),
        ]
        for net in nets
    ]
    table = Table([t.say(column) for column in ("layers", "width", "parameters", "most")], rows, "rrrr")
    return t.part(t.slide(None, "lead", table), table=table)


def deep(lec: Lecture, s: Subject) -> list[Part]:
    parts = [
        *basics.network(lec, s, lec.main("deep")),
        *([] if lec.course else worked.forward_pass(lec, s)),
        *forms.with_indices(lec, s),
        *forms.with_matrices(lec, s, again=True),
        *forms.expanded(lec, s),
        _parameters(lec, s),
        _any_depth(lec, s),
    ]
    if not lec.course:
        return [*parts, *_regions(lec, s)]
    return [*parts, building.second_layer(lec, s), building.folding(lec), _what_depth_buys(lec, s)]
