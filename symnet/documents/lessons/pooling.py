"""Lesson 23: pooling. The course has a small grid of its own, and a build takes the network's first layer."""

from typing import Any

from symnet.derive.windows import POOLS, layers_that_are
from symnet.documents.blocks import Part
from symnet.documents.explain.windows import Slider, figure
from symnet.documents.lecture import Lecture
from symnet.documents.lessons.architectures import architecture_parts
from symnet.documents.lessons.batches import reminder
from symnet.documents.lessons.windows import about, size_part, sliding_part, training_terms
from symnet.documents.subject import Subject
from symnet.documents.topic import or_briefer
from symnet.figures import maps
from symnet.model.kinds import MaxPool, MeanPool
from symnet.model.nodes import Quantity
from symnet.numeric.verification import why_no_gradients

_GRID = [[[1, 5, 2, 0], [4, 2, 7, 3], [9, 3, 1, 2], [6, 2, 5, 8]]]
_ERRORS = [[8, -4], [12, 4]]
_TIED, _TIED_ERROR = [[[1, 2], [2, 2]]], [[6]]


def _sent_back(forward: Slider, key: str, errors: Any) -> Part:
    own, lec = forward.backward, forward.lec
    line, equation, values = own.sent_back(errors)
    aids = [own.s.symbol(q) for q in line.rhs.atoms(Quantity) if q.entry() != own.sliding.upstream]
    t, terms = about(own, key).given(winner=aids[0] if aids else ()), training_terms(lec, own)
    names = [lec.topic("pooling.grids").text(name) for name in ("input", "arriving", "sent")]
    picture = maps.sent_back(own.request(values=values), line.lhs.entry(), names, t.text("caption"))
    shown = figure(lec, "sent-back", t.say("caption"), picture)
    if key == "pooling.ties":
        return t.part(t.slide(shown, "lead", "then"), figure=shown)
    lead = t.passage("lead") if aids else []
    slide = or_briefer(t.slide(shown, [terms, lead, equation]), t.slide(shown, terms))
    return t.part(slide, terms=terms, figure=shown, equation=equation)


def _ties(lec: Lecture) -> Part:
    return _sent_back(Slider.small(lec, MaxPool(2), _TIED), "pooling.ties", _TIED_ERROR)


def _of_the_network(lec: Lecture, s: Subject, is_first: bool) -> list[Part]:
    """The gradients are shown on the small grid, where they can be followed."""
    own = Slider.of(lec, s, layers_that_are(s.net, POOLS)[0])
    is_max = isinstance(own.sliding.link.layer.kind, MaxPool)
    t = about(own, "pooling.own").given(is_max=is_max, is_first=is_first)
    t = t.given(never_wins=is_max and t.values["is_padded"])
    parts = [sliding_part(own, t, "pooling"), size_part(own, "pooling.own_size")]
    if why_no_gradients(s.net):
        return parts
    if is_max:
        return [
            *parts,
            _sent_back(Slider.small(lec, MaxPool(2), _GRID), "pooling.max_back", _ERRORS),
            _ties(lec),
        ]
    return [*parts, _sent_back(Slider.small(lec, MeanPool(2), _GRID), "pooling.mean_back", _ERRORS)]


def pooling(lec: Lecture, s: Subject) -> list[Part]:
    is_first = lec.is_new("windows")
    if not lec.course:
        return _of_the_network(lec, s, is_first)
    largest, mean = (Slider.small(lec, kind, _GRID) for kind in (MaxPool(2), MeanPool(2)))
    return [
        *reminder(lec, s),
        sliding_part(largest, about(largest, "pooling.max").given(is_first=is_first), "max-pooling"),
        sliding_part(mean, about(mean, "pooling.mean"), "mean-pooling"),
        _sent_back(largest, "pooling.max_back", _ERRORS),
        _sent_back(mean, "pooling.mean_back", _ERRORS),
        _ties(lec),
        *([] if is_first else architecture_parts(lec, s)),  # they build on convolution
    ]
