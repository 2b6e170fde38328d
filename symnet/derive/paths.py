"""One weight's chain rule: a sum over its paths in the networkx graph."""

from collections.abc import Sequence
from itertools import islice, pairwise

import sympy
from sympy import Expr

from symnet.derive import backward, differentiate
from symnet.derive.arranging import flat_products, in_order
from symnet.derive.chain import Convention, Link
from symnet.derive.writing import with_index
from symnet.model.graph import Highlight, Unit, subgraph
from symnet.model.losses import Loss
from symnet.model.network import Network
from symnet.model.nodes import Factors, Minus, Partial, Quantity, Statement, Terms
from symnet.model.roles import GRADIENT_OF, Role

MAX_PATHS = 9  # with more, or with longer ones, they are grouped by error terms
MAX_PATH_LAYERS = 4


def parameter(links: list[Link], mark: Highlight) -> Quantity:
    link = links[mark.layer - 1]
    return (
        link.weights.entry(mark.unit, mark.source)
        if mark.source or link.bias is None
        else link.bias.entry(mark.unit)
    )


def paths(net: Network, links: list[Link], mark: Highlight) -> list[list[Unit]] | None:
    """From the weight's unit to each output; None if they are too many to write out."""
    import networkx

    later = links[mark.layer - 1 :]
    if (
        len(later) > MAX_PATH_LAYERS
        or any(k.joint for k in later[:-1])
        or any(k.units > MAX_PATHS for k in later[1:])
    ):
        return None
    units: list[Sequence[int]] = [*([] for _ in range(mark.layer)), [mark.unit]]
    units += [range(1, n + 1) for n in net.sizes[mark.layer + 1 :]]
    outputs = {(len(links), i) for i in units[-1]}
    found = list(
        islice(
            networkx.all_simple_paths(subgraph(net, units), (mark.layer, mark.unit), outputs), MAX_PATHS + 1
        )
    )
    return found if len(found) <= MAX_PATHS else None


def only_path(links: list[Link], convention: Convention, loss: Loss) -> list[Statement]:
    """Each local derivative on the way to the loss, from the earliest weight that has one short path."""
    first = len(links)
    while first > max(1, len(links) - 1) and links[first - 1].units == 1 and not links[first - 2].joint:
        first -= 1
    objective = backward.scalar_of(Role.OBJECTIVE if convention.objective else Role.LOSS, links)
    before, slope = links[first - 1].weights[1, 1], links[first - 1].source[1]
    steps: list[Statement] = []
    for link in links[first - 1 :]:
        if steps:
            slope = link.weights[1, 1]
        total = (link.out if link.linear else link.pre)[1]
        steps.append(Statement(Partial(total, before), slope))
        if link.joint:
            return [*steps, Statement(Partial(objective, total), Partial(objective, total))]
        if not link.linear:
            steps.append(Statement(Partial(link.out[1], total), total.as_role(Role.SLOPE)))
        before = link.out[1]
    by_output = differentiate.inlined(
        differentiate.derivative_of(before), differentiate.loss_share(links[-1], loss)
    )
    return [
        *steps,
        Statement(Partial(objective, before), flat_products(in_order(sympy.factor(by_output), convention))),
    ]


def along(steps: list[Statement]) -> Statement:
    """The chain rule for `only_path`, from the loss back."""
    weight = steps[0].lhs.args[1]
    derivatives, values = (
        Factors(*side) for side in zip(*((s.lhs, s.rhs) for s in steps[::-1]), strict=True)
    )
    return Statement(weight.as_role(Role.WEIGHT_GRADIENT), values, via=(derivatives,))


def scalar_rule(lhs: Quantity, statements: list[Statement]) -> Statement:
    """The line of the scalar form that gives `lhs`."""
    s = next(s for s in statements if (s.lhs.role, s.lhs.layer) == (lhs.role, lhs.layer))
    rhs = s.rhs
    for index, value in zip(s.ranges, lhs.at, strict=True):
        rhs = with_index(rhs, index, value)
    return Statement(lhs, rhs)


def chain_rule(
    net: Network, links: list[Link], convention: Convention, loss: Loss, mark: Highlight
) -> list[Statement]:
    """One statement that goes from derivatives to their values; or, grouped, one for each error term."""
    q, own, last = parameter(links, mark), links[mark.layer - 1], links[-1]
    gradient, found = q.as_role(GRADIENT_OF[q.role]), paths(net, links, mark)
    scalar = list(backward.scalar(links, convention, loss))
    if found is None:
        later = [
            s
            for s in scalar
            if s.lhs.role in (Role.ERROR, Role.UNIT_GRADIENT)
            and s.lhs.layer > mark.layer - (s.lhs.role == Role.UNIT_GRADIENT)
        ]
        lines = [scalar_rule(gradient, scalar), scalar_rule(backward.delta(own).entry(mark.unit), scalar)]
        return lines + later[::-1]
    objective = backward.scalar_of(Role.OBJECTIVE if convention.objective else Role.LOSS, links)
    derivatives, values = [], []
    for path in found:
        end = path[-1][1]
        whole = last.joint or backward.cancels(last, loss)  # the output's error term stays in one piece
        error = (
            scalar_rule(backward.delta(last).entry(end), scalar).rhs
            if not last.joint or backward.cancels(last, loss)
            else backward.delta(last).entry(end)
        )
        chain: list[Expr] = [
            objective,
            *([] if whole or last.linear else [last.out.entry(end)]),
            (last.out if last.linear else last.pre).entry(end),
        ]
        factors = list(error.args if isinstance(error, Factors) else [error])
        if convention.slope_first and not whole and not last.linear:
            factors.sort(key=lambda f: isinstance(f, Quantity) and f.role == Role.SLOPE)
        for (_, m), (k, i) in pairwise(reversed(path)):
            link = links[k - 1]
            chain.append(link.out[i])
            factors.append(links[k].weights[m, i])
            if not link.linear:
                chain.append(link.pre[i])
                factors.append(link.pre.as_role(Role.SLOPE)[i])
        factors += [own.source.entry(mark.source)] if q.role == Role.WEIGHT else []
        derivatives.append(Factors(*(Partial(a, b) for a, b in pairwise([*chain, q]))))
        product = Factors(*factors) if len(factors) > 1 else factors[0]
        values.append(Minus(product) if convention.negative_error else product)
    return [Statement(gradient, Terms(*values), via=(Terms(*derivatives),))]
