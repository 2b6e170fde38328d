"""Matrix products, the two conventions, listings, and the collapse of linear layers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import sympy

from symnet.checking import code
from symnet.checking import products as checks
from symnet.checking.counts import shape_holds
from symnet.checking.dots import require_abridged
from symnet.checking.products import A, B, C, Named
from symnet.checking.warrant import CLAIM, DEFINITION, NOTHING, Warrant
from symnet.derive import forward, products
from symnet.derive.chain import Convention, chain
from symnet.derive.exact import exact_parameters
from symnet.derive.interpret import Interpreter
from symnet.derive.writing import shown
from symnet.documents.blocks import Block, Code, Math, line
from symnet.documents.prose import Inline, inline
from symnet.documents.subject import Subject
from symnet.model.errors import SymnetError, TooLarge
from symnet.model.network import Network, changed, completed, has_numbers, layers_of
from symnet.model.nodes import GAP, Factors, Statement
from symnet.model.numbers import Numbers
from symnet.model.roles import Role
from symnet.numeric.listing import listing
from symnet.typeset import tree
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.guards import Calculation
from symnet.typeset.measure import display_width

MAX_PRODUCT_WORK = 200_000
_EXACT_COLLAPSE = 2_000  # parameters; a larger network is collapsed in float64
_MATRIX_LIMIT = 5


def shape_node(*sizes: Any) -> tree.Node:
    return tree.joined(
        (tree.Digits(str(n)) if isinstance(n, int) else tree.Letter(n) for n in sizes), tree.TIMES
    )


def multiplied(a: Numbers, b: Numbers) -> tuple[sympy.ImmutableMatrix, ...]:
    """A, B and their product."""
    products.check_dimensions(a.floats.shape, b.floats.shape)
    if a.floats.size * b.floats.shape[1] > MAX_PRODUCT_WORK:
        raise TooLarge(
            f"the product takes over {MAX_PRODUCT_WORK:,} multiplications. Use NumPy for one this large."
        )
    left, right = products.exact_matrix(a), products.exact_matrix(b)
    result = left * right
    checks.value_holds(a, b, result)
    return left, right, result


def product_blocks(s: Subject, a: Numbers, b: Numbers, found: Sequence[Any]) -> list[Math]:
    """The product as matrices, and then cell by cell. `found` is what `multiplied` gives."""
    cells, calculations, named = _cells(s, *found), [], {A: a, B: b}
    worked = [cell for cell in cells if cell is not GAP]
    for cell in worked:
        terms = zip(cell.via[0].args, cell.via[-1].args, strict=True)
        calculations += [Calculation.of(value, factors) for factors, value in terms if value.is_Number]
        calculations += [Calculation.of(cell.rhs, side) for side in cell.via]
    s = s.guarded(calculations)
    warrant = sum((checks.cell_holds(cell, named, s.lowering()) for cell in worked), NOTHING)
    for limit in (_MATRIX_LIMIT, 4, 3):  # with as few dots as fit a slide
        whole = _products(s, {C: found}, named, limit)
        if display_width(whole.lines(PAGE_WIDTH)) <= PAGE_WIDTH:
            break
    return [whole, s.warranted(cells, warrant)]


def _products(s: Subject, found: Mapping[Any, Sequence[Any]], named: Named, limit: int) -> Math:
    statements = []
    for name, matrices in found.items():
        left, right, result = (products.written(matrix, limit) for matrix in matrices)
        statements.append(Statement(name, result, via=(Factors(left, right),)))
    return s.warranted(statements, sum((checks.product_holds(own, named) for own in statements), NOTHING))


def both_orders(s: Subject, a: Numbers, b: Numbers) -> tuple[Math, Inline]:
    """A B and B A, and that they differ."""
    found, named = {Factors(A, B): multiplied(a, b), Factors(B, A): multiplied(b, a)}, {A: a, B: b}
    differ = Statement(Factors(A, B), Factors(B, A), relation="≠")
    return _products(s, found, named, 4), inline(
        s.relation(differ), checks.products_differ(differ.lhs, differ.rhs, named)
    )


def _cells(s: Subject, left: Any, right: Any, result: Any) -> list[Statement]:
    cells: list[Statement] = []
    for i, j in product(
        shown(result.rows, 3 if result.cols > 1 else 4), shown(result.cols, 3 if result.rows > 1 else 4)
    ):
        if i and j:
            cells.append(products.cell(left, right, i, j, s.max_units))
        elif cells[-1] is not GAP:
            cells.append(GAP)
    return cells


def shapes_multiplied(*shapes: tuple[int | str, int | str]) -> Inline:
    a, b, c = (tree.Fence("()", shape_node(*sizes)) for sizes in shapes)
    return inline(tree.row(a, tree.THIN, b, tree.Sign("→", "relation"), c), checks.shapes_multiply(*shapes))


def initial_spread(s: Subject, inputs: int) -> tuple[Inline, Inline]:
    """The formula for n inputs, and its value for so many."""
    exponent = sympy.Rational(-1, 2)
    value = code.initial_spread(inputs, exponent)
    raised = tree.row(s.math(sympy.Integer(exponent.p)), tree.Sign("/"), tree.Digits(str(exponent.q)))
    formula, (_, *rest) = tree.Script(tree.Letter("n"), sup=raised), s.equals(sympy.Symbol("n"), value).items
    return inline(formula, DEFINITION), inline(tree.row(formula, *rest), value.warrant)


def convention_blocks(s: Subject) -> list[Block]:
    """The first layer's sums, with inputs as a column and as a row."""
    link = s.links[0]
    blocks: list[Block] = []
    for vectors in ("column", "row"):
        convention = replace(s.convention, vectors=vectors, sender_first=vectors == "row", split=True)
        total = next(forward.matrix([link], convention))
        shape = link.weights.dims[:: 1 if vectors == "column" else -1]
        written = inline(shape_node(*shape), shape_holds(shape, link.weights, convention))
        blocks += [
            line(f"results.conventions.{vectors}", shape=written),
            replace(s, max_units=min(s.max_units, 4)).warranted(
                [total], s.checker.check([total], replace(s.setting, convention=convention))
            ),
        ]
    return blocks


