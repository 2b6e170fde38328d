"""`symnet.shapes`: what each layer puts out, costs and sees."""

from typing import Any

from symnet.api.results import Explained
from symnet.derive.fields import has_rows
from symnet.documents.blocks import Block, flowed, line
from symnet.documents.explain.shape_formulas import Worked, explained, worked_for
from symnet.documents.explain.shapes import measured, table_of
from symnet.model.errors import truth
from symnet.model.kinds import Shape
from symnet.model.network import Network
from symnet.typeset.text import inline


class Architecture(Explained):
    """`outputs`, `counts` and `fields` have an item for each layer, and `parameters` is the total.

    A field is None where the units of a layer follow no one rule.
    """

    outputs: list[Shape]
    counts: list[int]
    fields: list[Shape | None]
    parameters: int
    _inputs: Shape
    _kinds: list[str]
    _worked: list[Worked]

    def to_dict(self) -> dict[str, Any]:
        layers = [
            {
                "layer": k,
                "kind": kind,
                "shape": list(shape),
                "parameters": count,
                "receptive_field": field and list(field),
                "formulas": [_as_text(own) for own in self._worked if own.layer == k],
            }
            for k, (kind, shape, count, field) in enumerate(
                zip(self._kinds, self.outputs, self.counts, self.fields, strict=True), 1
            )
        ]
        return {"input": list(self._inputs), "layers": layers, "parameters": self.parameters}


def _as_text(worked: Worked) -> str:
    own = worked.line()
    return f"{inline(own.left)} {inline(own.right).strip()}" if own.left else ""


def shapes(net: Network, *, formulas: bool = True) -> Architecture:
    """A table of each layer's output shape, parameters and receptive field, and the `formulas` behind them.

    It needs no weights.

    >>> from symnet import Conv, sequential
    >>> shapes(sequential((1, 40), [Conv(4, kernel=5, stride=2), Conv(4, kernel=3)])).fields
    [(5,), (9,)]
    """
    layers = measured(net)
    worked = worked_for(net, layers)
    blocks: list[Block] = [table_of(net, layers)]
    if truth(formulas, "formulas"):
        blocks.append(line("shapes.meaning.rows" if has_rows(net) else "shapes.meaning.positions"))
        blocks += flowed(explained(worked))
    result = Architecture(blocks)
    result.outputs = [own.shape.value for own in layers]
    result.counts = [own.parameters.value for own in layers]
    result.fields = [own.field.value if own.field else None for own in layers]
    result.parameters, result._inputs = net.parameter_count, net.shapes[0]
    result._kinds, result._worked = [own.layer.kind.name for own in layers], worked
    return result
