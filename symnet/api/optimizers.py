"""An optimiser's rule, printed and worked by hand."""

from fractions import Fraction
from typing import Any

import numpy as np

from symnet.api.numbers import subject
from symnet.api.results import Explained, checked_width
from symnet.checking.warrant import given
from symnet.documents.blocks import Block, flowed, line, set_at
from symnet.documents.explain import optimizers as explain
from symnet.documents.explain.passes import CARRIED
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, place, whole
from symnet.model.network import Network
from symnet.model.numbers import exact
from symnet.model.optimizers import W, optimizer_for
from symnet.typeset import tree
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.numbers import DEFAULT_DIGITS

MAX_WORKED_STEPS = 50


class UpdateRule(Explained):
    """`path` has the parameter after each worked step, as SymPy numbers."""

    path: tuple[Any, ...]


def update_rule(
    optimizer: str = "sgd",
    notation: PathLike | None = None,
    *,
    book: str | None = None,
    rate: Any = None,
    momentum: Any = None,
    beta2: Any = None,
    eps: Any = None,
    weight_decay: Any = None,
    steps: int | None = None,
    start: Any = None,
    gradients: Any = None,
    digits: int = DEFAULT_DIGITS,
    width: float | str | None = None,
) -> UpdateRule:
    """What the optimiser does to one parameter, as the notation's book has it, or as `book` does.

    `steps` works so many steps by hand on the loss w², from `start` (1 unless given). With `gradients`,
    one for each step, those are used instead. The settings are those of `symnet.train`.

    >>> update_rule("momentum", book="pytorch", steps=2).path
    (4/5, 23/50)
    """
    s = subject(Network([1, 1]), notation, digits)
    settings = {"rate": rate, "momentum": momentum, "beta2": beta2, "eps": eps, "weight_decay": weight_decay}
    chosen = optimizer_for(optimizer, book or s.speller.settings["training.optimizers"], **settings)
    f, slopes = explain.formulas_for(s), _gradients(gradients, steps, start)
    remarks = [*explain.starting_values(f, chosen), *explain.whose_rule(f, chosen)]
    blocks: list[Block] = [explain.rule_block(f, chosen), *flowed(remarks)]
    with place("start"):
        first = exact(1 if start is None else start)
    displays, path = explain.worked_steps(f, chosen, first, slopes)
    if displays:
        values = {"start": f.equals(W, given(first)), "settings": explain.settings_of(f, chosen)}
        loss, slope = explain.parabola(f)
        key = "update.on_parabola" if gradients is None else "update.on_gradients"
        opening: list[Block] = [line(key, loss=loss, slope=slope, **values)]
        if tree.APPROX in tree.walk([display.lines(PAGE_WIDTH) for display in displays]):
            opening.append(line(CARRIED))
        blocks += flowed(opening)
    for n, display in enumerate(displays, 1):
        blocks += [line("update.step", n=given(n)), display]
    result = UpdateRule(blocks if width is None else set_at(blocks, checked_width(width)))
    result.path = tuple(path)
    return result


def _gradients(gradients: Any, steps: int | None, start: Any) -> list[Fraction | None]:
    if gradients is None:
        usual = 0 if start is None else 2
        return [None] * whole(usual if steps is None else steps, "steps", 0, MAX_WORKED_STEPS)
    values = np.atleast_1d(np.asarray(gradients, dtype=object))
    if steps not in (None, whole(len(values), "the number of gradients", 1, MAX_WORKED_STEPS)):
        raise SymnetError(f"there are {len(values)} gradients for {steps} steps. Leave out the steps.")
    with place("gradients"):
        return [exact(value) for value in values]
