"""Momentum: its rule, two steps by hand, what it adds up, and Nesterov's version."""

from dataclasses import replace

import numpy as np
import sympy

from symnet.checking import optimizers as checks
from symnet.checking.warrant import given, require, require_close
from symnet.documents.blocks import Block, Figure, Part, flowed, line
from symnet.documents.explain import optimizers as explain
from symnet.documents.explain.cases import one_display
from symnet.documents.lecture import plot
from symnet.documents.lessons.optimizers.stage import TONES, Stage, final_loss, trail_of
from symnet.documents.topic import Topic
from symnet.figures import stepwise, surfaces
from symnet.figures.marks import DOTTED, Mark, Note, Pen, Rule
from symnet.figures.surfaces import Trail
from symnet.model.nodes import Factors, Minus, Partial, Raised, Statement, Terms
from symnet.model.numbers import Floats
from symnet.model.optimizers import AHEAD, BETA, RATE, G, M, Optimizer, W
from symnet.numeric import valley
from symnet.numeric.stepping import Stepper

_AGES, _LONG_RUN = 16, 250  # steps
_SOMEWHERE, _LAST_STEP = np.array([-4, -0.5]), np.array([2, 1.6])  # on the way up the far side
_CARRIED, _DOWNHILL = 0, 2  # the tones of the two parts of Nesterov's step


def rule(stage: Stage) -> Part:
    own, plain = stage.tuned("momentum"), stage.tuned("sgd")
    zigzag, smooth = trail_of(plain), trail_of(own)
    for measure in (checks.crossings, checks.travel):
        require(2 * measure(smooth.points[:, 1]) < measure(zigzag.points[:, 1]), "momentum zigzags less")
    require(final_loss(smooth) < final_loss(zigzag) / 2, "momentum ends lower")
    require(abs(smooth.points[-1, 0]) < abs(zigzag.points[-1, 0]), "momentum gets further along the valley")
    limit = 2 / max(valley.CURVATURES)
    require(own.rate > limit if own.book.averages else own.rate < plain.rate, "the rates differ as is said")
    t = stage.topic(
        "momentum",
        settings=explain.settings_of(stage.f, own),
        plain=stage.rate_is(plain.rate),
        averages=own.book.averages,
        start=stage.f.equals(M, given(0)),
    )
    figure, display = stage.paths("momentum", t, [zigzag, smooth]), stage.rule(own, [M], with_gradient=True)
    slide = t.slide(figure, ["lead", display], "then")
    return t.part(slide, rule=display, remarks=stage.remarks(own), figure=figure)


def parabola_topic(stage: Stage, name: str, optimizer: Optimizer) -> Topic:
    """It introduces two steps by hand."""
    f, (loss, slope) = stage.f, explain.parabola(stage.f)
    settings = explain.settings_of(f, optimizer)
    return stage.topic(name, parabola=loss, slope=slope, start=f.equals(W, given(1)), settings=settings)


def by_hand(stage: Stage) -> Part:
    own = stage.as_in_book("momentum")
    t = parabola_topic(stage, "by_hand", own)
    (first, second), (once, twice) = explain.two_steps_on_parabola(stage.f, own)
    require(once - twice > 1 - once > 0 and twice > 0, "the second step is longer, at a smaller gradient")
    moves = -np.diff(explain.run_on_parabola(own, 2))
    lengths = [
        stage.f.s.cell(checks.confirmed(length, move, "a step is as long as it is said to be"))
        for move, length in zip(moves, (1 - once, once - twice), strict=True)
    ]
    t = t.given(short=lengths[0], long=lengths[1])
    steps = ([line("update.step", n=given(n)), display] for n, display in enumerate((first, second), 1))
    slide = t.slide(explain.rule_block(stage.f, own), "lead", *steps)
    return t.part(slide, first=first, second=second)


def _unrolled_sum(stage: Stage, optimizer: Optimizer) -> Block:
    """After one step, two and three. The last line has the colours of the bars."""
    m, g, gradients = sympy.IndexedBase(M), sympy.IndexedBase(G), [0.4, -0.9, 1.7]
    values = {m: checks.fed(optimizer, gradients)[M], g: gradients, BETA: optimizer.settings[BETA]}
    statements, tones = [], {}
    for step in (1, 2, 3):
        terms = [g[step], Factors(BETA, g[step - 1]), Factors(Raised(BETA, 2), g[step - 2])][:step]
        total = Terms(*terms)
        if optimizer.book.averages:
            total = Factors(Terms(1, Minus(BETA)), total)
        statements.append(Statement(m[step], total))
        tones = {term: age for age, term in enumerate(terms)}
    return one_display(
        stage.f.claim(statements[:-1], values), stage.coloured(tones).claim(statements[-1:], values)
    )


