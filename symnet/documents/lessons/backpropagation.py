"""Lesson 15: the loss, the chain rule, the backward pass, one step."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from symnet.derive import backward, forward, paths
from symnet.derive.exact import exact_pass
from symnet.documents.blocks import Block, Figure, Part, aside, line
from symnet.documents.explain import passes
from symnet.documents.lecture import Lecture, example_input, plot
from symnet.documents.lessons import common
from symnet.documents.subject import Subject, fitted
from symnet.figures import curves
from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.graph import Highlight
from symnet.model.losses import LOSSES, Loss
from symnet.model.network import Network, target_of
from symnet.model.nodes import Minus, Partial
from symnet.model.numbers import Numbers
from symnet.numeric.compile import Compiled
from symnet.numeric.descent import descend
from symnet.typeset import tree
from symnet.typeset.prose import say

_WORKED_PARAMETERS = 30


def _target(net: Network, x: Numbers) -> Numbers:
    """The network's own, or a simple one that its output misses."""
    if own := target_of(net):
        return own
    y = Compiled(net)(x.floats[None, :])[0]
    if net.activations[-1].name in ("sigmoid", "softmax", "tanh"):
        return Numbers(1.0 * (np.arange(len(y)) == y.argmin()))
    return Numbers(np.floor(np.nan_to_num(y) + 1.5))


def _gradient_figure(lec: Lecture, s: Subject, loss: Loss, x: Numbers, y: Numbers) -> Figure:
    values = passes.gradients_by_parameter(
        passes.checked_step(s, loss, x, y, Fraction(1), None, False, only_gradients=True)
    )
    caption = say("The derivative of the loss by each weight and bias, and the value of each unit.")
    return lec.diagram(
        s, "gradients", caption, weights="values", edge_values=values, signs=True, found=exact_pass(s.net, x)
    )


def _worked(lec: Lecture, s: Subject, loss: Loss) -> list[Part]:
    x = example_input(s.net)
    if x is None or s.net.parameter_count > _WORKED_PARAMETERS:
        return []
    y, rate = (
        _target(s.net, x),
        Fraction(1, 2) if s.net.activations[-1].name == "sigmoid" else Fraction(1, 20),
    )
    try:
        done = passes.checked_step(s, loss, x, y, rate, passes.significant(s.digits), fixed_biases=False)
    except CheckFailed:
        raise
    except SymnetError:  # such as an output that rounds to 0, whose logarithm the loss needs
        return []
    parts = passes.step_parts(s, done)
    if s.net.parameter_count <= 14 and len(s.links) <= 2:
        parts.insert(3, Part("The gradients on the network", [_gradient_figure(lec, s, loss, x, y)]))
    if lec.course:
        _, losses = descend(s.net, x.floats[None, :], y.floats[None, :], loss, rate=float(rate), steps=1000)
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
                        len(losses) - 1,
                        s.is_(backward.scalar_of("loss", s.links), losses[-1], exact=False),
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
    one = " Here the targets sum to 1." * s.links[-1].joint
    return [
        line("With {} after {}, the output's slope cancels." + one, loss.words, loss.partner),
        s.show(backward.cancellation(s.links, s.training, loss)),
    ]


def backpropagation(lec: Lecture, s: Subject) -> list[Part]:
    loss = passes.lecture_loss(s)
    links, c, last = s.links, s.training, s.links[-1]
    total, rate = (s.math(backward.scalar_of(role, links)) for role in ("loss", "rate"))
    opening: list[Block] = [
        line(
            "The *loss* {} says how far the output {} is from the target {} on one example. We take the {}:",
            total,
            s.math(last.out),
            s.math(last.out.as_role("target")),
            loss.words.replace("half the squared error", "squared error, halved"),
        ),
        s.show(backward.loss_lines(links, c, loss)),
        *(
            aside("The index {} counts the examples.", index)
            for index in [getattr(total, "sub", None)]
            if isinstance(index, tree.Letter)
        ),
        line(
            "*Gradient descent* moves each parameter against its derivative, "
            "scaled by the *learning rate* {}:",
            rate,
        ),
        s.show(backward.updates(links, replace(c, negative_error=False))[:2]),
    ]
    mark = Highlight("paths", 1, 1, 1)
    weight = s.math(paths.parameter(links, mark))
    rule = passes.chain_rule_statements(s, loss, mark)
    how = (
        "Multiply the derivatives along each path from {} to the loss, and add the paths:"
        if len(rule) == 1
        else "There are many paths from {} to the loss, so we gather them unit by unit:"
    )
    marked = lec.diagram(s, "paths", say("Every path from {} to the output.", weight), highlight=mark)
    error, by_pre = (
        backward.delta(links[0]).entry(1),
        Partial(backward.scalar_of("objective" if c.objective else "loss", links), links[0].pre.entry(1)),
    )
    named = (
        s.math(error)
        if s.math(error) == s.math(by_pre)
        else tree.row(s.math(error), tree.EQUALS, s.math(Minus(by_pre) if c.negative_error else by_pre))
    )
    sharing = line(
        "Paths share their ends, so compute each unit's *error term* once, such as {}, "
        "and work back from the output:",
        named,
    )
    slopes = passes.slope_lines(s, loss)

    def backward_form(form: str) -> Block:
        return s.show(
            [
                st
                for st in backward.FORMS[form](links, c, loss)
                if st.lhs.is_Atom and st.lhs.role not in ("loss", "objective")
            ]
        )

    entrywise = (
        say(", where {} multiplies entry by entry", tree.Sign("⊙"))
        if any(not k.linear and k.units > 1 for k in links[:-1])
        else ""
    )
    split = s.show(forward.index(links, replace(c, split=True)))
    with_slopes: list[Block] = (
        [line("with the slope{}", "s" * (len(slopes) > 1)), fitted(slopes)] if slopes else []
    )
    added: list[Block] = [
        line("The error term is the negative derivative here, so steps are added:"),
        s.show(backward.updates(links, c)),
    ]
    parts = [
        Part(
            "The forward pass",
            [
                line(
                    "The network has {}. {}The backward pass needs each sum before its activation:",
                    common.description(s),
                    common.letter(s),
                ),
                split,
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
                s.show(rule),
                *with_slopes,
            ],
        ),
        *([Part("The output's error term", _cancellation(s, loss))] if backward.cancels(last, loss) else []),
        Part("The backward pass", [sharing, backward_form("index")]),
        Part(
            "With matrices",
            [
                line("The same for whole layers{}:", entrywise),
                backward_form("compact"),
                *added * c.negative_error,
            ],
        ),
        *_worked(lec, s, loss),
    ]
    if lec.course:
        for sizes, name in (([2, 2, 1], "binary_cross_entropy"), ([2, 2, 3], "cross_entropy")):
            own = LOSSES[name]
            other = lec.subject(Network(sizes, ["relu", own.partner]))
            parts.append(
                Part(
                    own.words.capitalize(),
                    [
                        line("To tell {} classes apart, the usual loss is:", max(2, sizes[-1])),
                        other.show(backward.loss_lines(other.links, other.training, own)),
                        *_cancellation(other, own),
                    ],
                )
            )
    return parts
