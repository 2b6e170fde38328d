"""A forward pass with numbers: one unit in full on the slide, and all of them in the notes."""

from dataclasses import replace

import numpy as np

from symnet.checking.passes import checked_forward, result_in
from symnet.checking.predictions import predicted_class
from symnet.checking.warrant import given
from symnet.derive import forward
from symnet.derive.exact import Sheet, Vector
from symnet.documents.blocks import Figure, Part, Slide
from symnet.documents.explain.cases import one_case
from symnet.documents.explain.passes import worked_forward
from symnet.documents.lecture import BESIDE, Lecture, example_input, plot
from symnet.documents.prose import Inline, quoted, say
from symnet.documents.subject import Subject
from symnet.documents.topic import Topic, or_briefer
from symnet.figures import predictions
from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.graph import Highlight
from symnet.model.labels import classes_of
from symnet.model.nodes import Statement
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.predictions import scores, shows_classes, true_classes
from symnet.typeset.prose import Prose
from symnet.typeset.rounding import significant


def unit_values(s: Subject, sheet: Sheet) -> dict[tuple[Role, int], Vector]:
    units = [s.links[0].source, *(link.out for link in s.links)]
    return {(Role.UNIT, q.layer): sheet.vector(q) for q in units}


def stated_input(s: Subject, x: Numbers) -> Inline:
    return s.equals(s.links[0].source, given([x.exact(j) for j in range(len(x.floats))]))


def predicts_classes(lec: Lecture, s: Subject) -> bool:
    if lec.data is not None:
        return shows_classes(s.net, lec.data)
    return bool(s.net.class_names) or s.links[-1].joint


def class_name(s: Subject, n: int) -> Prose:
    """Several outputs without names count from 1, like their symbols."""
    if names := classes_of(s.net):
        return say("worked.class.named", name=quoted(names[n]))
    if s.net.sizes[-1] == 1:
        return say("worked.class.numbered", n=given(n))
    return say("worked.class.of_output", output=s.symbol(s.links[-1].out[n + 1]))


def _prediction(lec: Lecture, s: Subject, t: Topic, x: Numbers) -> Prose:
    if not predicts_classes(lec, s):
        return ()
    rows = x.floats[None, :]
    (n,) = predicted_class(s.net, rows, scores(s.net, rows).argmax(axis=1)).value
    said = t.say("largest" if s.net.sizes[-1] > 1 else "side", name=class_name(s, n))
    if lec.data is None:
        return said
    return t.say("in_data", prediction=said, name=class_name(s, int(true_classes(lec.data)[0])))


def _one_unit(s: Subject, sheet: Sheet) -> Highlight:
    """The first that passes something on, in the layer before the output."""
    link = s.links[max(0, len(s.links) - 2)]
    return Highlight("unit", link.out.layer, int(np.argmax(sheet.vector(link.out).values != 0)) + 1, None)


def _slide(lec: Lecture, s: Subject, t: Topic, sheet: Sheet) -> tuple[Slide, Figure]:
    mark = _one_unit(s, sheet)
    link = s.links[mark.layer - 1]
    sides = forward.unit_lines(link, mark.unit, forward.unit_sum(link, mark.unit, s.convention), split=True)
    statements = [Statement(*pair) for pair in sides]
    own = lec.highlighted(s, mark)
    look = {"highlight": mark, "weights": "values", "only_marked": True, "room": BESIDE}
    figure = lec.diagram(
        s, lec.fresh("values"), t.say("caption"), "network", found=unit_values(s, sheet), **look
    )
    versions = [
        t.slide(figure, ["lead", one_case(own, lines, sheet)], "result" if len(s.links) > 1 else [])
        for lines in (statements, statements[:1])
    ]
    return or_briefer(*(replace(slide, point=t.values["remark"]) for slide in versions)), figure


def _bars(lec: Lecture, s: Subject, t: Topic, sheet: Sheet) -> Slide:
    out = s.links[-1].out
    labels = classes_of(s.net) or [s.math(out[i + 1]) for i in range(s.net.sizes[-1])]
    canvas = predictions.bars_plot(list(map(float, sheet.vector(out).values)), labels, lec.theme)
    return t.slide(plot(lec.fresh("outputs"), (), canvas), "lead")


def forward_pass(lec: Lecture, s: Subject) -> list[Part]:
    x = example_input(s.net)
    if x is None:
        return []
    try:
        sheet = checked_forward(s.net, x, significant(s.digits))
    except CheckFailed:
        raise
    except SymnetError:
        if s.net.example is not None:
            raise
        return []  # a custom activation is undefined at the made-up input
    output, t = s.links[-1].out, lec.topic("worked.forward", input=stated_input(s, x))
    relus = [link.out for link in s.links[:-1] if link.activation and link.activation.name == "relu"]
    inactive = t.say("inactive") if any((sheet.vector(q).values == 0).any() for q in relus) else ()
    prediction, has_bars = _prediction(lec, s, t, x), predicts_classes(lec, s) and s.net.sizes[-1] > 1
    t = t.given(
        output=s.equals(output, result_in(sheet, output)),
        prediction=prediction,
        inactive=inactive,
        remark=inactive if has_bars else prediction or inactive,
        from_data=lec.data is not None,
        is_rounded=bool(sheet.rounded),
    )
    slide, figure = _slide(lec, s, t, sheet)
    bars = [_bars(lec, s, t["bars"], sheet)] if has_bars else []
    _, *working = worked_forward(s, sheet, s.shown_links())
    return [t.part(slide, *bars, numbers=s.form("scalar", values=True), working=working, figure=figure)]
