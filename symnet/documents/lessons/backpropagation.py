"""Lesson 15: the loss, the chain rule, the backward pass, one step."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from symnet.checking.passes import checked_step
from symnet.checking.training import loss_reached
from symnet.checking.warrant import given
from symnet.derive import backward, forward, paths
from symnet.derive.step import Step, StepRequest
from symnet.documents.blocks import Block, Figure, Part, line
from symnet.documents.explain import functions, passes, remarks
from symnet.documents.lecture import Lecture, example_input, plot
from symnet.documents.lessons import common
from symnet.documents.prose import in_words, say
from symnet.documents.subject import Subject
from symnet.figures import curves
from symnet.formats.words import phrase
from symnet.model.activations import is_linear
from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.graph import Highlight
from symnet.model.losses import LOSSES, Loss
from symnet.model.network import Network, target_of
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import Compiled
from symnet.numeric.descent import descend
from symnet.numeric.gradients import examples
from symnet.typeset.rounding import printed_numbers, significant

_WORKED_PARAMETERS = 30


def _are_scores(net: Network) -> bool:
    """Whether linear outputs stand for classes: by the target, or failing that by having names."""
    if net.sizes[-1] == 1 or not is_linear(net.activations[-1]):
        return False
    if net.class_names or net.target is None:
        return bool(net.class_names or net.output_names)
    return bool(np.isin(net.target, (0, 1)).all() and net.target.sum() == 1)


def lesson_loss(lec: Lecture, s: Subject) -> Loss:
    """The one asked for, or else the usual one for these outputs, if the network's target suits it."""
    loss = lec.loss or (LOSSES["cross_entropy"] if _are_scores(s.net) else passes.lecture_loss(s))
    try:
        if s.net.target is not None:
            examples(s.net, loss, np.zeros((1, s.net.sizes[0])), s.net.target[None, :])
    except SymnetError:
        if lec.loss:
            raise
        return LOSSES[s.speller.settings["training.squared_loss"]]
    return loss


def _target(net: Network, x: Numbers) -> Numbers:
    """The network's own, or a simple one that its output misses."""
    if own := target_of(net):
        return own
    y = Compiled(net)(x.floats[None, :])[0]
    if net.activations[-1].name in ("sigmoid", "softmax", "tanh"):
        return Numbers(1.0 * (np.arange(len(y)) == y.argmin()))
    return Numbers(np.floor(np.nan_to_num(y) + 1.5))


def _gradient_figure(lec: Lecture, s: Subject, done: Step) -> Figure:
    """With the numbers of the worked step."""
    units = [s.links[0].source, *(link.out for link in s.links)]
    found = {(Role.UNIT, q.layer): done.before.vector(q) for q in units}
    values = passes.gradients_by_parameter(done)
    caption = say("The derivative of the loss by each weight and bias, and the value of each unit.")
    return lec.diagram(s, "gradients", caption, weights="values", edge_values=values, signs=True, found=found)


def _worked(lec: Lecture, s: Subject, loss: Loss) -> list[Part]:
    x = example_input(s.net)
    if x is None or s.net.parameter_count > _WORKED_PARAMETERS:
        return []
    y = printed_numbers(_target(s.net, x), s.digits)
    rate = lec.rate or (Fraction(1, 2) if s.net.activations[-1].name == "sigmoid" else Fraction(1, 20))
    try:
        done = checked_step(s.setting, StepRequest(x, y, rate), significant(s.digits))
    except CheckFailed:
        raise
    except SymnetError:  # such as an output that rounds to 0, whose logarithm the loss needs
        return []
    parts = passes.step_parts(s, done)
    if s.net.parameter_count <= 14 and len(s.links) <= 2:
        parts.insert(3, Part("The gradients on the network", [_gradient_figure(lec, s, done)]))
    if lec.course:
        trained, losses = descend(
            s.net, x.floats[None, :], y.floats[None, :], loss, rate=float(rate), steps=1000
        )
        figure = plot(
            "loss",
            say("The loss on this one example, step by step."),
            curves.loss_plot([("", losses)], lec.theme),
        )
        parts.append(
            Part(
                "Repeat",
                [
                    line(
                        "Training repeats the step. After {} steps, {}.",
                        in_words(given(len(losses) - 1)),
                        s.equals(
                            backward.scalar_of(Role.LOSS, s.links),
                            loss_reached(losses[-1], trained, loss, x.floats, y.floats),
                        ),
                    ),
                    line(
                        "With many examples, add up or average their gradients, "
                        "over all of them or over a *mini-batch*."
                    ),
                    figure,
                ],
            )
        )
    return parts


