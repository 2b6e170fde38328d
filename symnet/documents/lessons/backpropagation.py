"""Lesson 15: the loss, the chain rule, and the backward pass."""

from dataclasses import replace

import numpy as np

from symnet.derive import backward, forward, paths
from symnet.documents.blocks import Figure, Part
from symnet.documents.explain import functions, passes, remarks
from symnet.documents.explain.cases import example_index
from symnet.documents.lecture import BESIDE, Lecture, drawn, plot
from symnet.documents.lessons import basics, forms, step
from symnet.documents.lessons.activations import softmax_slope
from symnet.documents.prose import say
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import training
from symnet.figures.diagram import draw_path
from symnet.model import colouring
from symnet.model.activations import is_linear
from symnet.model.errors import SymnetError
from symnet.model.graph import Highlight
from symnet.model.in_numpy import in_numpy
from symnet.model.losses import LOSSES, OUTPUT, TARGET, Loss
from symnet.model.network import Network
from symnet.model.nodes import Statement
from symnet.model.roles import Role
from symnet.numeric.gradients import examples

_ERROR_TERMS = (Role.ERROR, Role.UNIT_GRADIENT)
_REACH = {"sigmoid": (0, 1), "softmax": (0, 1), "tanh": (-1, 1)}  # of an output
_GRADIENTS = (Role.WEIGHT_GRADIENT, Role.BIAS_GRADIENT)


def _are_scores(net: Network) -> bool:
    """Whether linear outputs stand for classes: by the target, or failing that by having names."""
    if net.sizes[-1] == 1 or not is_linear(net.activations[-1]):
        return False
    if net.class_names or net.target is None:
        return bool(net.class_names or net.output_names)
    return bool(np.isin(net.target, (0, 1)).all() and net.target.sum() == 1)


def lesson_loss(lec: Lecture, s: Subject) -> Loss:
    """The one asked for, or else the usual one for these outputs, if the targets suit it."""
    loss = lec.loss or (LOSSES["cross_entropy"] if _are_scores(s.net) else passes.lecture_loss(s))
    try:
        if lec.data is not None:
            examples(s.net, loss, lec.data.x, lec.data.y)
        elif s.net.target is not None:
            examples(s.net, loss, np.zeros((1, s.net.sizes[0])), s.net.target[None, :])
    except SymnetError:
        if lec.loss:
            raise
        return LOSSES[s.speller.settings["training.squared_loss"]]
    return loss


def _loss_plot(lec: Lecture, s: Subject, t: Topic, loss: Loss) -> Figure:
    share = in_numpy(OUTPUT, loss.factor * loss.term.subs(TARGET, 1))
    labels = s.math(s.links[-1].out[1]), s.math(backward.scalar_of(Role.LOSS, s.links))
    reach = (0.02, 1) if loss.partner else _REACH.get(s.net.activations[-1].name, (-1, 3))
    canvas = training.loss_shape_plot(share, reach, 1, labels, lec.theme)
    return plot(lec.fresh("loss-shape"), t.say("caption"), canvas)


def _loss(lec: Lecture, s: Subject, loss: Loss, key: str = "backpropagation.loss") -> Part:
    output = s.links[-1].out[1]
    t = lec.topic(
        key,
        loss=s.symbol(backward.scalar_of(Role.LOSS, s.links)),
        output=s.symbol(output),
        target=s.symbol(output.as_role(Role.TARGET)),
        name=say(f"backpropagation.names.{loss.name}"),
        meaning=say(f"backpropagation.losses.{loss.name}"),
    )
    index = example_index(s) if lec.is_new("example index") else None
    t = t.given(letter=index or (), follows_rule="rule" in lec.taught)
    t = t.given(index=t.say("index") if index else ())
    formula, figure = s.claim(backward.loss_lines(s.links, s.convention, loss)), _loss_plot(lec, s, t, loss)
    symbols = remarks.backward_symbols(s) if lec.is_new("backward symbols") else []
    slide = or_briefer(
        t.slide(figure, ["lead", formula], ["remark", symbols] if index else symbols),
        t.slide(figure, ["lead", formula]),
    )
    return t.part(slide, symbols=symbols, formula=formula, figure=figure)


