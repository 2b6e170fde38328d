"""The loss, and the derived backward pass from the last layer to the first."""

from collections.abc import Sequence
from dataclasses import replace

from symnet.checking.warrant import given
from symnet.derive import backward
from symnet.derive.chain import Link
from symnet.documents.blocks import Block, Part, Slide, flowed, line
from symnet.documents.explain import passes, remarks, routes
from symnet.documents.explain.cases import example_index
from symnet.documents.explain.routes import PASSED_BACK, RESULT, SOURCE, checked
from symnet.documents.lecture import Lecture, plot
from symnet.documents.lessons import basics
from symnet.documents.lessons.backpropagation import lesson_loss
from symnet.documents.lessons.tour.repeats import Spare, shown_links
from symnet.documents.prose import quoted, say
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import training
from symnet.figures.route import BYPASS
from symnet.model.errors import SymnetError
from symnet.model.in_numpy import in_numpy
from symnet.model.losses import LOSSES, OUTPUT, TARGET, Loss
from symnet.model.nodes import Quantity, Statement
from symnet.model.roles import GRADIENT_OF, Role, is_gradient_of_a_parameter

_MOST_LINES = 3  # on a slide
_IDLE = ("flatten", "dropout")  # they change no error term
_REACH = {"sigmoid": (0, 1), "softmax": (0, 1), "tanh": (-1, 1)}  # of an output


def _first_entry(whole: Quantity) -> Quantity:
    return whole.entry(*[1] * len(whole.dims))


def usual_loss(lec: Lecture, s: Subject) -> Loss:
    """Such networks mostly tell classes apart. So it is a cross-entropy, if outputs and targets allow."""
    last, has_targets = s.links[-1], lec.data is not None or s.net.target is not None
    if lec.loss or last.layer.skip_after is not None or len(last.out.dims) > 1:
        return lec.loss or LOSSES[s.speller.settings["training.squared_loss"]]
    name = "binary_cross_entropy" if last.layer.activation.name == "sigmoid" else None
    if last.linear and last.units > 1 and not has_targets:
        name = "cross_entropy"
    try:
        return lesson_loss(replace(lec, loss=LOSSES[name] if name else None), s)
    except SymnetError:
        return lesson_loss(lec, s)


def _loss(lec: Lecture, s: Subject, loss: Loss) -> Part:
    output, total = _first_entry(s.links[-1].out), backward.scalar_of(Role.LOSS, s.links)
    index = example_index(s)
    t = lec.topic(
        "backpropagation.loss",
        loss=s.symbol(total),
        output=s.symbol(output),
        target=s.symbol(output.as_role(Role.TARGET)),
        name=say(f"backpropagation.names.{loss.name}"),
        meaning=say(f"backpropagation.losses.{loss.name}"),
        letter=index or (),
        follows_rule=False,
    )
    t = t.given(index=t.say("index") if index else ())
    share = in_numpy(OUTPUT, loss.factor * loss.term.subs(TARGET, 1))
    reach = (0.02, 1) if loss.partner else _REACH.get(s.net.activations[-1].name, (-1, 3))
    canvas = training.loss_shape_plot(share, reach, 1, (s.math(output), s.math(total)), lec.theme)
    figure = plot(lec.fresh("loss-shape"), t.say("caption"), canvas)
    formula = checked(s, list(backward.loss_lines(s.links, s.convention, loss)))
    symbols = remarks.backward_symbols(s)
    if s.forward and s.forward.convention.vectors != s.convention.vectors:
        symbols = flowed([line("backward.vectors"), *symbols])
    slide = or_briefer(
        t.slide(figure, ["lead", formula], ["remark", symbols] if index else symbols),
        t.slide(figure, ["lead", formula]),
    )
    return t.part(slide, symbols=symbols, formula=formula, figure=figure)


def _slide(
    lec: Lecture, s: Subject, t: Topic, tones: dict[int, int], lines: Sequence[Statement], said: list[Block]
) -> Slide:
    """With as many of the last lines as there is room for."""
    own = routes.tinted(lec, s, PASSED_BACK, tones)
    displays = [checked(own, [each]) for each in lines]
    upright = routes.fits_beside(lec, displays)
    boxes = {k: tone for k, tone in tones.items() if tone != BYPASS}
    figure = routes.route_figure(lec, [routes.map_of(s, boxes, upright)], (), upright, back=True)
    versions = [t.slide(picture, ["lead", displays[0]], *displays[1:], said) for picture in (figure, None)]
    for kept in range(len(displays) - 1, 0, -1):
        first, *others = displays[-kept:]
        versions.append(t.slide(None, ["lead", first], *others, said))
    return or_briefer(*versions, t.slide(figure, lec.topic("backward.layer").passage("too_long")))