def checked_listing(net: Network, rows: bool, with_weights: bool) -> Code:
    text = listing(net, rows, with_weights)
    return Code(text, code.listing_holds(text, net))


def collapse_numbers(net: Network) -> Network:
    """The one-layer network that `net` becomes without its hidden activations."""
    layers, exact = layers_of(net), net.parameter_count <= _EXACT_COLLAPSE

    def lookup(role: Role, k: int, at: Any) -> Any:
        numbers: Any = layers[k - 1].weights if role == Role.WEIGHT else layers[k - 1].bias
        return exact_parameters(layers[k - 1], role, at) if exact else numbers.floats[at]

    # As rows, so that a bias goes through the layers as a vector and no product of matrices is repeated.
    convention = Convention(vectors="row", sender_first=True)
    weights, bias = (
        None if e is None else Interpreter(convention, lookup, lambda _, z: z).value(e, {})
        for e in products.collapsed(chain(net), convention)
    )
    assert weights is not None
    return Network(
        [net.sizes[0], net.sizes[-1]],
        net.activations[-1:],
        [weights.T],
        [None if bias is None else bias.ravel()],
    )


def collapse_blocks(s: Subject) -> tuple[list[Block], Network | None]:
    """The derivation, and the equivalent network if there are numbers."""
    if len(s.links) == 1:
        raise SymnetError(
            "the network has one layer, so there is nothing to collapse. Give one with a hidden layer."
        )
    linear = changed(completed(s.net, 0), ["linear"] * (len(s.links) - 1) + [s.net.activations[-1]])
    single = collapse_numbers(linear)
    checks.require_collapsed(linear, single)
    whole = products.collapse_statements(s.links, s.convention)
    first, *parts = short = products.collapse_statements(s.links, s.convention, 4)
    for pair in zip(short, whole, strict=True):
        require_abridged(*pair)
    s.checker.check(whole, replace(s.setting, net=linear, convention=replace(s.convention, dot=False)))
    defined = Warrant(definitions=len(parts))
    blocks: list[Block] = [
        s.warranted([first], CLAIM),
        line("results.collapse.with_bias" if len(parts) > 1 else "results.collapse.without_bias"),
    ]
    if not has_numbers(s.net):
        return [*blocks, s.warranted(parts, defined)], None
    (layer,) = layers_of(single)
    for n, numbers in enumerate(filter(None, (layer.weights, layer.bias))):
        table = numbers.floats.reshape(layer.units, -1)

        def entry(i: int, j: int, numbers: Numbers = numbers) -> sympy.Expr:
            value = sympy.Rational(numbers.exact(*(i, j)[: numbers.floats.ndim]))
            return value if s.net.parameter_count <= _EXACT_COLLAPSE else sympy.Float(value)

        grid = (
            products.written_by(entry, table.shape, 4, transposed=s.convention.rows)
            if table.size > 1
            else entry(0, 0)
        )
        parts[n] = Statement(parts[n].lhs, grid, via=(parts[n].rhs,))
    found = checks.collapsed_numbers_hold([own.rhs for own in parts], single, s.convention.rows)
    return [*blocks, s.warranted(parts, defined + found)], single
