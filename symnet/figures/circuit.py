"""The picture of a computational graph: what its nodes and wires say, and which version fits."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace

from symnet.derive.chain import Link
from symnet.derive.computation import Flow, Graph, Operation, Value
from symnet.figures.circuit_layout import Board, arrange, seams
from symnet.figures.diagram import LEGIBLE
from symnet.figures.layout import SLIDE, measure, scale_to_fit
from symnet.figures.numerals import write_numbers
from symnet.figures.scene import FONT, SMALL, Item, Label, Scene, Trace, words
from symnet.figures.theme import Theme
from symnet.formats.words import phrase
from symnet.model.activations import is_linear
from symnet.model.errors import SymnetError
from symnet.model.lengths import CENTIMETRE
from symnet.model.losses import Loss
from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.highlight import legible, mixed
from symnet.typeset.lower import Lowering
from symnet.typeset.spelling import Speller, activation_name, name_of

_SCALES = (1.0, 0.9, 0.8)  # the smallest labels are then over 7 pt
_LEAST_SCALE = LEGIBLE / SMALL
_DIAMETER = 17.0
_FRACTION = 13.0  # the size at which the letters in a fraction are SMALL
_SIGMA = tree.Letter("σ")
_SIGNS = {Operation.PRODUCT: "×", Operation.SUM: "+"}
_ROLES = {Operation.ACTIVATION: "hidden", Operation.LOSS: "output"}  # whose colours they take


@dataclass(frozen=True)
class Circuit:
    """One request for the picture. Where `flow` has no number for a wire, that shows symbols."""

    graph: Graph
    speller: Speller
    loss: Loss
    theme: Theme
    flow: Flow | None = None
    digits: int = 2
    legend: bool = True
    brief: bool = False  # numbers stand without their symbols, and σ for the word sigmoid
    strips: int = 1  # into which a long chain is broken, as a sentence is into lines

    def symbol(self, value: Value) -> tree.Node:
        return Lowering(self.speller).lower(value.name)

    def has_number(self, value: Value) -> bool:
        return self.flow is not None and value in self.flow.forward


def _inked(theme: Theme) -> Theme:
    """Gradients also stand on a tint, which tells them apart without colour."""
    paper = theme["background"]
    value, gradient = (legible(color, paper) for color in (theme.series[0], theme["highlight"]))
    inks = {"value": value, "gradient": gradient, "tint": mixed(gradient, paper, 0.88)}
    return replace(theme, colors={**theme.colors, **inks})


def _function(c: Circuit, link: Link) -> tree.Node:
    """Its name, unless the book keeps a letter for this one activation."""
    assert link.activation is not None
    name = c.speller.name(link.activation)
    if c.speller.settings["function.stands_for"] == link.activation.name:
        name = c.speller.function(link.function)
    return _SIGMA if c.brief and name == tree.Word("sigmoid") else name


def _node(c: Circuit, value: Value, name: str) -> Item:
    if value.operation in _SIGNS:
        label = Label(tree.Sign(_SIGNS[value.operation], "tight"))
    elif value.operation == Operation.LOSS:
        label = words(phrase("computation.loss"))
    else:
        label = Label(_function(c, c.speller.links[value.name.layer - 1]), SMALL, lined=True)
    return Item(name, _ROLES.get(value.operation, "input"), label)


def _value(c: Circuit, value: Value) -> Label:
    if c.flow is None or not c.has_number(value):
        return Label(c.symbol(value), FONT, ink="value")
    is_named = value.role is not None and value.operation not in (Operation.GIVEN, Operation.BRANCH)
    lead = tree.row()
    if value is c.graph.loss or (is_named and not c.brief):
        lead = tree.row(c.symbol(value), tree.EQUALS)
    return Label(lead, SMALL, number=c.flow.forward[value], ink="value")


def _derivative(c: Circuit, value: Value) -> tree.Node:
    """Never a book's error term, which may be minus the derivative. A term has the derivative of its sum."""
    if value.role is None:
        (value,) = c.graph.users(value)
    q, loss, by = value.name, c.symbol(c.graph.loss), c.symbol(value)
    if c.graph.is_scalar:
        return tree.row(tree.Sign("∂"), loss, tree.Sign("/", "tight"), tree.Sign("∂"), by)
    if c.speller.settings["training.gradient"] == "nabla" and _is_written_whole(c.speller, q):
        return tree.row(tree.Script(tree.Sign("∇"), by), loss)
    return tree.partial(loss, by)


def _is_written_whole(speller: Speller, q: Quantity) -> bool:
    return speller.symbol(q) != speller.symbol(q.entry(*[1] * len(q.dims)))


def _gradient(c: Circuit, value: Value) -> Label | None:
    if value.role == Role.TARGET:
        return None
    if c.flow is not None and c.has_number(value):
        return Label(tree.row(), SMALL, number=c.flow.back[value], ink="gradient")
    if value.operation == Operation.BRANCH:  # its share of the derivative has no symbol
        return None
    symbol = tree.Digits("1") if value is c.graph.loss else _derivative(c, value)
    return Label(symbol, _FRACTION if isinstance(symbol, tree.Frac) else SMALL, ink="gradient")


def _names(graph: Graph) -> dict[Value, str]:
    """For TikZ and DOT, such as product2 and weight1."""
    names, counts = {}, Counter[str]()
    for value in graph.values:
        kind = str(value.role if value.operation == Operation.GIVEN else value.operation)
        counts[kind] += 1
        names[value] = f"{kind}{counts[kind]}"
    return names


