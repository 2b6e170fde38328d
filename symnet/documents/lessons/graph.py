"""The chain rule on the computational graph of a single unit, with numbers that need no calculator."""

import numpy as np

from symnet.checking.computation import checked_flow
from symnet.derive.computation import Operation, graph_of
from symnet.documents.blocks import Part
from symnet.documents.lecture import Lecture, drawn
from symnet.figures.circuit import Circuit, circuit_scene, in_steps, values_alone
from symnet.model.losses import Loss
from symnet.model.network import Network
from symnet.model.nodes import Factors, Partial, Statement
from symnet.model.numbers import Numbers
from symnet.model.roles import Role

_INPUT, _TARGET = [3.0, 4.0], [1.0]
_WEIGHTS, _BIAS = [2, -1], -2  # the sum is 0, where the sigmoid and its slope are exact
_TURNS_TO_THE_SUM = 3  # going back: the loss, the output, the sum


def computational_graph(lec: Lecture, loss: Loss) -> Part:
    s = lec.subject(Network([2, 1], ["sigmoid"], [[_WEIGHTS]], [[_BIAS]])).backward(loss)
    graph = graph_of(s.links, s.convention, scalar=True)
    flow = checked_flow(graph, s.setting, Numbers(np.array(_INPUT)), Numbers(np.array(_TARGET)))
    (total,) = (value for value in graph.values if value.operation == Operation.SUM)
    weight, source, bias, output = (
        next(value for value in graph.values if value.name == q)
        for q in (
            s.links[0].weights[1, 1],
            s.links[0].source[1],
            total.name.as_role(Role.BIAS),
            s.links[0].out[1],
        )
    )
    t = lec.topic(
        "backpropagation.graph",
        loss=s.symbol(graph.loss.name),
        sum=s.symbol(total.name),
        output=s.symbol(output.name),
        weight=s.symbol(weight.name),
        input=s.symbol(source.name),
        weight_value=s.equals(weight.name, flow.value(weight)),
        input_value=s.equals(source.name, flow.value(source)),
        at_output=s.cell(flow.gradient(output)),
        slope=s.cell(flow.slope(output)),
        at_sum=s.cell(flow.gradient(total)),
        at_weight=s.cell(flow.gradient(weight)),
        at_input=s.cell(flow.gradient(source)),
    )
    by_weight, by_source, by_bias, by_sum = (
        Partial(graph.loss.name, value.name) for value in (weight, source, bias, total)
    )
    swapped = [
        Statement(by_weight, Factors(source.name, by_sum)),
        Statement(by_source, Factors(weight.name, by_sum)),
    ]
    scene = circuit_scene(Circuit(graph, s.speller, loss, lec.theme, flow, digits=3))
    values = drawn("graph-values", (), values_alone(scene))
    gradients = drawn("graph-gradients", (), in_steps(scene, forward=False, known=_TURNS_TO_THE_SUM))
    return t.part(
        t.slide(values, "lead"),
        t["back"].slide(gradients, "lead", "copies", "swaps"),
        unit=s.claim(graph.equations),
        figure=drawn("graph", t.say("caption"), scene),
        copied=s.claim([Statement(by_bias, by_sum)]),
        swapped=s.claim(swapped),
    )