def _cancellation(s: Subject, loss: Loss) -> list[Block]:
    one = " Here the targets sum to 1." if s.links[-1].joint else ""
    return [
        line(
            "With {} after {}, the output's slope cancels." + one,
            phrase(f"common.losses.{loss.name}"),
            loss.partner,
        ),
        s.claim(backward.cancellation(s.links, s.convention, loss)),
    ]


def backpropagation(lec: Lecture, forward_pass: Subject) -> list[Part]:
    loss = lesson_loss(lec, forward_pass)
    s = forward_pass.backward(loss)
    links, convention, last = s.links, s.convention, s.links[-1]
    total, rate = (s.symbol(backward.scalar_of(role, links)) for role in (Role.LOSS, Role.RATE))
    opening: list[Block] = [
        line(
            "The *loss* {} says how far the output {} is from the target {} on one example. We take the {}:",
            total,
            s.symbol(last.out),
            s.symbol(last.out.as_role(Role.TARGET)),
            phrase(f"common.losses.{loss.name}"),
        ),
        s.claim(backward.loss_lines(links, convention, loss)),
        *remarks.example_index(s),
        line(
            "*Gradient descent* moves each parameter against its derivative, "
            "scaled by the *learning rate* {}:",
            rate,
        ),
        s.claim(backward.updates(links, replace(convention, negative_error=False, named_steps=False))[:2]),
    ]
    mark = Highlight("paths", 1, 1, 1)
    weight = s.symbol(paths.parameter(links, mark))
    rule = paths.chain_rule(s.net, links, convention, loss, mark)
    how = (
        "Multiply the derivatives along each path from {} to the loss, and add the paths:"
        if len(rule) == 1
        else "There are many paths from {} to the loss, so we gather them unit by unit:"
    )
    marked = lec.diagram(s, "paths", say("Every path from {} to the output.", weight), highlight=mark)
    sharing = line(
        "Paths share their ends, so compute each unit's *error term* once, such as {}, "
        "and work back from the output:",
        remarks.error_term(s),
    )
    slopes = passes.slope_blocks(s, loss)

    def backward_form(form: str) -> Block:
        return s.claim(
            [
                st
                for st in backward.FORMS[form](links, convention, loss)
                if st.lhs.is_Atom and st.lhs.role not in (Role.LOSS, Role.OBJECTIVE)
            ]
        )

    entrywise = (
        say(", where {} multiplies entry by entry", remarks.entrywise_sign(s))
        if any(not k.linear and k.units > 1 for k in links[:-1])
        else ""
    )
    split = list(forward.index(links, replace(convention, split=True)))
    with_slope = [link.activation for link in links if link.activation and not link.joint]
    if slopes:
        several = len(passes.slope_lines(s, loss)[0]) > 1
        slopes.insert(0, line("with the slopes" if several else "with the slope"))
    added: list[Block] = []
    if convention.negative_error:
        added = [
            line("The error term is the negative derivative here, so steps are added:"),
            s.claim(backward.updates(links, convention)),
        ]
    parts = [
        Part(
            "The forward pass",
            [
                line("The network has {}.", common.description(forward_pass)),
                *remarks.backward_symbols(s),
                line("The backward pass needs each sum before its activation:"),
                s.claim(split),
                *remarks.index_letters(s, split),
            ],
        ),
        Part("The loss, and how to lower it", opening),
        Part(
            "The paths of one weight",
            [line("A weight changes the loss through everything it feeds."), marked],
        ),
        Part(
            "The chain rule",
            [
                line(how, weight),
                s.claim(rule),
                *slopes,
                *functions.corners(s, with_slope),
            ],
        ),
        *([Part("The output's error term", _cancellation(s, loss))] if backward.cancels(last, loss) else []),
        Part("The backward pass", [sharing, backward_form("index")]),
        Part(
            "With matrices",
            [
                line("The same for whole layers{}:", entrywise),
                backward_form("compact"),
                *added,
            ],
        ),
        *_worked(lec, s, loss),
    ]
    if lec.course:
        for sizes, name in (([2, 2, 1], "binary_cross_entropy"), ([2, 2, 3], "cross_entropy")):
            own = LOSSES[name]
            other = lec.subject(Network(sizes, ["relu", own.partner])).backward(own)
            parts.append(
                Part(
                    phrase(f"common.losses.{own.name}").capitalize(),
                    [
                        line(
                            "To tell {} classes apart, the usual loss is:", in_words(given(max(2, sizes[-1])))
                        ),
                        other.claim(backward.loss_lines(other.links, other.convention, own)),
                        *_cancellation(other, own),
                    ],
                )
            )
    return parts
