"""Lesson 26: self-attention, in which each token takes a weighted mean of the values of all tokens."""

from dataclasses import replace

import numpy as np

from symnet.checking import tokens as checks
from symnet.checking.warrant import given
from symnet.derive.arranging import with_index_values
from symnet.documents.blocks import Part
from symnet.documents.explain.mentions import function_name, minus_infinity
from symnet.documents.explain.tokens import RESULT, OneLayer, prerequisites
from symnet.documents.lecture import Lecture, plot
from symnet.documents.subject import Subject
from symnet.documents.topic import Step, Topic, or_briefer
from symnet.figures import attention as pictures
from symnet.figures.attention import of_head
from symnet.figures.attention_flow import Stage, flow, stages_sketch
from symnet.figures.lettering import Part as Lettering
from symnet.formats.words import phrase
from symnet.model.kinds import Attention
from symnet.model.kinds.attention import ATTENTION, HEAD_SIZE, KEY, MIXED, QUERY, SCORE, VALUE
from symnet.model.nodes import Quantity, Statement
from symnet.model.roles import Role

_MOST_TERMS = 4  # of a sum that is worked by hand
_MOST_SLIDES = 7  # in a build
_SIZES = (1, 4, 16, 64, 256)  # of a query, in the experiment
_TOKENS = 8


def _topic(own: OneLayer, key: str) -> Topic:
    *_, receiver, sender = own.entry_lines(ATTENTION)[0].lhs.at
    return own.topic(
        f"attention.{key}",
        t=own.index(receiver),
        u=own.index(sender),
        weight=own.entry(ATTENTION),
        weights=own.matrix(ATTENTION),
        heads=given(own.kind.heads),
        is_causal=own.kind.causal,
        is_scaled=own.kind.scaled,
        has_skip=own.layer.skip is not None and _mixing(own) == RESULT,
    )


def _mixing(own: OneLayer) -> tuple[Role, ...]:
    """The roles of the lines that mix the values."""
    return (MIXED,) if own.view().whole(MIXED) else RESULT


def _for_token(line: Statement, token: int, tokens: int) -> Statement:
    """The attention weights of one query. What is masked then shows as −∞."""
    receiver = line.lhs.at[-2]
    over = tuple(pair for pair in line.over if pair[0] != receiver)
    return with_index_values(replace(line, over=over), {receiver: token}) if tokens > 1 else line


def _tokens(own: OneLayer) -> Part:
    t, view = _topic(own, "tokens"), own.view()
    figure = own.figure(t, view.sketch(pictures.tokens_marks(view, own.link.source)))
    return t.part(t.slide(figure, "lead", "then", "so"), figure=figure)


def _routing(own: OneLayer) -> Part:
    t = _topic(own, "routing").given(value=own.entry(VALUE))
    if own.found:
        checks.sum_of_weights(own.found, own.k, own.kind)
    figure = own.figure(t, pictures.routing(own.view(), own.link.source.dims[0]))
    values, mixing = own.entries(VALUE), own.entries(*_mixing(own))
    steps = ["lead", values], ["then", mixing]
    slide = or_briefer(t.slide(figure, *steps), t.slide(figure, *steps, point=()))
    return t.part(slide, figure=figure, values=values, mixing=mixing)


def _scores(own: OneLayer) -> Part:
    t = _topic(own, "scores").given(
        query=own.entry(QUERY), key=own.entry(KEY), score=own.entry(SCORE), all_scores=own.matrix(SCORE)
    )
    figure = own.figure(t, pictures.meeting(own.view()))
    asking, scores = own.entries(QUERY, KEY), own.entries(SCORE)
    t = t.given(size=own.s.stated(own.entry_lines(HEAD_SIZE)[0], defining=True) if own.kind.scaled else ())
    t = t.given(root=t.say("root") if own.kind.scaled else ())
    steps = ["lead", asking], ["then", scores]
    slide = or_briefer(t.slide(figure, *steps), t.slide(figure, *steps, point=()), t.slide(None, *steps))
    return t.part(slide, figure=figure, asking=asking, scores=scores)


