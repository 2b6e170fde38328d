"""One layer of any kind: its lines of both passes, and the way through it as a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sympy import Expr, Symbol

from symnet.checking.warrant import NOTHING
from symnet.derive import backward
from symnet.derive.chain import Link
from symnet.derive.tiling import by_window
from symnet.documents.blocks import Block, Figure, Math, Paragraph, line
from symnet.documents.explain import remarks
from symnet.documents.lecture import Lecture, plot
from symnet.documents.padding import computed_indices
from symnet.documents.prose import Inline, inline, say
from symnet.documents.subject import Subject
from symnet.figures.route import BYPASS, Box, Plus, Stop, Values, route_plot
from symnet.formats.words import has_entry, phrase
from symnet.model.colouring import Colouring
from symnet.model.nodes import Kronecker, Quantity, Statement, Wins
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.measure import display_width
from symnet.typeset.prose import Prose
from symnet.typeset.spelling import activation_name

RESULT, SOURCE = 0, 1  # tones
PASSED_BACK = (Role.ERROR, Role.UNIT_GRADIENT)
_BESIDE = 125.0  # points that an upright picture takes from a slide
_MOST_BOXES = {True: 6, False: 4}  # of a map, upright or not


def kind_key(link: Link) -> str:
    """Its table in the words."""
    name = link.layer.kind.name
    return name if has_entry(f"architecture.kinds.{name}.name") else "other"


def kind_name(link: Link) -> str:
    return (
        link.layer.kind.name
        if kind_key(link) == "other"
        else phrase(f"architecture.kinds.{kind_key(link)}.name")
    )


def origins(link: Link) -> list[int]:
    """The layers whose values it adds to its own."""
    return [own for own in (link.layer.skip, link.layer.skip_after) if own is not None]


def units_of(s: Subject, layer: int) -> Quantity:
    return s.links[layer - 1].out if layer else s.links[0].source


def grid_symbol(s: Subject, whole: Quantity) -> tree.Node:
    """A grid has a row for each token. Where the book's matrix has a column for each, an entry names it."""
    if len(whole.dims) == 2 and s.convention.has_tokens and not s.convention.rows:
        return s.math(whole[Symbol("t"), Symbol(s.convention.letters[0])])
    return s.math(whole)


def named_units(s: Subject, layer: int) -> Inline:
    """For a sentence, as the pictures name them."""
    return inline(grid_symbol(s, units_of(s, layer)), NOTHING)


def layout_of(s: Subject, whole: Quantity) -> str:
    """What its axes stand for."""
    if len(whole.dims) == 1:
        return "list"
    if s.convention.has_tokens:
        return "nodes" if any(link.layer.kind.name == "graph" for link in s.links) else "tokens"
    return {2: "signal", 3: "image"}.get(len(whole.dims), "other")


def row_name(s: Subject, link: Link) -> Prose:
    """Of what has the values along the last axis of its source."""
    return say(f"architecture.rows.{layout_of(s, link.source)}")


def checked(s: Subject, statements: Sequence[Statement], defining: bool = False) -> Math:
    """Of whichever layers: `Subject.claim` leaves out the middle of a deep network."""
    return s.warranted(list(statements), s.check(statements, defining))


def index_remarks(lec: Lecture, s: Subject, statements: Sequence[Statement]) -> list[Block]:
    """On how to read the indices. Each is made once."""
    found = [*computed_indices(statements), *remarks.index_letters(s, statements)]
    new = (own for own in found if isinstance(own, Paragraph) and lec.is_new(own))
    return [_in_full(own, s, statements) for own in new]


def _in_full(remark: Paragraph, s: Subject, statements: Sequence[Statement]) -> Paragraph:
    """A lecture names the symbols and marks the terms that these have."""
    if remark == line("remarks.indices.argmax"):
        winner = next(own for own in statements if own.rhs.has(Wins))
        (wins,) = winner.rhs.atoms(Wins)
        places = [index for index in winner.lhs.at if index in wins.args[0].free_symbols]
        said = say("backward.places", places=s.symbol(*places), n=len(places)) if places else ()
        return line("backward.argmax", argmax=inline(tree.Word("argmax"), NOTHING), places=said)
    if remark == line("remarks.indices.outside"):
        return line("architecture.layer.outside")
    if remark == line("remarks.indices.brackets"):
        tests = (test for own in statements for test in own.rhs.atoms(Kronecker))
        asked = {index for test in tests for index in test.free_symbols}
        if position := [index for index in statements[-1].lhs.at if index in asked]:
            return line("backward.brackets", position=s.symbol(*position))
    return remark


def fits_beside(lec: Lecture, blocks: Sequence[Block]) -> bool:
    """Whether their displays need no more line breaks beside an upright picture."""
    body, displays = lec.look.body.width, [own for own in blocks if isinstance(own, Math)]
    return 10 * display_width([own for math in displays for own in math.lines(body / 10)]) <= body - _BESIDE


