"""Spelling a batch: what is a vector for one example is a matrix, with a capital letter."""

from dataclasses import replace

from symnet.derive.batches import is_of_an_example
from symnet.derive.chain import Link
from symnet.model.nodes import Quantity
from symnet.model.roles import Role
from symnet.typeset import pattern, tree
from symnet.typeset.notation import Spellings
from symnet.typeset.spelling import Speller, capital
from symnet.typeset.tree import Script


class BatchSpeller(Speller):
    def __init__(self, forward: Speller, links: list[Link]) -> None:
        super().__init__(forward.notation, links, forward.single, forward)
        letters = self.convention.letters[:2]
        self.convention = replace(
            self.convention, dot=False, reserved=("n",), letters=letters, objective=False
        )
        if forward.convention.rows:  # also in a book that turns to columns for one example's backward pass
            self.convention = replace(self.convention, vectors="row")

    def symbol(self, q: Quantity) -> Script:
        if q.role == Role.LOSS:
            return self.total_loss
        if self.convention.rows and is_of_an_example(q) and q.at:
            q = q.entry(q.at[-1], *q.at[:-1])
        return super().symbol(q)

    def _meaning(self, q: Quantity) -> str:
        own = super()._meaning(q)
        is_matrix = is_of_an_example(q) and own.startswith("all_")
        return f"batch.symbols.{own.removeprefix('all_')}" if is_matrix else own

    def _patterns(self, q: Quantity) -> Spellings:
        found = super()._patterns(q)
        if not is_of_an_example(q):
            in_a_scalar_product = ["vector"] if self.settings["dot_product"] else []
            return {variant: own for variant, own in found.items() if variant not in in_a_scalar_product}
        entry, whole = (self._for_any_example(found[variant]) for variant in ("entry", "whole"))
        is_output = q.layer == self._last and q.role in (Role.UNIT, Role.PRE)
        if is_output and entry == self._for_any_example(self._of_role(Role.TARGET, q.layer)["entry"]):
            entry, whole = (replace(own, base=tree.Accent(own.base, "hat")) for own in (entry, whole))
        return {"entry": entry, "whole": pattern.relettered(whole, capital)}

    def _for_any_example(self, symbol: Script) -> Script:
        """Without the letter with which the book names its one example."""
        own = getattr(self.settings["training.loss"].sub, "items", ())
        kept = tuple(item for item in getattr(symbol.sub, "items", ()) if item not in own)
        return replace(symbol, sub=tree.Row(kept) if kept else None)