def _softmax(own: OneLayer) -> Part:
    t = _topic(own, "softmax")
    t = t.given(softmax_name=function_name("softmax", t.values["u"]))
    figure = own.figure(t, pictures.heat_maps(own.view(), most_heads=1))
    line, tokens = own.spelled_out(ATTENTION), own.link.source.dims[0]
    softmax = own.block([_for_token(line, tokens, tokens) if own.kind.causal else line])
    slide = or_briefer(t.slide(figure, "lead", softmax), t.slide(figure, "lead", softmax, point=()))
    return t.part(slide, figure=figure, softmax=softmax)


def _by_hand(own: OneLayer) -> list[Part]:
    """For the last token, which sees all others even behind a mask."""
    tokens, size = own.whole(QUERY).dims[-2:]
    if not own.is_workable or max(tokens, size) > _MOST_TERMS:
        return []

    def tone(q: Quantity) -> int | None:
        """That of its sender. In greyscale it is an underline, which an exponent has no room for."""
        if q.role in (KEY, VALUE):
            return int(q.at[-2]) - 1
        is_toned = q.role == ATTENTION or (q.role == SCORE and not own.lec.theme.dashes)
        return int(q.at[-1]) - 1 if is_toned else None

    t, result = _topic(own, "hand"), own.view().whole(MIXED) or own.link.out
    scores, weights = (
        [of_head(own.whole(role), 1, tokens, u + 1) for u in range(tokens)] for role in (SCORE, ATTENTION)
    )
    output = own.worked([of_head(result, 1, tokens, 1)], tone)
    figure = own.figure(t, pictures.routing(own.view(), tokens).still())
    scoring, weighing = own.worked(scores, tone), own.worked(weights[:1], tone)
    slide = or_briefer(
        t.slide(figure, ["lead", scoring], weighing, ["then", output]),
        t.slide(figure, ["lead", own.worked(scores[:1], tone)], weighing, ["then", output]),
        t.slide(figure, own.worked(scores[:1], tone), weighing, output),
        t.slide(None, scoring, weighing, output),
    )
    is_small = max(n for q in own.link.parameters for n in q.dims) <= _MOST_TERMS and own.kind.heads == 1
    groups = [[q for q in own.link.parameters if q.is_weights == wanted] for wanted in (True, False)]
    parameters = [own.values(*group) for group in groups if group and is_small]
    numbers = t.passage("numbers", parameters=parameters) if parameters else None
    return [t.part(slide, numbers=numbers, scores=scoring, weights=own.worked(weights, tone), output=output)]


def _matrices(own: OneLayer) -> Part:
    t = _topic(own, "matrices").given(
        parameters=given(own.layer.parameters), pairs=given(own.link.source.dims[0] ** 2)
    )
    figure = own.figure(t, flow(own.view()))
    groups: list[tuple[Role, ...]] = [(QUERY, KEY, VALUE), (SCORE,), (ATTENTION,), (MIXED, *RESULT)]
    if own.kind.causal:  # a mask has no form in matrices
        groups[2] = ()
    steps: list[Step] = [own.matrices(*roles) if roles else [] for roles in groups]
    equations = own.matrices(*(role for roles in groups for role in roles))
    versions = [t.slide(figure, "lead", point=()), t.slide(figure, point=())]
    if own.kind.heads == 1:
        versions[:0] = [
            t.slide(figure, *steps),
            t.slide(figure, "lead", *steps[1:], point=()),
            t.slide(figure, [], *steps[1:], point=()),
        ]
    written = t.passage("written", equations=equations) if own.kind.heads == 1 else None
    return t.part(or_briefer(*versions), figure=figure, written=written)


def _root(own: OneLayer) -> Part:
    t = _topic(own, "root").given(size=own.entry(HEAD_SIZE), tokens=given(_TOKENS))
    runs = {
        t.text(name): checks.largest_weights(_SIZES, _TOKENS, name == "scaled")
        for name in ("plain", "scaled")
    }
    across: list[Lettering] = [t.text("across"), " ", own.s.math(own.whole(HEAD_SIZE))]
    labels = across, [t.text("up")]
    figure = plot("attention-root", t.say("caption"), pictures.root_plot(_SIZES, runs, labels, own.lec.theme))
    return t.part(t.slide(figure, ["lead", own.entries(SCORE)], "then"), figure=figure)