def tinted(lec: Lecture, s: Subject, roles: Sequence[Role], tones: dict[int, int]) -> Subject:
    """Quantities in these roles get the tone of their layer."""

    def tone(q: Expr) -> int | None:
        return tones.get(q.layer) if isinstance(q, Quantity) and q.role in roles else None

    return lec.coloured(s, Colouring(tone, "layer"))


def forward_tones(link: Link) -> dict[int, int]:
    k = link.out.layer
    return {k - 1: SOURCE, **dict.fromkeys(origins(link), BYPASS), k: RESULT}


def _skipped(s: Subject, first: int, last: int) -> str:
    if first == last:
        return phrase("architecture.picture.layer", n=first)
    return phrase("architecture.picture.layers", first=first, last=last)


def _activation(link: Link) -> Iterator[Box]:
    if link.activation and not link.linear:
        yield Box(activation_name(link.activation))


def stops_of(s: Subject, link: Link, in_full: bool = False) -> list[Stop]:
    """From all that the layer reads to its units. `in_full` gives each layer on the way its own boxes."""
    k, tones, layer = link.out.layer, forward_tones(link), link.layer
    stops: list[Stop] = []
    places: dict[int, int] = {}
    for n in sorted({*origins(link), k - 1}):
        if places and in_full:
            stops += [
                box for own in s.links[max(places) : n] for box in (Box(kind_name(own)), *_activation(own))
            ]
        elif places:
            stops.append(Box(_skipped(s, max(places) + 1, n)))
        places[n], units = len(stops), units_of(s, n)
        stops.append(Values(grid_symbol(s, units), () if origins(link) else units.dims, tones[n]))
    stops.append(Box(kind_name(link)))
    stops += [] if layer.skip is None else [Plus(places[layer.skip])]
    stops += _activation(link)
    stops += [] if layer.skip_after is None else [Plus(places[layer.skip_after])]
    return [*stops, Values(grid_symbol(s, link.out), () if origins(link) else link.out.dims, RESULT)]


def stops_back(s: Subject, arriving: Quantity, first: Quantity, handed: Quantity) -> list[Stop]:
    """A block between derivatives: at its input, at its `first` layer, and where its bypass ends."""
    origin, last = arriving.layer, handed.layer
    stops: list[Stop] = [Values(s.math(arriving), tone=RESULT)]
    stops += _activation(s.links[origin - 1]) if arriving.role == Role.ERROR else []
    fork = len(stops) - 1
    stops.append(Box(kind_name(s.links[origin])))
    if first.entry() != handed.entry():
        stops.append(Values(s.math(first), tone=SOURCE))
        rest = Box(phrase("architecture.picture.rest"))
        stops += [rest] if last > origin + 1 else _activation(s.links[origin])
    return [*stops, Plus(fork), Values(s.math(handed), tone=BYPASS)]


def route_figure(
    lec: Lecture, routes: Sequence[Sequence[Stop]], caption: Prose, upright: bool = True, back: bool = False
) -> Figure:
    figure = plot(lec.fresh("route"), caption, route_plot(routes, lec.theme, upright, back))
    return replace(figure, labels=tuple(own.symbol for own in routes[0] if isinstance(own, Values)))


def map_of(s: Subject, tones: dict[int, int], upright: bool) -> list[Stop]:
    """A box for each layer near the first of those that have a tone."""
    depth, most = len(s.links), _MOST_BOXES[upright]
    most -= upright and any(map(origins, s.links))
    first = max(1, min(next(iter(tones)) - most // 2, depth - most + 1))
    last, dots = min(depth, first + most - 1), Values(tree.VDOTS if upright else tree.CDOTS)
    stops: list[Stop] = [Values(s.math(s.links[0].source)) if first == 1 else dots]
    places = {first - 1: 0}
    for k, link in enumerate(s.links[first - 1 : last], first):
        stops.append(Box(phrase("architecture.picture.numbered", n=k, name=kind_name(link)), tones.get(k)))
        stops += [Plus(places[own]) for own in origins(link) if own in places]
        places[k] = len(stops) - 1
    loss = Values(s.math(backward.scalar_of(Role.LOSS, s.links)))
    return [*stops, loss if last == depth else dots]


def lines_by_layer(s: Subject) -> dict[int, list[Statement]]:
    """Of the backward pass.

    A layer has its own gradients and what it hands back. The start is one past the last.
    """
    assert s.loss is not None
    groups: dict[int, list[Statement]] = {}
    for own in backward.index(s.links, s.convention, s.loss):
        if own.lhs.role not in (Role.LOSS, Role.OBJECTIVE):
            k = own.lhs.layer + (own.lhs.role in PASSED_BACK)
            if own.lhs.layer < k <= len(s.links):
                own = by_window(own, s.links[k - 1], s.links, s.convention)
            groups.setdefault(k, []).append(own)
    return dict(sorted(groups.items(), reverse=True))
