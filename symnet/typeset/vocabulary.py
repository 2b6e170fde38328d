"""The names that quantities have in SymPy, and the way back from a name to its quantity.

Users get ordinary symbols, which hold nothing but a name. So each name is noted here as it is given out.
"""

from collections import Counter
from collections.abc import Iterator

import sympy

from symnet.model.nodes import Quantity
from symnet.typeset.latex import PlainLatexPrinter
from symnet.typeset.lower import Lowering

Key = tuple[str, bool]  # a name, and whether it is that of an `IndexedBase`
_LATEST: dict[Key, "Vocabulary"] = {}


class Vocabulary:
    def __init__(self, lowering: Lowering, has_values: bool = False) -> None:
        self.lowering, self.has_values = lowering, has_values
        self.quantities: dict[Key, Quantity] = {}

    def name(self, q: Quantity, indexed: bool) -> str:
        """Its LaTeX, without macros. Braces keep SymPy from putting a power straight after a prime."""
        speller, is_family = self.lowering.speller, bool(indexed and q.dims and not q.at)
        text = PlainLatexPrinter().math(speller.family(q) if is_family else speller.quantity(q))
        name = f"{{{text}}}" if "'" in text or "hat" in text else text
        self.quantities[name, is_family] = q
        _LATEST[name, is_family] = self
        return name


def named_in(expr: sympy.Basic) -> Iterator[sympy.Basic]:
    if isinstance(expr, sympy.Symbol | sympy.MatrixSymbol | sympy.Indexed):
        yield expr
    else:
        for arg in expr.args:
            yield from named_in(arg)


def key_of(named: sympy.Basic) -> Key:
    if isinstance(named, sympy.Indexed):
        return str(getattr(named.base, "name", "")), True
    return ("" if named.is_Dummy else named.name), False


def vocabulary_of(expr: sympy.Basic) -> Vocabulary | None:
    """Of those that were the last to give out one of its symbols, the one that knows most of them."""
    keys = dict.fromkeys(map(key_of, named_in(expr)))
    votes = Counter(_LATEST[key] for key in keys if key in _LATEST)
    return max(votes, key=lambda own: (sum(key in own.quantities for key in keys), votes[own]), default=None)
