"""The network as a whole, and then the equations of each layer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from symnet.checking.warrant import given
from symnet.derive import forward
from symnet.derive.chain import Link
from symnet.documents.blocks import Block, Part, Slide, flowed
from symnet.documents.explain import passes, routes
from symnet.documents.explain.batches import BatchPass, by_entries
from symnet.documents.explain.mentions import function_name
from symnet.documents.explain.shapes import count_cell, measured, shape_cell, table_of
from symnet.documents.lecture import Lecture
from symnet.documents.lessons import basics
from symnet.documents.lessons.tour.repeats import Spare, first_like, shown_links
from symnet.documents.prose import quoted
from symnet.documents.subject import Subject
from symnet.documents.topic import Step, Topic, or_briefer
from symnet.model.kinds import Attention
from symnet.model.kinds.attention import MIXED
from symnet.model.kinds.graph import ADJACENCY
from symnet.model.nodes import Statement
from symnet.model.roles import Role
from symnet.model.tensors import entries_in

_MOST_LINES = 3  # of a layer that gets one slide
_STAGES = {  # each has a slide before the layer's last, with the lines for these roles
    "graph": {"mixing": ("degree", "mixing")},
    "layer_norm": {"statistics": ("mean", "variance")},
}
_ROOM = 412, 105


def _whole(lec: Lecture, s: Subject) -> Part:
    t = lec.topic("architecture.whole", depth=given(len(s.links)), shape=shape_cell(given(s.net.shapes[0])))
    t = t.given(
        inputs=t["inputs"].say(routes.layout_of(s, s.links[0].source)),
        results=shape_cell(given(s.net.shapes[-1])),
    )
    t = t.given(in_columns=s.convention.has_tokens and not s.convention.rows)
    t = t.given(transposing=t.say("transposing") if s.convention.has_tokens else ())
    lec.taught |= {"unit", "layers", s.net}
    figure = lec.diagram(s, "network", t.say("caption"), "blocks")
    on_slide = lec.diagram(s, "architecture", (), "blocks", room=_ROOM)
    lec.figures[s.net, "network", "cover"] = on_slide
    slide = or_briefer(
        t.slide(on_slide, "lead", "then"), t.slide(on_slide, "lead"), t.slide(None, "lead", "then")
    )
    return t.part(slide, figure=figure)


def _stages(link: Link, lines: Sequence[Statement]) -> dict[str, list[Statement]]:
    """The last has no name. Attention's steps are left to its own lesson."""
    if isinstance(link.layer.kind, Attention):
        return {"": [line for line in lines if line.lhs.role in (MIXED, Role.PRE, Role.UNIT)]}
    named = _STAGES.get(routes.kind_key(link), {}) if len(lines) > _MOST_LINES else {}
    stages: dict[str, list[Statement]] = {}
    for line in lines:
        name = next((name for name, roles in named.items() if line.lhs.role in roles), "")
        stages.setdefault(name, []).append(line)
    return stages


def _topic(lec: Lecture, s: Subject, link: Link) -> Topic:
    k = link.out.layer
    return lec.topic(
        "architecture.layer",
        n=given(k),
        kind=quoted(routes.kind_name(link)),
        row=routes.row_name(s, link),
        like=given(first_like(s, link)),
        before=shape_cell(given(link.source.dims)),
        after=shape_cell(given(link.out.dims)),
        way=lec.topic("architecture.ways").say(getattr(link.layer.kind, "aggregation", "sum")),
        softmax=function_name("softmax"),
    )


def _extras(lec: Lecture, s: Subject, t: Topic, link: Link) -> list[Block]:
    """What this layer has beyond the plainest of its kind."""
    kind, blocks = link.layer.kind, list[Block]()
    for origin in routes.origins(link):
        blocks += t.passage("skip", origin=routes.named_units(s, origin))
    if isinstance(kind, Attention) and kind.heads > 1 and lec.is_new("several heads"):
        blocks += t.passage("heads", heads=given(kind.heads))
    if isinstance(kind, Attention) and kind.causal and lec.is_new("causal attention"):
        blocks += t.passage("causal")
    if link.joint and lec.is_new("softmax entry"):
        blocks += t.passage("joint")
    return blocks


def _words(s: Subject, t: Topic, link: Link) -> Topic:
    """Those of its kind, unless an earlier layer has had them."""
    if first_like(s, link) != link.out.layer:
        return t["again"]
    earlier = (own.layer.kind.name for own in s.links[: link.out.layer - 1])
    if routes.origins(link) and link.layer.kind.name in earlier:
        return t["skipping"]
    return replace(t, key=f"architecture.kinds.{routes.kind_key(link)}")


