"""The colours of equations, from the options `highlight`, `color` and `theme`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sympy import Expr

from symnet.model.errors import SymnetError
from symnet.model.network import Network, require_dense_chain
from symnet.model.nodes import Quantity
from symnet.model.roles import GRADIENT_BY
from symnet.typeset.tree import Ink

_FORMS_WITH_ENTRIES = ("scalar", "expanded", "matrix")


@dataclass(frozen=True)
class Inks:
    highlight: Any
    color: Any
    theme: Any

    def of(self, net: Network, form: str, max_units: int) -> Callable[[Expr], Ink | None]:
        """A highlighted weight's gradient is highlighted too."""
        if self.highlight is None and self.color is None:
            return lambda _: None
        from symnet.figures.theme import load_theme
        from symnet.model.colouring import Colouring, colouring_of
        from symnet.model.graph import Highlight
        from symnet.typeset.highlight import highlighted, inks

        colouring = None if self.color is None else colouring_of(self.color, net)
        if colouring and colouring.way != "layer" and form not in _FORMS_WITH_ENTRIES:
            raise SymnetError(
                f"the {form} form shows no single units to colour. Use the scalar or matrix form, "
                "or colour by layer."
            )
        if self.highlight is not None:
            require_dense_chain(net, "a highlight")
            mark = Highlight.of(self.highlight, net)
            if form not in _FORMS_WITH_ENTRIES and any(own.kind != "layer" for own in mark.each):
                raise SymnetError(
                    f"the {form} form shows no single weights to highlight. Use the scalar or matrix form."
                )
            tone = highlighted(net, mark, max_units, colouring).tone
            colouring = Colouring(lambda expr: tone(_differentiated_by(expr)))
        assert colouring is not None
        palette = load_theme(self.theme)
        return inks(colouring, palette, palette["background"])


def _differentiated_by(expr: Expr) -> Expr:
    if isinstance(expr, Quantity) and expr.role in GRADIENT_BY:
        return expr.as_role(GRADIENT_BY[expr.role])
    return expr