def _descent(lec: Lecture, s: Subject) -> Part:
    weight = s.links[0].weights[1, 1]
    t = lec.topic(
        "backpropagation.descent",
        weight=s.symbol(weight),
        gradient=s.symbol(weight.as_role(Role.WEIGHT_GRADIENT)),
        rate=s.symbol(backward.scalar_of(Role.RATE, s.links)),
    )
    labels = s.math(weight), s.math(backward.scalar_of(Role.LOSS, s.links))
    sketch = training.descent_plot(lambda w: 0.2 + (w - 1) ** 2, 2, 2, 1.4, labels, lec.theme)
    figure = plot("descent", t.say("caption"), sketch)
    plain = replace(s.convention, negative_error=False, named_steps=False)
    rule = s.claim(backward.update(weight, s.links, plain))
    return t.part(t.slide(figure, "lead", ["then", rule]), rule=rule, figure=figure)


def _one_path(lec: Lecture, s: Subject, loss: Loss) -> Part:
    steps = paths.only_path(s.links, s.convention, loss)
    s.check(steps)
    weight = steps[0].lhs.args[1]
    tones = colouring.chosen({side: tone for tone, own in enumerate(steps) for side in (own.lhs, own.rhs)})
    has_relu = any(link.activation and link.activation.name == "relu" for link in s.links[weight.layer - 1 :])
    t = lec.topic("backpropagation.path", weight=s.symbol(weight), has_relu=has_relu)
    nodes = [s.math(weight), *(s.math(own.lhs.args[0]) for own in steps)]
    figure = drawn("path", t.say("caption"), draw_path(nodes, [s.math(own.rhs) for own in steps], lec.theme))
    product = lec.coloured(s, tones).claim([paths.along(steps)])
    sums = list(forward.index(s.links, replace(s.convention, split=True)))
    curved = [link.activation for link in s.links if link.activation and not link.joint]
    slopes = passes.slope_blocks(s, loss)
    if slopes:
        slopes = t.passage("slopes", slopes=slopes[0], corners=functions.corners(s, curved))
    return t.part(t.slide(figure, product), sums=s.claim(sums), figure=figure, product=product, slopes=slopes)


def _graph(lec: Lecture, s: Subject) -> Part:
    from symnet.documents.lessons.graph import computational_graph  # a build starts faster without it

    return computational_graph(lec, LOSSES[s.speller.settings["training.squared_loss"]])


def _all_paths(lec: Lecture, s: Subject, loss: Loss) -> Part:
    mark = Highlight("paths", 1, 1, 1)
    tones, branches = colouring.by_path(s.net, mark), max(s.net.sizes[2:], default=1) > 1
    own, rule = lec.coloured(s, tones), paths.chain_rule(s.net, s.links, s.convention, loss, mark)
    t = lec.topic(
        "backpropagation.paths" if branches else "backpropagation.unbranched",
        weight=s.symbol(paths.parameter(s.links, mark)),
        error=remarks.error_term(s),
        is_negative=s.convention.negative_error,
    )
    look = {"highlight": mark, "colouring": tones, "only_marked": True, "biases": False, "room": BESIDE}
    figure = lec.diagram(s, "paths", t.say("caption"), "network", weights="symbols", **look)
    scalar, first = list(backward.scalar(s.links, s.convention, loss)), s.links[0]
    wanted = first.weights[1, 1].as_role(Role.WEIGHT_GRADIENT), backward.delta(first)[1]
    gathered = replace(own, max_units=4).claim([paths.scalar_rule(q, scalar) for q in wanted])
    written = t.passage("written", rule=own.claim(rule)) if len(rule) == 1 and len(s.links) > 1 else []
    return t.part(t.slide(figure, "lead", gathered), figure=figure, written=written, gathered=gathered)