def _slides(
    lec: Lecture, s: Subject, t: Topic, link: Link, lines: list[Statement], said: list[Block]
) -> list[Slide]:
    """What is `said` goes with the last."""
    own, stops = routes.tinted(lec, s, [Role.UNIT], routes.forward_tones(link)), routes.stops_of(s, link)
    is_first = t.key.startswith("architecture.kinds")
    figure = cache(lambda upright: routes.route_figure(lec, [stops], (), upright))
    stages, slides = _stages(link, lines), []
    for name, statements in stages.items():
        if name and not is_first:
            continue
        words = t[name] if name else t
        displays = [routes.checked(own, [line], defining=True) for line in statements]
        picture = figure(routes.fits_beside(lec, displays))
        steps: list[Step] = [["lead", displays[0]], *displays[1:]]
        remarks = [] if name else flowed(said)
        slide = or_briefer(
            words.slide(picture, *steps, remarks),
            words.slide(None, *steps, remarks),
            words.slide(None, ["lead", displays[-1]], remarks),
        )
        slides.append(replace(slide, spare=0 if is_first else Spare.of_repeat(s, link)))
    return slides


def _in_training(lec: Lecture, batch: BatchPass, t: Topic, link: Link) -> tuple[list[Block], Slide]:
    words = replace(t, key=f"architecture.kinds.{routes.kind_key(link)}.training")
    lines = by_entries([line for line in batch.forward if line.whole.layer == link.out.layer])
    changed = [line for line in lines if line.whole.role != Role.EPSILON]
    if any(line.whole.role == Role.NORMALIZED for line in changed):
        changed = [line for line in changed if line.whole.role not in (Role.PRE, Role.UNIT)]  # as in use
    first, *others = (batch.block([line]) for line in batch.said(changed))
    slide = words.slide(None, ["lead", first], *others)
    return words.passage("notes", lines=batch.block(changed)), slide


def _activations(lec: Lecture, s: Subject, link: Link) -> list[Part]:
    assert link.activation is not None
    return basics.activation(lec, s, link.activation)


def _layer(lec: Lecture, s: Subject, link: Link, lines: list[Statement], batch: BatchPass) -> Part:
    t, is_first = _topic(lec, s, link), first_like(s, link) == link.out.layer
    said = [*_extras(lec, s, t, link), *routes.index_remarks(lec, s, lines)]
    pairs = (q.at for line in lines for q in entries_in(line.rhs) if q.role == ADJACENCY)
    nodes = [index for index in next(pairs, ()) if not isinstance(index, int)]
    words = _words(s, t, link).given(nodes=s.symbol(*nodes) if nodes else ())
    slides = _slides(lec, s, words, link, lines, said)
    blocks = [*words.passage("notes", lines=routes.checked(s, lines, defining=True)), *flowed(said)]
    if is_first and link.layer.kind.differs_in_training():
        more, slide = _in_training(lec, batch, t, link)
        blocks, slides = [*blocks, *more], [*slides, slide]
    return Part(t.text("heading"), blocks, slides)


def _table(lec: Lecture, s: Subject) -> Part:
    layers = measured(s.net)
    largest = max(layers, key=lambda own: own.parameters.value)
    has_fields = any(link.layer.kind.has_channels for link in s.links)
    t = lec.topic(
        "architecture.table",
        n=given(largest.number),
        count=count_cell(largest.parameters),
        has_fields=has_fields,
        has_heads=any(isinstance(link.layer.kind, Attention) for link in s.links),
    )
    t = t.given(most=t.say("most") if s.net.parameter_count else ())
    title = (t if s.net.parameter_count else t["none"]).say("title")
    tables = (
        table_of(s.net, layers, rows, with_settings=settings, with_fields=has_fields)
        for rows, settings in ((9, not has_fields), (9, False), (8, False), (6, False))
    )
    slide = or_briefer(*(replace(t.slide(table, "lead"), title=title) for table in tables))
    return t.part(slide, table=table_of(s.net, layers, 30, with_fields=has_fields))


def architecture(lec: Lecture, s: Subject) -> list[Part]:
    parts, links, batch = [_whole(lec, s)], shown_links(s), BatchPass(s, passes.lecture_loss(s))
    lines = list(forward.index(s.links, s.convention))
    for link in links:
        own = [line for line in lines if line.lhs.layer == link.out.layer]
        parts += [*_activations(lec, s, link), _layer(lec, s, link, own, batch)]
    for link in s.links:
        parts += _activations(lec, s, link)
    return [*parts, _table(lec, s)]