def _start(lec: Lecture, s: Subject, loss: Loss, lines: list[Statement]) -> Part:
    last = s.links[-1]
    t = lec.topic(
        "backward.start",
        error=s.symbol(lines[-1].lhs),
        is_negative=s.convention.negative_error,
        cancels=backward.cancels(last, loss),
        in_use=any(link.layer.kind.differs_in_training() for link in s.links),
    )
    said, slopes = routes.index_remarks(lec, s, lines), passes.slope_blocks(s, loss)
    slide = _slide(lec, s, t, {last.out.layer: SOURCE}, lines, said)
    slopes = t.passage("slopes", slopes=slopes[0]) if slopes else []
    return t.part(slide, lines=checked(s, lines), said=flowed(said), slopes=slopes)


def _descent(lec: Lecture, s: Subject) -> Part:
    weight = _first_entry(next(link for link in s.links if link.parameters).parameters[0])
    gradient, total = weight.as_role(GRADIENT_OF[weight.role]), backward.scalar_of(Role.LOSS, s.links)
    t = lec.topic(
        "backpropagation.descent",
        weight=s.symbol(weight),
        gradient=s.symbol(gradient),
        rate=s.symbol(backward.scalar_of(Role.RATE, s.links)),
    )
    sketch = training.descent_plot(
        lambda w: 0.2 + (w - 1) ** 2, 2, 2, 1.4, (s.math(weight), s.math(total)), lec.theme
    )
    figure = plot("descent", t.say("caption"), sketch)
    plain = replace(s.convention, negative_error=False, named_steps=False)
    rule = checked(s, backward.update(weight, s.links, plain))
    return t.part(t.slide(figure, "lead", ["then", rule]), rule=rule, figure=figure)


def _stages(link: Link, lines: list[Statement]) -> dict[str, list[Statement]]:
    """A long layer has a slide each for its inner values, its parameters, and what it hands back."""
    if len(lines) <= _MOST_LINES or not link.steps:
        return {"": lines}
    own = [each for each in lines if is_gradient_of_a_parameter(each.lhs.role)]
    others = [each for each in lines if each not in own]
    inner = [each for each in others if each.lhs.role not in PASSED_BACK]
    if len(others) <= _MOST_LINES:
        inner = []
    stages = {"inner": inner[:_MOST_LINES], "further": inner[_MOST_LINES:], "parameters": own}
    stages["handed"] = [each for each in others if each not in inner]
    return {name: found for name, found in stages.items() if found}


def _layer(lec: Lecture, s: Subject, link: Link, lines: list[Statement], is_new: bool) -> Part:
    k = link.out.layer
    t = lec.topic(
        "backward.layer", n=given(k), kind=quoted(routes.kind_name(link)), row=routes.row_name(s, link)
    )
    words = replace(t, key=f"backward.kinds.{routes.kind_key(link)}")
    joining = [own.out.layer for own in s.links if k - 1 in routes.origins(own)]
    is_handed = lines[-1].lhs.role in PASSED_BACK
    said = routes.index_remarks(lec, s, lines)
    if joining and is_handed:
        said = [*t.passage("skip", later=given(joining[0])), *said]
    tones = {k: SOURCE, k - 1: RESULT, **{later: BYPASS for later in joining if later != k}}
    stages, slides = _stages(link, lines), []
    main = "handed" if "handed" in stages else next(iter(stages))
    for n, (name, own) in enumerate(stages.items(), 1):
        topic, spare = words, Spare.REPEAT if link.layer.kind.name in _IDLE else Spare.NEW_IDEA
        if name != main:
            topic, spare = t[name], Spare.DETAIL
        elif not name and not is_handed:
            topic = t["last"]
        elif not is_new:
            topic, spare = t["again"], Spare.DETAIL
        slide = _slide(lec, s, topic, tones, own, flowed(said) if n == len(stages) else [])
        slides.append(replace(slide, spare=spare if is_new else Spare.BACKWARD_REPEAT))
    opening = words.passage("text") if is_new else []
    closing = [] if is_handed else t["last"].passage("lead")
    return t.part(
        *slides, text=opening or t.passage("alike"), lines=checked(s, lines), said=flowed([*said, *closing])
    )


def backward_pass(lec: Lecture, forward_pass: Subject) -> list[Part]:
    loss = lesson_loss(lec, forward_pass)
    s = forward_pass.backward(loss)
    groups = routes.lines_by_layer(s)
    parts = [*basics.activation(lec, s, s.net.activations[-1]), _loss(lec, s, loss), _descent(lec, s)]
    parts.append(_start(lec, s, loss, groups[len(s.links) + 1]))
    for link in reversed(shown_links(s)):
        if lines := groups.get(link.out.layer):
            parts.append(_layer(lec, s, link, lines, lec.is_new(("backward", link.layer.kind.name))))
    return parts
