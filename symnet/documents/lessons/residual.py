"""Lesson 24: residual networks."""

from itertools import combinations, groupby

import sympy

from symnet.checking import residual as runs
from symnet.checking.warrant import given
from symnet.derive import backward, forward
from symnet.derive.chain import Link
from symnet.documents.blocks import Block, Figure, Part
from symnet.documents.explain import passes, routes
from symnet.documents.explain.formulas import Formulas, letter
from symnet.documents.explain.routes import RESULT, SOURCE, checked, origins
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics
from symnet.documents.lessons.backpropagation import lesson_loss
from symnet.documents.lessons.batches import reminder
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import training
from symnet.figures.residual import by_block_plot, paths_plot
from symnet.figures.route import BYPASS
from symnet.formats.words import phrase
from symnet.model import colouring
from symnet.model.activations import Activation
from symnet.model.kinds import Dense, LayerKind
from symnet.model.network import sequential
from symnet.model.nodes import Factors, Partial, Statement, Terms
from symnet.model.roles import GRADIENT_BY, Role
from symnet.model.tensors import entries_in
from symnet.numeric.verification import why_no_gradients

_MOST_PATHS, _MOST_PARTS = 8, 6  # in the picture
_SLOPES = (0.3, -0.2, 0.5)


def _around(lec: Lecture, last: LayerKind) -> Subject:
    """A network whose second and third layers are a block."""
    layers = [Dense(3), Dense(3, activation="relu"), last, Dense(2)]
    return lec.subject(sequential(2, layers))


def _lines(lec: Lecture, s: Subject, link: Link, first: int) -> list[Block]:
    """Of the layers from the `first` up to the link: in matrices for the course, and else with indices."""
    own = routes.tinted(lec, s, [Role.UNIT], routes.forward_tones(link))
    form = forward.compact if lec.course else forward.index
    lines = list(form(s.links, s.convention))
    results = [line for line in lines if line.lhs.role in (Role.UNIT, Role.PRE)]
    layers = range(first, link.out.layer + 1)
    return [checked(own, [line for line in results if line.lhs.layer == k]) for k in layers]


def _plain(lec: Lecture, s: Subject) -> Part:
    t = lec.topic("residual.plain", blocks=given(runs.BLOCKS), width=given(runs.WIDTH))
    t = t.given(rate=s.cell(given(runs.RATE)), steps=given(runs.STEPS))
    curves = list(zip(map(t.text, ("short", "deep", "skips")), runs.runs(), strict=True))
    canvas = training.loss_plot(curves, lec.theme, (phrase("plots.loss.step"), phrase("plots.loss.mean")))
    figure = plot("residual-training", t.say("caption"), canvas)
    return t.part(t.slide(figure, "lead", "then", "so"), figure=figure)


def _block(lec: Lecture, s: Subject, link: Link) -> Part:
    k, origin = link.out.layer, min(origins(link))
    t = lec.topic(
        "residual.block",
        start=s.symbol(routes.units_of(s, origin)) if lec.course else routes.named_units(s, origin),
        first=given(origin + 1),
        last=given(k),
    )
    lines = _lines(lec, s, link, origin + 1 if lec.course else k)
    stops, upright = routes.stops_of(s, link, in_full=k - origin < 3), routes.fits_beside(lec, lines)
    figure = routes.route_figure(lec, [stops], t.say("caption"), upright)
    slide = or_briefer(t.slide(figure, "lead", *lines), t.slide(None, "lead", *lines))
    return t.part(
        slide,
        figure=figure,
        lines=lines,
        where=() if lec.course else t.say("one" if k == origin + 1 else "several"),
    )


def _identity(lec: Lecture, forward_pass: Subject, link: Link) -> Part:
    """The line of the backward pass in which the bypass arrives."""
    loss = passes.lecture_loss(forward_pass) if lec.course else lesson_loss(lec, forward_pass)
    s, k, origin = forward_pass.backward(loss), link.out.layer, max(origins(link))
    lines = (backward.compact if lec.course else backward.index)(s.links, s.convention, loss)
    arriving = next(own for own in lines if own.lhs.layer == origin and own.lhs.role in routes.PASSED_BACK)
    role = Role.ERROR if link.layer.skip == origin else Role.UNIT_GRADIENT
    read = [q for q in entries_in(arriving.rhs) if q.role in GRADIENT_BY]
    handed = [q for q in read if (q.role, q.layer) == (role, k)][-1]
    first = next((q for q in read if q.layer == origin + 1), handed)
    tones = colouring.chosen({first: SOURCE, arriving.lhs: RESULT, handed: BYPASS})
    display = checked(lec.coloured(s, tones), [arriving])
    t = lec.topic(
        "residual.identity",
        loss=s.symbol(backward.scalar_of(Role.LOSS, s.links)),
        error=s.symbol(arriving.lhs),
        handed=s.symbol(handed),
        is_negative=s.convention.negative_error,
    )
    sums = {"start": arriving.lhs, "inner": first, "end": handed}
    named = {name: s.symbol(q.as_role(Role.PRE)) for name, q in sums.items() if lec.course}
    t = t.given(terms=t.say("sums" if lec.course else "terms", **named))
    upright = routes.fits_beside(lec, [display])
    stops = routes.stops_back(s, arriving.lhs, first, handed)
    figure = routes.route_figure(lec, [stops], t.say("caption"), upright, back=True)
    slide = or_briefer(t.slide(figure, "lead", display), t.slide(None, "lead", display))
    return t.part(slide, figure=figure, line=display, matrices=t.say("matrices") if lec.course else ())


