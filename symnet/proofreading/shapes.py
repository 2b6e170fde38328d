"""Holds products against the shapes that a document declares, as in W ∈ R^{m×n}."""

from symnet.proofreading.edits import Edit, Slip
from symnet.proofreading.naming import declared_shape
from symnet.proofreading.printing import latex
from symnet.proofreading.statements import Statement
from symnet.proofreading.tree import Kind, Node, walk

REACH = 40  # lines back; a later section may mean other shapes, and not say so
REACH_AHEAD = 4  # for "where W ∈ …"

Shapes = dict[Node, tuple[str, ...]]


def declarations(statements: list[Statement]) -> list[tuple[Statement, Node, tuple[str, ...]]]:
    declared = ((statement, declared_shape(statement)) for statement in statements)
    return [(statement, shape[0], tuple(map(latex, shape[1]))) for statement, shape in declared if shape]


def in_force(statement: Statement, declared: list[tuple[Statement, Node, tuple[str, ...]]]) -> Shapes:
    """A symbol that is declared in two ways nearby has no shape."""
    found: dict[Node, set[tuple[str, ...]]] = {}
    for other, symbol, sizes in declared:
        reach = statement.line if other.is_comment else REACH
        if other.origin == statement.origin and -REACH_AHEAD <= statement.line - other.line <= reach:
            found.setdefault(symbol, set()).add(sizes)
    return {symbol: min(sizes) for symbol, sizes in found.items() if len(sizes) == 1 and len(min(sizes)) <= 2}


def _shape(node: Node, shapes: Shapes) -> tuple[str, ...]:
    return _shape(node.parts[0], shapes)[::-1] if node.kind is Kind.TRANSPOSE else shapes.get(node, ())


def _transposed(node: Node) -> Node:
    return node.parts[0] if node.kind is Kind.TRANSPOSE else Node(Kind.TRANSPOSE, (node,))


def misfit(side: Node, shapes: Shapes) -> tuple[Edit, str] | None:
    """Two neighbouring factors whose sizes only fit if one matrix is transposed."""
    for node in walk(side):
        for a, b in zip(node.parts, node.parts[1:], strict=False) if node.kind is Kind.PRODUCT else ():
            first, second = _shape(a, shapes), _shape(b, shapes)
            if (
                not first
                or not second
                or first == second
                or first[-1] == second[0]
                or "1" in (*first, *second)
            ):
                continue
            for matrix, fits in ((a, first[0] == second[0]), (b, first[-1] == second[-1])):
                if fits and len(_shape(matrix, shapes)) == 2:
                    sizes = [f"{latex(each)} is {'×'.join(_shape(each, shapes))}" for each in (a, b)]
                    message = f"{' and '.join(sizes)}, so they cannot be multiplied"
                    return Edit(Slip.TRANSPOSE, matrix, _transposed(matrix), side), message
    return None
