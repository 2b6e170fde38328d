"""What the page computes: the derived equations, in the order in which they are worked."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import sympy
from sympy import Expr
from sympy.core.cache import cacheit

from symnet.derive import backward, perceptron
from symnet.derive.chain import Convention, Link
from symnet.derive.differentiate import inlined, loss_term
from symnet.derive.slopes import SIGMOID, VALUE, textbook_shape
from symnet.model.activations import Activation, Z, is_joint, kind_of
from symnet.model.losses import Loss
from symnet.model.nodes import Applied, Quantity, Statement, Summation
from symnet.model.optimizers import Optimizer
from symnet.model.roles import Role
from symnet.model.tensors import Equation, axes_of, entries_in, free_indices, total
from symnet.web.choices import Choices, Variant, has_slope
from symnet.web.javascript import LARGEST, LOG_ONE_PLUS_EXP, SETTLED, function, procedure
from symnet.web.optimizers import procedures

_NOTHING = "null"


def _statement(left: Quantity, right: Expr) -> Statement:
    return Statement(left, right, tuple((index, index.size) for index in free_indices(left)))


def _result(link: Link) -> Equation:
    """A softmax takes the largest sum from each, which changes nothing and keeps the powers finite."""
    if not link.joint:
        return link.result
    shifted = {q: q - LARGEST(link.pre) for q in entries_in(link.result.right)}
    return Equation(link.result.left, link.result.right.xreplace(shifted))


def _forward(links: Sequence[Link]) -> Iterator[Statement]:
    for link in links:
        yield _statement(link.total.left, SETTLED(link.total.right))
        yield _statement(link.result.left, _result(link).right)


def _logarithm(argument: Expr) -> Expr:
    """As a sum of logarithms, each of which is finite even where an output rounds to 0 or 1."""
    opaque = {own: sympy.Dummy(positive=True) for own in argument.atoms(Summation)}
    logs = sympy.expand_log(sympy.log(sympy.together(argument.xreplace(opaque))), force=True)
    logs = logs.replace(sympy.log, _stable_log)
    return logs.xreplace({dummy: own for own, dummy in opaque.items()})


def _stable_log(argument: Expr) -> Expr:
    rest = argument - 1
    return LOG_ONE_PLUS_EXP(rest.args[0]) if isinstance(rest, sympy.exp) else sympy.log(argument)


@cacheit
def _loss(link: Link, loss: Loss) -> Statement:
    term = loss_term(link, loss)
    summed = term.right
    if link.activation and kind_of(link.activation):
        result = _result(link)
        output = Equation(result.left, result.right.replace(Applied, lambda _, z: link.activation(z)))
        summed = summed.replace(sympy.log, lambda argument: _logarithm(inlined(argument, output)))
    return Statement(backward.scalar_of(Role.LOSS, [link]), loss.factor * total(summed, *term.left.at))


def _rule(link: Link) -> Iterator[Statement]:
    """The rule for whole vectors, an entry at a time."""
    (j,) = axes_of(link.source)
    entries = {
        link.weights: link.weights[1, j],
        link.source: link.source[j],
        perceptron.RATE: backward.scalar_of(Role.RATE, [link]),
        perceptron.TARGET: link.out[1].as_role(Role.TARGET),
    }
    for line in perceptron.rule(link, Convention(dot=True)):
        yield _statement(line.lhs.xreplace(entries), line.rhs.xreplace(entries))


def _parts(link: Link) -> Statement:
    """Each term of the last layer's sum, in the array of a step, which nothing else uses."""
    (each,) = link.total.right.atoms(Summation) or [None]
    term = each.args[2] if each else link.total.right
    (weight,) = (q for q in entries_in(term) if q.role == Role.WEIGHT)
    return _statement(weight.as_role(Role.WEIGHT_STEP), term)


def _object(fields: Mapping[str, str]) -> str:
    return "{\n" + "".join(f"{name}: {code},\n" for name, code in fields.items()) + "}"


@cache
def _activation(activation: Activation) -> str:
    if is_joint(activation):
        return _NOTHING
    fields = {"value": function([Z], activation(Z))}
    if has_slope(activation):
        slope = textbook_shape(activation).xreplace({SIGMOID: Activation("sigmoid")(Z)})
        fields["slope"] = function([Z, VALUE], slope)
    return _object(fields)


def _variant(variant: Variant) -> str:
    links, loss = variant.subject.links, variant.subject.loss
    fields = {"forward": procedure(_forward(links))}
    if loss:
        lines = (line for line in variant.backward if line.lhs.role != Role.LOSS)
        fields |= {"loss": procedure([_loss(links[-1], loss)]), "backward": procedure(lines)}
    if variant.follows_rule:
        fields["rule"] = procedure(_rule(links[0]))
    return _object(fields)


def arithmetic(choices: Choices, optimizers: Sequence[Optimizer]) -> str:
    """An object of the type `Arithmetic` in templates/page/types.d.ts."""
    links = choices.start.links
    return _object(
        {
            "activations": f"[{', '.join(map(_activation, choices.activations))}]",
            "variants": f"[{', '.join(map(_variant, choices.variants))}]",
            "optimizers": _object({own.name: _object(procedures(own)) for own in optimizers}),
            "parts": procedure([_parts(links[-1])]),
        }
    )
