"""`symnet.latex`: the lecturer's own SymPy, in the notation of the equations."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import sympy

from symnet.api.equations import Equation, Equations
from symnet.api.results import Printable, Source, checked_width
from symnet.checking.folding import checked_folding
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError, TooLarge, brief, whole
from symnet.model.network import Network
from symnet.typeset import tree
from symnet.typeset.breaking import broken
from symnet.typeset.expression import Expression, ExpressionPrinter
from symnet.typeset.forms import speller_for
from symnet.typeset.lower import Lowering
from symnet.typeset.tree import Line, Node, row
from symnet.typeset.vocabulary import Vocabulary, vocabulary_of

MAX_NODES = 50_000
_APART = row(tree.COMMA, tree.QUAD)


def latex(expr: Any, *, like: Any = None, digits: int | None = None, width: float | str | None = None) -> str:
    r"""A SymPy expression, equation or matrix, or a list or dict of them, as LaTeX for use inside math.

    The symbols of `symnet.equations` and `symnet.backprop` print as they do there, in a lecture's order, with
    the activations by name. The notation is that of the equations that last gave out those symbols; or of
    the equations in `like`, whose colours are then used too. No number is rounded, unless to `digits`
    significant digits. What is wider than `width` is broken into lines.

    >>> import symnet
    >>> eqs = symnet.equations(symnet.load("shallow"), "expanded")
    >>> print(symnet.latex(eqs[0].rhs.diff(eqs.symbol("weight", layer=1, unit=2))))
    \phi_2 x\,\mathbb{I}[\theta_{20} + \theta_{21} x > 0]
    """
    if isinstance(expr, Printable):
        return Source(
            expr.latex("aligned") if width else expr.latex("inline").replace("$, $", r", \quad ")[1:-1]
        )
    node, printer = formula(expr, like, digits), ExpressionPrinter()
    lines = [] if width is None else broken([_as_line(node)], checked_width(width))
    if len(lines) > 1:
        return Source(f"\\begin{{aligned}}[t]\n{printer.lines(lines)}\n\\end{{aligned}}")
    return Source(printer.math(node))


def formula(expr: Any, like: Any = None, digits: int | None = None) -> Node:
    if not isinstance(like, Equations | Equation | None):
        raise SymnetError(f"like is {brief(like)}. Give what symnet.equations or symnet.backprop returned.")
    try:
        given = _as_sympy(expr)
        everything = sympy.Tuple(*_parts(given))
        if any(n > MAX_NODES for n, _ in enumerate(sympy.preorder_traversal(everything))):
            raise TooLarge(f"this expression has over {MAX_NODES:,} parts. Print a piece of it.")
        owner = like._owner if isinstance(like, Equation) else like
        vocabulary = vocabulary_of(everything) if owner is None else owner._vocabulary
        rounding = None if digits is None else whole(digits, "digits", 1, 30)
        expression = Expression(vocabulary or _without_network(), rounding, like is not None, checked_folding)
        return _node(given, expression, outermost=True)
    except RecursionError:
        raise TooLarge("this expression is nested too deeply. Print a piece of it.") from None


def _without_network() -> Vocabulary:
    return Vocabulary(Lowering(speller_for(Network([1, 1], ["linear"]), "bishop")))


def _as_sympy(value: Any) -> Any:
    """Lists, tuples and dicts stay what they are."""
    if isinstance(value, Mapping | sympy.Dict):
        return {_as_sympy(key): _as_sympy(own) for key, own in value.items()}
    if isinstance(value, set | frozenset):
        return sympy.FiniteSet(*map(_as_sympy, value))
    if isinstance(value, list | tuple | sympy.Tuple):
        return (list if isinstance(value, list) else tuple)(map(_as_sympy, value))
    if isinstance(value, np.ndarray) and value.ndim in (1, 2):
        return sympy.ImmutableMatrix(_as_sympy(value.tolist()))
    try:
        found = None if isinstance(value, str) else sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        found = None
    if not isinstance(found, sympy.Basic):
        raise SymnetError(
            f"{brief(value)} is no SymPy expression. Give one, such as eqs[0].rhs; text is not evaluated."
        )
    return found


def _parts(given: Any) -> Iterator[sympy.Basic]:
    if isinstance(given, sympy.Basic):
        yield given
        return
    for own in given.items() if isinstance(given, dict) else given:
        yield from _parts(own)


def _node(given: Any, expression: Expression, outermost: bool = False) -> Node:
    """As `sympy.solve` means them: a dict is one solution, and a list holds several."""
    if isinstance(given, sympy.Basic):
        return expression.whole(given)
    if not given:
        return tree.Sign("∅")
    if isinstance(given, dict):
        return tree.joined((_stated(*pair, expression) for pair in given.items()), _APART)
    items = [_node(own, expression) for own in given]
    if isinstance(given, tuple):
        return tree.Fence("()", tree.joined(items, tree.COMMA))
    if not outermost:
        return tree.Fence("[]", tree.joined(items, tree.COMMA))
    if all(isinstance(own, dict) for own in given):
        return tree.joined(items, row(tree.QUAD, tree.Text(phrase("common.formula.or")), tree.QUAD))
    return tree.joined(items, _APART)


def _stated(left: Any, right: Any, expression: Expression) -> Node:
    expression.rounded = False
    sides = _node(left, expression), _node(right, expression)
    return row(sides[0], tree.APPROX if expression.rounded else tree.EQUALS, sides[1])


def _as_line(node: Node) -> Line:
    """Aligned at its first relation, if little stands before that."""
    items = node.items if isinstance(node, tree.Row) else (node,)
    if len(items) > 2 and isinstance(items[1], tree.Sign) and items[1].kind == "relation":
        return Line(items[0], row(*items[1:]))
    return Line(None, node)