def _paths_figure(lec: Lecture, s: Subject, t: Topic) -> Figure | None:
    """Layers that no path separates share a box."""
    paths, layers = runs.paths(s.net, _MOST_PATHS), range(1, len(s.links) + 1)
    parts = [(taken, list(own)) for taken, own in groupby(layers, lambda k: [k in path for path in paths])]
    if len(parts) > _MOST_PARTS:
        return None
    names = [f"{own[0]}–{own[-1]}" if own[1:] else str(own[0]) for _, own in parts]
    ends = s.math(s.links[0].source), s.math(s.links[-1].out)
    rows = list(zip(*(taken for taken, _ in parts), strict=True))
    return plot("residual-paths", t.say("caption"), paths_plot(names, rows, ends, lec.theme))


def _own_paths(lec: Lecture, s: Subject) -> Part:
    count = runs.path_count(s.net)
    t = lec.topic("residual.own_paths", count=count, are_all=count.value <= _MOST_PATHS)
    figure = _paths_figure(lec, s, t)
    shown = t.passage("shown", figure=figure) if figure else []
    return t.part(t.slide(figure, "lead", "then" if figure else []), shown=shown)


def _paths(lec: Lecture) -> Part:
    s = lec.subject(sequential(1, [Dense(1, activation="relu", skip_after=k) for k in range(len(_SLOPES))]))
    t = lec.topic("residual.paths", count=runs.path_count(s.net), blocks=given(len(_SLOPES)))
    slopes, whole = sympy.symbols(f"s1:{len(_SLOPES) + 1}"), Partial(s.links[-1].out[1], s.links[0].source[1])
    f = Formulas(s, {own: letter(f"u_{n}", "residual.slope") for n, own in enumerate(slopes, 1)})
    products = [Factors(*own) for n in (2, 3) for own in combinations(slopes, n)]
    product = Factors(*(Terms(1, own) for own in slopes))
    values = {whole: runs.slope_of_chain(_SLOPES), **dict(zip(slopes, _SLOPES, strict=True))}
    first, second = (
        f.claim([Statement(whole, own)], values) for own in (product, Terms(1, *slopes, *products))
    )
    figure = _paths_figure(lec, s, t)
    return t.part(
        t.slide(figure, ["lead", first], ["then", second]), figure=figure, first=first, second=second
    )


def _gradients(lec: Lecture) -> Part:
    t, (plain, residual) = lec.topic("residual.gradients", blocks=given(runs.BLOCKS)), runs.gradient_sizes()
    curves = [(t.text("without"), plain, 1), (t.text("with"), residual, BYPASS)]
    figure = plot("residual-gradients", t.say("caption"), by_block_plot(curves, t.text("axis"), lec.theme))
    return t.part(t.slide(figure, "lead", "then", "so"), figure=figure)


def _variance(lec: Lecture) -> Part:
    t, (plain, residual) = lec.topic("residual.variance", width=given(runs.WIDE)), runs.unit_sizes()
    curves = [(t.text("without"), plain, 1), (t.text("with"), residual, BYPASS)]
    canvas = by_block_plot(curves, t.text("axis"), lec.theme, doubling=True)
    figure = plot("residual-variance", t.say("caption"), canvas)
    return t.part(t.slide(figure, "lead", "then", "so"), figure=figure)


def _order(lec: Lecture, usual: Subject) -> Part:
    t = lec.topic("residual.order")
    others = Dense(3, activation="relu", skip_after=1), Dense(3, activation="relu", skip=1)
    before, after = (_around(lec, last) for last in others)
    subjects = {"before": before, "after": after, "usual": usual}
    lines = {name: _lines(lec, own, own.links[2], 3)[0] for name, own in subjects.items()}
    stops = [routes.stops_of(own, own.links[2]) for own in subjects.values()]
    figure = routes.route_figure(lec, stops, t.say("caption"))
    steps = [[name, line] for name, line in lines.items()]
    slide = or_briefer(t.slide(figure, *steps), t.slide(figure, *lines))
    return t.part(slide, figure=figure, **lines)


def _of_a_network(lec: Lecture, s: Subject) -> list[Part]:
    skipping = [link for link in s.links if origins(link)]
    # No line of the backward pass reaches the inputs, or layers before the first parameter.
    reached = [link for link in skipping if not why_no_gradients(s.net) and _hands_back(s, link)]
    link = (reached or skipping)[0]
    return [_block(lec, s, link), _own_paths(lec, s), *([_identity(lec, s, link)] if reached else [])]


def _hands_back(s: Subject, link: Link) -> bool:
    return any(own.parameters for own in s.links[: max(origins(link))])


def residual(lec: Lecture, s: Subject) -> list[Part]:
    if not lec.course:
        return _of_a_network(lec, s)
    parts = [*reminder(lec, s), *basics.activation(lec, s, Activation("relu"))]
    own = _around(lec, Dense(3, skip=1))
    block = own.links[2]
    parts += [_plain(lec, s), _block(lec, own, block), _identity(lec, own, block), _paths(lec)]
    return [*parts, _gradients(lec), _variance(lec), _order(lec, own)]