def _causal(own: OneLayer) -> Part:
    checks.require_blind_to_later(own.layer)
    t = _topic(own, "causal").given(lowest=minus_infinity(own.s))
    (line,) = own.entry_lines(ATTENTION)
    tokens = own.link.source.dims[0]
    rows = [_for_token(line, n + 1, tokens) for n in range(min(tokens, 3))]
    figure, equations = own.figure(t, pictures.heat_maps(own.view(), most_heads=1)), own.block(rows)
    slide = or_briefer(t.slide(figure, "lead", ["then", equations]), t.slide(figure, "lead", "then"))
    return t.part(slide, figure=figure, equations=equations)


def _heads(own: OneLayer) -> Part:
    t = _topic(own, "heads").given(
        h=own.s.symbol(own.entry_lines(MIXED)[0].lhs.at[0]), has_output=bool(own.kind.output)
    )
    figure = own.figure(t, pictures.heat_maps(own.view(), most_heads=2, side=66))
    mixing, joining = own.entries(MIXED), own.entries(*RESULT)
    steps = ["lead", mixing], ["then", joining]
    slide = or_briefer(
        t.slide(figure, *steps),
        t.slide(figure, *steps, point=()),
        t.slide(figure, "lead", ["then", joining], point=()),
        t.slide(figure, "lead", "then", point=()),
    )
    return t.part(slide, figure=figure, mixing=mixing, joining=joining)


def _transformer(whole: OneLayer) -> Part:
    """The example's first five layers."""
    t, s = _topic(whole, "transformer"), whole.s
    stages = [
        Stage(t.text(name), s.math(s.links[k - 1].out), role, s.links[k - 1].layer.skip is not None)
        for name, k, role in (
            ("attention", 1, "hidden"),
            ("norm", 2, "input"),
            ("network", 4, "output"),
            ("norm", 5, "input"),
        )
    ]
    figure = whole.figure(t, stages_sketch(s.math(whole.link.source), stages, whole.lec.theme))
    lines = [line for k in (3, 4) for line in replace(whole, k=k).matrix_lines(*RESULT)]
    equations = whole.block(lines, defining=False)
    steps = "lead", ["then", equations]
    slide = or_briefer(t.slide(figure, *steps), t.slide(figure, *steps, point=()))
    return t.part(slide, figure=figure, equations=equations)


def _order(own: OneLayer) -> Part:
    order = range(own.link.source.dims[0])[::-1]
    checks.require_equivariant(own.layer, order)
    t = _topic(own, "order")
    figure = own.figure(t, pictures.reversed_tokens(own.view()))
    slide = or_briefer(t.slide(figure, "lead", "then"), t.slide(figure, "lead"))
    return t.part(slide, figure=figure)


def _course(lec: Lecture, whole: OneLayer) -> list[Part]:
    """On the example's attention layer alone, which then gets a mask, and two heads."""
    whole = replace(whole, names=phrase("attention.tokens.sentence").split())
    own = whole.like(checks.alone(whole.layer), whole.x)
    output = {"weights": np.eye(own.link.out.dims[1]), "bias": False}
    return [
        *prerequisites(lec),
        *(step(own) for step in (_tokens, _routing, _scores, _softmax)),
        *_by_hand(own),
        _matrices(own),
        _root(own),
        _causal(own.like(checks.alone(own.layer, causal=True), own.x)),
        _heads(own.like(checks.alone(own.layer, heads=2, output=output), own.x)),
        _transformer(whole),
        _order(own),
    ]


def attention(lec: Lecture, s: Subject) -> list[Part]:
    k = checks.first_layer(s.net, Attention)
    if k is None:
        return []
    own = OneLayer.of(lec, s, k)
    if lec.course:
        return _course(lec, own)
    ending = [_matrices(own), _causal(own) if own.kind.causal else _order(own)]
    if own.kind.heads > 1:
        ending.insert(1, _heads(own))
    parts = [step(own) for step in (_tokens, _routing, _scores, _softmax)]
    has_time = len(parts) + len(ending) < _MOST_SLIDES
    by_hand = [part if has_time else replace(part, slides=()) for part in _by_hand(own)]
    return [*parts, *by_hand, *ending]
