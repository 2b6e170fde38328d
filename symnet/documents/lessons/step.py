"""One step of gradient descent with numbers: one case of each kind on the slides, and all in the notes."""

from dataclasses import dataclass, replace
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np

from symnet.checking.passes import checked_step, result_in, values_in
from symnet.checking.training import loss_reached
from symnet.checking.warrant import given
from symnet.derive import backward, paths
from symnet.derive.step import Step, StepRequest
from symnet.documents.blocks import Figure, Paragraph, Part, Slide
from symnet.documents.explain import passes
from symnet.documents.explain.cases import one_case
from symnet.documents.lecture import BESIDE, Lecture, example_input, plot
from symnet.documents.lessons.worked import stated_input, unit_values
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import training
from symnet.model import colouring
from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.graph import Highlight
from symnet.model.losses import Loss
from symnet.model.network import Network, target_of
from symnet.model.nodes import Quantity, Repeated
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled, parameters
from symnet.numeric.descent import descend
from symnet.numeric.gradients import Backward
from symnet.typeset.rounding import printed_numbers, significant

_MOST_PARAMETERS = 300
_WITHOUT_DOTS = 30  # parameters
_MOST_LABELLED = 9  # weights of a layer; with more, a slide shows those of one unit
_KEPT = 0.1  # of the fall that the gradients promise; with less, the step has overshot
_MOST_ROWS = 200  # of the data, among which the example is sought
_RATES = [Fraction(1, n) for n in (2, 20, 50, 100, *(10**power for power in range(3, 13)))]


@dataclass(frozen=True)
class Example:
    request: StepRequest
    done: Step
    weight: Quantity  # the one that the slides follow
    row: int | None  # of the lecturer's data, from 0


def _made_up_target(net: Network, x: Numbers) -> Numbers:
    """A simple one that the output misses."""
    y = Compiled(net)(x.floats[None, :])[0]
    if net.activations[-1].name in ("sigmoid", "softmax", "tanh"):
        return Numbers(1.0 * (np.arange(len(y)) == y.argmin()))
    return Numbers(np.floor(np.nan_to_num(y) + 1.5))


def _chosen(lec: Lecture, s: Subject, loss: Loss, own: Numbers) -> tuple[Numbers, Numbers, int | None]:
    """The row of the data with the largest loss. Else the network's example, unless little flows back."""
    compiled, arrays = Backward.of(s.links, loss), parameters(s.net)

    def run(x: Floats, y: Floats) -> tuple[float, list[Floats]]:
        return compiled(x[None, :], y[None, :], arrays)

    def share_moved(x: Numbers) -> float:
        gradients = run(x.floats, _made_up_target(s.net, x).floats)[1]
        return sum(np.count_nonzero(np.nan_to_num(own)) for own in gradients) / s.net.parameter_count

    if lec.data is not None:
        losses = [run(x, y)[0] for x, y in zip(lec.data.x[:_MOST_ROWS], lec.data.y, strict=False)]
        row = int(np.argmax(np.nan_to_num(losses, posinf=0)))
        return Numbers(lec.data.x[row].copy()), Numbers(lec.data.y[row].copy()), row
    if target := target_of(s.net):
        return own, target, None
    if share_moved(own) < 0.5:
        others = [own.floats * scale for scale in (1, 1.5, 2, 0.5, 3, -1)]
        others.append(np.resize([1.0, 0.5, 2.0, 1.5], len(own.floats)))
        own = max((Numbers(x.round(12) + 0.0) for x in others), key=share_moved)
    return own, _made_up_target(s.net, own), None


def _falling_rate(s: Subject, loss: Loss, x: Numbers, y: Numbers) -> Fraction:
    """The usual one, or the largest smaller one at which the loss falls as its gradients promise."""
    compiled, arrays = Backward.of(s.links, loss), parameters(s.net)
    before, gradients = compiled(x.floats[None, :], y.floats[None, :], arrays)
    rates = _RATES if s.net.activations[-1].name == "sigmoid" else _RATES[1:]

    def falls(rate: Fraction) -> bool:
        moved = [own - float(rate) * gradient for own, gradient in zip(arrays, gradients, strict=True)]
        promised = float(rate) * sum(np.vdot(gradient, gradient) for gradient in gradients)
        return bool(before - compiled(x.floats[None, :], y.floats[None, :], moved)[0] > _KEPT * promised)

    return next(filter(falls, rates), rates[0])


def _followed(s: Subject, done: Step) -> Quantity:
    """The weight with the largest gradient, in the last two layers."""
    layers = [link.out.layer for link in s.links[-2:]]
    gradients = passes.gradients_by_parameter(done)
    weights = [q for q in gradients if q.role == Role.WEIGHT and q.layer in layers]
    return max(weights, key=lambda q: abs(gradients[q]))


def example_for(lec: Lecture, s: Subject, loss: Loss) -> Example | None:
    own = example_input(s.net)
    if own is None or s.net.parameter_count > _MOST_PARAMETERS:
        return None
    try:
        with np.errstate(all="ignore"):
            x, y, row = _chosen(lec, s, loss, own)
            x, y = (printed_numbers(numbers, s.digits) for numbers in (x, y))
            request = StepRequest(x, y, lec.rate or _falling_rate(s, loss, x, y))
        done = checked_step(s.setting, request, significant(s.digits))
    except CheckFailed:
        raise
    except SymnetError:  # such as an output that rounds to 0, whose logarithm the loss needs
        return None
    return Example(request, done, _followed(s, done), row)


