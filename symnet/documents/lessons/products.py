"""Lessons 8 and 9: matrix products, and the same weights in code."""

from dataclasses import replace

import sympy

from symnet.checking import counts as checked
from symnet.documents.blocks import Part
from symnet.documents.explain import matrices
from symnet.documents.explain.cases import row_by_row
from symnet.documents.lecture import Lecture, example_input, plot
from symnet.documents.lessons import basics, forms
from symnet.documents.subject import MAX_LAYERS, Subject
from symnet.documents.topic import or_briefer
from symnet.figures import training
from symnet.model import colouring
from symnet.model.errors import CheckFailed, SymnetError
from symnet.model.network import Network, has_numbers, layers_of
from symnet.model.numbers import Numbers
from symnet.numeric.listing import INLINE_PARAMETERS

INPUTS = sympy.Symbol("n")
_MOST_ON_A_SLIDE = 6  # entries of a factor
_MOST_MULTIPLIED = 10_000  # weights


def _factors(lec: Lecture, s: Subject) -> tuple[Numbers, Numbers] | None:
    """In the course two small matrices; else the first layer's weights and the input, in the book's order."""
    if lec.course:
        return Numbers.of([[1, 2, 3], [4, 5, 6]], "A"), Numbers.of([[10, 11], [20, 21], [30, 31]], "B")
    x, weights = example_input(s.net), layers_of(s.net)[0].weights
    if x is None or weights is None or weights.floats.size > _MOST_MULTIPLIED:
        return None
    column = Numbers(x.floats[:, None], {(*at, 0): value for at, value in x.fractions.items()})
    return (_transposed(column), _transposed(weights)) if s.convention.rows else (weights, column)


def _transposed(matrix: Numbers) -> Numbers:
    return Numbers(matrix.floats.T, {at[::-1]: value for at, value in matrix.fractions.items()})


def _dimensions(lec: Lecture, s: Subject) -> Part:
    inputs, units = checked.width(s.net, 0), checked.width(s.net, 1)
    n, m, product = inputs.value, units.value, matrices.shapes_multiplied
    t = lec.topic(
        "products.dimensions",
        inputs=inputs,
        units=units,
        rule=product(("m", "n"), ("n", "p"), ("m", "p")),
        left=product((m, n), (n, 1), (m, 1)),
        right=product((1, n), (n, m), (1, m)),
    )
    return t.part(t.slide(None, "lead", "then", appendix=not lec.course))


def matrix_products(lec: Lecture, s: Subject) -> list[Part]:
    parts = [] if "matrices" in lec.taught else forms.network(lec, s)
    if factors := _factors(lec, s):
        t = lec.topic("products.cells", is_layer=not lec.course)
        whole, cells = matrices.product_blocks(s, *factors, matrices.multiplied(*factors))
        slides = []
        if max(matrix.floats.size for matrix in factors) <= _MOST_ON_A_SLIDE:
            shown, *rows = row_by_row(whole, cells, lec.theme)
            slide = t.slide(None, [shown, "lead"], *rows, spare=4)
            slides.append(or_briefer(slide, t.slide(None, [shown, "lead"], rows[0])))
        parts.append(t.part(*slides, product=whole, cells=cells))
    if factors and lec.course:
        both, differ = matrices.both_orders(s, *factors)
        t = lec.topic("products.order", differ=differ)
        parts.append(t.part(t.slide(None, both), both=both))
    return [*parts, _dimensions(lec, s)]


def _listings(lec: Lecture, s: Subject) -> list[Part]:
    if len(s.links) > 2 * MAX_LAYERS:
        return []
    parts = []
    for key, rows in [("code.rows", True), ("code.columns", False)][: 2 if lec.course else 1]:
        try:
            listing = matrices.checked_listing(s.net, rows, s.net.parameter_count <= INLINE_PARAMETERS)
        except CheckFailed:
            raise
        except SymnetError:  # NumPy has no name for a custom activation
            return []
        t = lec.topic(key, has_numbers=has_numbers(s.net))
        function = replace(listing, text=listing.text[listing.text.index("def forward") :])
        slide = or_briefer(
            t.slide(None, listing, spare=5), t.slide(basics.still(lec, s), function), t.slide(None, function)
        )
        parts.append(t.part(slide, listing=listing))
    return parts


def _initial_weights(lec: Lecture, s: Subject) -> Part:
    n = s.net.sizes[0]
    spread, here = matrices.initial_spread(s, n)
    inputs = s.equals(INPUTS, checked.width(s.net, 0))
    t = lec.topic("code.initial", n=s.named(INPUTS, "count"), spread=spread, inputs=inputs, here=here)
    if not lec.course:
        return t.part(t.slide(None, "lead", "then", appendix=True), figure=None)
    drawn = Network([n, 1000]).initialized(0).weights
    assert drawn is not None
    figure = plot("initial", t.say("caption"), training.spread_plot(drawn[0].ravel(), n**-0.5, lec.theme))
    return t.part(t.slide(figure, "lead", "then"), figure=figure)


def weights_in_code(lec: Lecture, s: Subject) -> list[Part]:
    parts, t = forms.network(lec, s), lec.topic("code.conventions")
    tones = colouring.by_unit(s.net, 1, outgoing=False)
    blocks = matrices.convention_blocks(lec.coloured(s, tones))
    slide = t.slide(None, blocks[:2], blocks[2:], appendix=not lec.course)
    short = matrices.convention_blocks(replace(lec.coloured(s, tones), max_units=3))
    slide = or_briefer(slide, replace(slide, steps=[short[:2], short[2:]], point=()))
    return [*parts, t.part(slide, both=blocks), *_listings(lec, s), _initial_weights(lec, s)]
