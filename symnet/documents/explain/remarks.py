"""The sentences without which a book's way of writing could be misread."""

from collections.abc import Sequence
from dataclasses import replace

from symnet.checking.warrant import NOTHING, Warrant, given
from symnet.derive import backward, forward
from symnet.documents.blocks import Block, Paragraph, line
from symnet.documents.prose import Inline, inline, listed, say
from symnet.documents.subject import Subject, fitted
from symnet.formats.words import phrase
from symnet.model.losses import step_layer
from symnet.model.nodes import Applied, LayerIndex, Minus, Partial, Quantity, Statement
from symnet.model.roles import Role
from symnet.typeset import tree


def error_term(s: Subject) -> Inline:
    """The first unit's, with what it stands for if it has a letter of its own."""
    error, total = (
        backward.delta(s.links[0]).entry(1),
        Role.OBJECTIVE if s.convention.objective else Role.LOSS,
    )
    by_sum = Partial(backward.scalar_of(total, s.links), s.links[0].pre.entry(1))
    if s.math(error) == s.math(by_sum):
        return s.symbol(error)
    return s.stated(Statement(error, Minus(by_sum) if s.convention.negative_error else by_sum), defining=True)


def wrong_equation(s: Subject, statement: Statement) -> Inline:
    """A wrong answer of a quiz. It is offered, not asserted."""
    return inline(s.relation(statement), NOTHING)


def _layer_label(layer: int, depth: int) -> str:
    if layer == depth:
        return phrase("remarks.layer_labels.output")
    return phrase("remarks.layer_labels.hidden" if depth == 2 else "remarks.layer_labels.numbered", n=layer)


def stated_parameters(s: Subject) -> Block:
    """Entry by entry: a matrix would give its shape away."""
    lines, leaf = [], s.lowering(values=True).leaf
    for link in s.links:
        label = _layer_label(link.out.layer, len(s.links))
        for i in range(1, link.units + 1):
            weights = [link.weights.entry(i, j) for j in range(1, link.sources + 1)]
            bias = [] if link.bias is None else [link.bias.entry(i)]
            entries = bias + weights if s.convention.bias_first else weights + bias
            stated = (s.equals(q, given(leaf(q))) for q in entries)
            name = tree.row(tree.Text(label), tree.QUAD) if i == 1 else None
            lines.append(tree.Line(name, tree.joined(stated, tree.row(tree.COMMA, tree.QUAD))))
    return fitted(lines, Warrant(definitions=s.net.parameter_count))


def entrywise_sign(s: Subject) -> Inline:
    return inline(tree.Sign(s.speller.entrywise_sign.char), NOTHING)


def index_letters(s: Subject, statements: Sequence[Statement]) -> list[Block]:
    """Some books write w with ij and with jk for two different matrices."""
    quantities = {q for statement in statements for q in statement.rhs.atoms(Quantity)}
    if len(s.links) == 1 or not any(isinstance(i, LayerIndex) for q in quantities for i in q.at):
        return []
    layers = [
        say("remarks.indices.letter", letter=tree.Letter(s.convention.letters[k]), layer=s.layer_name(k))
        for k in range(len(s.links) + 1)
    ]
    return [line("remarks.indices.letters", letters=listed(layers))]


def backward_symbols(s: Subject) -> list[Block]:
    """Where the backward pass is written otherwise than the forward pass."""
    assert s.forward is not None
    before, last = replace(s.forward, general=s.general), s.links[-1]
    blocks: list[Block] = []
    if before.convention.vectors != s.convention.vectors:
        layers = list(forward.FORMS["compact"](s.links, replace(s.convention, split=True)))
        first = next((own for own in layers if not own.ranges), layers[0])
        blocks.append(line(f"remarks.backward.{s.convention.vectors}", equation=s.stated(first)))
    if s.speller.ends_in_scores:
        probabilities = Statement(last.out, Applied(last.function, last.pre))
        blocks.append(line("remarks.backward.scores", equation=s.stated(probabilities, defining=True)))
    elif before.speller.symbol(last.out.entry(1)) != s.speller.symbol(last.out.entry(1)):
        blocks.append(line("remarks.backward.renamed", old=before.symbol(last.out), new=s.symbol(last.out)))
    return blocks


def letter(s: Subject) -> list[Block]:
    """For a reader who redoes a line with the book's letter in it. A step speaks for itself."""
    return [Paragraph(s.letter)] if s.letter and not step_layer(s.net) else []


def backward_letter(s: Subject) -> list[Block]:
    """The letter for the activation, if the forward pass has none."""
    assert s.forward is not None
    return [Paragraph(s.letter)] if s.letter and not s.forward.letter else []


def named_step(s: Subject) -> list[Block]:
    if not s.convention.named_steps or (first := _first_weight(s)) is None:
        return []
    step, _ = backward.update(first, s.links, s.convention)
    step = replace(step, over=tuple(zip(first.at, first.dims, strict=True)))
    return [line("remarks.backward.step", equation=s.stated(step))]


def _first_weight(s: Subject) -> Quantity | None:
    """With the letters that the index form gives it."""
    if s.general:
        return s.links[0].weights.entry(*forward.index_letters(s.links, 0, s.convention))
    assert s.loss is not None
    gradients = [
        own.lhs
        for own in backward.FORMS["index"](s.links, s.convention, s.loss)
        if own.lhs.role == Role.WEIGHT_GRADIENT
    ]
    return gradients[-1].as_role(Role.WEIGHT) if gradients else None