def _loss_slide(lec: Lecture, s: Subject, t: Topic, e: Example) -> Slide:
    sheet, lines = e.done.before, list(backward.loss_lines(s.links, s.convention, e.done.loss, Repeated))
    figure = lec.diagram(s, "before", (), found=unit_values(s, sheet), room=BESIDE, weights="none")
    return t.slide(figure, "lead", [one_case(replace(s, max_units=4), lines[:1], sheet), "then"])


def _error_slide(lec: Lecture, s: Subject, t: Topic, e: Example) -> Slide:
    sheet, link = e.done.before, s.links[max(0, len(s.links) - 2)]
    scalar = list(backward.scalar(s.links, s.convention, e.done.loss))
    errors = {k.out.layer: list(values_in(sheet, backward.delta(k))) for k in s.links}
    unit = 1 + int(np.abs(np.array(errors[link.out.layer], dtype=float)).argmax())
    mark = Highlight("paths" if len(s.links) > 1 else "unit", link.out.layer, unit, None)
    look = {"highlight": mark, "only_marked": True, "room": BESIDE}
    figure = lec.diagram(s, "errors", (), "network", errors=errors, found=unit_values(s, sheet), **look)
    wanted = [*([backward.delta(s.links[-1])[1]] if len(s.links) > 1 else []), backward.delta(link)[unit]]
    cases = [one_case(replace(s, max_units=4), [paths.scalar_rule(q, scalar)], sheet) for q in wanted]
    return or_briefer(t.slide(figure, ["lead", cases[0]], *cases[1:]), t.slide(figure, ["lead", cases[-1]]))


def _update_slides(lec: Lecture, s: Subject, t: Topic, e: Example) -> list[Slide]:
    before, after, mark = e.done.before, e.done.after, Highlight("weight", e.weight.layer, *e.weight.at)
    scalar, own = list(backward.scalar(s.links, s.convention, e.done.loss)), lec.highlighted(s, mark)
    slope = e.weight.as_role(Role.WEIGHT_GRADIENT)
    marked = lec.coloured(s, colouring.chosen({slope: colouring.STEM}))
    gradient = one_case(marked, [paths.scalar_rule(slope, scalar)], before)
    update = one_case(own, backward.update(e.weight, s.links, s.convention), before, after)
    values = passes.gradients_by_parameter(e.done)
    look: dict[str, Any] = {"weights": "values", "colouring": colouring.chosen({e.weight: colouring.STEM})}
    layer = {"only_layer": e.weight.layer, "room": (215, 170), "max_units": 4, "digits": 3, **look}
    if prod(e.weight.dims) > _MOST_LABELLED:
        layer |= {"highlight": Highlight("unit", e.weight.layer, e.weight.at[0], None), "only_marked": True}
    old = lec.diagram(s, "layer-gradients", (), edge_values=values, **layer)
    new = lec.diagram(s, "layer-updated", (), edge_values={q: after.leaf(q) for q in values}, **layer)
    return [
        t["gradients"].slide(old, ["lead", gradient], "then"),
        t["update"].slide(new, ["lead", update], "then"),
    ]


def _gradients_figure(lec: Lecture, s: Subject, t: Topic, e: Example) -> Figure | None:
    if s.net.parameter_count > _WITHOUT_DOTS:
        return None
    look: dict[str, Any] = {
        "edge_values": passes.gradients_by_parameter(e.done),
        "found": unit_values(s, e.done.before),
    }
    look["max_units"] = max(s.max_units, *s.net.sizes)
    return lec.diagram(
        s, "gradients", t.say("caption"), "network", weights="values", signs=True, legend=False, **look
    )


def _repeated(lec: Lecture, s: Subject, e: Example) -> Part:
    x, y, loss = e.request.x.floats, e.request.y.floats, e.done.loss
    trained, losses = descend(s.net, x[None, :], y[None, :], loss, rate=float(e.request.rate), steps=1000)
    reached = s.equals(backward.scalar_of(Role.LOSS, s.links), loss_reached(losses[-1], trained, loss, x, y))
    t = lec.topic("backpropagation.repeat", steps=given(len(losses) - 1), reached=reached)
    figure = plot("loss", t.say("caption"), training.loss_plot([("", losses)], lec.theme))
    return t.part(t.slide(figure, "lead", "then"), figure=figure)


def worked_step(lec: Lecture, s: Subject, e: Example) -> list[Part]:
    total, target = backward.scalar_of(Role.LOSS, s.links), s.links[-1].out.as_role(Role.TARGET)
    old, new = (result_in(sheet, total) for sheet in (e.done.before, e.done.after))
    t = lec.topic(
        "backpropagation.step",
        input=stated_input(s, e.request.x),
        target=s.equals(target, given(list(values_in(e.done.before, target)))),
        rate=s.equals(backward.scalar_of(Role.RATE, s.links), given(e.request.rate)),
        old=s.cell(old),
        new=s.cell(new),
        is_rounded=bool(e.done.before.rounded or e.done.after.rounded),
    )
    change = {-1: "falls", 0: "stays", 1: "rises"}[int(np.sign(float(new.value - old.value)))]
    t = t.given(row=() if e.row is None else t.say("row", n=given(e.row + 1)), change=t.say(change))
    updates, figure = _update_slides(lec, s, t, e), _gradients_figure(lec, s, t, e)
    whole = s if s.net.parameter_count <= _WITHOUT_DOTS else replace(s, max_units=3)
    names = ("forward", "errors", "gradients", "updates", "again")
    working = {
        name: [block for block in part.blocks if not isinstance(block, Paragraph)]
        for name, part in zip(names, passes.step_parts(whole, e.done), strict=True)
    }
    slides = _loss_slide(lec, s, t, e), _error_slide(lec, s, t["errors"], e), *updates
    part = t.part(*slides, **working, numbers=whole.form("scalar", values=True), figure=figure)
    return [part, _repeated(lec, s, e)] if lec.course else [part]
