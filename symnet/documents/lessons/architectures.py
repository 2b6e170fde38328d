"""The end of the lesson on pooling: the receptive field, and LeNet as a picture and as a table."""

from dataclasses import replace

from symnet.checking import counts
from symnet.checking.warrant import Number, equal, given
from symnet.documents.blocks import Part
from symnet.documents.explain.shape_formulas import display, letters, worked_for
from symnet.documents.explain.shapes import Measured, count_cell, measured, shape_cell, shape_table
from symnet.documents.lecture import Lecture
from symnet.documents.subject import Subject
from symnet.documents.topic import or_briefer
from symnet.formats.network_file import read_network
from symnet.model.kinds import Conv, MaxPool
from symnet.model.network import sequential

_BESIDE_FORMULAS, _ACROSS = (275.0, 135.0), (412.0, 130.0)
_LAST_MAP = 4  # of LeNet's layers


def _field_of(layer: Measured) -> Number:
    assert layer.field is not None
    return layer.field


def _field(lec: Lecture, s: Subject) -> Part:
    net = sequential((1, 12), [Conv(1, 3), MaxPool(2), Conv(1, 3)])
    layers = measured(net)
    first, second, third = (shape_cell(_field_of(own)) for own in layers)
    t = lec.topic("architectures.field", first=first, second=second, third=third, **letters())
    figure = lec.diagram(replace(s, net=net), "field", t.say("caption"), "field", room=_BESIDE_FORMULAS)
    worked = [own for own in worked_for(net, layers) if own.topic == "field"]
    rules = display(worked, numbers=False)
    slide = t.slide(figure, "lead", ["then", rules])
    return t.part(slide, figure=figure, rules=rules, worked=display(worked, rules=False))


def _blocks(lec: Lecture, s: Subject, layers: list[Measured]) -> Part:
    last = layers[_LAST_MAP - 1]
    t = lec.topic(
        "architectures.lenet",
        input=shape_cell(given(s.net.shapes[0])),
        first=shape_cell(layers[0].shape),
        last=shape_cell(last.shape),
        flat=shape_cell(layers[_LAST_MAP].shape),
        classes=counts.width(s.net, len(layers)),
        seen=shape_cell(_field_of(last)),
    )
    figure = lec.diagram(s, "lenet", t.say("caption"), "blocks", room=_ACROSS)
    cone = lec.diagram(s, "lenet-field", t.say("cone"), "field", room=_ACROSS)
    return t.part(t.slide(figure), figure=figure, field=cone)


def _table(lec: Lecture, s: Subject, layers: list[Measured]) -> Part:
    total = counts.parameters(s.net.parameter_count, s.links)
    in_maps = sum(own.parameters.value for own in layers[:_LAST_MAP])
    kernels = counts.parameters(in_maps, s.links[:_LAST_MAP])
    percent = round(100 * (1 - in_maps / total.value))
    rest = sum(own.parameters.value for own in layers[_LAST_MAP:])
    share = equal(percent, round(100 * rest / total.value), "the other layers have the other parameters")
    t = lec.topic("architectures.table", total=count_cell(total), kernels=count_cell(kernels), share=share)
    worked = [own for own in worked_for(s.net, layers) if own.letter == "N"]
    table = shape_table(s.net)
    slide = or_briefer(t.slide(table), t.slide(shape_table(s.net, with_settings=False)))
    return t.part(slide, table=table, worked=display(worked, rules=False), **letters())


def architecture_parts(lec: Lecture, s: Subject) -> list[Part]:
    """Only shapes and counts are stated, so these networks need no weights."""
    lenet = replace(s, net=read_network("lenet"))
    layers = measured(lenet.net)
    return [_field(lec, s), _blocks(lec, lenet, layers), _table(lec, lenet, layers)]
