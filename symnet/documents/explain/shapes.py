"""The table of an architecture: each layer's output shape, parameters and receptive field."""

from dataclasses import dataclass, replace

from symnet.checking import shapes as checks
from symnet.checking.warrant import Number, equal, given
from symnet.derive.fields import Fields
from symnet.documents.prose import Inline, inline, joined, quoted, say
from symnet.figures.captions import name_and_settings
from symnet.model.connections import skips_into
from symnet.model.layer import Layer
from symnet.model.network import Network, layers_of
from symnet.typeset import tree
from symnet.typeset.prose import Prose, Table

_TIMES = tree.Sign("×", "tight")


@dataclass(frozen=True)
class Measured:
    """A layer with its checked numbers. Its `field` is None if its units follow no one rule."""

    number: int
    layer: Layer
    shape: Number
    parameters: Number
    field: Number | None

    @property
    def length(self) -> Number:
        """Of its output, along the first axis after the channels."""
        return replace(self.shape, value=self.shape.value[1])

    @property
    def field_length(self) -> Number:
        """Along the first axis."""
        assert self.field is not None
        return replace(self.field, value=self.field.value[0])


def measured(net: Network) -> list[Measured]:
    fields = checks.receptive_fields(Fields(net))
    return [
        Measured(k, layer, checks.shape(layer), checks.parameters(layer), fields[k])
        for k, layer in enumerate(layers_of(net), 1)
    ]


def digits(number: int) -> tree.Node:
    """From five digits on, in groups of three."""
    groups = f"{number:,}".split(",") if number >= 10_000 else [str(number)]
    return tree.joined(map(tree.Digits, groups), tree.THIN)


def count_cell(number: Number) -> Inline:
    return inline(digits(number.value), number.warrant)


def shape_cell(shape: Number) -> Inline:
    return inline(tree.joined(map(digits, shape.value), _TIMES), shape.warrant)


def described(layer: Layer, with_settings: bool = True) -> Prose:
    """Such as "5×5 conv, padding 2"."""
    parts = name_and_settings(layer)[: None if with_settings else 1]
    skips = [say("shapes.table.skip", n=given(k)) if k else say("shapes.table.skip_from_inputs")
             for k in skips_into(layer).values()]  # fmt: skip
    return joined(quoted(", ".join(parts)), *(part for skip in skips for part in (", ", skip)))


def _row(own: Measured, with_settings: bool) -> list[Prose]:
    return [
        joined(given(own.number)),
        described(own.layer, with_settings),
        joined(shape_cell(own.shape)),
        joined(count_cell(own.parameters)),
        joined(shape_cell(own.field)) if own.field else say("shapes.table.varies"),
    ]


def shape_table(
    net: Network, most_rows: int | None = None, *, with_settings: bool = True, with_fields: bool = True
) -> Table:
    """With `most_rows` for its layers, dots stand for those in the middle. A slide holds about eight."""
    return table_of(net, measured(net), most_rows, with_settings=with_settings, with_fields=with_fields)


def table_of(
    net: Network,
    layers: list[Measured],
    most_rows: int | None = None,
    *,
    with_settings: bool = True,
    with_fields: bool = True,
) -> Table:
    rows = [_row(own, with_settings) for own in layers]
    if most_rows is not None and len(rows) > max(most_rows, 3):
        last = max((most_rows - 1) // 2, 1)
        rows[max(most_rows - 1 - last, 1) : -last] = [[joined(tree.VDOTS), (), (), (), ()]]
    total = equal(net.parameter_count, sum(own.parameters.value for own in layers), "the rows add up")
    first = [(), say("shapes.table.input"), joined(shape_cell(given(net.shapes[0]))), (), ()]
    rows = [first, *rows, [(), say("shapes.table.total"), (), joined(count_cell(total)), ()]]
    header = [(), *(say(f"shapes.table.{name}") for name in ("layer", "output", "parameters", "field"))]
    end = 5 if with_fields else 4
    return Table(header[:end], [row[:end] for row in rows], "rprrr"[:end])
