"""Questions that need no numbers: parameters, shapes, equations. Other widths make their variants differ."""

from dataclasses import replace
from functools import partial

from symnet.checking import counts
from symnet.derive import forward
from symnet.documents.blocks import Block, Paragraph, line
from symnet.documents.exercises.draws import MAX_LAYERS, Variant
from symnet.documents.exercises.question import Ask, Question, choice, count_of
from symnet.documents.explain.description import orientation
from symnet.documents.explain.functions import count_table, shapes_of
from symnet.documents.explain.remarks import wrong_equation
from symnet.documents.prose import listed, say
from symnet.documents.subject import Subject
from symnet.formats.words import phrase
from symnet.model.network import Network, layers_of
from symnet.model.nodes import Statement
from symnet.numeric.mistakes import Mistake, Slip, wrong_formulas
from symnet.typeset.prose import Prose


def _resized(v: Variant) -> list[tuple[Prose, Subject]]:
    """The network itself, and the same with other widths, all unlike, which are given in words."""
    net = v.s.net
    own: list[tuple[Prose, Subject]] = [((), v.s)]
    if len(net.sizes) > MAX_LAYERS + 1:
        return own
    widths = [n for n in range(2, 16) if n not in net.sizes]
    sizes = v.rng.choice(widths, len(net.sizes), replace=False).tolist()
    other = Network(sizes, net.activations, biases=[layer.has_bias for layer in layers_of(net)])
    inputs, *hidden, outputs = (counts.width(other, k) for k in range(len(sizes)))
    layers = [say("sheets.other_network.hidden_layer", n=n) for n in hidden]
    if len(hidden) > 1:
        layers = [say("sheets.other_network.hidden_layers", widths=listed(hidden))]
    first, last = say("sheets.other_network.inputs", n=inputs), say("sheets.other_network.outputs", n=outputs)
    return [*own, (listed([first, *layers, last]), replace(v.s, net=other))]


def parameters(v: Variant) -> Question:
    asks, solution = [], list[Block]()
    for sizes, s in _resized(v):
        weights = sum(layer.units * layer.sources for layer in layers_of(s.net))
        forgotten = Mistake(Slip.MISSING_BIAS, phrase("mistakes.structure.no_biases"), partial(int, weights))
        total = counts.parameters(s.net.parameter_count, s.links)
        prompt = say("sheets.parameters.ask_other" if sizes else "sheets.parameters.ask", sizes=sizes)
        asks.append(count_of(s, prompt, total, [forgotten]))
        lead_in = line("sheets.parameters.table_other" if sizes else "sheets.parameters.table", sizes=sizes)
        solution += [lead_in, count_table(s)]
    how = line("sheets.parameters.how")
    return Question([], asks, [how, *solution])


def _shapes(s: Subject, sizes: Prose) -> Ask:
    links = [link for link in s.shown_links() if link]

    written = partial(shapes_of, s, links)
    places = [(phrase("mistakes.where.all"), links)]
    places += [(s.layer_name(link.out.layer), [link]) for link in links]
    mistakes = [
        Mistake(Slip.TRANSPOSED, phrase("mistakes.structure.swapped", where=where), partial(written, turned))
        for where, turned in places
    ]
    matrices = listed([s.symbol(link.weights) for link in links])
    key = "sheets.shapes.ask_other" if sizes else "sheets.shapes.ask"
    return choice(say(key, n=len(links), matrices=matrices, sizes=sizes), written([]), mistakes)


def shapes(v: Variant) -> Question:
    """Not asked where every matrix is square, which leaves nothing to get wrong."""
    networks = _resized(v)[
        v.s.convention.dot and v.s.net.sizes[1:] == (1,) :
    ]  # in a scalar product, w has no rows
    asks = [ask for sizes, s in networks if (ask := _shapes(s, sizes)).wrong]
    rule = "sheets.shapes.row_per_source" if v.s.convention.sender_first else "sheets.shapes.row_per_unit"
    return Question([Paragraph(orientation(v.s))], asks, [line(rule)])


def equations(v: Variant) -> Question:
    s, asks = v.s, []
    for link in dict.fromkeys([s.links[0], s.links[len(s.links) // 2], s.links[-1]]):
        i = v.one_of(range(1, 1 + (link.units if link.units <= s.max_units else 2)))
        (lhs, rhs), *_ = forward.unit_lines(link, i, forward.unit_sum(link, i, s.convention), split=False)
        mistakes = [
            Mistake(name, words, partial(wrong_equation, s, Statement(lhs, wrong)))
            for name, words, wrong in wrong_formulas(s.links, link, i, s.convention)
        ]
        prompt = say("sheets.equations.ask", unit=s.symbol(lhs))
        asks += [
            ask
            for ask in [choice(prompt, s.stated(Statement(lhs, rhs), defining=True), mistakes)]
            if ask.wrong
        ]
    how = line("sheets.equations.how")
    return Question([line("sheets.equations.task")], asks, [how, s.form("scalar")])