def _cancellation(lec: Lecture, s: Subject, loss: Loss) -> Part:
    t = lec.topic(
        "backpropagation.cancellation", name=say(f"common.losses.{loss.name}"), is_joint=s.links[-1].joint
    )
    slope = []
    if s.links[-1].joint:
        slope = t.passage("softmax", slope=softmax_slope(lec, s))
    (statement,) = backward.cancellation(s.links, s.convention, loss)
    working = s.claim([statement])
    slide = or_briefer(
        t.slide(None, working), t.slide(None, s.claim([replace(statement, via=statement.via[:1])]))
    )
    return t.part(slide, slope=slope, working=working)


def _pass_lines(s: Subject, form: str, loss: Loss, roles: tuple[Role, ...]) -> list[Statement]:
    statements = backward.FORMS[form](s.links, s.convention, loss)
    return [own for own in statements if own.lhs.is_Atom and own.lhs.role in roles]


def _backward_pass(lec: Lecture, s: Subject, loss: Loss) -> Part:
    t, own = lec.topic("backpropagation.pass"), basics.layer_colours(lec, s)
    reveal = "backward" if 1 < len(s.links) <= 4 else None
    look = {"colouring": colouring.by_layer(s.net), "reveal": reveal, "biases": False, "room": BESIDE}
    figure = lec.diagram(s, "backward", (), "network", **look)
    errors = own.by_layer(_pass_lines(s, "index", loss, _ERROR_TERMS))
    back = or_briefer(t.slide(figure, *errors), t.slide(replace(figure, steps=1), *errors[:2]))
    layers = own.by_layer(_pass_lines(s, "compact", loss, (*_ERROR_TERMS, Role.WEIGHT_GRADIENT)))
    first = own.by_layer(_pass_lines(s, "compact", loss, (*_ERROR_TERMS, *_GRADIENTS)))[-1]
    short, blocks = t["matrices"], basics.small_diagram(lec, s, "blocks")
    in_matrices = or_briefer(short.slide(blocks, *layers, spare=1), short.slide(blocks, ["lead", first]))
    indexed, compact = (
        _pass_lines(s, form, loss, (*_ERROR_TERMS, *_GRADIENTS)) for form in ("index", "compact")
    )
    added = []
    if s.convention.negative_error:
        added = t.passage("added", updates=s.claim(backward.updates(s.links, s.convention)))
    return t.part(
        back,
        in_matrices,
        indexed=s.claim(indexed),
        letters=remarks.index_letters(s, indexed),
        compact=s.claim(compact),
        added=added,
    )


def _for_classes(lec: Lecture) -> list[Part]:
    parts = []
    for outputs, name in ((1, "binary_cross_entropy"), (3, "cross_entropy")):
        loss = LOSSES[name]
        s = lec.subject(Network([2, 2, outputs], ["sigmoid", loss.partner]))
        parts += basics.activation(lec, s, s.net.activations[-1])
        s = s.backward(loss)
        parts += [_loss(lec, s, loss, f"backpropagation.{name}"), _cancellation(lec, s, loss)]
    return parts


def backpropagation(lec: Lecture, forward_pass: Subject) -> list[Part]:
    loss = lesson_loss(lec, forward_pass)
    s = forward_pass.backward(loss)
    example = step.example_for(lec, s, loss)
    parts = [
        *forms.network(lec, forward_pass),
        *basics.activation(lec, s, s.net.activations[-1]),
        _loss(lec, s, loss),
        _descent(lec, s),
        _one_path(lec, s, loss),
        *([_graph(lec, s)] if lec.course else []),
        _all_paths(lec, s, loss),
        *([_cancellation(lec, s, loss)] if backward.cancels(s.links[-1], loss) else []),
        _backward_pass(lec, s, loss),
        *(step.worked_step(lec, s, example) if example else []),
    ]
    return [*parts, *_for_classes(lec)] if lec.course else parts
