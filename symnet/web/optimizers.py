"""The optimisers that a page offers: each one's rate, and its rule as formulas and as JavaScript."""

from collections.abc import Iterator
from fractions import Fraction
from html import escape
from math import inf
from typing import Any

from symnet.checking.warrant import NOTHING, Warrant, given, network_definition
from symnet.documents.blocks import Block, Math, Paragraph, flowed, line, warrant_of
from symnet.documents.explain import optimizers as explain
from symnet.documents.explain.formulas import Formulas
from symnet.documents.explain.legend import legend
from symnet.documents.prose import listed
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model import optimizers as o
from symnet.model.nodes import Partial, Statement
from symnet.model.optimizers import DEFAULTS, Optimizer
from symnet.typeset import tree
from symnet.typeset.mathml import mathml_line
from symnet.typeset.prose import Prose, prose
from symnet.web.javascript import entrywise

PLAIN = "sgd"
# These divide by the gradient's size, so the rate is about the length of a step, whatever the loss.
_OWN_RATES = {"adagrad": "0.1", "rmsprop": "0.01", "adam": "0.03", "adamw": "0.03"}
_HASTE = 3  # on an even slope, momentum comes to move so many times as fast as plain descent


def offered(s: Subject, plain_rate: Fraction) -> list[Optimizer]:
    """As the notation's book has them, with the rate that each starts with."""
    return [explain.as_in_book(s, name, rate=_rate(s, name, plain_rate)) for name in DEFAULTS]


def _rate(s: Subject, name: str, plain_rate: Fraction) -> Fraction:
    if name == PLAIN:
        return plain_rate
    if name in _OWN_RATES:
        return Fraction(_OWN_RATES[name])
    usual = explain.as_in_book(s, name)
    return _HASTE * plain_rate * (1 if usual.book.averages else 1 - usual.settings[o.BETA])


def procedures(optimizer: Optimizer) -> dict[str, str]:
    """The fields of the type `Stepping` in templates/page/types.d.ts."""
    settings = [own for own in o.KEYWORDS.values() if own in optimizer.settings]
    fields = {"step": entrywise(optimizer.rule, [o.W, o.G, o.M, o.V], [o.T, *settings])}
    if optimizer.ahead:
        fields["ahead"] = entrywise([optimizer.ahead], [o.AHEAD, o.W, o.M], settings)
    return fields


def _markup(text: Prose) -> str:
    return "".join(
        mathml_line(part) if isinstance(part, tree.Node) else escape(prose((part,), "text")) for part in text
    )


def _rule(f: Formulas, optimizer: Optimizer) -> Math:
    """It defines the step, since the page runs these very statements.

    `explain.rule_block` would compile them for NumPy as well, which takes longer than all the rest.
    """
    slope = Partial(explain.LOSS, o.AHEAD if optimizer.ahead else o.W)
    statements = [*filter(None, [optimizer.ahead]), Statement(o.G, slope, relation="←"), *optimizer.rule]
    return f.warranted(statements, network_definition(len(statements)))


def _remarks(f: Formulas, optimizer: Optimizer) -> Iterator[Block]:
    """The rate has a field of its own, so its value is left out."""
    used = {own for statement in optimizer.rule for own in statement.rhs.free_symbols} - {o.RATE}
    fixed = [f.equals(own, given(value)) for own, value in optimizer.settings.items() if own in used]
    if fixed:
        yield line("page.update.settings", settings=listed(fixed))
    if starting := explain.starting_values(f, optimizer):
        yield from (*starting, line("page.update.forgets"))


def described(s: Subject, optimizers: list[Optimizer]) -> tuple[dict[str, Any], Warrant]:
    """By name, each as the type `Optimizer` in templates/page/types.d.ts."""
    f, fields, warrant = explain.formulas_for(s), {}, NOTHING
    for optimizer in optimizers:
        name, rule = optimizer.name, _rule(f, optimizer)
        letters: list[Block] = [
            legend(rule, known=["total"]),
            line("page.update.loss", loss=f.symbol(explain.LOSS)),
        ]
        groups = [explain.whose_rule(f, optimizer), letters, list(_remarks(f, optimizer))]
        remarks = [own for group in groups for own in flowed(group) if isinstance(own, Paragraph)]
        warrant += warrant_of([rule, *remarks])
        fields[name] = {
            "label": phrase("page.update.plain" if name == PLAIN else f"update.names.{name}"),
            "settings": {str(own): float(value) for own, value in optimizer.settings.items()},
            "decaysBiases": optimizer.book.decays_biases,
            "rule": [
                [mathml_line(own.left or tree.row()), mathml_line(own.right)] for own in rule.lines(inf)
            ],
            "remarks": [_markup(own.text) for own in remarks],
        }
    return fields, warrant