def _trace(c: Circuit, value: Value, names: dict[Value, str]) -> Trace:
    trace = Trace(_value(c, value), _gradient(c, value), tail=names[value], head="result")
    for user in c.graph.users(value):
        trace.head = f"{names[value]}-fork" if user.operation == Operation.BRANCH else names[user]
    if value.operation == Operation.BRANCH:
        trace.tail = f"{names[value.operands[0]]}-fork"
    if value.operation == Operation.GIVEN and c.has_number(value):
        trace.source = Label(c.symbol(value))
    return trace


def _legend(c: Circuit, rounded: bool) -> tuple[Trace, list[Label]]:
    """A wire that says what stands above and below it, and notes."""
    above = replace(words(phrase("computation.legend.value")), ink="value")
    below = replace(words(phrase("computation.legend.gradient")), ink="gradient")
    notes = [words(phrase("computation.legend.loss", name=phrase(f"computation.losses.{c.loss.name}")))]
    for symbol, activation in {_function(c, link): link.activation for link in c.speller.links}.items():
        if activation and not is_linear(activation) and symbol != name_of(activation):
            notes.append(
                Label(tree.row(symbol, tree.Text(f": {activation_name(activation)}")), SMALL, lined=True)
            )
    if rounded:
        notes.append(words(phrase("diagrams.legend.rounded")))
    return Trace(above, below), notes


def _size(item: Item) -> None:
    item.w = item.h = _DIAMETER
    if item.label.w > _DIAMETER - 6 or item.role == "output":
        item.box = item.w, item.h = item.label.w + 7, _DIAMETER


def circuit_scene(c: Circuit) -> Scene:
    graph, names = c.graph, _names(c.graph)
    drawn = [value for value in graph.values if value.operation not in (Operation.GIVEN, Operation.BRANCH)]
    items = {value: _node(c, value, names[value]) for value in drawn}
    traces = {value: _trace(c, value, names) for value in graph.values}
    links = c.speller.links
    shape = "-".join(map(str, [links[0].sources, *(link.units for link in links)]))
    scene = Scene(
        [[item] for item in items.values()],
        [],
        [],
        {},
        _inked(c.theme),
        phrase("computation.description", shape=shape),
        traces=list(traces.values()),
        margin=2,
    )
    scene.rounded = write_numbers(list(scene.labels()), c.digits)
    if c.legend:
        key, scene.notes = _legend(c, scene.rounded)
        scene.traces.append(key)
    measure([scene])
    for item in items.values():
        _size(item)
    _schedule(graph, traces)
    arrange(scene, Board(graph, items, traces), c.strips)
    return scene


def _schedule(graph: Graph, traces: dict[Value, Trace]) -> None:
    """A value is known a step after its operands, and a gradient a step after those of its users."""
    ahead: dict[Value, int] = {}
    for value in graph.values:
        is_work = value.operation != Operation.BRANCH
        ahead[value] = max((ahead[own] for own in value.operands), default=0) + is_work
    back: dict[Value, int] = {}
    for value in reversed(graph.values):
        back[value] = max((back[user] for user in graph.users(value)), default=0) + 1
        traces[value].turns = ahead[value], back[value]


def in_steps(scene: Scene, forward: bool = True, known: int = 1) -> Scene:
    """A copy whose values arrive and then its gradients.

    Without `forward`, it opens with all values and the gradients of the first `known` turns.
    """
    scene = deepcopy(scene)
    start = max(trace.turns[0] for trace in scene.traces) if forward else 1 - known
    for trace in (trace for trace in scene.traces if trace.tail):
        trace.value.step = trace.turns[0] if forward else 1
        if trace.gradient:
            trace.gradient.step = max(start + trace.turns[1], 1)
    scene.steps = max(label.step for label in scene.labels())
    return scene


def values_alone(scene: Scene) -> Scene:
    """A copy in which all else keeps its place."""
    return replace(scene, traces=[replace(trace, gradient=None) for trace in scene.traces])


def _versions(c: Circuit) -> Iterator[Scene]:
    """From the plainest to read to the narrowest."""
    for strips in range(1, len(seams(c.graph)) + 2):
        yield circuit_scene(replace(c, strips=strips))
        yield circuit_scene(replace(c, strips=strips, brief=True))


def suits_a_slide(scene: Scene) -> bool:
    return scale_to_fit(scene) >= _LEAST_SCALE


def for_a_slide(c: Circuit) -> Scene:
    """The first version that is legible there; or else the first that is on a page, which is as wide."""
    tried = []
    for scene in _versions(c):
        if suits_a_slide(scene):
            return scene
        tried.append(scene)
    return next((scene for scene in tried if scene.width * _LEAST_SCALE <= SLIDE[0]), tried[-1])


def in_room(c: Circuit, width: float, height: float | None) -> Scene:
    """Exactly so wide. The type shrinks a little before anything is left out."""
    tried = []
    for scene in _versions(c):
        for scale in _SCALES:
            if scene.width * scale <= width and (height is None or scene.height * scale <= height):
                scene.scale, scene.padding = scale, (width / scale - scene.width) / 2
                return scene
        tried.append(scene)
    nearest = min(tried, key=lambda own: max(own.width / width, own.height / height if height else 0))
    sides = (side * _SCALES[-1] / CENTIMETRE + 0.05 for side in (nearest.width, nearest.height))
    less = ", or draw whole layers with --weights matrices" if c.graph.is_scalar else ""
    raise SymnetError(
        "this computational graph would not be legible in so little room: it needs "
        f"{' by '.join(f'{side:.1f}cm' for side in sides)}. Give it that{less}."
    )