def unrolled(stage: Stage) -> Part:
    own = stage.as_in_book("momentum")
    beta = own.settings[BETA]
    steady, swinging = (checks.fed(own, np.resize([1, sign], _LONG_RUN).tolist())[M][-1] for sign in (1, -1))
    ratio = (1 + beta) / (1 - beta)
    checked = checks.confirmed(ratio, steady / abs(swinging), "steady gradients count so many times as much")
    t = stage.topic(
        "unrolled",
        share=stage.f.equals(BETA, given(beta)),
        ratio=stage.f.s.cell(checked),
    )
    factors = checks.fed(own, [1, *[0] * (_AGES - 1)])[M]  # what is left of one gradient
    canvas = stepwise.bars_plot(factors, 3, (t.text("age"), t.text("factor")), stage.lec.theme, stage.size)
    figure, sums = plot("optimizers-fading", t.say("caption"), canvas), _unrolled_sum(stage, own)
    return t.part(t.slide(figure, ["lead", sums], "then"), sums=sums, figure=figure)


def _under_way(optimizer: Optimizer, start: Floats) -> Stepper:
    stepper = Stepper(optimizer, start.copy())
    stepper.state[M][:] = -_LAST_STEP / float(optimizer.rate)
    return stepper


def _step_in_parts(own: Optimizer, plain: Optimizer, t: Topic) -> list[Trail]:
    """Nesterov's step as two arrows, and that of plain momentum from the same place.

    Where the parameter is itself the point ahead, the picture begins there.
    """
    rate, beta = float(own.rate), float(own.settings[BETA])
    ahead = _SOMEWHERE + beta * _LAST_STEP
    start, gradient = _SOMEWHERE if own.ahead else ahead, valley.gradient_at(ahead)
    downhill = -rate * (1 - beta if own.book.averages else 1) * gradient
    nesterov, momentum = _under_way(own, start), _under_way(plain, start)
    for stepper in (nesterov, momentum):
        stepper.step(valley.gradient_at(stepper.point))
    if own.ahead:
        parts = [("carried", beta * _LAST_STEP, _CARRIED), ("downhill", downhill, _DOWNHILL)]
    else:
        parts = [("downhill", downhill, _DOWNHILL), ("carried", -rate * beta * nesterov.state[M], _CARRIED)]
    arrows, end = [], start
    for name, way, tone in parts:
        arrows.append(Trail([t.text(name)], np.array([end, end + way]), tone))
        end = end + way
    require(_SOMEWHERE[1] < 0 < ahead[1], "the point ahead lies beyond the floor")
    require_close(end, nesterov.values, "the arrows add up to Nesterov's step")
    require(0 < end[1] < momentum.values[1], "Nesterov's step overshoots the floor less")
    return [*arrows, Trail([t.text("plain")], np.array([start, momentum.values]), TONES["momentum"])]


def _arrows_figure(stage: Stage, t: Topic, arrows: list[Trail], looks_ahead: bool) -> Figure:
    (left, _), (x, y) = arrows[0].points
    theme, right = stage.lec.theme, left + 2.3
    marks: list[Mark] = [
        Rule(0, Pen(theme["edge"], 0.6, DOTTED)),
        Note(right - 0.5, -0.15, [t.text("floor")]),
    ]
    if looks_ahead:
        marks.append(Note(x + 0.03, y, [stage.f.letters[AHEAD]], centred=False))
    surface = replace(stage.surface, box=((left - 0.3, right), (-0.7, 1.1) if looks_ahead else (-0.35, 1.4)))
    canvas = surfaces.arrows_plot(surface, arrows, theme, stage.size, marks)
    return plot("optimizers-nesterov", t.say("caption"), canvas)


def nesterov(stage: Stage) -> Part:
    own = stage.tuned("nesterov")
    t = stage.topic("nesterov", settings=explain.settings_of(stage.f, own))
    form = t["looking"] if own.ahead else t["stored"]
    arrows = _step_in_parts(own, stage.tuned("momentum"), t)
    figure = _arrows_figure(stage, t, arrows, looks_ahead=bool(own.ahead))

    if own.ahead:
        tones = {Factors(RATE, BETA, M): _CARRIED, Partial(explain.LOSS, AHEAD): _DOWNHILL, G: _DOWNHILL}
        shown = explain.rule_block(stage.coloured(tones), own)
    else:  # only the last line has the new momentum, which is the one that is drawn
        last = stage.coloured({Factors(BETA, M): _CARRIED, G: _DOWNHILL})
        shown = explain.rule_ending_in(stage.f, last, own)
    slide = t.slide(figure, [form.passage("lead"), shown])
    told = form.passage("notes", rule=shown, figure=figure)
    return t.part(slide, told=told, remarks=flowed(explain.whose_rule(stage.f, own)))
