"""Questions that need no numbers: parameters, shapes, equations. Other widths make their variants differ."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from symnet.checking import counts
from symnet.derive import forward
from symnet.derive.chain import Link
from symnet.documents.blocks import Block, Paragraph, line
from symnet.documents.exercises.draws import MAX_LAYERS, Variant
from symnet.documents.exercises.question import Ask, Draft, Question, choice, count_of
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

Sizes = tuple[int, ...]


def _resized(s: Subject, sizes: Sizes) -> tuple[Prose, Subject]:
    """The network with these widths; and the widths in words, unless they are its own."""
    if sizes == s.net.sizes:
        return (), s
    other = Network(sizes, s.net.activations, biases=[layer.has_bias for layer in layers_of(s.net)])
    inputs, *hidden, outputs = (counts.width(other, k) for k in range(len(sizes)))
    layers = [say("sheets.other_network.hidden_layer", n=n) for n in hidden]
    if len(hidden) > 1:
        layers = [say("sheets.other_network.hidden_layers", widths=listed(hidden))]
    first, last = say("sheets.other_network.inputs", n=inputs), say("sheets.other_network.outputs", n=outputs)
    return listed([first, *layers, last]), replace(s, net=other)


def _drawn_sizes(v: Variant, with_own: bool = True) -> list[Sizes]:
    """The network's own, which all variants would share, and other widths, all unlike."""
    own = v.s.net.sizes
    if len(own) > MAX_LAYERS + 1:
        return [own]
    widths = [n for n in range(2, 16) if n not in own]
    other = tuple(v.rng.permutation(widths)[: len(own)].tolist())
    return [own, other] if with_own and not v.is_one_of_many else [other]


def _count(s: Subject, sizes: Sizes) -> int:
    layers = zip(pairwise(sizes), layers_of(s.net), strict=True)
    return sum((sources + layer.has_bias) * units for (sources, units), layer in layers)


def draft_parameters(v: Variant) -> Draft:
    networks = _drawn_sizes(v)
    return Draft([_count(v.s, sizes) for sizes in networks], None, partial(parameters, v.s, networks))


def parameters(own: Subject, networks: list[Sizes]) -> Question:
    asks, solution = [], list[Block]()
    for sizes, s in (_resized(own, widths) for widths in networks):
        weights = sum(layer.units * layer.sources for layer in layers_of(s.net))
        forgotten = Mistake(Slip.MISSING_BIAS, phrase("mistakes.structure.no_biases"), partial(int, weights))
        total = counts.parameters(s.net.parameter_count, s.links)
        prompt = say("sheets.parameters.ask_other" if sizes else "sheets.parameters.ask", sizes=sizes)
        asks.append(count_of(s, prompt, total, [forgotten]).after(say("sheets.parameters.step")))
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
    matrices = listed(
        [
            say("sheets.shapes.matrix", symbol=s.symbol(link.weights), layer=s.layer_name(link.out.layer))
            for link in links
        ]
    )
    key = "sheets.shapes.ask_other" if sizes else "sheets.shapes.ask"
    return choice(say(key, n=len(links), matrices=matrices, sizes=sizes), written([]), mistakes)


def draft_shapes(v: Variant) -> Draft:
    """Not asked where every matrix is square, which leaves nothing to get wrong."""
    is_scalar_product = v.s.convention.dot and v.s.net.sizes[1:] == (1,)  # then w has no rows
    networks = [sizes for sizes in _drawn_sizes(v, not is_scalar_product) if len(set(sizes)) > 1]
    return Draft(networks, None, partial(shapes, v.s, networks))


def shapes(own: Subject, networks: list[Sizes]) -> Question:
    asks = [_shapes(s, sizes) for sizes, s in (_resized(own, widths) for widths in networks)]
    rule = "sheets.shapes.row_per_source" if own.convention.sender_first else "sheets.shapes.row_per_unit"
    return Question([Paragraph(orientation(own))], [ask for ask in asks if ask.wrong], [line(rule)])


def draft_equations(v: Variant) -> Draft:
    s = v.s
    links = list(dict.fromkeys([s.links[0], s.links[len(s.links) // 2], s.links[-1]]))
    if v.is_one_of_many:  # a lone unit's equation would be the same in all
        links = [link for link in links if link.units > 1] or links
    units = [v.one_of(range(1, 1 + (link.units if link.units <= s.max_units else 2))) for link in links]
    return Draft(units, None, partial(v.once, tuple(units), partial(equations, s, links, units)))


def equations(s: Subject, links: list[Link], units: list[int]) -> Question:
    asks = []
    for link, i in zip(links, units, strict=True):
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
